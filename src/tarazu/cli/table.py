"""`tarazu table`"""

from typing import Annotated, Literal

from typer import Argument, Option


def table(
    baseline: Annotated[
        str | None,
        Argument(help="The commit that the runs started from. By default HEAD, and the workspace."),
    ] = None,
    kind: Annotated[
        Literal["markdown", "latex", "csv", "json"], Option("--format", help="How to print it.")
    ] = "markdown",
    metric: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="By default, accuracy. Repeat it for more columns."),
    ] = None,
    split: Annotated[Literal["test", "validation"], Option(help="The rows to score.")] = "test",
    corpus: Annotated[
        list[str] | None, Option(metavar="NAME", help="Only this corpus. Repeat it for more.")
    ] = None,
    decimals: Annotated[int, Option(min=1, max=4, help="In Markdown and LaTeX.")] = 3,
) -> None:
    """Print classifiers by corpus, with mean and spread over seeds, and mark ties with the best."""
    import sys
    from dataclasses import asdict

    from tarazu.files import write_rows
    from tarazu.review.git import commit_of
    from tarazu.review.layout import as_latex, as_markdown, print_json
    from tarazu.review.revisions import Workspace, experiments_from, resolve
    from tarazu.review.studies import find_metric
    from tarazu.review.table import paper_table
    from tarazu.review.table_views import table_blocks, table_rows
    from tarazu.study.paths import study_root

    root = study_root()
    metrics = [find_metric(root, name) for name in dict.fromkeys(metric or ["accuracy"])]
    start = resolve(root, baseline or ("HEAD" if commit_of(root, "HEAD") else "workspace"))
    states = {start: "finished"} | experiments_from(start)
    if baseline is None:
        states[Workspace(root)] = "finished"
    result = paper_table(states, metrics, split, corpus or [])
    for warning in result.warnings:
        print(f"Warning: {warning}", file=sys.stderr)
    if kind == "json":
        print_json(asdict(result))
    elif kind == "csv":
        write_rows(sys.stdout, table_rows(result))
    else:
        render = as_latex if kind == "latex" else as_markdown
        print(render(list(table_blocks(result, decimals))), end="")
