"""The hash that DVC would give a file or a folder, worked out with no DVC cache."""

import hashlib
import json
import posixpath

from pathspec import GitIgnoreSpec

from tarazu.review.git import is_ignored
from tarazu.review.pipeline import contains
from tarazu.review.revisions import Revision

MISSING = "missing"


class Hashes:
    """`cached` holds dvc.lock's hash of each stage output that lives in DVC's cache.

    Those outputs are taken at the lock's word: a fresh clone lacks them, and is not stale for it.
    """

    def __init__(self, revision: Revision, cached: dict[str, str | None]) -> None:
        self._revision, self._cached = revision, cached
        patterns = (revision.read(".dvcignore") or b"").decode().splitlines()
        self._dvcignore = GitIgnoreSpec.from_lines(patterns)
        self._known: dict[str, str | None] = dict(cached)

    def of(self, path: str) -> str | None:
        """An md5, MISSING for a file that git should hold, or None where there is no telling."""
        if path not in self._known:
            self._known[path] = self._work_out(path)
        return self._known[path]

    def _work_out(self, path: str) -> str | None:
        outs = {out: md5 for out, md5 in self._cached.items() if contains(path, out)}
        if any(contains(out, path) for out in self._cached) or not all(
            md5 and not md5.endswith(".dir") for md5 in outs.values()
        ):
            return None
        files = self._revision.files(path)
        if files == [path]:
            return self._revision.md5(files)[0]
        files = [
            file for file in files if file not in outs and not self._dvcignore.match_file(file)
        ]
        if not files and not outs:
            return self._absent(path)
        inside = outs | dict(zip(files, self._revision.md5(files), strict=True))
        listing = [
            {"md5": inside[file], "relpath": file[len(path) + 1 :]} for file in sorted(inside)
        ]
        return hashlib.md5(json.dumps(listing).encode()).hexdigest() + ".dir"

    def _absent(self, path: str) -> str | None:
        for out in self._revision.yaml(f"{path}.dvc").get("outs", []):
            if out["path"] == posixpath.basename(path):
                return out.get("md5")
        return None if _is_outside(path) or is_ignored(self._revision.root, path) else MISSING


def _is_outside(path: str) -> bool:
    return path.startswith(("/", "../")) or ":" in path
