"""Choosing the points to try, and keeping their figures.

A search is never resumed from a sampler's saved state. It starts again from its seed and looks up
the figures that it already has, so an interrupted search ends just where a whole one would.
"""

import json
import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import optuna
from optuna.samplers import RandomSampler, TPESampler

from tarazu.errors import InputError, shortened
from tarazu.review.tuning.space import Point, Space

# After this many draws in a row of points that were tried, the space counts as used up.
_MOST_REPEATS = 1_000
_LONGEST_ERROR = 300


@dataclass(frozen=True)
class Trial:
    """A point, with its figure or else its error. `resumed` says that an earlier run fitted it."""

    number: int
    overrides: Point
    value: float | None
    error: str | None = None
    resumed: bool = False


class Journal:
    """The figure of each point, in a file that grows by a line a trial and so survives a kill."""

    def __init__(self, path: Path) -> None:
        self.path, self.values = path, dict[Point, float]()
        path.parent.mkdir(parents=True, exist_ok=True)
        for line in path.read_bytes().splitlines() if path.exists() else ():
            with suppress(ValueError, TypeError):  # a line that was cut short is fitted again
                point, value = json.loads(line)
                self.values[tuple(point)] = float(value)

    def add(self, point: Point, value: float) -> None:
        """Append one figure. The line break goes first, to close any line that was cut short."""
        with self.path.open("a", encoding="utf-8") as file:
            file.write("\n" + json.dumps([point, value]))


def run_trials(
    space: Space,
    objective: Callable[[Point], float],
    higher_is_better: bool,
    count: int,
    seed: int,
    journal: Journal,
) -> Iterator[Trial]:
    """Yield up to `count` trials of different points, each as it ends.

    A space of at most `count` points is tried whole. Any other is searched by Optuna's
    tree-structured Parzen estimator (Bergstra et al., 2011).
    """
    tried: dict[Point, Trial] = {}

    def attempt(point: Point) -> Trial:
        number = len(tried) + 1
        if point in journal.values:
            return Trial(number, point, journal.values[point], resumed=True)
        try:
            value = objective(point)
        except (Exception, SystemExit) as error:  # the classifier may be anyone's code
            # Not kept, since the cause may pass, as a lack of memory does.
            kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
            cause = shortened(" ".join(f"{kind}{error}".split()), _LONGEST_ERROR)
            return Trial(number, point, None, cause)
        journal.add(point, value)
        return Trial(number, point, value)

    if space.size <= count:
        for point in map(space.point, product(*(axis.draws or () for axis in space.axes))):
            tried[point] = attempt(point)
            yield tried[point]
        return

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    tpe, uniform = TPESampler(seed=seed), RandomSampler(seed=seed + 1 & 0xFFFFFFFF)
    study, repeats = optuna.create_study(sampler=tpe), 0
    while len(tried) < count and repeats < _MOST_REPEATS:
        study.sampler = uniform if repeats else tpe  # TPE would propose the same point again
        asked = study.ask(space.distributions)
        point = space.point([asked.params[axis.name] for axis in space.axes])
        if point in tried:
            study.tell(asked, state=optuna.trial.TrialState.FAIL)  # which samplers ignore
            repeats += 1
            continue
        tried[point], repeats = attempt(point), 0
        study.tell(asked, loss_of(tried[point], higher_is_better))
        yield tried[point]


def loss_of(trial: Trial, higher_is_better: bool) -> float:
    """Lower is better. A failure is the worst, which steers the search away from it."""
    if trial.value is None:
        return math.inf
    # Rounded, so that another CPU's last digits break no tie.
    return round(-trial.value if higher_is_better else trial.value, 9)
