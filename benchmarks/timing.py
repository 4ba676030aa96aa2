"""Timing a piece of work beside its peer, in one run."""

import time
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Comparison:
    """`target` is the speed-up to reach or, where `budget` is set, the multiple not to exceed."""

    work: str
    peer: str
    ours: Callable[[], object]
    theirs: Callable[[], object]
    target: float | None
    repeats: int = 3
    budget: bool = False
    prepare: Callable[[], object] | None = None  # runs before each of our turns, untimed


def measure(comparison: Comparison) -> str:
    """A Markdown table row. The two take turns, and each keeps its best time."""
    ours = theirs = float("inf")
    for _ in range(comparison.repeats):
        if comparison.prepare:
            comparison.prepare()
        ours = min(ours, seconds(comparison.ours))
        theirs = min(theirs, seconds(comparison.theirs))
    target = comparison.target
    if comparison.budget:
        result, met = f"{ours / theirs:.1f} times as long", ours / theirs <= (target or 0)
    else:
        result, met = f"{theirs / ours:.2f}x as fast", theirs / ours >= (target or 0)
    goal = f"at most {target:g}" if target and comparison.budget else f"{target or 0:g}x"
    verdict = "" if target is None else goal + ("" if met else ", MISSED")
    cells = comparison.work, comparison.peer, _spell(ours), _spell(theirs), result, verdict
    return f"| {' | '.join(cells)} |"


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    result = work()
    # A command times itself, without the process that watches it.
    return getattr(result, "seconds", time.perf_counter() - start)


def _spell(duration: float) -> str:
    return f"{duration:.3g} s" if duration >= 0.1 else f"{duration * 1000:.3g} ms"
