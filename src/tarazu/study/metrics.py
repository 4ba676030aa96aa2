"""The metrics that a study is judged by: ours, then those declared under `metrics` in conf/."""

from functools import partial
from typing import Any

from tarazu.errors import InputError
from tarazu.evaluation.metrics import HEADLINE_METRICS, METRICS, MULTICLASS_METRICS, Metric
from tarazu.study.params import Params
from tarazu.study.targets import find_target


def metrics_of(params: Params) -> dict[str, Metric]:
    """The news study's five metrics, then the user's own, by name."""
    return MULTICLASS_METRICS | own_metrics(params)


def own_metrics(params: Params) -> dict[str, Metric]:
    """The user's metrics by name. Their modules are imported, so src/ must be on the path."""
    return {name: own_metric(name, entry) for name, entry in (params.get("metrics") or {}).items()}


def own_metric(name: str, entry: dict[str, Any]) -> Metric:
    """One entry of `metrics`. Keys beyond `_target_` and `higher_is_better` go to its function."""
    if name in METRICS:
        raise InputError(f"metrics.{name}: tarazu has a metric of that name. Choose another.")
    arguments = dict(entry)
    target, higher_is_better = (
        arguments.pop("_target_", ""),
        arguments.pop("higher_is_better", None),
    )
    if not target or not isinstance(higher_is_better, bool):
        raise InputError(f"metrics.{name} needs a _target_, and higher_is_better: true or false.")
    function = find_target(f"metrics.{name}", entry)
    if not callable(function):
        raise InputError(f"metrics.{name}: {target} is not a function of (y, probabilities).")
    return Metric(name, partial(function, **arguments), higher_is_better)


def reported_metrics(params: Params) -> dict[str, Metric]:
    """Those that head the news study's reports: three of ours, the deciding one, and the user's."""
    metrics = metrics_of(params)
    names = [*HEADLINE_METRICS, params["selection"]["metric"], *params.get("metrics", ())]
    return {name: metrics[name] for name in names}
