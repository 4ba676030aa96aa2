"""Asking git about the repository that holds a study."""

import subprocess
from pathlib import Path

from tarazu.errors import InputError


def git(root: Path, *arguments: str, feed: bytes = b"") -> bytes:
    """git's output, run in `root`. Status 1 is how its queries answer no, with no output."""
    try:
        done = subprocess.run(["git", *arguments], cwd=root, input=feed, capture_output=True)
    except FileNotFoundError as error:
        raise InputError("git is not on PATH. Install it.") from error
    if done.returncode > 1:
        reason = done.stderr.decode(errors="replace").strip().removeprefix("fatal: ")
        raise InputError(f"git cannot read {root}: {reason}")
    return done.stdout


def commit_of(root: Path, revision: str) -> str | None:
    found = git(root, "rev-parse", "-q", "--verify", "--end-of-options", f"{revision}^{{commit}}")
    return found.decode().strip() or None


def is_ignored(root: Path, path: str) -> bool:
    # The slash lets a pattern for folders match a folder that is not there.
    return bool(git(root, "check-ignore", "--no-index", "--", path, f"{path}/"))


def read_blobs(root: Path, object_ids: list[str]) -> list[bytes]:
    """The contents of many files, from one process."""
    output = git(root, "cat-file", "--batch", feed="".join(f"{o}\n" for o in object_ids).encode())
    blobs, start = [], 0
    for _ in object_ids:
        header_end = output.index(b"\n", start)
        size = int(output[start:header_end].split()[2])
        blobs.append(output[header_end + 1 : header_end + 1 + size])
        start = header_end + size + 2
    return blobs
