"""The decision function and Platt scaling, beside scikit-learn and scikit-learn-intelex."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from scipy.sparse import random_array
from sklearn.calibration import _sigmoid_calibration
from sklearn.datasets import make_classification
from sklearn.svm import SVC
from timing import Comparison

import tarazu

ROWS = 20_000
INTELEX_PYTHON = Path(__file__).parents[1] / ".venv-intelex/bin/python"
INTELEX_SCRIPT = Path(__file__).with_name("intelex_peer.py")


def comparisons() -> Iterator[Comparison]:
    for features, over_sklearn, over_intelex in (5, 20, 3), (100, 12, 2):
        X, y, rows = table(features)
        svc = SVC(gamma=0.001, C=100).fit(X, y)
        many = _decision(f"{ROWS:,} rows, {features} features", svc, rows, over_sklearn)
        yield many
        yield from _beside_intelex(many, svc, {"X": X, "y": y, "rows": rows}, over_intelex)
        yield _decision(f"one row, {features} features", svc, rows[:1], 2, repeats=500)

    # The study's small γ lets a series do the sum. This one is too large for that.
    X, y, rows = table(5)
    svc = SVC(gamma=1 / (5 * X.var()), C=100).fit(X, y)
    many = _decision(f"{ROWS:,} rows, 5 features, γ as for `scale`", svc, rows)
    yield many
    yield from _beside_intelex(many, svc, {"X": X, "y": y, "rows": rows}, 2)

    X, y, rows = table(20, classes=5)
    yield _decision(f"{ROWS:,} rows, 20 features, 5 classes", SVC().fit(X, y), rows)
    wide = random_array((4000, 50_000), density=0.002, format="csr", rng=0)
    svc = SVC().fit(wide[:2000], y[:2000])
    yield _decision("2,000 sparse rows, 50,000 features", svc, wide[2000:])

    rng = np.random.default_rng(0)
    labels = (rng.random(200_000) < 0.3).astype(int)
    scores = rng.normal(3 * labels - 1.5, 1.2)
    for size, target in (1000, None), (len(labels), 3):
        fits = tarazu.fit_platt, _sigmoid_calibration
        ours, theirs = (partial(fit, scores[:size], labels[:size]) for fit in fits)
        yield Comparison(f"Platt fit, {size:,} scores", "scikit-learn", ours, theirs, target, 7)


def table(features: int, classes: int = 2) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """3,000 training rows like the svm study's, their labels, and new rows to score."""
    X, y = make_classification(
        n_samples=5000,
        n_features=features,
        n_informative=classes,
        n_classes=classes,
        weights=[0.7] if classes == 2 else None,
        class_sep=0.7,
        random_state=15,
    )
    rng = np.random.default_rng(0)
    return X[:3000], y[:3000], rng.normal(rng.choice(X[3000:], ROWS), 0.1)


def _decision(
    work: str, svc: SVC, rows: np.ndarray, target: float | None = None, repeats: int = 5
) -> Comparison:
    ours = partial(tarazu.decision_function, svc, rows)
    theirs = partial(svc.decision_function, rows)
    np.testing.assert_allclose(ours(), theirs(), rtol=0, atol=1e-8)
    return Comparison(f"Decision function, {work}", "scikit-learn", ours, theirs, target, repeats)


def _beside_intelex(
    ours: Comparison, svc: SVC, data: dict[str, np.ndarray], target: float | None
) -> Iterator[Comparison]:
    if not INTELEX_PYTHON.exists():
        print("Skipped scikit-learn-intelex: `make .venv-intelex` installs it.", file=sys.stderr)
        return
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.npz")
        np.savez(path, gamma=svc.gamma, C=svc.C, **data)
        command = [INTELEX_PYTHON, "-P", INTELEX_SCRIPT, path]
        with subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
        ) as peer:

            def score() -> bytes:
                peer.stdin.write(b"\n")
                return peer.stdout.readline()

            if not peer.stdout.readline():
                print("Skipped scikit-learn-intelex: it failed to start.", file=sys.stderr)
                return
            yield Comparison(ours.work, "scikit-learn-intelex", ours.ours, score, target, 9)
