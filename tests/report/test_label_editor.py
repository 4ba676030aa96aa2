"""Choosing labels in the page or in Excel, from the list to a new model and a second round."""

import csv
import subprocess

import pytest

import tarazu
from tarazu.files import unescape_cell, write_csv
from tarazu.study import paths
from tarazu.study.config.data_files import refuse_files_bound_for_git

NAMES = ['</script><b>"a", b', "=1+1", "007", "ورزشی"]
FLIPPED = range(0, 160, 16)
STAGES = ("ingest", "split_news", "preprocess", "bag_of_words", "classify@own_nb", "leaderboard")
STAGES += ("select", "check_labels", "report_news", "report_page")


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return [{k: unescape_cell(v) for k, v in row.items()} for row in csv.DictReader(file)]


def save(page, path):
    with page.expect_download() as download:
        page.get_by_role("button", name="Save corrections.csv").click()
    download.value.save_as(path)
    return path


def retrain(report, corrections):
    report.params["corpus"]["corrections"] = str(corrections)
    report.run(*STAGES)
    return read_csv(report.path / paths.WRONG_LABELS)


@pytest.fixture
def rows(articles):
    """Each has its true `section`, and the FLIPPED ones are labelled with the next."""
    rows = articles(dict.fromkeys(NAMES, 40), (0.6, 0.8))
    rows = [row | {"link": f"https://news.example/{at}?a=1&b=2"} for at, row in enumerate(rows)]
    for at in FLIPPED:
        rows[at]["label"] = NAMES[(at // 40 + 1) % 4]
    return rows


def truth_of(entry):
    return NAMES[(int(entry["row"]) - 1) // 40]


def test_an_editor_corrects_labels_in_the_page_and_then_in_excel(report_of, rows, opened, tmp_path):
    report = report_of(rows, ["own_nb"])
    archive, sheet = (report.path / "corpus.jsonl").read_bytes(), report.path / paths.WRONG_LABELS
    listed, before = read_csv(sheet), report.json("news/metrics.json")["best"]
    assert sorted(int(entry["row"]) - 1 for entry in listed) == list(FLIPPED)
    assert all(entry["suggested"] == truth_of(entry) for entry in listed)

    page = opened(report, color_scheme="dark")
    assert "About 10 of the 160" in " ".join(page.inner_text("#labels .answer").split())
    cards, first = page.locator(".cards li"), rows[int(listed[0]["row"]) - 1]
    assert first["body"] in cards.first.inner_text()
    assert cards.first.get_by_role("link").get_attribute("href") == first["link"]
    for at in 0, 1, 2, 2:  # a second click takes the choice back
        cards.nth(at).get_by_role("button", name="Change to").click()
    cards.nth(3).get_by_role("button", name="Keep").click()
    cards.nth(9).get_by_role("combobox").select_option(truth_of(listed[9]))
    page.reload()
    assert page.inner_text("#labels output") == "4 new choices"
    file = save(page, tmp_path / "corrections.csv")
    assert list(read_csv(file)[0]) == ["id", "label"]

    again = retrain(report, file)
    counts = report.json("news/audit.json")["corrections"]
    assert (counts["changed"], counts["confirmed"]) == (3, 1)
    open_rows = {entry["row"] for entry in again if not entry["correction"]}
    assert open_rows == {listed[at]["row"] for at in (2, 4, 5, 6, 7, 8)}
    page = opened(report)
    page.locator(".cards li").first.get_by_role("button", name="Change to").click()
    assert page.inner_text("#labels output") == "1 new choice, and 4 from before"
    assert len(read_csv(save(page, tmp_path / "second.csv"))) == 5

    filled = [entry | {"correction": truth_of(entry)} for entry in again]
    write_csv(tmp_path / "sheet.csv", [list(filled[0]), *(e.values() for e in filled)], "utf-8-sig")
    assert all(entry["correction"] for entry in retrain(report, tmp_path / "sheet.csv"))
    after = report.json("news/metrics.json")["best"]
    assert after["validation"]["accuracy"] < after["corrected"]["validation"]["accuracy"] == 1
    assert after["test"]["accuracy"] == before["test"]["accuracy"]
    page = opened(report)
    assert f"{after['test']['accuracy']:.1%}" in page.inner_text("h1")
    assert "since corrected to" in page.inner_text("#mistakes li")
    model = tarazu.load(report.path / paths.WINNER)
    assert model.predict(rows).tolist() == [name for name in NAMES for _ in range(40)]
    assert (report.path / "corpus.jsonl").read_bytes() == archive


def test_git_may_hold_ids_and_labels_but_no_copy_of_the_sheet(tmp_path, monkeypatch):
    def use(name, *columns):
        write_csv(tmp_path / name, [columns, ["ab12"] * len(columns)])
        refuse_files_bound_for_git({"corpus": {"corrections": str(name)}})

    monkeypatch.chdir(tmp_path)
    subprocess.run(["git", "init", "--quiet"], check=True)
    (tmp_path / ".gitignore").write_text("/ignored.csv")
    use("corrections.csv", "id", "label")
    use("ignored.csv", "correction", "title", "id")
    with pytest.raises(tarazu.InputError, match="quotes the corpus in title, excerpt"):
        use("sheet.csv", "correction", "title", "excerpt", "id")
    with pytest.raises(tarazu.InputError, match="your choices would be lost"):
        use(paths.WRONG_LABELS, "id", "correction")
