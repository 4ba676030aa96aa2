"""`tarazu review`"""

from typing import Annotated, Literal

import typer
from typer import Argument, Option


def review(
    base: Annotated[str, Argument(help="A git revision or a DVC experiment.")] = "HEAD",
    head: Annotated[str, Argument(help="Another, or the workspace.")] = "workspace",
    split: Annotated[
        Literal["validation", "test"], Option(help="Every look at the test rows wears them out.")
    ] = "validation",
    classifier: Annotated[
        str | None, Option(metavar="NAME", help="Compare this classifier, not the winners.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
    markdown: Annotated[bool, Option("--markdown", help="Print Markdown.")] = False,
    titles: Annotated[
        bool | None,
        Option(help="Quote articles' titles. On, except in Markdown.", show_default=False),
    ] = None,
    fail_on_worse: Annotated[
        bool, Option("--fail-on-worse", help="Exit with status 1 if any verdict is worse.")
    ] = False,
) -> None:
    """Say whether the metrics moved by more than chance between two revisions."""
    from tarazu.errors import InputError
    from tarazu.evaluation.paired import Verdict
    from tarazu.review.layout import as_markdown, print_blocks, print_json
    from tarazu.review.review import review_revisions
    from tarazu.review.review_views import review_blocks, review_json
    from tarazu.review.revisions import resolve
    from tarazu.study.paths import study_root

    if as_json and markdown:
        raise InputError("Choose one of --json and --markdown.")
    root = study_root()
    # Markdown is for pull requests, which are often public where the articles are not.
    quote = not markdown if titles is None else titles
    result = review_revisions(resolve(root, base), resolve(root, head), split, classifier, quote)
    if as_json:
        print_json(review_json(result))
    elif markdown:
        print(as_markdown(list(review_blocks(result))))
    else:
        print_blocks(list(review_blocks(result)))
    if fail_on_worse and result.count(Verdict.WORSE):
        raise typer.Exit(1)
