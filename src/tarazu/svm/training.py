"""Training the SVC, with C and gamma given or chosen by cross-validation on the training rows."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from tarazu.arrays import Floats, Ints
from tarazu.calibration.cross_fit import assign_folds
from tarazu.corpus.split import Split
from tarazu.corpus.table import Table, row_hashes
from tarazu.errors import InputError
from tarazu.evaluation.metrics import row_log_loss
from tarazu.parallel import run_on_threads
from tarazu.svm.decision import KernelMachine
from tarazu.svm.preprocessing import Preprocessor
from tarazu.svm.probabilities import fit_coupling

SUBSETS = ("validation", "test")
SEARCH = "search"
# The first of each grid is the default, which another must clearly beat.
C_GRID = (4.0, 1.0, 16.0, 64.0)
GAMMA_GRID = (1 / 4, 1 / 16, 1.0, 4.0)  # times scikit-learn's gamma="scale"
SEARCH_ROWS = 2_000
# Training time grows at least with the square of the rows.
MAX_TRAINING_ROWS = 200_000
MAX_MARGINS = 250_000_000  # rows × pairs of classes: 2 GB of float64


@dataclass(frozen=True, eq=False)
class TrainedSvc:
    """An SVC with its preprocessing.

    Attributes:
        machines: The SVC that scores each of SUBSETS. The test's is the one that is saved. For a
            small table from a file it has learnt from the validation rows too.
        searched: The settings that cross-validation chose, with their values.
        out_of_fold: For a small table from a file, its training rows' cross-validated margins and
            their class codes. They add to the few validation rows in calibration.
        fingerprints: `row_hashes` of the training and validation rows, in the columns read.
    """

    preprocessor: Preprocessor
    machines: dict[str, KernelMachine]
    searched: dict[str, float]
    out_of_fold: tuple[Floats, Ints] | None
    trained_on: str
    fingerprints: Ints | None = None

    def features(self, table: Table, rows: Ints) -> Floats:
        """The SVC's input (len(rows), n_features) for those `rows` of `table`."""
        return self.preprocessor.transform(table.values[rows], table.columns)

    def held_out_margins(self, table: Table, split: Split) -> dict[str, Floats]:
        """Our decision function on each of SUBSETS: (n_rows,), or (n_rows, pairs of classes)."""
        return {
            subset: machine.decision_function(self.features(table, split.rows(subset)))
            for subset, machine in self.machines.items()
        }


def train_svc(
    table: Table,
    split: Split,
    settings: Mapping[str, Any],
    seed: int,
    tell: Callable[[str], object] = lambda _: None,
) -> tuple[TrainedSvc, dict[str, Any]]:
    """Return the trained SVC, and scikit-learn's own for each of SUBSETS to check it by.

    `settings` are the SVC's arguments, of which C and gamma may be "search". `tell` hears what was
    left out and chosen.
    """
    rows = split.rows("train")
    _check_size(len(rows), len(split.y), len(split.classes))
    values, y = table.values[rows], split.y[rows]
    if table.source is None:
        preprocessor = Preprocessor.unscaled(values, table.columns)
    else:
        preprocessor = Preprocessor.fit(values, table.columns, y, tell)
    X = preprocessor.transform(values, table.columns)

    candidates = _candidates(settings, X)
    best, out_of_fold = candidates[0], None
    small_file = table.source is not None and len(y) <= SEARCH_ROWS
    if len(candidates) > 1 or small_file:
        sample = _stratified_sample(y, SEARCH_ROWS)
        best, margins, codes = _cross_validate(candidates, X[sample], y[sample], seed)
        out_of_fold = (margins, codes) if small_file else None
    searched = {name: best[name] for name in settings if settings[name] == SEARCH}
    if searched:
        chosen = " and ".join(f"svc.{name}={value:g}" for name, value in searched.items())
        tell(f"Cross-validation on the training rows chose {chosen}.")

    fitted = dict.fromkeys(SUBSETS, _fit(best, X, y))
    if small_file:
        rows = split.rows("train", "validation")
        X = preprocessor.transform(table.values[rows], table.columns)
        fitted["test"] = _fit(best, X, split.y[rows])
    machines = {subset: KernelMachine.from_svc(svc) for subset, svc in fitted.items()}
    source = table.source or "the synthetic table"
    read = [preprocessor.names.index(column.name) for column in preprocessor.columns]
    used = table.values[np.ix_(split.rows("train", "validation"), read)]
    fingerprints = row_hashes(used, [table.columns[at] for at in read])
    return TrainedSvc(preprocessor, machines, searched, out_of_fold, source, fingerprints), fitted


def _check_size(training_rows: int, rows: int, classes: int) -> None:
    if training_rows > MAX_TRAINING_ROWS:
        raise InputError(
            f"{training_rows:,} training rows are over the SVC's limit of {MAX_TRAINING_ROWS:,}."
            " Use a sample of the table."
        )
    if rows * classes * (classes - 1) // 2 > MAX_MARGINS:
        raise InputError(
            f"{rows:,} rows, each scored for every pair of {classes:,} classes, are over the limit"
            f" of {MAX_MARGINS:,} scores. Merge classes, or use a sample of the table."
        )


def _fit(settings: Mapping[str, Any], X: Floats, y: Ints) -> Any:
    from sklearn.svm import SVC

    try:
        return SVC(**settings, decision_function_shape="ovo").fit(X, y)
    except ValueError as error:  # such as a polynomial kernel that overflows
        raise InputError(f"the SVC cannot be trained. {error}") from error


def _candidates(settings: Mapping[str, Any], X: Floats) -> list[dict[str, Any]]:
    """Each combination to try. A gamma has three digits, so that typing it gives the same model."""
    scale = 1 / (X.shape[1] * X.var() or 1)
    factors = (1,) if settings["kernel"] == "linear" else GAMMA_GRID
    grids = {"C": C_GRID, "gamma": [float(f"{factor * scale:.3g}") for factor in factors]}
    options = [grids[name] if value == SEARCH else [value] for name, value in settings.items()]
    return [dict(zip(settings, values, strict=True)) for values in product(*options)]


def _stratified_sample(y: Ints, size: int) -> Ints:
    """About `size` rows: the first of each class, since a table is in the order of a hash."""
    members = (np.flatnonzero(y == code) for code in range(y.max() + 1))
    return np.sort(np.concatenate([own[: 2 + len(own) * size // len(y)] for own in members]))


def _cross_validate(
    candidates: list[dict[str, Any]], X: Floats, y: Ints, seed: int
) -> tuple[dict[str, Any], Floats, Ints]:
    """The chosen candidate, its out-of-fold margins, and their class codes.

    By the one-standard-error rule, the lowest log loss must beat the first candidate's by that
    much. On a small table, the plain minimum often chases noise.
    """
    # Every fit must see every class, so a class's only row is never held out.
    scored = np.flatnonzero(np.bincount(y)[y] > 1)
    if len(np.unique(y[scored])) < 2:
        raise InputError("too few training rows to cross-validate. Add rows of each class.")
    folds = assign_folds(y[scored], None, seed)
    held_out = [scored[folds == fold] for fold in np.unique(folds)]
    codes = y[np.concatenate(held_out)]

    def trial(settings: dict[str, Any]) -> tuple[Floats, Floats]:
        by_fold = []
        for rows in held_out:
            svc = _fit(settings, np.delete(X, rows, axis=0), np.delete(y, rows))
            by_fold.append(KernelMachine.from_svc(svc).decision_function(X[rows]))
        margins = np.concatenate(by_fold)
        return row_log_loss(codes, fit_coupling(margins, codes).predict_proba(margins)), margins

    losses, margins = zip(*run_on_threads(trial, candidates), strict=True)
    # Rounded, so that another CPU's last digits break no tie.
    lowest = int(np.mean(losses, axis=1).round(6).argmin())
    gains = losses[0] - losses[lowest]
    best = lowest if gains.mean() > gains.std() / np.sqrt(len(gains)) else 0
    return candidates[best], margins[best], codes
