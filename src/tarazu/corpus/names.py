"""What columns are usually called, in English and Persian."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

from tarazu.text.clean import fold_spelling

_REPEAT_MARK = re.compile(r" \(\d+\)$")
_NOT_A_LETTER = re.compile(r"[\W_]+")


@lru_cache(maxsize=1 << 14)
def name_key(name: str) -> str:
    """The same for any case, spacing or spelling of a name, and for a header's repeats of it."""
    return _NOT_A_LETTER.sub("", fold_spelling(_REPEAT_MARK.sub("", name))).casefold()


def _ranks(*groups: str) -> dict[str, int]:
    """Number comma-separated names by their group: an earlier group is the likelier meaning."""
    return {name_key(name): rank for rank, group in enumerate(groups) for name in group.split(",")}


def _in_order(names: str) -> dict[str, int]:
    return _ranks(*names.split(","))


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
        " body html, content html, html"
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
    "categories, service, genre, outcome, sentiment, y, برچسب, لیبل",
) | dict.fromkeys(BREADCRUMB_NAMES, 3)
ID_NAMES = _in_order(
    "id, news id, article id, post id, doc id, index id, uid, uuid, news code, شناسه, کد خبر"
)
AGENCY_NAMES = _in_order("news agency, agency, خبرگزاری, publisher, outlet, source, منبع")

# What lies inside these is never a table or an article's text: "category.title" is the label.
DATA_NAMES = frozenset().union(LABEL_NAMES, FIELD_NAMES["tags"])
KNOWN_NAMES = frozenset().union(*FIELD_NAMES.values(), LABEL_NAMES, ID_NAMES)


def best_named(ranks: Mapping[str, int], names: Iterable[str]) -> str | None:
    """The first of the `names` that rank best, if any ranks at all."""
    ranked = [name for name in names if name_key(name) in ranks]
    return min(ranked, key=lambda name: ranks[name_key(name)], default=None)
