"""The reported figures describe the saved model on the text that it will really get."""

import json
import shutil
import subprocess

import numpy as np
import pytest

import tarazu

pytestmark = pytest.mark.pipeline
PRIVATE = "09" + "123456789"  # computed, because this file is in git


def section(row):
    return row["newsPath"].split(" » ")[1]


def with_stack_on(study, repository, rows):
    shutil.copy(repository / "conf/classifiers/stack.yaml", study.path / "conf/classifiers")
    (study.path / "data/raw/corpus.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return "dvc", "exp", "run", "-S", "corpus=file", "-S", "~classifiers.own_logistic"


def test_the_saved_stack_is_the_news_classifier_of_a_tiny_file(study, repository, sample):
    sections = {section(row) for row in sample}
    rows = [row for name in sections for row in [r for r in sample if section(r) == name][:5]]
    study.run(*with_stack_on(study, repository, rows), "select")
    assert study.json("reports/news/metrics.json")["best"]["name"] == "stack"
    frame = tarazu.read_corpus(study.path / "data/raw/corpus.jsonl")
    expected = tarazu.NewsClassifier().fit(frame["text"], frame["label"]).predict_proba(sample)
    saved = tarazu.load(study.path / "data/models/best.tarazu")
    np.testing.assert_array_equal(saved.predict_proba(sample), expected)
    assert saved.predict_proba(["", "سلام", "404 Not Found"]).max() < 0.5


def test_tags_that_hold_the_label_reach_no_figure_unless_declared(study, repository, sample):
    rows = [row | {"tags": [section(row)], "منبع": f"{PRIVATE}{n}"} for n, row in enumerate(sample)]
    command, named = with_stack_on(study, repository, rows), "corpus.text=[title,body,tags]"
    refused = study.run(*command, "ingest", "-S", named, check=False)
    assert '"tags" gives the label away' in refused.stderr

    weightless = "corpus.known_in_advance=tags", "bag_of_words.field_weights.tags=0"
    for settings in [], [named, *weightless]:
        study.run(*command, "leaderboard", *(f"-S{setting}" for setting in settings))
        assert study.json("reports/news/classifiers.json")["stack"]["accuracy"] < 0.95
        for file in study.path.glob("data/models/news/*/model.tarazu"):
            model, untagged = tarazu.load(file), [row | {"tags": []} for row in rows]
            np.testing.assert_array_equal(model.predict_proba(rows), model.predict_proba(untagged))
    dump = ["git", "cat-file", "--batch-all-objects", "--batch"]
    assert PRIVATE.encode() not in subprocess.check_output(dump, cwd=study.path)


def test_git_gets_no_file_name_and_the_audit_accounts_for_every_row(study, sample):
    for number, row in enumerate([*sample[:200], sample[0], {**sample[1], "body": "—"}]):
        file = study.path / f"data/raw/archive/{section(row)}/{PRIVATE} {number}.txt"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(row["body"])
    classes = "ورزشی: null, اقتصادی: سیاسی"
    study.edit("conf/corpus/file.yaml", "classes: {}", f"classes: {{{classes}}}")
    study.run("dvc", "exp", "run", "split_news", "-Scorpus=file", "-Scorpus.path=data/raw/archive")
    audit = study.json("reports/news/audit.json")
    assert sum(audit["split"].values()) + sum(audit["skipped"].values()) == 202
    assert not {"ورزشی", "اقتصادی"} & audit["classes"].keys()
    assert PRIVATE in (study.path / "reports/news/audit_rows.json").read_text()
    study.commit()
    assert study.run("git", "grep", PRIVATE, check=False).stdout == ""


def test_a_worse_figure_on_later_articles_leads_and_sets_the_promise(study, repository, sample):
    rows = [
        row | {"date": f"{1399 if section(row) == 'ورزشی' else 1397}/{1 + n % 12}/{1 + n % 29}"}
        for n, row in enumerate(sample)
    ]
    study.run(*with_stack_on(study, repository, rows), "-S", "report.print=[pdf,svg]")
    for figure in study.path.glob("reports/*/*.png"):
        copy = study.path / "reports/print" / figure.parent.name / figure.name
        assert b"/FontFile2" in copy.with_suffix(".pdf").read_bytes()
        assert "<svg" in copy.with_suffix(".svg").read_text()
    best = study.json("reports/news/metrics.json")["best"]
    assert best["forward"]["accuracy"] < 0.5 < 0.8 < best["test"]["accuracy"]
    assert list(study.json("reports/news/details.json")["forward"]["new_classes"]) == ["ورزشی"]
    heading = (study.path / "reports/index.html").read_text().split("h1>")[1]
    assert f"{best['forward']['accuracy']:.1%} of later articles" in heading
    done = study.run("tarazu", "predict", "data/raw/corpus.jsonl", "--accuracy", 0.9, check=False)
    assert "cannot show an accuracy of 0.9" in done.stderr
