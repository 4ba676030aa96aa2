"""What a reader chose and what it left out, in a few lines for a terminal."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from tarazu.corpus.records import listing
from tarazu.errors import counted

_MOST_LINES = 12  # each dropped class is a reason of its own


def account_of(rows: int, columns: Mapping[str, str], skipped: Iterable[dict[str, str]]) -> str:
    """How many articles were read and from which columns, then what was left out."""
    chosen = "; ".join(f"{role} from {listing([name])}" for role, name in columns.items())
    return f"Read {counted(rows, 'article')}: {chosen}.\n{left_out(skipped)}".strip()


def account_of_corrections(rows: Mapping[str, list[dict[str, str]]], blank: int) -> str:
    """What corrections did, from the `rows` of each kind and the number of `blank` lines."""
    lines = [
        f"Corrections: {len(rows['changed']):,} changed a label, {len(rows['confirmed']):,}"
        f" confirmed one, and {blank:,} chose nothing."
    ]
    if unknown := [line["id"] for line in rows["unknown"]]:
        lines.append(
            f"Not applied, as no article has the id (it was edited, removed or left out):"
            f" {listing(unknown, most=3)}."
        )
    if others := [entry["row"] for entry in rows["near_duplicates"]]:
        lines.append(
            f"Near-duplicates of corrected articles that keep another label: rows"
            f" {listing(others, most=3)}. The list of wrong labels now offers them."
        )
    return "\n".join(lines)


def left_out(skipped: Iterable[dict[str, str]]) -> str:
    """A line for each reason in `skipped`, with some of its rows."""
    places = defaultdict(list)
    for entry in skipped:
        places[entry["reason"]].append(entry["row"])
    lines = [f"Left out ({why}): {listing(rows, most=3)}." for why, rows in places.items()]
    if rest := sum(map(len, list(places.values())[_MOST_LINES:])):
        lines[_MOST_LINES:] = [f"Left out for other reasons: {rest:,} more."]
    return "\n".join(lines)
