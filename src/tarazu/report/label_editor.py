"""The list of labels to check: as a sheet for Excel, and as what `labels.html` shows of it."""

import csv
from base64 import b64encode
from hashlib import sha256
from importlib.resources import files
from pathlib import Path
from typing import Any

from tarazu.files import escape_cell, read_json, unescape_cell, write_csv
from tarazu.stack.label_noise import SMALLEST_CLASS

# Excel may drop empty cells from the end of a line, so the last column is one that is never empty.
COLUMNS = (
    *("row", "label", "suggested", "correction", "probability", "doubt"),
    *("title", "excerpt", "link", "id"),
)
# About 250 kB of the page, and more than one sitting's reading.
MAX_ARTICLES = 200


def write_sheet(path: Path, entries: list[dict[str, Any]]) -> None:
    """Write `entries`, each with some of COLUMNS, as a CSV file that Excel opens."""
    rows = ([entry.get(name, "") for name in COLUMNS] for entry in entries)
    write_csv(path, [COLUMNS, *rows], encoding="utf-8-sig")


def label_editor(sheet: Path, facts: Path) -> dict[str, Any]:
    """What `labels.html` reads as `editor`.

    The page's content security policy must allow `script-src '{{ editor.script_hash }}'`.

    Args:
        sheet: The file that `write_sheet` wrote.
        facts: The JSON file with the label check's classes and counts.
    """
    with sheet.open(encoding="utf-8-sig", newline="") as file:
        rows = [{k: unescape_cell(v) for k, v in row.items()} for row in csv.DictReader(file)]
    script = files("tarazu.report").joinpath("templates/labels.js").read_text("utf-8")
    check = read_json(facts)
    return check | {
        "pending": [row for row in rows if not row["correction"]],
        "decided": [row for row in rows if row["correction"] and row["label"]],
        "smallest_class": SMALLEST_CLASS,
        "most": MAX_ARTICLES,
        "state": {
            "list": sha256(sheet.read_bytes()).hexdigest(),
            "cells": [[name, escape_cell(name)] for name in check["classes"]],
            "earlier": [[row["id"], row["correction"]] for row in rows if row["correction"]],
        },
        "script": script,
        "script_hash": "sha256-" + b64encode(sha256(script.encode()).digest()).decode(),
    }
