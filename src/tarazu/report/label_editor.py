"""What `labels.html` shows of the list of labels to check."""

import csv
from base64 import b64encode
from hashlib import sha256
from importlib.resources import files
from pathlib import Path
from typing import Any

from tarazu.files import escape_cell, read_json, unescape_cell
from tarazu.stack.label_noise import SMALLEST_CLASS

# About 250 kB of the page, and more than one sitting's reading.
MAX_ARTICLES = 200


def label_editor(sheet: Path, facts: Path) -> dict[str, Any]:
    """What `labels.html` reads as `editor`.

    The page's content security policy must allow `script-src '{{ editor.script_hash }}'`.

    Args:
        sheet: The list, as the stage `check_labels` wrote it.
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
