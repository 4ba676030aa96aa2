"""docs/walkthrough.md, run as it stands."""

import csv
import json
import re
import socket
from dataclasses import replace

import pytest

from tarazu.files import write_csv

pytestmark = pytest.mark.pipeline
pytest.importorskip("fastapi", reason="needs `make extras`")
ARCHIVED, FLIPPED = 330, range(0, 330, 15)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return str(listener.getsockname()[1])


def test_a_newsroom_trains_corrects_serves_and_evaluates(checkout, repository, sample, tmp_path):
    page = (repository / "docs/walkthrough.md").read_text()
    init, train, retrain, keep, serve, evaluate = re.findall(r"(?ms)^```sh\n(.*?)^```", page)
    truth = [row["newsPath"].split(" » ")[1] for row in sample]
    labels = [
        next(other for other in truth[at:] if other != label) if at in FLIPPED else label
        for at, label in enumerate(truth)
    ]
    rows = [("title", "body", "section")]
    rows += [(row["title"], row["body"], label) for row, label in zip(sample, labels, strict=True)]
    write_csv(tmp_path / "archive.csv", rows[: 1 + ARCHIVED])
    write_csv(tmp_path / "later.csv", rows)
    study = replace(checkout, path=tmp_path / "newsroom")

    def run(block, **options):
        return study.run("bash", "-ec", block, **options).stdout

    run(init, cwd=tmp_path)
    for file in (study.path / "conf/classifiers").glob("*.yaml"):
        if file.stem != "stack":  # the others only take time
            file.unlink()
    study.run("tarazu", "compose")
    run(train)

    # tests/report/test_label_editor.py saves such a file from the page. Row 1 is the header.
    with (study.path / "reports/news/wrong_labels.csv").open(encoding="utf-8-sig") as file:
        listed = {int(entry["row"]) - 2: entry["id"] for entry in csv.DictReader(file)}
    mended = listed.keys() & set(FLIPPED)
    assert len(mended) > max(len(FLIPPED), len(listed)) / 2
    choices = [(row_id, truth[at]) for at, row_id in listed.items()]
    write_csv(tmp_path / "corrections.csv", [("id", "label"), *choices])
    assert "by corrected labels" in run(retrain)
    run(keep)
    assert study.json("reports/news/audit.json")["corrections"]["changed"] == len(mended)
    assert "corrections.csv" in study.git("ls-files").split()
    study.run("tarazu", "check")

    # If a request fails, the server must still stop.
    answers = run("trap 'kill $! || true' EXIT\n" + serve.replace("8000", free_port()))
    health, end = json.JSONDecoder().raw_decode(answers)
    football, english = json.loads(answers[end:])["results"]
    assert (health["status"], football["label"]) == ("ok", "ورزشی")
    assert (english["label"], english["unfamiliar"], english["review"]) == (None, True, True)

    printed = run(evaluate)
    assert f"{len(sample) - ARCHIVED} rows scored" in printed
    assert f"(seen in training, or a near copy): {ARCHIVED}." in printed
    assert re.search(r"log_loss .* better", printed)
