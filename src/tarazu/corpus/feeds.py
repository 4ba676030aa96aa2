"""RSS and Atom feeds, and the exports of WordPress and Blogger, as one row for each article."""

import re
from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import Element, ParseError, fromstring

from tarazu.corpus.decoding import TextFile
from tarazu.corpus.records import Records, dict_records, in_batches, with_unread
from tarazu.errors import InputError

_ROOT = re.compile(r"\s*(?:<\?.*?\?>\s*|<!--.*?-->\s*|<![^>]*>\s*|\]>\s*)*+<([\w:.-]+)", re.DOTALL)
_FEED_ROOTS = {"rss", "feed", "RDF"}
# Publishers leave bare ampersands and HTML's entities in feeds. Both are kept as text, so the
# parser meets no entity that it could expand or fetch.
_CDATA_OR_AMPERSAND = re.compile(
    r"(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[\da-fA-F]+);)", re.DOTALL
)
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f]")
_PREFIXES = {
    "purl.org/rss/1.0/modules/content": "content:",
    "purl.org/dc/": "dc:",
    "/excerpt/": "excerpt:",
    "wordpress.org/export": "wp:",
    "search.yahoo.com/mrss": "media:",
    "itunes.com": "itunes:",
}
_ELEMENTS = {  # for each column, the first of these that has text
    "id": ("wp:post_id", "guid", "id", "link"),
    "title": ("title", "dc:title"),
    "summary": ("excerpt:encoded", "description", "summary", "dc:description"),
    "body": ("content:encoded", "content", "full-text", "fulltext"),
    "date": ("wp:post_date", "pubDate", "published", "dc:date", "updated"),
}


def xml_root(sample: str) -> str:
    """The name of the element that `sample` opens with, less any prefix, or "" for other text."""
    return root[1].rpartition(":")[2] if (root := _ROOT.match(sample)) else ""


def looks_like_feed(sample: str) -> bool:
    """Whether `sample` is the start of an RSS or Atom document."""
    return xml_root(sample) in _FEED_ROOTS


def feed_records(file: TextFile) -> Iterator[Records]:
    """The feed's articles, as "id", "title", "summary", "body", "date", "category" and "tags".

    Columns that no article fills are left out. WordPress's pages, pictures and deleted posts are
    named as unread.
    """
    entries = (e for e in _parse(file).iter() if _name(e) in ("item", "entry"))
    rows, unread = [], []
    for number, entry in enumerate(entries, 1):
        texts = {_name(child): text for child in reversed(entry) if (text := _text(child))}
        if _kind(entry, texts) in ("post", "news", "article"):
            rows.append((str(number), _row(entry, texts)))
        else:
            unread.append((str(number), "not a post"))
    names = [n for n in (*_ELEMENTS, "category", "tags") if any(row[n] for _, row in rows)]
    batches = in_batches(rows, lambda row: len(row[1]["body"]))
    return with_unread((dict_records(file.source, batch, names) for batch in batches), unread)


def _parse(file: TextFile) -> Element:
    text = _NOT_IN_XML.sub(" ", file.read())
    if not (root := _ROOT.match(text)) or "<!ENTITY" in root[0]:
        raise InputError(
            f"{file.source}: declares XML entities, which are not read. Remove its DOCTYPE."
        )
    start = root.start(1) - 1
    text = _CDATA_OR_AMPERSAND.sub(lambda found: found[1] or "&amp;", text[start:])
    try:
        return fromstring(text)
    except ParseError as error:
        line = root[0].count("\n") + error.position[0]
        closed = re.search(rf"</(\w+:)?{xml_root(root[0])}\s*>", text)
        cause = "not valid XML" if closed else "the XML stops before its end, so it is cut off"
        raise InputError(
            f"{file.source}, line {line}: {cause}. Mend that line, or export the file again."
        ) from error


def _name(element: Element) -> str:
    """The element's name under the usual prefix of its namespace."""
    namespace, _, name = element.tag.rpartition("}")
    return next((prefix for part, prefix in _PREFIXES.items() if part in namespace), "") + name


def _text(element: Element) -> str:
    return " ".join(element.itertext()).strip()


def _kind(entry: Element, texts: dict[str, str]) -> str:
    if texts.get("wp:status") in ("trash", "auto-draft"):
        return texts["wp:status"]
    kinds = (e.get("term", "") for e in entry if e.get("scheme", "").endswith("#kind"))  # Blogger
    return texts.get("wp:post_type") or next(kinds, "post").rpartition("#")[2]


def _row(entry: Element, texts: dict[str, str]) -> dict[str, Any]:
    row: dict[str, Any] = {
        column: next(filter(None, map(texts.get, names)), "") for column, names in _ELEMENTS.items()
    }
    if not row["body"]:
        row["body"], row["summary"] = row["summary"], ""
    categories, tags = [], []
    for child in entry:
        term = child.get("label") or child.get("term") or _text(child)
        domain = child.get("domain") or child.get("scheme", "")
        if _name(child) not in ("category", "dc:subject") or not term:
            continue
        if domain in ("post_tag", "tag"):
            tags.append(term)
        elif not domain.endswith("#kind") and domain not in ("post_format", "language", "author"):
            categories.append(term)
    categories = list(dict.fromkeys(categories))
    return row | {"category": categories[0] if len(categories) == 1 else categories, "tags": tags}
