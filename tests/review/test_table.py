import csv
import io
import json
import re
import shutil
from statistics import mean, stdev

import pytest

from tarazu.errors import InputError
from tarazu.evaluation.metrics import accuracy
from tarazu.evaluation.predictions import Predictions
from tarazu.study import paths

SKILLS = {"nb": 1.5, "near": 1.49, "logistic": 0.5}
CLASSIFIERS = {name: {"alpha": 1} for name in SKILLS}


def run(repository, name, seed=0, corpus="a.csv", classifiers=CLASSIFIERS, **settings):
    """Keep one run, as an experiment if it has a name. Returns nb's test accuracy."""
    repository.params(seed=seed, corpus={"path": corpus}, classifiers=classifiers, **settings)
    for model in classifiers:
        skill = SKILLS.get(model, 1) + 0.02 * (model == "near") * (-1) ** seed
        repository.predict(model, skill, range(600 * seed, 600 * seed + 600))
    test = Predictions.read(repository.path / paths.predictions("nb")).on("test")
    if name:
        repository.keep_as_experiment(name)
    return accuracy(test.y, test.probabilities)


def cells(repository, *options):
    printed = json.loads(repository.tarazu("table", "--format", "json", *options).stdout)
    return {(cell["corpus"], cell["classifier"]): cell for cell in printed["cells"]}


@pytest.fixture
def study(empty):
    run(empty, None)
    empty.commit()
    return empty


def test_seeds_are_pooled_once_each_and_ties_are_marked(study):
    values = [run(study, f"a{seed}", seed) for seed in range(5)]
    run(study, "b", 0, "b.csv")
    found = cells(study)
    nb = found["a.csv", "nb"]
    assert (nb["seeds"], found["b.csv", "nb"]["std"]) == ([0, 1, 2, 3, 4], None)
    assert (nb["mean"], nb["std"]) == pytest.approx((mean(values), stdev(values)), abs=1e-4)
    for corpus in ("a.csv", "b.csv"):
        assert [found[corpus, name]["standing"] == "worse" for name in SKILLS] == [0, 0, 1]
    lines = study.tarazu("table").stdout.splitlines()
    assert lines[0] == "| classifier | a.csv | b.csv |"
    assert any(f"| nb | **{mean(values):.3f} ± {stdev(values):.3f}** |" in line for line in lines)
    assert "*" not in next(line for line in lines if "logistic" in line)
    assert {corpus for corpus, _ in cells(study, "--corpus", "b.csv")} == {"b.csv"}
    assert cells(study, "--split", "validation")["a.csv", "nb"]["mean"] != nb["mean"]


def test_other_settings_get_a_column_or_a_row_of_their_own(study):
    run(study, "none", 1, calibration={"method": "none"})
    run(study, "smooth", 2, classifiers=CLASSIFIERS | {"nb": {"alpha": 2}})
    seeds = {key: cell["seeds"] for key, cell in cells(study).items()}
    assert seeds["a.csv", "nb"] == [0]
    assert seeds["a.csv", "nb (alpha=2)"] == [2]
    assert seeds["a.csv", "near"] == [0, 2]
    assert seeds["a.csv (calibration.method=none)", "nb"] == [1]


def test_the_workspace_counts_once_it_has_run(study):
    study.params(seed=1, corpus={"path": "a.csv"}, classifiers=CLASSIFIERS)
    study.write("dvc.yaml", {"stages": {"classify": {"cmd": "true", "params": ["seed"]}}})
    assert cells(study)["a.csv", "nb"]["seeds"] == [0]
    assert "workspace is left out" in study.tarazu("table").stderr
    run(study, None, 1)
    assert cells(study)["a.csv", "nb"]["seeds"] == [0, 1]
    assert cells(study, "HEAD")["a.csv", "nb"]["seeds"] == [0]


def test_names_stay_text_in_every_format(empty):
    run(empty, None, corpus="=a_b&{c}%|\\d.csv")
    latex = empty.tarazu("table", "--format", "latex").stdout.splitlines()
    assert latex[2] == r"classifier & =a\_b\&\{c\}\%\textbar{}\textbackslash{}d.csv \\"
    assert (latex[0], latex[4][:13]) == (r"\begin{tabular}{lr}", r"nb & \textbf{")
    assert latex[-1].startswith("% accuracy on test rows")
    assert r"%\|\\d.csv |" in empty.tarazu("table").stdout
    options = "--format", "csv", "--metric", "ece", "--metric", "brier"
    rows = list(csv.DictReader(io.StringIO(empty.tarazu("table", *options).stdout)))
    assert [row["metric"] for row in rows] == ["ece"] * 3 + ["brier"] * 3
    assert rows[0]["corpus"].startswith("'=a_b")


@pytest.mark.skipif(not shutil.which("xelatex"), reason="needs XeLaTeX, booktabs and DejaVu Sans")
def test_latex_compiles_with_every_letter_of_a_persian_name(empty, tmp_path):
    run(empty, None, corpus="""خبرگزاری‌ها_ورزشی ۱۴۰۲ [a_b&{c}%|\\#$~^'"].csv""")
    table = empty.tarazu("table", "--format", "latex").stdout
    preamble = "".join(re.findall(r"(?m)^% (\\.*)", table))
    start = rf"\documentclass{{article}}\usepackage{{booktabs}}{preamble}\begin{{document}}"
    (tmp_path / "paper.tex").write_text(start + table + r"\end{document}")
    empty.run("xelatex", "-halt-on-error", f"-output-directory={tmp_path}", tmp_path / "paper.tex")
    assert "Missing character" not in (tmp_path / "paper.log").read_text(errors="replace")
    assert r"\foreignlanguage{persian}{خبرگزاری‌ها\_ورزشی ۱۴۰۲}" in table


def test_a_users_metric_has_a_table(reports):
    reports.own_metrics()
    found = cells(reports, "--metric", "missed")
    assert [(name, cell["standing"]) for (_, name), cell in found.items()] == [
        ("nb", "best"),
        ("logistic", "worse"),
    ]


def test_impossible_requests_are_refused(empty):
    with pytest.raises(InputError, match="Run `dvc repro` first"):
        empty.tarazu("table")
    run(empty, None)
    with pytest.raises(InputError, match=r"No run used b\. The corpora are: a\.csv"):
        empty.tarazu("table", "--corpus", "b")
