"""The HTML report in a real browser, offline, with labels and titles that look like markup."""

import csv
import json
import shutil

import pytest

pytestmark = pytest.mark.pipeline
SCRIPT = "<script>document.title = 'run'</script>"
LABELS = [SCRIPT, "a | b", r"$\nothing{x}$", "=1+1", "ورزشی", "فناوری و IT", "واژه" * 30]


def test_the_page_opens_offline_on_a_phone_and_text_stays_text(study, sample):
    playwright = pytest.importorskip("playwright.sync_api", reason="needs the `browser` extra")
    browser_path = shutil.which("chromium") or pytest.skip("needs chromium on PATH")
    sections = sorted({row["newsPath"] for row in sample})
    rows = [
        {"title": f"=2 &lt;img src=x&gt; $y$ | {row['title']}", "body": row["body"]}
        | {"label": LABELS[sections.index(row["newsPath"])]}
        for row in sample
    ]
    (study.path / "data/raw/corpus.jsonl").write_text("\n".join(map(json.dumps, rows)))
    study.run("dvc", "exp", "run", "-S", "corpus=file")

    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=browser_path)
        page = browser.new_context(offline=True, viewport={"width": 360, "height": 740}).new_page()
        requested = []
        page.on("request", lambda request: requested.append(request.url))
        page.goto((study.path / "reports/index.html").as_uri())
        assert [url for url in requested if not url.startswith("data:")] == [page.url]

        best = study.json("reports/news/metrics.json")["best"]
        assert page.inner_text("h1").startswith(best["name"])
        assert f"{best['test']['accuracy']:.1%}" in page.inner_text("h1")
        page.evaluate("document.querySelectorAll('details').forEach(part => part.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        assert page.evaluate("[...document.images].map(i => i.naturalWidth > 0)") == [True] * 8
        assert page.locator("script").count() == 1  # that of the list of labels
        assert set(LABELS) <= set(page.locator("bdi").all_inner_texts())
        persian = page.locator("bdi", has_text="فناوری و IT").first
        assert persian.evaluate("name => getComputedStyle(name).direction") == "rtl"
        assert page.locator("#mistakes .title").first.inner_text().startswith("=2 ")

    for file in study.path.glob("reports/news/**/*.csv"):
        with file.open(encoding="utf-8-sig", newline="") as lines:
            assert not any(cell.startswith("=") for row in csv.reader(lines) for cell in row)
