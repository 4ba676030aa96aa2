import csv
import io
import json

import numpy as np
import pyarrow.parquet as pq
import pytest

import tarazu
from tarazu.evaluation.predictions import Predictions

pytestmark = pytest.mark.pipeline
SAMPLE = "data/raw/sample.jsonl"
FOOTBALL = "دیروز سرمربی تیم فوتبال گفت که بازیکنان برای لیگ آماده‌اند"


def predict(study, *arguments, **options):
    done = study.run("tarazu", "predict", *arguments, **options)
    return [json.loads(line) for line in done.stdout.splitlines()]


@pytest.mark.parametrize("name", ["own_nb", "own_logistic", "gaussian_nb"])
def test_it_gives_the_pipelines_predictions_in_input_order(reproduced, sample, name):
    chosen = ["--model", f"data/models/news/{name}/model.tarazu"]
    results = predict(reproduced, SAMPLE, *chosen)
    assert [result["id"] for result in results] == [row["_id"] for row in sample]

    test = Predictions.read(reproduced.path / f"reports/news/predictions/{name}.csv").on("test")
    corpus = pq.read_table(reproduced.path / "data/interim/corpus.parquet").to_pydict()
    lines = dict(zip(corpus["id"], map(int, corpus["row"]), strict=True))
    held_out = [results[lines[row_id] - 1] for row_id in test.ids]
    labels = [test.classes[code] for code in test.probabilities.argmax(axis=1)]
    assert [result["label"] for result in held_out] == labels
    probabilities = [result["probability"] for result in held_out]
    np.testing.assert_allclose(probabilities, test.probabilities.max(axis=1), atol=3e-5)


def test_standard_input_with_top_classes_and_words(reproduced):
    rows = "\n".join(json.dumps({"text": text}) for text in (FOOTBALL, "<p>&nbsp;</p>"))
    done = reproduced.run("tarazu", "predict", "--top", 2, "--explain", input=rows)
    football, empty = map(json.loads, done.stdout.splitlines())
    assert football["top"][0] == {"label": "ورزشی", "probability": football["probability"]}
    assert len(football["top"]) == 2
    assert football["words"][0]["word"] in ("سرمربی", "تیم", "فوتبال", "بازیکنان", "لیگ")
    assert (empty["warning"], empty["words"]) == ("no text", [])
    assert (empty["label"], empty["probability"], empty["top"]) == (None, None, [])
    assert "sample.jsonl" in done.stderr


def test_accuracy_sends_the_least_sure_rows_to_a_person(reproduced):
    model = tarazu.load(reproduced.path / "data/models/best.tarazu")
    threshold = model.track_record.threshold(0.8)
    rows = [dict.fromkeys(("title", "rutitr", "subtitle", "body"), t) for t in (FOOTBALL, "که")]
    results = predict(reproduced, "--accuracy", 0.8, input="\n".join(map(json.dumps, rows)))
    assert [result["review"] for result in results] == [False, True]
    assert results[0]["probability"] >= threshold > results[1]["probability"]
    assert results[1]["label"] is None
    assert results[1]["suggested"] in model.classes


@pytest.mark.parametrize("model", ["best.tarazu", "news/gaussian_nb/model.tarazu"])
def test_the_pipelines_models_know_what_they_do_not_know(reproduced, model):
    rows = "\n".join(json.dumps({"text": text}) for text in (FOOTBALL, "The bank raised rates."))
    ours, english = predict(reproduced, "--model", f"data/models/{model}", input=rows)
    assert (ours["unfamiliar"], english["unfamiliar"]) == (False, True)
    assert english["probability"] < 0.16
    assert tarazu.load(reproduced.path / "data/models" / model).track_record.unfamiliar.any()


def test_csv_opens_in_excel_and_holds_no_formula(reproduced, tmp_path):
    rows = json.dumps({"id": "=1+1", "text": FOOTBALL})
    predict(reproduced, "-o", tmp_path / "out.csv", "--top", 99, "--explain", input=rows)
    content = (tmp_path / "out.csv").read_bytes()
    assert content.startswith(b"\xef\xbb\xbf")
    [row] = csv.DictReader(io.StringIO(content.decode("utf-8-sig")))
    assert (row["id"], row["label"], row["label_1"]) == ("'=1+1", "ورزشی", "ورزشی")
    assert sum(float(row[f"probability_{k}"]) for k in range(1, 8)) == pytest.approx(1, abs=1e-5)
    assert "فوتبال" in row["words"].split()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.csv"], "missing.csv"),
        ([SAMPLE, "--model", "README.md"], "not a tarazu file"),
        ([SAMPLE, "--model", "data/models/svc.safetensors"], "not a model"),
        ([SAMPLE, "--accuracy", "0.999"], "cannot show an accuracy"),
        ([SAMPLE, "--text", "headline"], "headline"),
        ([SAMPLE, "-o", SAMPLE], "would change"),
        ([SAMPLE, "-o", "labels.xlsx"], "end it in .csv"),
    ],
)
def test_bad_input_gets_a_short_error(reproduced, arguments, cause):
    done = reproduced.run("tarazu", "predict", *arguments, check=False)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr
    assert "Traceback" not in done.stderr


def test_a_broken_line_leaves_the_old_output(reproduced, tmp_path):
    (tmp_path / "in.jsonl").write_text('{"text": "a"}\n{"text": \n')
    (tmp_path / "out").write_text("old")
    command = "tarazu", "predict", tmp_path / "in.jsonl", "-o", tmp_path / "out"
    assert "2" in reproduced.run(*command, check=False).stderr.splitlines()[-1]
    assert (tmp_path / "out").read_text() == "old"


def test_prediction_imports_no_training_library(reproduced):
    command = "python", "-X", "importtime", "-m", "tarazu", "predict"
    log = reproduced.run(*command, input=FOOTBALL).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "numpy" in imported
    assert not imported & {"sklearn", "hazm", "torch", "matplotlib", "dvc"}
