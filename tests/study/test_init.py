import json
from dataclasses import replace

import pytest

from tarazu.errors import InputError
from tarazu.study.init import create_study

COLUMNS = {"text": None, "label": None, "label_level": None}


def test_nothing_is_overwritten(tmp_path):
    (tmp_path / "README.md").write_text("mine")
    with pytest.raises(InputError, match="already holds"):
        create_study(tmp_path, None, COLUMNS)
    assert [(f.name, f.read_text()) for f in tmp_path.iterdir()] == [("README.md", "mine")]


def test_an_unreadable_corpus_makes_no_folder(tmp_path):
    (tmp_path / "news.csv").write_text("a,b\n1,2\n")
    with pytest.raises(InputError, match=r"news\.csv.* set --label\.$"):
        create_study(tmp_path / "study", tmp_path / "news.csv", COLUMNS)
    assert not (tmp_path / "study").exists()


@pytest.mark.pipeline
def test_a_study_starts_from_a_users_corpus(checkout, sample, tmp_path):
    rows = [{"story": row["body"], "desk": row["newsPath"].split(" » ")[1]} for row in sample]
    (tmp_path / "خبر ها.jsonl").write_text("\n".join(map(json.dumps, rows)))
    checkout.path = tmp_path
    options = "--corpus", "خبر ها.jsonl", "--text", "story", "--label", "desk"
    done = checkout.run("tarazu", "init", "study", *options)
    assert 'Read 400 articles: body from "story"; label from "desk".' in done.stderr

    checkout.path = tmp_path / "study"
    assert checkout.git("status", "--porcelain") == ""
    tracked = checkout.git("-c", "core.quotePath=false", "ls-files").splitlines()
    assert "data/raw/corpus/خبر ها.jsonl.dvc" in tracked
    assert "data/raw/corpus/خبر ها.jsonl" not in tracked
    assert {".github/workflows/review.yml", "README.md", "Makefile"} < set(tracked)
    assert "src/tarazu" not in (checkout.path / "dvc.yaml").read_text()
    checkout.run("dvc", "exp", "run", "split_news", "-S", "seed=1")
    assert checkout.json("reports/news/audit.json")["columns"] == {"body": "story", "label": "desk"}
    assert checkout.repro("split_news") == ["version"]


def test_without_a_git_identity_it_prints_the_first_commit(checkout, tmp_path):
    nameless = {"GIT_AUTHOR_NAME": "", "GIT_COMMITTER_NAME": ""}
    assert "git commit" in checkout.run("tarazu", "init", tmp_path / "study", env=nameless).stdout


@pytest.mark.pipeline
def test_make_review_passes_in_a_clone_that_lacks_the_corpus(checkout, tmp_path):
    checkout.run("tarazu", "init", tmp_path / "study", "--corpus", "data/raw/sample.jsonl")
    study, clone = replace(checkout, path=tmp_path / "study"), tmp_path / "clone"
    for file in (study.path / "conf/classifiers").glob("*.yaml"):
        if file.stem != "own_nb":
            file.unlink()
    study.run("tarazu", "compose")
    study.repro()
    study.commit()
    base = study.git("branch", "--show-current")
    study.git("switch", "--create", "topic")
    study.commit()
    study.git("clone", "--quiet", "--depth=1", study.path.as_uri(), clone)
    review = "make", "-f", "review.mk", "review", f"BASE={base}"
    advice = study.run(*review, cwd=clone, check=False).stderr.split("`")[1]
    study.run("sh", "-c", advice, cwd=clone)
    printed = study.run(*review, cwd=clone).stdout
    assert "did not rerun, for want of data/raw/corpus/sample.jsonl" in printed
    assert "The rerun gave the same metrics" in printed
    assert "stale" not in printed
