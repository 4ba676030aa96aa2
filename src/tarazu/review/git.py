"""Asking git about the repository that holds a study."""

import os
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
    """The full hash of the commit that `revision` names, or None."""
    found = git(root, "rev-parse", "-q", "--verify", "--end-of-options", f"{revision}^{{commit}}")
    return found.decode().strip() or None


def git_names(root: Path, command: str, *arguments: str) -> list[str]:
    """What a git command lists, with file names taken and given literally."""
    listing = git(root, "--literal-pathspecs", command, "-z", *arguments)
    return [name for name in os.fsdecode(listing).split("\0") if name]


def ignored_files(places: list[Path]) -> set[Path]:
    """The files at or below `places`, from the current folder, that git would leave out."""
    options = "--others", "--ignored", "--exclude-standard"
    return set(map(Path, git_names(Path(), "ls-files", *options, "--", *map(str, places))))


def rewritten_files(places: list[Path]) -> set[Path]:
    """The files at or below `places` that hold CRLF, and that a clone would get with LF."""
    options = "--eol", "--cached", "--others", "--exclude-standard"
    found = set()
    for line in git_names(Path(), "ls-files", *options, "--", *map(str, places)):
        about, name = line.split("\t", 1)
        index, here, rule = about.split(maxsplit=2)
        # With text=auto, git leaves alone a file that was committed with CRLF.
        spared = "eol=crlf" in rule or ("text=auto" in rule and index in ("i/crlf", "i/mixed"))
        if here in ("w/crlf", "w/mixed") and rule.startswith("attr/text") and not spared:
            found.add(Path(name))
    return found


def clones_ignore(path: Path) -> bool:
    """Whether a .gitignore file, and so every clone, ignores that file or all of that folder."""
    asked = os.fsencode(f"{path.as_posix()}\0{path.as_posix()}/any\0")
    command = "check-ignore", "--no-index", "--verbose", "--stdin", "-z"
    fields = git(Path(), "-c", f"core.excludesFile={os.devnull}", *command, feed=asked).split(b"\0")
    rules = zip(fields[0::4], fields[2::4], strict=False)
    return any(file.endswith(b".gitignore") and not rule.startswith(b"!") for file, rule in rules)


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
