"""Save the first screen of a report: `python benchmarks/screenshot.py [PAGE [PICTURE]]`.

It takes the page's header alone, which names classes and quotes no article. It needs the `browser`
extra, and chromium on PATH.
"""

import shutil
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

WIDTH = 976


def main(page_file: str = "reports/index.html", picture: str = "docs/report.png") -> None:
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": WIDTH, "height": 400}, device_scale_factor=2)
        page.goto(Path(page_file).resolve().as_uri())
        page.evaluate("document.querySelector('main').remove()")
        page.evaluate("document.body.style.paddingBottom = '1.75rem'")
        page.screenshot(path=picture, full_page=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
