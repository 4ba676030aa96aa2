import csv
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score, log_loss
from typer.testing import CliRunner

import tarazu
from tarazu.cli import app
from tarazu.corpus.numeric import read_numeric_table
from tarazu.corpus.split import split_rows
from tarazu.corpus.table import identify_table
from tarazu.model.labelling import labeller_of
from tarazu.svm.fitting import fit_table

RELEASED = Path(__file__).parents[1] / "model/released"
TOPICS = ("ورزشی", "سیاسی", "اقتصادی")


def articles(count, seed, topics=TOPICS, clues=0.12):
    """Random words, of which the share `clues` lean towards the row's topic."""
    rng = np.random.default_rng(seed)
    letters = np.array(list("بتجخدرزسشفقلمن"))
    words = ["".join(word) for word in np.random.default_rng(0).choice(letters, (600, 6))]
    for at in range(count):
        topic = topics[at % len(topics)]
        own = 40 * (*TOPICS, "علمی").index(topic) + rng.integers(40, size=50)
        text = [words[w] for w in np.where(rng.random(50) < clues, own, rng.integers(600, size=50))]
        yield {"title": " ".join(text[:6]), "body": " ".join(text[6:]), "label": topic}


def write(path, rows):
    path.write_text("\n".join(json.dumps(row, ensure_ascii=False) for row in rows))
    return path


def trained(path, rows, **reading):
    frame = tarazu.read_corpus(write(path.with_suffix(".jsonl"), rows), **reading)
    tarazu.NewsClassifier().fit(frame, frame["label"]).save(path)
    return path


@pytest.fixture
def evaluate(tmp_path):
    """The JSON, with the text for people under "text"."""

    def run(rows, model, *options):
        file = rows if isinstance(rows, Path) else write(tmp_path / "later.jsonl", rows)
        command = ["evaluate", str(file), "--model", str(model), *map(str, options)]
        text, data = (
            CliRunner().invoke(app, command + flag, catch_exceptions=False).stdout
            for flag in ([], ["--json"])
        )
        return json.loads(data, parse_constant=pytest.fail) | {"text": text}

    return run


OLD, NEW = list(articles(450, seed=1)), list(articles(240, seed=5))


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return trained(tmp_path_factory.mktemp("evaluate") / "model.tarazu", OLD)


def test_the_figures_are_scikit_learns_on_the_rows_it_has_not_seen(evaluate, model):
    retyped = [
        {"id": 9, "متن": f"{r['title']}  {r['body']} پایان", "label": r["label"]} for r in OLD
    ]
    unusable = [{"body": "", "label": "ورزشی"}, {"body": "خبر"}]
    scores = evaluate([*retyped[:100], *NEW, *unusable], model)
    assert (scores["rows"], scores["seen_in_training"]) == (240, 100)
    assert scores["left_out"] == {"no text": 1, "no label": 1}

    loaded, y = tarazu.load(model), [row["label"] for row in NEW]
    probabilities, predicted = loaded.predict_proba(NEW), loaded.predict(NEW)
    expected = {
        "accuracy": loaded.score(NEW, y),
        "macro_f1": f1_score(y, predicted, average="macro"),
        "log_loss": log_loss(y, probabilities),
    }
    for name, value in expected.items():
        assert scores[name] == pytest.approx(value, abs=1e-4)
        assert scores["intervals"][name][0] < value < scores["intervals"][name][1]
        assert scores["claimed"][name] == loaded.held_out_figures[name]
        assert f"{scores[name]:.4f}" in scores["text"]
    confidence = probabilities.max(axis=1).mean()
    assert scores["claimed"]["confidence"] == pytest.approx(confidence, abs=1e-4)
    assert not (scores["worse_than_claimed"] or scores["overconfident"] or scores["notice"])
    by_class = dict(zip(TOPICS, f1_score(y, predicted, average=None, labels=TOPICS), strict=True))
    assert {c["label"]: c["f1"] for c in scores["classes"]} == pytest.approx(by_class, abs=1e-4)
    assert scores["months"] == []


def test_its_own_corpus_gives_no_figure(evaluate, model):
    scores = evaluate(OLD, model)
    assert (scores["rows"], scores["seen_in_training"], scores["accuracy"]) == (0, 450, None)
    assert "No row is left" in scores["text"]


def test_copies_of_a_row_do_not_narrow_an_interval(evaluate, model):
    once, five_times = (np.ptp(evaluate(NEW * n, model)["intervals"]["accuracy"]) for n in (1, 5))
    assert five_times == pytest.approx(once, rel=0.15)


def test_labels_that_it_never_saw_count_as_errors(evaluate, model):
    plain = evaluate(NEW, model)
    scores = evaluate([*NEW, *articles(120, seed=3, topics=["علمی"])], model)
    assert (scores["rows"], scores["unknown_labels"]) == (360, {"علمی": 120})
    assert scores["accuracy"] == pytest.approx(plain["accuracy"] * 2 / 3, abs=1e-4)
    assert scores["known_labels"]["accuracy"] == plain["accuracy"]
    assert scores["log_loss"] == plain["log_loss"]
    assert scores["worse_than_claimed"]
    assert scores["overconfident"]
    assert '"علمی" (120)' in scores["text"]


def test_a_promise_is_judged_on_the_rows_that_predict_labels(evaluate, model):
    rows = [
        *NEW,
        *({"body": f"rates rose {n} in week {n * n}", "label": "ورزشی"} for n in range(5)),
    ]
    labeller = labeller_of(tarazu.load(model), accuracy=0.8)
    results = zip(labeller.stream(labeller.read(rows, print), 1), rows, strict=True)
    right = [result["label"] == row["label"] for result, row in results if not result["review"]]
    scores = evaluate(rows, model, "--accuracy", 0.8, "--accuracy", 0.9999)
    kept, refused = scores["promises"]
    assert (kept["rows"], kept["accuracy"]) == (len(right), round(np.mean(right), 4))
    assert (kept["verdict"], refused["verdict"]) == ("kept", "not promised")
    assert scores["unfamiliar"] >= 5

    moved = [row | {"label": TOPICS[0]} for row in NEW]
    assert evaluate(moved, model, "--accuracy", 0.8)["promises"][0]["verdict"] == "broken"


def test_a_file_unlike_the_held_out_rows_gets_the_notice(evaluate, model):
    rows = [
        {"title": f"week {n}", "body": f"of {n * n}", "label": TOPICS[n % 3]} for n in range(60)
    ]
    scores = evaluate(rows, model)
    assert scores["unfamiliar"] == scores["rows"] == 60
    assert scores["notice"] in scores["text"]
    assert scores["promises"][0]["verdict"] == "untested"


def test_a_raw_export_is_read_as_the_training_corpus_was(evaluate, tmp_path):
    def exported(rows):
        topics = (row.pop("label") for row in rows)
        return [
            r | {"desk": f"خبر » {t} » x", "category": "z"}
            for t, r in zip(topics, rows, strict=True)
        ]

    four = (*TOPICS, "علمی")
    classes = {"اقتصادی": "سیاسی", "ورزشی": "sport", "علمی": None}
    reading = {"label": "desk", "label_level": 2, "classes": classes}
    model = trained(tmp_path / "model", exported(list(articles(200, 1, four))), **reading)
    later = exported(list(articles(80, 2, four)))
    scores = evaluate([row | {"desk": row["desk"].replace("ی", "ي")} for row in later], model)
    assert {c["label"]: c["rows"] for c in scores["classes"]} == {"سیاسی": 40, "sport": 20}
    assert scores["left_out"] == {'the class "علمی" is dropped': 20}
    assert scores["renamed"] == {"اقتصادی": "سیاسی", "ورزشی": "sport"}

    plain = [row | {"label": "Sport "} for row in NEW[:30:3]] + [NEW[1] | {"label": "علم / فن"}]
    scores = evaluate(plain, model)
    assert (scores["known_labels"]["rows"], scores["unknown_labels"]) == (10, {"علم / فن": 1})


@pytest.mark.parametrize("names", [(0, 1, 2), ("a » b", "a » c", "d"), ("x", "X", "y")])
def test_any_classes_of_a_model_from_python_are_found(evaluate, tmp_path, names):
    named = dict(zip(TOPICS, names, strict=True))
    model = tarazu.NewsClassifier().fit(OLD[:90], [named[row["label"]] for row in OLD[:90]])
    model.save(tmp_path / "model")
    y = [named[row["label"]] for row in NEW]
    scores = evaluate([r | {"label": n} for r, n in zip(NEW, y, strict=True)], tmp_path / "model")
    assert scores["accuracy"] == pytest.approx(model.score(NEW, y), abs=1e-4)


def test_named_columns_a_workbook_and_a_folder(evaluate, model, tmp_path):
    expected = evaluate(NEW, model)["accuracy"]
    frame = pd.DataFrame(NEW).rename(columns={"body": "story", "label": "truth"})
    frame.to_excel(tmp_path / "later.xlsx")
    named = "--text", "title", "--text", "story", "--label", "truth"
    assert evaluate(tmp_path / "later.xlsx", model, *named)["accuracy"] == expected
    for at, row in enumerate(NEW):
        (tmp_path / "folder" / row["label"]).mkdir(parents=True, exist_ok=True)
        (tmp_path / "folder" / row["label"] / f"{at}.txt").write_text(
            f"{row['title']}\n{row['body']}"
        )
    assert evaluate(tmp_path / "folder", model)["accuracy"] == expected


@pytest.mark.parametrize(
    ("dates", "months"),
    [
        (["2024-10-01T13:30", "2024-09-30"], ["2024-09", "2024-10"]),
        (["۱۴۰۳/۰۷/۰۱", "۳۱ شهریور ۱۴۰۳"], ["1403-06", "1403-07"]),
        ([1398902400, 1397000000], ["2014-04", "2014-05"]),
    ],
)
def test_each_month_is_in_the_files_own_calendar(evaluate, model, dates, months):
    rows = [row | {"date": [*dates, ""][at // 80]} for at, row in enumerate(NEW)]
    found = evaluate(rows, model)["months"]
    assert [(m["month"], m["rows"]) for m in found] == [(month, 80) for month in (*months, None)]
    assert found[1]["accuracy"] == evaluate(NEW[:80], model)["accuracy"]
    assert evaluate(rows, model, "--date", "false")["months"] == []


def test_two_models_are_compared_on_rows_that_neither_saw(evaluate, model, tmp_path):
    two_topics = [row for row in NEW[:60] if row["label"] != TOPICS[0]]
    weak, rows = trained(tmp_path / "weak", two_topics), [*OLD[:10], *NEW]
    scores = evaluate(rows, weak, "--model", model)
    assert (scores["rows"], scores["seen_in_training"]) == (200, 50)
    assert scores["base"]["unknown_labels"] == {TOPICS[0]: 80}
    change = scores["comparison"]["accuracy"]
    assert (change["base"], change["head"]) == (scores["base"]["accuracy"], scores["accuracy"])
    assert change["verdict"] == "better"
    assert scores["comparison"]["log_loss"]["base"] == scores["base"]["log_loss"]
    assert evaluate(rows, model, "--model", weak)["comparison"]["accuracy"]["verdict"] == "worse"
    assert {
        c["verdict"] for c in evaluate(NEW, model, "--model", model)["comparison"].values()
    } == {"same"}

    merged = trained(tmp_path / "merged", OLD[:60], classes={TOPICS[0]: TOPICS[1]})
    scores = evaluate(NEW, model, "--model", merged)
    assert scores["comparison"] is None
    assert "Not comparable" in scores["text"]


@pytest.mark.parametrize(("field", "knows"), [("title", True), ("body", True), ("lead", False)])
def test_headlines_alone_do_not_pass_for_new_rows(evaluate, model, field, knows):
    scores = evaluate(
        [{field: row.get(field, "خبر"), "label": row["label"]} for row in OLD[:30]], model
    )
    assert (scores["model"]["knows_its_rows"], scores["seen_in_training"]) == (knows, 30 * knows)
    assert ("this file has no bodies" in scores["text"]) != knows


@pytest.mark.parametrize("name", ["format1-stack", "format2-stack", "format2-table-2"])
def test_an_older_model_says_that_it_cannot_recognise_its_rows(evaluate, sample, name):
    old = tarazu.load(path := RELEASED / f"{name}.tarazu")
    rows = [
        {"body": row["body"], "size": at, "colour": "red", "label": old.classes[at % 2]}
        for at, row in enumerate(sample[:20])
    ]
    scores = evaluate(rows, path)
    assert (scores["rows"], scores["seen_in_training"], scores["unfamiliar"]) == (20, None, None)
    assert scores["claimed"]["accuracy"] == round(old.track_record.correct.mean(), 4)
    assert "cannot recognise its training rows" in scores["text"]
    assert "cannot tell which rows are unfamiliar" in scores["text"]


def table_file(path, count, seed, digits):
    rng = np.random.default_rng(seed)
    sizes, colours = rng.normal(size=count), rng.choice(["red", "blue"], count)
    sold = np.where(sizes + rng.normal(size=count) > 0, "yes", "no")
    with path.open("a", newline="") as file:
        rows = list(zip(sizes.round(digits), colours, ["same"] * count, sold, strict=True))
        csv.writer(file).writerows(
            rows if file.tell() else [("size", "colour", "shop", "label"), *rows]
        )
    return path


@pytest.mark.parametrize(("digits", "seen", "rows"), [(9, 240, 160), (0, None, 400)])
def test_a_table_model_leaves_out_its_rows_unless_rows_repeat(
    evaluate, tmp_path, digits, seen, rows
):
    file = table_file(tmp_path / "table.csv", 300, 1, digits)
    table = identify_table(*read_numeric_table(file), source=file.name)
    settings = {"svc": {"kernel": "rbf", "C": 1, "gamma": 0.5}, "platt": {}, "seed": 0}
    model, _ = fit_table(table, split_rows(table.labels, 0, 0.2, 0.2), settings)
    model.save(tmp_path / "model")
    scores = evaluate(table_file(file, 100, 2, digits), tmp_path / "model")
    assert (scores["seen_in_training"], scores["rows"]) == (seen, rows)
    assert scores["claimed"]["log_loss"] == model.held_out_figures["log_loss"]

    replace(model, fingerprints=None).save(tmp_path / "model")
    frame = pd.read_csv(file)
    assert evaluate(file, tmp_path / "model")["accuracy"] == round(
        model.score(frame, frame["label"]), 4
    )


@pytest.mark.parametrize(
    ("rows", "options", "cause"),
    [
        ([{"body": "خبر"}], [], "set --label"),
        ([{"body": "خبر", "label": "x"}], [], 'The file has "x"'),
        ([{"blurb": "خبر", "label": "ورزشی"}], [], "set --text"),
        (NEW[:3], ["--label-level", 2], "Change --label-level"),
        (NEW[:3], ["--date", "when"], "set --date"),
        (NEW[:3], ["--accuracy", 95], "below 1"),
        (NEW[:3], ["--model", "a", "--model", "b"], "twice"),
        ([], [], "later.jsonl"),
    ],
)
def test_bad_input_names_the_way_out(evaluate, model, rows, options, cause):
    with pytest.raises(tarazu.InputError, match=cause):
        evaluate(rows, model, *options)
