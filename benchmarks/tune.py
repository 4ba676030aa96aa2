"""`tarazu tune` beside its budget: 1.5 times the bare fits, plus one `dvc exp run`."""

import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import chdir
from functools import cache, partial

import corpora
from clone import Clone, Cost, fresh_clone
from timing import Comparison, seconds

from tarazu import storage
from tarazu.corpus.split import Split
from tarazu.corpus.table import Table
from tarazu.model.fitting import fit_model
from tarazu.review.tuning.scratch import FOLDER
from tarazu.review.tuning.trials import Journal
from tarazu.study import paths
from tarazu.study.config.compose import compose_conf
from tarazu.study.members import cached_features, input_of, recipe_of
from tarazu.study.params import Params
from tarazu.svm.fitting import fit_table

TRIALS = 50
SVC = ("svc.C=tag(log,interval(0.1,1000))", "svc.gamma=tag(log,interval(0.0001,1))")
STACK = ("classifiers.stack.regularization=tag(log,interval(0.1,10))",)


def comparisons() -> Iterator[Comparison]:
    with fresh_clone() as clone:
        clone.run("dvc", "repro")
        clone.commit()
        yield search(clone, "the SVC", SVC, None)
        clone.run("git", "reset", "--hard")
        clone.choose(corpora.path("asriran"), "default")
        clone.run("dvc", "repro")
        clone.commit()
        yield search(clone, "`stack` on AsrIran", STACK, "stack")


def search(clone: Clone, work: str, space: tuple[str, ...], classifier: str | None) -> Comparison:
    """The bare fits are those of the same trials, with no import, loading or composing."""

    def forget() -> None:
        for folder in (FOLDER, ".dvc/cache/runs"):
            shutil.rmtree(clone.path / folder, ignore_errors=True)
        clone.run("git", "reset", "--hard")
        clone.run("dvc", "exp", "remove", "--all-commits")
        clone.run("dvc", "checkout", "--force")

    @cache
    def trials() -> tuple[list[Callable[[], object]], tuple[str, ...]]:
        (file,) = (clone.path / FOLDER).glob("*.jsonl")
        losses = Journal(file).values
        with chdir(clone.path):
            fits = [_fit(compose_conf(*point), classifier) for point in losses]
        fits[0]()  # imports
        return fits, min(losses, key=losses.__getitem__)

    def budget() -> Cost:
        fits, best = trials()
        forget()
        bare = sum(map(seconds, fits))
        run = clone.run("dvc", "exp", "run", *_options(best))
        print(f"{work}: fits {bare:.2f} s, `dvc exp run` {run.seconds:.2f} s", file=sys.stderr)
        return run._replace(seconds=1.5 * bare + run.seconds)

    return Comparison(
        f"`tarazu tune`, {TRIALS} trials of {work}",
        "1.5 times the fits, and a `dvc exp run`",
        ours=lambda: clone.run("tarazu", "tune", *_options(space), "--trials", TRIALS),
        theirs=budget,
        target=1,
        repeats=2,
        budget=True,
        prepare=forget,
    )


def _fit(params: Params, name: str | None) -> Callable[[], object]:
    if not name:
        table, split = storage.load(paths.TABLE, Table), storage.load(paths.TABLE_SPLIT, Split)
        return partial(fit_table, table, split, params)
    split, featurize = storage.load(paths.NEWS_SPLIT, Split), _features(input_of(params, name))
    training = split.rotations[0].training
    return partial(fit_model, recipe_of(params, name), featurize, split, training, split.rotations)


_features = cache(cached_features)


def _options(overrides: tuple[str, ...]) -> list[str]:
    return [word for line in overrides for word in ("-S", line)]
