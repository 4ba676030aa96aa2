"""`tarazu serve` beside the Python call, and `tarazu evaluate` beside `tarazu predict`."""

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
TRAINED, TIMED, LARGE = 5000, 1000, 20_000
ALLOWANCE = 0.002  # seconds over the Python call


def comparisons() -> Iterator[Comparison]:
    rows = list(zip(*corpora.texts("isna"), strict=True))
    rows = [rows[at] for at in np.random.default_rng(0).permutation(len(rows))]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "isna.tarazu")
        tarazu.NewsClassifier().fit(*zip(*rows[:TRAINED], strict=True)).save(path)
        yield from _serving(path, [text for text, _ in rows[TRAINED:]])
        yield from _evaluating(path, rows[TRAINED:])


def _serving(path: Path, texts: list[str]) -> Iterator[Comparison]:
    call = tarazu.load(path).predict_proba
    with _served(path) as post:
        turns = [[seconds(partial(way, [text])) for way in (post, call)] for text in texts[:TIMED]]
        served, called = map(median, zip(*turns, strict=True))
        yield Comparison(
            "`tarazu serve`, the median of one unseen article",
            "`predict_proba`, plus 2 ms",
            lambda: SimpleNamespace(seconds=served),
            lambda: SimpleNamespace(seconds=called + ALLOWANCE),
            target=1,
            budget=True,
        )
        ours, theirs = (partial(way, texts[-TIMED:]) for way in (post, call))
        work = f"`tarazu serve`, {TIMED:,} articles in one request"
        yield Comparison(work, "`predict_proba`", ours, theirs, None, budget=True)


def _evaluating(path: Path, rows: list[tuple[str, str]]) -> Iterator[Comparison]:
    for count in (100, LARGE):
        arguments = _written(path.with_name("later.jsonl"), rows, count), "--model", path
        ours, theirs = (
            partial(subprocess.run, [*TARAZU, verb, *arguments], check=True, capture_output=True)
            for verb in ("evaluate", "predict")
        )
        work = f"`tarazu evaluate`, {count:,} articles"
        yield Comparison(work, "`tarazu predict`", ours, theirs, None, repeats=2, budget=True)


def _written(path: Path, rows: list[tuple[str, str]], count: int) -> Path:
    """`count` rows. Each repeat has its words shuffled, so that it is no duplicate."""
    rng = np.random.default_rng(0)
    with path.open("w", encoding="utf-8") as file:
        for at in range(count):
            text, label = rows[at % len(rows)]
            text = text if at < len(rows) else " ".join(rng.permutation(text.split()))
            print(json.dumps({"text": text, "label": label}, ensure_ascii=False), file=file)
    return path


@contextmanager
def _served(path: Path) -> Iterator[Callable[[list[str]], object]]:
    command = [*TARAZU, "serve", "--model", path, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            port = int(server.stderr.readline().rpartition(":")[2])
            Thread(target=server.stderr.read, daemon=True).start()  # a full pipe would stop it
            with closing(HTTPConnection("127.0.0.1", port)) as connection:

                def post(texts: list[str]) -> object:
                    body = json.dumps({"articles": texts}, ensure_ascii=False).encode()
                    connection.request("POST", "/predict", body)
                    return json.load(connection.getresponse())["results"]

                yield post
        finally:
            server.terminate()
