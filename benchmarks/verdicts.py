"""Print how often a review tells two equally good models apart: `python benchmarks/verdicts.py`."""

import runpy
from pathlib import Path

import numpy as np
from accuracy import print_row

from tarazu.evaluation.matching import match
from tarazu.evaluation.metrics import MULTICLASS_METRICS
from tarazu.evaluation.paired import Verdict, compare

TRIALS = 2000
# The tests run a shorter simulation of the same models.
TESTS = runpy.run_path(str(Path(__file__).parents[1] / "tests/evaluation/test_paired.py"))
# Rows, the classes' relative sizes, and copies of each row.
CASES = {
    "80, in 7 classes": (80, TESTS["EVEN"], 1),
    "200, in 10 classes, half of them rare": (200, TESTS["RARE"], 1),
    "200: 40 articles, 5 copies of each": (200, TESTS["EVEN"], 5),
    "1,000, in 2 classes": (1000, [7, 3], 1),
}


def main() -> None:
    print_row("Rows", *(f"`{name}`" for name in MULTICLASS_METRICS), "Any `worse`")
    print_row("---", *["---:"] * (len(MULTICLASS_METRICS) + 1))
    for name, case in CASES.items():
        rng = np.random.default_rng(0)
        trials = (match(*TESTS["two_runs"](rng, *case)) for _ in range(TRIALS))
        verdicts = np.array(
            [[compare(m, t).verdict for m in MULTICLASS_METRICS.values()] for t in trials]
        )
        better, worse = verdicts == Verdict.BETTER, verdicts == Verdict.WORSE
        shares = *(better | worse).mean(axis=0), worse.any(axis=1).mean()
        print_row(name, *(f"{share:.1%}" for share in shares))


if __name__ == "__main__":
    main()
