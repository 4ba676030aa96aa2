"""A newsroom's archive: versioned by DVC, and never by git."""

import csv
import subprocess

import pytest

pytestmark = pytest.mark.pipeline
SECRET = "محرمانه" * 2  # computed, because this file is in git
ARCHIVE = "data/raw/آرشیو من.csv"


def write_archive(path, sample):
    rows = [
        (f"{SECRET} {row['title']}", row["body"], row["newsPath"].split(" » ")[1])
        for row in sample[:150]
    ]
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([("تیتر", "شرح من", "بخش من"), *rows])


def is_in_git(study, text):
    dump = ["git", "cat-file", "--batch-all-objects", "--batch"]
    return text.encode() in subprocess.check_output(dump, cwd=study.path)


def test_add_run_push_and_pull_leave_nothing_to_rerun(study, sample, tmp_path):
    write_archive(study.path / ARCHIVE, sample)
    study.run("dvc", "add", ARCHIVE)
    study.run("dvc", "remote", "add", "--default", "shared", tmp_path / "remote")
    settings = f"corpus.path='{ARCHIVE}'", "corpus.text=['تیتر','شرح من']", "corpus.label='بخش من'"
    study.run("dvc", "exp", "run", "-S", "corpus=file", *(f"-S{setting}" for setting in settings))
    study.commit()
    study.run("dvc", "push")
    assert SECRET in (study.path / "reports/index.html").read_text()
    assert not is_in_git(study, SECRET)
    # The body's column has no usual name, so only the model can know to read it.
    named = study.run("tarazu", "predict", ARCHIVE, "--text", "تیتر", "--text", "شرح من").stdout
    assert study.run("tarazu", "predict", ARCHIVE).stdout == named
    assert "ورزشی" in study.run("tarazu", "predict", input="مربی تیم فوتبال در لیگ").stdout

    study.git("clone", "--quiet", ".", tmp_path / "colleague")
    study.path = tmp_path / "colleague"
    study.run("dvc", "pull")
    assert study.repro() == []
    study.edit(ARCHIVE, SECRET, "ویراسته")
    assert "ingest" in study.run("dvc", "status").stdout


@pytest.mark.parametrize("how", [[], ["--queue"]])
def test_a_corpus_that_git_would_take_is_refused(checkout, sample, how):
    write_archive(checkout.path / "archive.tsv", sample)
    command = "dvc", "exp", "run", *how, "-S", "corpus=file", "-S", "corpus.path=archive.tsv"
    done = checkout.run(*command, check=False)
    assert done.returncode
    assert "git does not ignore archive.tsv" in done.stderr
    assert not is_in_git(checkout, SECRET)
    assert checkout.git("status", "--porcelain") == "?? archive.tsv"


def test_a_copy_that_lacks_the_corpus_says_why(checkout, sample):
    write_archive(checkout.path / "data/raw/corpus.jsonl", sample)
    done = checkout.run("dvc", "exp", "run", "--temp", "-S", "corpus=file", check=False)
    assert "`dvc add` the file, or give its absolute path" in done.stderr


def test_a_staged_corpus_is_refused(checkout, sample):
    write_archive(checkout.path / "archive.tsv", sample)
    checkout.git("add", "archive.tsv")
    command = "dvc", "exp", "run", "-S", "corpus=file", "-S", "corpus.path=archive.tsv"
    assert "archive.tsv is staged in git" in checkout.run(*command, check=False).stderr
    assert "archive.tsv" not in checkout.git("log", "--all", "--name-only")
