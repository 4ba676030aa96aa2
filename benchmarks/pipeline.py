"""`dvc repro`, beside an import and beside a plain script."""

from collections.abc import Iterator
from itertools import count, pairwise
from pathlib import Path

import corpora
from clone import fresh_clone
from timing import Comparison


def comparisons() -> Iterator[Comparison]:
    repro = "dvc", "repro"
    with fresh_clone() as clone:
        yield clone.budget("`dvc repro`, cold", (*repro, "--force"), 30, 3, clone.forget_results)
        # A new value each turn, or DVC's run cache would answer.
        values = pairwise(f"alpha: {number}.0" for number in count(1))
        yield clone.budget(
            "`dvc repro`, one classifier changed",
            repro,
            7,
            prepare=lambda: clone.edit("conf/classifiers/complement_nb.yaml", *next(values)),
        )
        yield clone.budget("`dvc repro`, nothing changed", repro, 2)

    asriran, script = corpora.path("asriran"), Path(__file__).with_name("plain_study.py").resolve()
    with fresh_clone() as clone:
        clone.edit("conf/split/default.yaml", "folds: auto", "folds: 1")  # as the script has it
        clone.choose(asriran, "original")
        yield Comparison(
            "The nine original classifiers on AsrIran, raw file to reports",
            "a plain script with eight of them",
            ours=lambda: clone.run(*repro, "--force", "report_news"),
            theirs=lambda: clone.run("python", script, asriran),
            target=3,
            prepare=clone.forget_results,
        )
