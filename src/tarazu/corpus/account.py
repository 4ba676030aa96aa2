"""What a reader chose and what it left out, in a few lines for a terminal."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from tarazu.corpus.records import listing


def account_of(rows: int, columns: Mapping[str, str], skipped: Iterable[dict[str, str]]) -> str:
    chosen = "; ".join(f"{role} from {listing([name])}" for role, name in columns.items())
    return f"Read {rows:,} articles: {chosen}.\n{left_out(skipped)}".strip()


def left_out(skipped: Iterable[dict[str, str]]) -> str:
    places = defaultdict(list)
    for entry in skipped:
        places[entry["reason"]].append(entry["row"])
    return "\n".join(f"Left out ({why}): {listing(rows, most=3)}." for why, rows in places.items())
