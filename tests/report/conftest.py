"""Pages of made-up corpora. The real stages run in this process, which takes seconds."""

import json
import shutil
from contextlib import chdir
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest

from tarazu.files import write_text
from tarazu.study import paths
from tarazu.study.config.compose import compose_conf
from tarazu.study.launch import module_of

PHONE = {"width": 360, "height": 740}
LETTERS = list("بپتجچخدرزسشفقکگلمن")


@dataclass
class Report:
    """A study whose stages have all run."""

    path: Path
    params: dict

    def json(self, name):
        return json.loads((self.path / "reports" / name).read_text())

    def run(self, *stages):
        with chdir(self.path):
            for stage in stages:
                name, *keys = stage.split("@")
                write_text(paths.CODE / stage, "")
                import_module(module_of(name)).run(self.params, *keys)


def made_up(sizes, clarity=(0.1, 0.7), seed=0):
    """`sizes[label]` rows of made-up words. A share within `clarity` of them is the class's own."""
    rng = np.random.default_rng(seed)
    words = ["".join(word) for word in rng.choice(LETTERS, (8 * len(sizes) + 300, 6))]
    rows = []
    for code, (label, size) in enumerate(sizes.items()):
        for _ in range(size):
            own = rng.random(16) < rng.uniform(*clarity)
            drawn = np.where(
                own, 8 * code + rng.integers(8, size=16), rng.integers(len(words), size=16)
            )
            text = [words[at] for at in drawn]
            rows.append({"title": " ".join(text[:3]), "body": " ".join(text[3:]), "label": label})
    return rows


@pytest.fixture(scope="session")
def articles():
    return made_up


@pytest.fixture(scope="session")
def report_of(tmp_path_factory, repository):
    """Run both studies on `rows`, with these `classifiers` and Hydra's `overrides`."""

    def report_of(rows, classifiers, *overrides):
        path = tmp_path_factory.mktemp("report")
        shutil.copytree(repository / "conf", path / "conf")
        for file in (path / "conf/classifiers").glob("*.yaml"):
            if file.stem not in classifiers:
                file.unlink()
        write_text(path / "corpus.jsonl", "\n".join(map(json.dumps, rows)))
        corpus = "corpus=file", f"corpus.path='{path / 'corpus.jsonl'}'"
        with chdir(path):
            report = Report(path, compose_conf(*corpus, "table.n_samples=300", *overrides))
        report.run("table", "split_table", "train_svc", "decision_function", "fit_platt")
        report.run("report_svm", "ingest", "split_news", "preprocess", "bag_of_words")
        report.run(*(f"classify@{name}" for name in classifiers))
        report.run("leaderboard", "select", "check_labels", "report_news", "report_page")
        return report

    return report_of


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="needs the `browser` extra")
    program = shutil.which("chromium") or pytest.skip("needs chromium on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program)


@pytest.fixture
def opened(browser):
    """Open a report's page offline on a phone, unfold it all, and check what every page must do."""

    def opened(report, **options):
        page = browser.new_context(offline=True, viewport=PHONE, **options).new_page()
        requested, errors = [], []
        page.on("request", lambda request: requested.append(request.url))
        page.on("console", lambda message: errors.append(message.text))
        page.on("pageerror", errors.append)
        page.goto((report.path / paths.PAGE).as_uri())
        page.evaluate("document.querySelectorAll('details').forEach(part => part.open = true)")
        assert [url for url in requested if not url.startswith("data:")] == [page.url]
        assert not errors
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
        return page

    yield opened
    for context in browser.contexts:
        context.close()
