"""`tarazu serve`."""

from typing import Annotated, Any

from typer import Option

from tarazu.cli.models import (
    AccuracyOption,
    ExplainOption,
    ModelOption,
    TextOption,
    TopOption,
    flag,
    open_model,
    tell,
    winner,
)


def serve(
    model: ModelOption = None,
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    host: Annotated[str, Option(help="0.0.0.0 lets other machines in.")] = "127.0.0.1",
    text: TextOption = None,
    top: TopOption = 0,
    explain: ExplainOption = False,
    accuracy: AccuracyOption = None,
    max_megabytes: Annotated[int, Option(min=1, help="The largest request to read.")] = 10,
) -> None:
    """Label articles over HTTP, at POST /predict. A request can override predict's options."""
    from tarazu.installed import require

    require("serve")
    from tarazu.model.labelling import labeller_of
    from tarazu.model.model import CANNOT_TELL, Model
    from tarazu.service.app import create_app
    from tarazu.service.server import listen, run, url_of

    trained = open_model(model or winner())
    options: dict[str, Any] = {"top": top, "explain": explain, "accuracy": accuracy, "text": text}
    labeller_of(trained, **options, option=flag)  # refuses what the model cannot meet
    if isinstance(trained, Model):
        # A word that no model knows, so that no request waits for the dictionary or an encoder.
        trained.predict(["ترازوسنجگاه"])
        if trained.familiarity is None:
            tell(CANNOT_TELL)
    with listen(host, port) as listener:
        tell(f"Serving {trained.name}, trained on {trained.trained_on}, at {url_of(listener)}")
        run(create_app(trained, options, max_megabytes * 1_000_000), listener)
