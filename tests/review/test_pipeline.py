"""Sweeps and reviews of the real pipeline, with the commands that the docs give."""

import json
import re
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

pytestmark = pytest.mark.pipeline

MANUAL = (Path(__file__).parents[2] / "docs/experiments.md").read_text()


@pytest.fixture
def study(study):
    """Stop the study's queue workers, which otherwise idle for a while after their last task."""
    yield study
    workers = []
    for record in (study.path / ".dvc/tmp/exps/celery").glob("dvc-exp-worker-*.json"):
        with suppress(psutil.NoSuchProcess):
            worker = psutil.Process(json.loads(record.read_text())["pid"])
            if "queue-worker" in worker.cmdline():
                workers += [worker, *worker.children(recursive=True)]
    for worker in workers:
        with suppress(psutil.NoSuchProcess):
            worker.kill()
    psutil.wait_procs(workers, timeout=1)


def shell(study, commands):
    return study.run("bash", "-e", "-c", commands).stdout


def tarazu(study, *arguments):
    return json.loads(study.run("tarazu", *arguments, "--json").stdout)


def run_queue(study):
    study.run("dvc", "exp", "run", "--run-all", "--jobs", "2")


def stages_run(study, experiment):
    log = study.run("dvc", "queue", "logs", experiment).stdout
    return set(re.findall(r"(?m)^Running stage '(.*)':", log)) - {"config"}


def test_the_walk_through(study):
    blocks = re.findall(r"(?s)```sh\n(.*?)```", MANUAL.partition("## Tune one model")[0])
    _, _, ranked, promoted, reviewed, table, shown = (shell(study, block) for block in blocks)

    ranking = tarazu(study, "rank", "main")
    assert (ranking["study"], ranking["swept"]) == ("svm", ["svc.C", "svc.gamma"])
    assert (len(ranking["runs"]), ranking["warnings"]) == (5, [])
    assert (study.path / "dvc_plots/rank.png").exists()
    best = ranking["runs"][0]
    assert re.search(rf"(?m)^To keep {best['name']}, .*$", ranked)[0] in MANUAL
    assert stages_run(study, best["name"]) == {
        *("train_svc", "decision_function", "fit_platt", "report_svm", "report_page")
    }

    assert "Running stage 'train_svc'" not in promoted
    assert study.git("status", "--porcelain") == ""
    assert tarazu(study, "review", best["name"], "HEAD")["svm"]["log_loss"]["verdict"] == "same"
    assert re.search(r"brier .* better", reviewed)
    assert "stale" not in reviewed
    assert "(sample.jsonl, 3 seeds)" in table
    assert re.search(r"(?m)^\| own_nb \| \**0\.\d+ ± 0\.\d+", table)
    assert [len(run["repeats"]) for run in tarazu(study, "rank")["runs"]] == [3]
    assert "svc.gamma" in shown
    assert "_stamp" not in shown


@pytest.mark.parametrize(
    ("command", "classifier"),
    [
        pytest.param(command, None if subject == "each" else "own_logistic", id=what)
        for what, command, subject in re.findall(r"\| (.*) \| `(dvc exp run .*)` \| (\w+)", MANUAL)
    ],
)
def test_the_other_sweeps(study, command, classifier):
    shell(study, command)
    run_queue(study)
    ranking = tarazu(study, "rank")
    assert (ranking["study"], ranking["classifier"], ranking["warnings"]) == (
        "news",
        classifier,
        [],
    )
    runs = [run for run in ranking["runs"] if run["name"] != "HEAD"]
    assert len(ranking["swept"]) == 1
    assert len(runs) == 2
    assert runs[0]["value"] < runs[1]["value"]
    assert runs[1]["standing"] in ("tied with best", "worse")
    if classifier:
        ran = stages_run(study, runs[0]["name"])
        assert ran == {"classify@own_logistic", "leaderboard", "report_news", "report_page"}


def test_a_queued_run_uses_its_own_code_and_a_failed_one_shows_no_figures(study):
    queue = ("dvc", "exp", "run", "--queue", "report_svm", "--name")
    study.run(*queue, "sound", "-S", "svc.C=10")
    breaking = ("src/tarazu/study/stages/train_svc.py", "\ndef run(", "\n1 / 0\ndef run(")
    study.edit(*breaking)
    study.run(*queue, "broken", "-S", "svc.C=20")
    study.git("restore", ".")
    standings = [run["standing"] for run in tarazu(study, "rank")["runs"]]
    assert standings == ["best", "queued", "queued"]

    run_queue(study)
    runs = {run["name"]: run for run in tarazu(study, "rank")["runs"]}
    assert runs["sound"]["value"] is not None
    assert (runs["broken"]["standing"], runs["broken"]["value"]) == ("failed", None)
    assert runs["broken"]["params"] == {"svc.C": 20}
    refused = study.run("tarazu", "review", "HEAD", "broken", check=False)
    assert refused.returncode == 2
    assert "broken failed" in refused.stderr


def test_a_few_edits_to_the_corpus_keep_runs_comparable_and_another_seed_does_not(study):
    sample = study.path / "data/raw/sample.jsonl"
    rows = [json.loads(line) for line in sample.read_text().splitlines()]
    for row in rows[:3]:
        row["newsPath"] = next(r["newsPath"] for r in rows[3:] if r["newsPath"] != row["newsPath"])
    sample.write_text("".join(json.dumps(row) + "\n" for row in rows[:-3]))
    study.repro("select")
    review = tarazu(study, "review")
    assert (review["data"], review["reasons"]) == (["data/raw/sample.jsonl"], {})
    assert review["news"]["log_loss"]["low"] < review["news"]["log_loss"]["high"]

    study.edit("conf/config.yaml", "seed: 0", "seed: 1")
    study.repro("select")
    review = tarazu(study, "review")
    assert review["news"]["log_loss"]["verdict"] == "not comparable"
    assert "Changed: seed." in review["reasons"]["news"]


def test_make_review_fails_a_stale_branch_and_passes_it_once_reproduced(study, tmp_path):
    def make_review(name):
        """In a clone with no cache, as the workflow does."""
        clone, summary = tmp_path / name, tmp_path / f"{name}.md"
        study.git("clone", "--quiet", ".", clone)
        environment = {"BASE": "origin/main", "GITHUB_STEP_SUMMARY": str(summary)}
        done = study.run(
            "make", "-f", "review.mk", "review", cwd=clone, env=environment, check=False
        )
        assert study.git("-C", clone, "status", "--porcelain", "--ignored", "data", "reports") == ""
        return done, summary.read_text()

    study.git("switch", "--create", "weaker")
    study.edit("conf/svc/rbf.yaml", "gamma: ${oc.select:table.svc_default,0.001}", "gamma: 20")
    study.commit()
    done, summary = make_review("stale")
    assert done.returncode != 0
    assert "conf changed (config)" in done.stdout
    assert "are stale" in summary

    study.repro()
    study.commit()
    done, summary = make_review("fresh")
    assert done.returncode == 0, done.stdout + done.stderr
    assert "The rerun gave the same metrics" in done.stdout
    assert "| svc.gamma | 0.001 | 20 |" in summary
    assert "**worse**" in summary
    assert "stale" not in summary
