"""`tarazu rank`"""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

_PLOT = Path("dvc_plots/rank.png")


def rank(
    baseline: Annotated[str, Argument(help="The commit that the sweep started from.")] = "HEAD",
    metric: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="log_loss, accuracy, macro_f1, auc, brier, ece or your own, on validation rows."
            " By default, the one that chooses the winner.",
        ),
    ] = None,
    study: Annotated[
        Literal["svm", "news"] | None, Option(help="By default, the one that was swept.")
    ] = None,
    classifier: Annotated[
        str | None,
        Option(metavar="NAME", help="By default, the one that was swept, or each run's winner."),
    ] = None,
    plot: Annotated[
        Path | None, Option(dir_okay=False, help=f"A .png, .pdf or .svg. By default, {_PLOT}.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
) -> None:
    """List a sweep's experiments, best first, and mark those that cannot be told from the best."""
    import os
    from dataclasses import asdict

    from tarazu.errors import InputError
    from tarazu.review.layout import Note, print_blocks, print_json
    from tarazu.review.ranking import rank_experiments
    from tarazu.review.ranking_views import plot_ranking, ranking_blocks
    from tarazu.review.revisions import resolve
    from tarazu.review.studies import STUDIES
    from tarazu.study.paths import study_root

    if plot and plot.suffix.lower() not in (".png", ".pdf", ".svg"):
        raise InputError(f"{plot}: the plot's name must end in .png, .pdf or .svg.")
    root = study_root()
    chosen = STUDIES[study] if study else None
    ranking = rank_experiments(resolve(root, baseline), metric, chosen, classifier)
    plot = plot or root / _PLOT
    drawn = os.path.relpath(plot) if plot_ranking(ranking, plot) else None
    if as_json:
        print_json(asdict(ranking) | {"plot": drawn})
    else:
        print_blocks([*ranking_blocks(ranking), *([Note(f"Plot: {drawn}")] if drawn else [])])
