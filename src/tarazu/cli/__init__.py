"""The `tarazu` command. Each subcommand imports its libraries only when it runs."""

import sys
from typing import Annotated

import typer

from tarazu.cli.check import check
from tarazu.cli.compose import compose
from tarazu.cli.evaluate import evaluate
from tarazu.cli.init import init
from tarazu.cli.predict import predict
from tarazu.cli.promote import promote
from tarazu.cli.rank import rank
from tarazu.cli.review import review
from tarazu.cli.serve import serve
from tarazu.cli.table import table
from tarazu.cli.tune import tune
from tarazu.cli.upgrade import upgrade
from tarazu.errors import InputError

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
for command in (
    init,
    predict,
    serve,
    evaluate,
    review,
    rank,
    table,
    tune,
    promote,
    check,
    compose,
    upgrade,
):
    app.command()(command)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"tarazu {version('tarazu')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version)
    ] = False,
) -> None:
    """Classifiers whose probabilities can be trusted."""


def main() -> None:
    """Run the command line. Bad input gives one line and status 2."""
    for stream in (sys.stdout, sys.stderr):
        # Redirected output takes the locale's code page on Windows, which has no Persian.
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app(prog_name="tarazu")
    except (InputError, OSError) as error:
        print(f"ERROR: {error}", file=sys.stderr)
        sys.exit(2)
