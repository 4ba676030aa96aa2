"""Hydra's overrides as a search space."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import (
    ChoiceSweep,
    IntervalSweep,
    Override,
    RangeSweep,
    Transformer,
)
from hydra.errors import HydraException
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)

from tarazu.errors import InputError, naming

MAX_RANGE_VALUES = 1_000_000
_DIGITS = 4  # of a value from an interval: it is tried as it will be written into conf/

# One override for each axis, such as ("svc.C=3.2", "+svc.tol=0.01").
type Point = tuple[str, ...]


@dataclass(frozen=True)
class Axis:
    """One searched setting.

    Attributes:
        key: As it was typed, with any `+`.
        name: The dotted key, or the config group.
        distribution: What Optuna draws from.
        values: If given, the distribution is over positions in these.
    """

    key: str
    name: str
    distribution: Any
    values: Sequence[object] = ()

    @property
    def draws(self) -> Sequence[int] | None:
        """Every possible draw, or None where they are not whole numbers."""
        if self.values:
            return range(len(self.values))
        if isinstance(self.distribution, IntDistribution):
            return range(self.distribution.low, self.distribution.high + 1)
        return None

    @property
    def ends(self) -> tuple[Any, Any]:
        """The first and the last possible draw."""
        draws = self.draws
        return (draws[0], draws[-1]) if draws else (self.distribution.low, self.distribution.high)

    def override(self, draw: Any) -> str:
        """A draw from the distribution, as `-S` takes it."""
        if self.values:
            return f"{self.key}={self.values[draw]}"
        if isinstance(draw, float):
            low, high = self.ends
            shared = int(max(0, math.log10(max(abs(low), abs(high)) / (high - low))))
            draw = min(max(float(f"{draw:.{_DIGITS + shared}g}"), low), high)
        return f"{self.key}={draw!r}"


@dataclass(frozen=True)
class Space:
    """The searched settings in order of name, and the overrides that hold for every trial."""

    axes: tuple[Axis, ...]
    fixed: tuple[str, ...]

    @property
    def distributions(self) -> dict[str, BaseDistribution]:
        """Each axis's distribution, by name."""
        return {axis.name: axis.distribution for axis in self.axes}

    @property
    def size(self) -> float:
        """The number of points, which a real interval makes infinite."""
        sizes = (math.inf if (d := axis.draws) is None else d[-1] - d[0] + 1 for axis in self.axes)
        return math.prod(sizes)

    @property
    def corners(self) -> list[Point]:
        """The point with every axis at its first value, and that with every axis at its last."""
        return [self.point(draws) for draws in zip(*(a.ends for a in self.axes), strict=True)]

    def point(self, draws: Sequence[Any]) -> Point:
        """The point of one draw for each axis."""
        return tuple(axis.override(draw) for axis, draw in zip(self.axes, draws, strict=True))


def parse_override(line: str) -> Override:
    """One `-S`, through Hydra's parser."""
    try:
        return OverridesParser.create().parse_override(line)
    except (HydraException, ValueError, ArithmeticError) as error:
        cause = " ".join(str(error).partition("\nSee http")[0].split())
        raise InputError(
            f"-S {line}: Hydra cannot read it ({cause}). Write KEY=VALUE or, in quotes, a range"
            " such as 'svc.C=tag(log,interval(0.1,1000))'."
        ) from error


def parse_space(lines: Sequence[str]) -> Space:
    """The space that these `-S` describe. One with a plain value is fixed."""
    overrides = [parse_override(line) for line in lines]
    names = [override.get_key_element().lstrip("+~") for override in overrides]
    axes, fixed = [], []
    for line, name, override in zip(lines, names, overrides, strict=True):
        if not override.is_sweep_override():
            fixed.append(line)
            continue
        with naming(f"-S {line}"):
            if override.is_delete() or names.count(name) > 1:
                raise InputError("give a searched setting once, and with no ~.")
            axes.append(Axis(override.get_key_element(), name, *_distribution(override.value())))
    if not axes:
        raise InputError(
            "There is nothing to search. Give a setting a range or a list, as in"
            " -S 'svc.C=tag(log,interval(0.1,1000))' or -S svc.kernel=rbf,linear."
        )
    return Space(tuple(sorted(axes, key=lambda axis: axis.name)), tuple(fixed))


def _distribution(sweep: Any) -> tuple[BaseDistribution, Sequence[object]]:
    """An axis's `distribution` and `values`."""
    if not isinstance(sweep, IntervalSweep | RangeSweep | ChoiceSweep):
        raise InputError("glob() cannot be searched. List the values: a,b,c.")
    if unknown := sorted(sweep.tags - {"log"}):
        raise InputError(f"{unknown[0]} is not a tag. The only one is log.")
    log = "log" in sweep.tags
    if isinstance(sweep, IntervalSweep):
        return _interval(sweep.start, sweep.end, log), ()
    if isinstance(sweep, RangeSweep):
        values = _range(sweep)
        if log and isinstance(values, range) and values.step == 1:
            return _interval(values[0], values[-1], log), ()
        distribution: BaseDistribution = IntDistribution(0, len(values) - 1)
    else:
        values = list(dict.fromkeys(map(Transformer.str, sweep.list)))
        distribution = CategoricalDistribution(range(len(values)))
    if log:
        raise InputError("tag(log, ...) takes an interval, or a range of whole numbers by ones.")
    return distribution, values


def _interval(low: Any, high: Any, log: bool) -> BaseDistribution:
    if not (low < high and math.isfinite(high - low)):
        raise InputError("an interval runs from a lower number to a higher one, both finite.")
    if log and low <= 0:
        raise InputError("a log scale must start above 0.")
    return (IntDistribution if isinstance(low, int) else FloatDistribution)(low, high, log=log)


def _range(sweep: RangeSweep) -> Sequence[Any]:
    if not sweep.step or not all(map(math.isfinite, (sweep.start, sweep.stop, sweep.step))):  # type: ignore[arg-type]
        raise InputError("a range needs finite ends, and a step other than 0.")
    values: Any = sweep.range()
    if not isinstance(values, range):  # 0.3, where the sum of three steps is 0.30000000000000004
        values = [float(f"{value:.12g}") for value in islice(values, MAX_RANGE_VALUES + 1)]
    if values[MAX_RANGE_VALUES:]:
        raise InputError(f"a range holds at most {MAX_RANGE_VALUES:,} values. Use an interval.")
    if not values:
        raise InputError("the range is empty. It stops short of its second number.")
    return values
