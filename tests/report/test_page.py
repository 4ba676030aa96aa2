"""The HTML report in a real browser: its answers, and its rarer states."""

import csv
import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pyarrow.parquet as pq
import pytest
from ruamel.yaml import YAML

import tarazu
from tarazu.errors import InputError
from tarazu.evaluation.metrics import log_loss
from tarazu.evaluation.paired import ties_with_best
from tarazu.evaluation.predictions import Predictions
from tarazu.model.labelling import labeller_of
from tarazu.study import paths
from tarazu.study.stages.report_page import SETTINGS

SCRIPT = "<script>document.title = 'run'</script>"
HOSTILE = [SCRIPT, 'a | "b"', r"$\nothing{x}$", "=1+1", "{{ 1 + 1 }}", "فناوری و IT", "واژه" * 30]


def text_of(page, selector):
    return " ".join(page.locator(selector).first.inner_text().split())


def rows_of(page, selector):
    cells = "rows => rows.map(row => [...row.cells].map(cell => cell.innerText))"
    found = page.locator(f"{selector} tbody tr").evaluate_all(cells)
    return [[" ".join(cell.split()) for cell in row] for row in found]


def held_out(report, name):
    return Predictions.read(report.path / f"reports/news/predictions/{name}.csv")


@pytest.fixture(scope="module")
def usual(report_of, articles):
    """Enough rows to guarantee 80%, 90% and 95%, and too few for 99.9%."""
    rows = articles({"ورزشی": 400, "سیاسی": 300, "اقتصادی": 200, "هنری": 6}, (0, 0.6))
    return report_of(
        rows, ["complement_nb", "multinomial_nb", "gaussian_nb"], "report.accuracy=0.999"
    )


@pytest.fixture(scope="module")
def untidy(report_of, articles):
    """Hostile text, rows to leave out, a label typed two ways, and copies whose labels differ."""
    rows = articles(dict.fromkeys(HOSTILE, 12) | {"ورزشی": 10, "ورزشي": 2}, (0, 0.2))
    rows += articles({"": 25}, seed=1)
    rows += [rows[0]] * 8 + [rows[0] | {"label": "ورزشی"}]
    rows = [row | {"title": f"=2 &lt;img src=x&gt; $y$ | {row['title']}"} for row in rows]
    return report_of(rows, ["stack"], "report.examples=2", "split.duplicate_similarity=1")


def test_the_first_screen_has_one_accuracy_with_its_range_and_a_baseline(usual, opened):
    page, best = opened(usual), usual.json("news/metrics.json")["best"]
    header, test = text_of(page, "header"), held_out(usual, best["name"]).on("test")
    assert set(re.findall(r"\d+\.\d+%?", header)) == {f"{best['test']['accuracy']:.1%}"}
    low, high = usual.json("news/details.json")["best_test_intervals"]["accuracy"]
    assert f"expect {low:.0%} to {high:.0%}" in header
    guessed = np.mean(test.y == test.classes.index("ورزشی"))
    assert f"ورزشی, would be right for {guessed:.0%}." in header
    assert f"{best['validation']['accuracy']:.1%}, is measured on other" in text_of(
        page, "#second-figure"
    )


def test_sections_and_confusions_count_every_held_out_row(usual, opened):
    page, run = opened(usual), held_out(usual, usual.json("news/metrics.json")["best"]["name"])
    assert re.match("strong ورزشی سیاسی اقتصادی .* unproven هنری", text_of(page, ".grades"))
    names = np.array(run.classes)
    pairs = Counter(zip(names[run.y], names[run.probabilities.argmax(axis=1)], strict=True))
    listed = [(a, b, int(count.split()[0])) for a, b, count in rows_of(page, ".pairs")]
    assert {(a, b): count for a, b, count in listed} == {
        k: n for k, n in pairs.items() if k[0] != k[1]
    }
    assert [count for *_, count in listed] == sorted((count for *_, count in listed), reverse=True)
    first = rows_of(page, "#matrix")[0]
    assert first[:3] == ["ورزشی", str(pairs["ورزشی", "ورزشی"]), str(pairs["ورزشی", "سیاسی"])]


def test_the_shares_labelled_are_what_predict_does(usual, opened, tmp_path):
    table = {row[0]: row[1:] for row in rows_of(opened(usual), ".levels")}
    assert list(table) == ["80%", "90%", "95%", "99.9%"]
    # The saved model has learnt the test rows, so its record goes to the member that they scored.
    name, saved = usual.json("news/metrics.json")["best"]["name"], usual.path / paths.WINNER
    member = tarazu.load(usual.path / paths.model(name))
    member = replace(member, track_record=tarazu.load(saved).track_record)
    test, corpus = held_out(usual, name).on("test"), pq.read_table(usual.path / paths.CORPUS)
    corpus = corpus.take([corpus["id"].to_pylist().index(row_id) for row_id in test.ids])
    for accuracy in 0.8, 0.9, 0.95:
        results = list(labeller_of(member, accuracy=accuracy).stream([corpus], 1))
        assert any(result["unfamiliar"] for result in results)
        pairs = zip(results, test.y, strict=True)
        right = [found["label"] == test.classes[code] for found, code in pairs if found["label"]]
        observed, guaranteed, tried = table[f"{accuracy:.0%}"]
        assert (
            tried == f"{len(right) / len(test):.0%} labelled {np.mean(right):.1%} of them rightly"
        )
        assert int(observed[:-1]) >= int(guaranteed[:-1]) > 50
    assert table["99.9%"][1] == "none"
    with pytest.raises(InputError, match="cannot show an accuracy"):
        list(labeller_of(tarazu.load(saved), accuracy=0.999).stream([corpus], 1))


def test_ties_are_those_of_a_paired_test_against_the_winner(usual, opened):
    details = usual.json("news/details.json")
    runs = {name: held_out(usual, name).on("validation") for name in details["classifiers"]}
    for winner in list(runs)[1::-1]:  # the second wins only as the incumbent
        usual.params["selection"]["incumbent"] = winner
        usual.run("leaderboard", "select", "report_news", "report_page")
        tags = {row[0].split()[0]: row[0].split()[1:] for row in rows_of(opened(usual), ".ranking")}
        tied = ties_with_best(runs, log_loss, winner) - {winner}
        assert tied
        expected = {name: ["tied"] * (name in tied) for name in runs}
        assert tags == expected | {winner: ["winner"]}


def test_the_calibration_chart_and_table_are_of_the_same_rows(usual, opened):
    details, name = usual.json("news/details.json"), usual.json("news/metrics.json")["best"]["name"]
    figures, page = details["classifiers"][name], opened(usual)
    for key, side in ("after", figures), ("before", figures["uncalibrated"]):
        claimed, observed, rows = map(np.array, details["reliability"][key].values())
        gap = np.average(abs(claimed - observed), weights=rows)
        assert gap == pytest.approx(side["validation"]["ece"], abs=2e-4)
        assert page.locator(f"#calibration circle.{key}").count() == len(rows)
    assert text_of(page, "#helped").startswith("Calibration helped")


def test_a_model_that_calibrates_itself_has_no_before_and_after(untidy, opened):
    page = opened(untidy)
    assert text_of(page, "#helped").startswith("stack calibrates itself")
    assert page.locator("#calibration .before").count() == 0
    assert "from" not in text_of(page, "#calibration table")


def test_too_few_rows_for_a_guarantee_is_said_in_words(untidy, opened):
    page = opened(untidy)
    assert "cannot guarantee 80% or 90% or 95%" in text_of(page, "#automation .answer")
    assert [row[2] for row in rows_of(page, ".levels")] == ["none"] * 3
    assert text_of(page, "#labels .answer").startswith("It cannot tell")


def test_the_page_says_what_made_it_and_names_no_folder(usual, opened, repository):
    page = opened(usual)
    assert "synthetic" in text_of(page, "#svm .answer")
    assert "300 rows with 5 features" in text_of(page, "#svm .answer")
    settings = dict(rows_of(page, "#settings"))
    assert (settings["corpus.path"], settings["report.accuracy"]) == ("corpus.jsonl", "0.999")
    assert str(usual.path) not in page.content()
    stages = YAML().load(repository / "dvc.yaml")["stages"]
    assert set(SETTINGS) <= set(stages["report_page"]["params"])


def test_text_stays_text(untidy, opened):
    page = opened(untidy)
    assert page.title() != "run"
    assert page.locator("script").count() == page.locator("#labels > script").count()
    assert page.evaluate("[...document.images].map(i => i.naturalWidth > 0)") == [True] * 4
    assert set(HOSTILE) <= set(page.locator("#sections bdi").all_inner_texts())
    persian = page.locator("bdi", has_text="فناوری و IT").first
    assert persian.evaluate("name => getComputedStyle(name).direction") == "rtl"
    assert text_of(page, "#mistakes .title").startswith("=2 ")
    for file in untidy.path.glob("reports/news/**/*.csv"):
        with file.open(encoding="utf-8-sig", newline="") as lines:
            assert not any(cell.startswith("=") for row in csv.reader(lines) for cell in row)


def test_a_cut_list_says_how_much_is_missing_and_where_it_is(untidy, opened):
    page = opened(untidy)
    assert "25 rows left out" in text_of(page, "#audit .answer")
    assert page.locator("#left-out details li").count() == 20
    assert text_of(page, "#left-out .more summary") == "2 of 25 are shown. Show the next 18"
    assert text_of(page, "#left-out .aside") == "5 more are in reports/news/audit_rows.json."
    for link in page.locator("a:not([href^='#'])").all():
        assert (untidy.path / "reports" / link.get_attribute("href")).is_file()


def test_merged_labels_and_duplicates_are_shown(untidy, opened):
    page = opened(untidy)
    assert re.match("ورزشی was typed as .*ورزشي", text_of(page, "#merged li"))
    copies = page.locator("#duplicates .copy")
    assert {SCRIPT, "ورزشی"} == set(copies.locator(".name").all_inner_texts())
    assert [title[:3] for title in copies.locator(".title").all_inner_texts()] == ["=2 "] * 6
    assert re.match("labels disagree .* and 4 more", text_of(page, "#duplicates li"))


def test_a_hundred_classes_stay_readable(report_of, articles, opened):
    rows = articles({f"بخش {code}": 10 for code in range(100)}, (0, 0.4))
    report = report_of(rows, ["own_nb"], "calibration=none")
    page = opened(report)
    assert len(rows_of(page, "#sections")) == 100
    assert text_of(page, "#sections .more summary") == "20 of 100 are shown. Show the other 80"
    matrix = np.array([[int(cell or 0) for cell in row[1:]] for row in rows_of(page, "#matrix")])
    assert matrix.shape == (30, 31)
    assert matrix.sum(axis=1).tolist() == [10] * 30
    assert "turned off" in text_of(page, "#helped")
    assert (report.path / "reports/index.html").stat().st_size < 700_000


def test_a_worse_figure_on_later_articles_leads(report_of, articles, opened):
    rows = articles({"ورزشی": 90, "سیاسی": 90})
    rows = [row | {"date": f"1397/{1 + n % 12}/{1 + n % 29}"} for n, row in enumerate(rows)]
    rows += [
        row | {"date": f"1399/1/{1 + n}"} for n, row in enumerate(articles({"نو": 28}, seed=1))
    ]
    report = report_of(rows, ["own_nb"])
    page, best = opened(report), report.json("news/metrics.json")["best"]
    assert text_of(page, "h1").endswith(f"{best['forward']['accuracy']:.1%} of later articles")
    assert "not clearly better than guessing" in text_of(page, "header")
    assert f"test articles ({best['test']['accuracy']:.1%} right)" in text_of(page, "header .note")
    assert "only the newest articles have: نو" in text_of(page, "#later")
    assert "later articles" in text_of(page, "#automation")
    assert "test articles" not in text_of(page, "#automation")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_all_text_is_legible_on_a_phone(usual, opened, scheme):
    page = opened(usual, color_scheme=scheme)
    styles = page.locator("body :not(style, script, option, button, button *)").evaluate_all(
        """all => all.filter(e => [...e.childNodes].some(n => n.nodeType == 3 && n.data.trim()))
        .map(e => [getComputedStyle(e), e.getScreenCTM?.().a ?? 1])
        .map(([style, scale]) => [parseFloat(style.fontSize) * scale, style.color])"""
    )
    sizes, colours = zip(*styles, strict=True)
    assert min(sizes) >= 11
    paper = luminance(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert (paper < 0.1) == (scheme == "dark")
    for ink in map(luminance, set(colours)):
        assert (max(ink, paper) + 0.05) / (min(ink, paper) + 0.05) >= 4.5


def luminance(colour):
    """As WCAG defines it."""
    values = np.array(re.findall(r"\d+", colour)[:3], float) / 255
    linear = np.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)
    return linear @ [0.2126, 0.7152, 0.0722]
