"""What columns are usually called, in English and Persian."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache

from tarazu.text.clean import fold_spelling

_REPEAT_MARK = re.compile(r" \(\d+\)$")
_NOT_A_LETTER = re.compile(r"[\W_]+")

type Setting = Callable[[str], str]  # from a reader's argument to what its user calls it


def corpus_setting(key: str) -> str:
    """What the pipeline and `read_corpus` call a reader's argument."""
    return f"corpus.{key} ({key}= in Python)"


@lru_cache(maxsize=1 << 14)
def name_key(name: str) -> str:
    """The same for any case, spacing or spelling of a name, and for a header's repeats of it."""
    return _NOT_A_LETTER.sub("", fold_spelling(_REPEAT_MARK.sub("", name))).casefold()


@lru_cache(maxsize=1 << 14)
def last_key(name: str) -> str:
    """The key of the part of a dotted name that says what it holds."""
    return name_key(name.rpartition(".")[2])


def _ranks(*groups: str) -> dict[str, int]:
    """Number comma-separated names by their group: an earlier group is the likelier meaning."""
    return {name_key(name): rank for rank, group in enumerate(groups) for name in group.split(",")}


def name_keys(names: str) -> set[str]:
    """The `name_key` of each of the comma-separated `names`."""
    return set(map(name_key, names.split(","))) - {""}


def _in_order(names: str) -> dict[str, int]:
    return _ranks(*names.split(","))


_HTML = "body html, content html, html"
HTML_NAMES = name_keys(_HTML)
REMARK_NAMES = name_keys("message, tweet, comment, review")
FIELD_NAMES = {
    "title": _in_order(
        "title, headline, news title, article title, post title, titr, تیتر, عنوان, تیتر خبر,"
        " عنوان خبر, سرخط, heading, headlines"
    ),
    "rutitr": _in_order("rutitr, rotitr, kicker, overline, روتیتر"),
    "subtitle": _in_order(
        "subtitle, subheadline, lead, summary, abstract, excerpt, زیرتیتر, زیرعنوان, لید, خلاصه,"
        " خلاصه خبر, چکیده, description, short description, توضیحات"
    ),
    "body": _in_order(
        "body, text, content, full text, body text, news body, news text, news content,"
        " article body, article text, article content, post content, متن, متن خبر, متن کامل,"
        " متن کامل خبر, متن اصلی, متن مقاله, محتوا, بدنه, شرح خبر, article, news, story, document,"
        " sentence, paragraphs, texts, message, tweet, comment, review, خبر, مقاله, جمله,"
        f" {_HTML}"
    ),
    "tags": _in_order(
        "tags, keywords, tag, keyword, برچسب ها, تگ ها, تگ, کلیدواژه ها, کلیدواژه, کلمات کلیدی"
    ),
}
BREADCRUMB_NAMES = _ranks(
    "news path, breadcrumb, breadcrumbs, category path, section path, مسیر, مسیر خبر"
)
LABEL_NAMES = _ranks(
    "label, labels",
    "category, class, section, topic, target, category name, class name, label name,"
    " section name, news category, دسته, دسته بندی, دسته خبر, گروه, گروه خبر, گروه خبری,"
    " سرویس, بخش, موضوع, کلاس, طبقه, رده",
    # برچسب is also a tag, so a column that can only be the label goes before it.
    "categories, cat, service, genre, outcome, sentiment, y, برچسب, لیبل",
) | dict.fromkeys(BREADCRUMB_NAMES, 3)
ID_NAMES = _in_order(
    "id, news id, article id, post id, doc id, index id, uid, uuid, news code, شناسه, کد خبر"
)
LINK_NAMES = _in_order(
    "url, link, permalink, news link, news url, article url, article link, canonical url, web url,"
    " short link, href, لینک, لینک خبر, پیوند, نشانی, آدرس, آدرس خبر, لینک کوتاه"
)
CORRECTION_NAMES = _in_order("correction, corrected, corrected label, new label, اصلاح")
AGENCY_NAMES = _in_order("news agency, agency, خبرگزاری, publisher, outlet, source, منبع")
DATE_NAMES = _in_order(
    "published, published at, published date, published time, published on, publish date,"
    " publish time, publication date, date published, pub date, post date, news date, تاریخ انتشار,"
    " زمان انتشار, تاریخ خبر, date, تاریخ, تاریخ شمسی, تاریخ میلادی, jalali date, shamsi date,"
    " datetime, تاریخ و ساعت, تاریخ و زمان, timestamp, created at, created, time, زمان"
)
SPLIT_NAMES = _in_order("split, subset, set, partition, data split, dataset, fold, مجموعه")
SUBSET_NAMES = {
    name_key(name): subset
    for subset, names in {
        "train": "train, training, آموزش",
        "validation": "validation, valid, val, dev, devel, development, اعتبارسنجی",
        "test": "test, testing, آزمون, تست",
    }.items()
    for name in names.split(",")
}

# What lies inside these is never a table or an article's text: "category.title" is the label.
DATA_NAMES = frozenset().union(LABEL_NAMES, FIELD_NAMES["tags"])
# However many words these hold, they are no article's text. A row's place may be a headline.
NEVER_PROSE = frozenset().union(
    ID_NAMES,
    DATE_NAMES,
    name_keys("row, file, file name, path, meta keywords, news keywords"),
    name_keys("copyright, license, licence, author, authors, byline, نویسنده, نویسندگان, خبرنگار"),
)
KNOWN_NAMES = frozenset().union(*FIELD_NAMES.values(), LABEL_NAMES, ID_NAMES)


def is_data_name(name: str) -> bool:
    """Whether what lies inside an object called `name`, such as "newsPathLinks", is never text."""
    return name_key(name).removesuffix("links") in DATA_NAMES


def ranked(ranks: Mapping[str, int], names: Iterable[str]) -> list[str]:
    """The `names` that have a rank, the best first."""
    return sorted((n for n in names if name_key(n) in ranks), key=lambda n: ranks[name_key(n)])


def positions_of(names: Iterable[str]) -> dict[str, int]:
    """Where each named column is. A name's repeats become "name (2)" and so on."""
    seen: Counter[str] = Counter()
    positions = {}
    for at, name in enumerate(names):
        seen[name] += 1
        if name:
            positions[name if seen[name] == 1 else f"{name} ({seen[name]})"] = at
    return positions
