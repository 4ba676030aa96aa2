"""DVC's experiments, found in git's refs with no import of DVC."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from tarazu.review.git import commit_of, git

type State = Literal["finished", "failed", "queued"]

_FINISHED = re.compile(r"^(\w+) refs/exps/([0-9a-f]{2})/([0-9a-f]+)/(.+)$", re.MULTILINE)
# The others are entries in a reflog. Their commits hold their params, but the baseline's reports.
_STASHED = re.compile(r"^(\w+) commit: dvc-exp:\w+:(\w+):([^:\n]*)", re.MULTILINE)
_STASHES: dict[State, str] = {
    "failed": "refs/exps/celery/failed",
    "queued": "refs/exps/celery/stash",
}


@dataclass(frozen=True)
class Experiment:
    """One `dvc exp run`, finished or not."""

    name: str
    commit: str
    baseline: str  # the commit that it was started from
    state: State


def find_experiments(root: Path) -> list[Experiment]:
    """Every experiment in the repository at `root`."""
    refs = git(root, "for-each-ref", "--format=%(objectname) %(refname)", "refs/exps").decode()
    found = [
        Experiment(name, commit, start + rest, "finished")
        for commit, start, rest, name in _FINISHED.findall(refs)
    ]
    for state, ref in _STASHES.items():
        if commit_of(root, ref):
            entries = git(root, "log", "--walk-reflogs", "--format=%H %gs", ref, "--").decode()
            found += [
                Experiment(name or commit[:7], commit, baseline, state)
                for commit, baseline, name in _STASHED.findall(entries)
            ]
    return found
