"""`tarazu serve` beside the Python call, and `tarazu evaluate` beside `tarazu predict`.

Run alone, it prints the medians: `python benchmarks/serve.py`.
"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from statistics import median
from threading import Thread
from types import SimpleNamespace

import corpora
import numpy as np
from timing import Comparison, seconds

import tarazu

TARAZU = sys.executable, "-m", "tarazu"
TRAINED, TIMED, LARGE = 5000, 1000, 50_000
ALLOWANCE = 0.002  # seconds over the Python call


def comparisons() -> Iterator[Comparison]:
    with _trained() as (path, unseen):
        served, called = _medians(path, [text for text, _ in unseen[:TIMED]])
        yield Comparison(
            "`tarazu serve`, the median of one unseen article",
            "`predict_proba`, plus 2 ms",
            lambda: SimpleNamespace(seconds=served),
            lambda: SimpleNamespace(seconds=called + ALLOWANCE),
            target=1,
            budget=True,
        )
        for count in (100, LARGE):
            file = _written(path.with_name("later.jsonl"), unseen, count)
            ours, theirs = (
                partial(
                    subprocess.run,
                    [*TARAZU, verb, file, "--model", path],
                    check=True,
                    capture_output=True,
                )
                for verb in ("evaluate", "predict")
            )
            work = f"`tarazu evaluate`, {count:,} articles"
            yield Comparison(work, "`tarazu predict`", ours, theirs, None, repeats=2, budget=True)


@contextmanager
def _trained() -> Iterator[tuple[Path, list[tuple[str, str]]]]:
    """A model of ISNA, and the texts and labels that it has not seen."""
    rows = list(zip(*corpora.texts("isna"), strict=True))
    rows = [rows[at] for at in np.random.default_rng(0).permutation(len(rows))]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "isna.tarazu")
        tarazu.NewsClassifier().fit(*zip(*rows[:TRAINED], strict=True)).save(path)
        yield path, rows[TRAINED:]


def _written(path: Path, rows: list[tuple[str, str]], count: int) -> Path:
    """`count` rows. Each repeat has its words shuffled, so that it is no duplicate."""
    rng = np.random.default_rng(0)
    with path.open("w", encoding="utf-8") as file:
        for at in range(count):
            text, label = rows[at % len(rows)]
            text = text if at < len(rows) else " ".join(rng.permutation(text.split()))
            print(json.dumps({"text": text, "label": label}, ensure_ascii=False), file=file)
    return path


def _medians(path: Path, texts: list[str]) -> tuple[float, float]:
    """Seconds for one article over HTTP and from Python, taking turns."""
    model = tarazu.load(path)
    with _served(path) as post:
        times = [
            (seconds(partial(post, text)), seconds(partial(model.predict_proba, [text])))
            for text in texts
        ]
    return median(served for served, _ in times), median(called for _, called in times)


@contextmanager
def _served(path: Path) -> Iterator[Callable[[str], object]]:
    command = [*TARAZU, "serve", "--model", path, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            port = int(server.stderr.readline().rpartition(":")[2])
            Thread(target=server.stderr.read, daemon=True).start()  # a full pipe would stop it
            with closing(HTTPConnection("127.0.0.1", port)) as connection:

                def post(text: str) -> object:
                    body = json.dumps({"articles": [text]}, ensure_ascii=False).encode()
                    connection.request("POST", "/predict", body)
                    return json.load(connection.getresponse())["results"]

                yield post
        finally:
            server.terminate()


if __name__ == "__main__":
    with _trained() as (model_file, later):
        over_http, direct = _medians(model_file, [text for text, _ in later[:TIMED]])
    print(f"HTTP {over_http * 1000:.2f} ms, Python {direct * 1000:.2f} ms")
