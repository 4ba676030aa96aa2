"""docs/extending.md, run as it stands."""

import re

import pytest

pytestmark = pytest.mark.pipeline


def follow_the_page(study, page):
    """Write each block that opens with a file's name, and run the others. Return the output."""
    printed = ""
    for language, block in re.findall(r"(?ms)^```(\w+)\n(.*?)^```", page.read_text()):
        if named := re.match(r"# (?:at the end of )?(\S+)\n", block):
            file = study.path / named[1]
            file.parent.mkdir(parents=True, exist_ok=True)
            with file.open("a") as out:
                out.write(block[named.end() :])
        else:
            printed += study.run(
                *{"sh": ["sh", "-e"], "python": ["python"]}[language], "-c", block
            ).stdout
    return printed


@pytest.mark.parametrize("kind", ["clone", "init"])
def test_a_stage_a_step_a_classifier_and_a_metric_need_no_edit_to_tarazu(study, repository, kind):
    if kind == "init":
        study.run("tarazu", "init", "../new")
        quick = {file.name for file in (study.path / "conf/classifiers").iterdir()}
        study.path = study.path.with_name("new")
        for file in (study.path / "conf/classifiers").glob("*.yaml"):
            if file.name not in quick:
                file.unlink()
        study.run("tarazu", "compose")
        study.repro()
        study.commit()
    printed = follow_the_page(study, repository / "docs/extending.md")
    *_, top2, rows, label = printed.splitlines()

    details = study.json("reports/news/details.json")
    centroid = details["classifiers"]["centroid"]
    low, high = centroid["validation_intervals"]["top2"]
    assert low < centroid["validation"]["top2"] == round(float(top2), 4) < high
    assert (centroid["saveable"], int(rows) > 70, label) == (True, True, "['ورزشی']")
    assert details["own_cleaning"] == ["mystudy.cleaning.drop_short_lines"]
    assert study.json("reports/svm/metrics.json")["test"]["top2"] == 1  # of two classes
    assert "top2" in (study.path / "reports/index.html").read_text()
    assert 0 < study.json("reports/lengths.json")["short_share"] <= 1
    assert len((study.path / "labelled.csv").read_text().splitlines()) == 401
    assert re.search(r"top2 .* to .*(better|no clear|worse)", study.run("tarazu", "review").stdout)

    study.commit()
    study.run("tarazu", "check")
    study.edit("src/mystudy/cleaning.py", ">= words", "> words")
    assert study.run("tarazu", "check", check=False).returncode == 1
    stale = study.run("tarazu", "predict", "data/raw/sample.jsonl", check=False)
    assert "run `dvc repro` there" in stale.stderr


def test_a_classifier_that_would_have_won_is_named_and_follows_its_imports(study):
    files = {
        "src/mine/model.py": "from mine.settings import C\nfrom sklearn.svm import LinearSVC\n"
        "from sklearn.pipeline import make_pipeline\n"
        "def make(): return make_pipeline(LinearSVC(C=C, random_state=0))\n",
        "src/mine/settings.py": "C = 1.0\n",
        "conf/classifiers/mine.yaml": "_target_: mine.model.make\n"
        "_input_: plain_words\n_tfidf_: true",
    }
    (study.path / "src/mine").mkdir()
    for name, text in files.items():
        (study.path / name).write_text(text)
    study.run("tarazu", "compose")
    assert "mine would have won" in study.run("dvc", "repro").stderr
    assert "<code>mine</code> would have won" in (study.path / "reports/index.html").read_text()

    before = study.json("reports/news/classifiers.json")["mine"]
    study.edit("src/mine/settings.py", "1.0", "1e-4")
    assert "config" in study.run("dvc", "status").stdout
    assert study.repro("leaderboard")[:2] == ["config", "classify@mine"]
    assert study.json("reports/news/classifiers.json")["mine"] != before
