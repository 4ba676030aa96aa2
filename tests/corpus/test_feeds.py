import io

import pytest

from tarazu.corpus.read import read_articles, stream_articles
from tarazu.corpus.sources import read_all_records
from tarazu.errors import InputError

ARTICLES = [("برد", "تیم شهر برد", "ورزشی"), ("نرخ", "بهای گندم", "اقتصادی")]
CONTENT = 'xmlns:content="http://purl.org/rss/1.0/modules/content/"'
FEEDS = {
    "rss": (
        '<?xml version="1.0"?>\n<rss xmlns:m="http://search.yahoo.com/mrss/"><channel>'
        "<title>Site</title>%s</channel></rss>",
        "<item><m:title>Photo</m:title><title>%s</title><description><![CDATA[%s]]></description>"
        "<category>%s</category></item>",
    ),
    "atom": (
        '<!-- made today --><feed xmlns="http://www.w3.org/2005/Atom"><title>Site</title>%s</feed>',
        '<entry><title>%s</title><content type="xhtml"><div>%s</div></content>'
        '<category term="%s"/></entry>',
    ),
    "rdf": (
        '<r:RDF xmlns:r="r" xmlns:d="http://purl.org/dc/elements/1.1/">%s</r:RDF>',
        "<item><title>%s</title><description>%s</description><d:subject>%s</d:subject></item>",
    ),
    "wordpress": (
        f'<rss {CONTENT} xmlns:wp="http://wordpress.org/export/1.2/"><channel>%s'
        "<item><title>logo</title><wp:post_type>attachment</wp:post_type></item></channel></rss>",
        "<item><title>%s</title><description/><content:encoded>%s</content:encoded>"
        '<category domain="post_tag">tag</category><category domain="category">%s</category>'
        "<wp:post_type>post</wp:post_type><wp:comment><wp:id>3</wp:id></wp:comment></item>",
    ),
}


def feed(kind, articles=ARTICLES):
    document, item = FEEDS[kind]
    return document % "\n".join(item % article for article in articles)


@pytest.fixture
def save(tmp_path):
    def save(content, name="a.xml", encoding="utf-8"):
        (tmp_path / name).write_text(content, encoding=encoding)
        return tmp_path / name

    return save


@pytest.mark.parametrize("kind", FEEDS)
@pytest.mark.parametrize(("name", "encoding"), [("a.xml", "utf-8"), ("a.txt", "utf-16")])
def test_each_item_is_an_article(save, kind, name, encoding):
    corpus = read_articles(path := save(feed(kind), name, encoding))
    rows = corpus.rows.select(["title", "body", "label"]).to_pylist()
    assert [tuple(row.values()) for row in rows] == ARTICLES
    attachment = {"row": "3", "reason": "not a post"}
    assert corpus.skipped == [attachment] * (kind == "wordpress")
    assert sum(map(len, stream_articles(io.BytesIO(path.read_bytes())))) == 2


def test_a_publishers_ampersands_stay_text(save):
    (records,) = read_all_records(save(feed("rss", [("a&nbsp;b & c&amp;d\x0b", "&e", "f")])), [])
    assert (records.cells("title"), records.cells("body")) == (["a&nbsp;b & c&d"], ["&e"])


@pytest.mark.parametrize("entity", ['"aaaa"', 'SYSTEM "{}"'])
def test_no_entity_is_expanded(save, entity):
    entity = entity.format(save("private", "other.txt").as_uri())
    path = save(f"<!DOCTYPE rss [<!ENTITY a {entity}>]><rss><item><title>&a;</title></item></rss>")
    with pytest.raises(InputError, match="declares XML entities"):
        read_articles(path)


def test_an_outside_doctype_is_not_opened(save):
    dtd = save('<!ENTITY a "private">', "a.dtd").as_uri()
    path = save(f'<!DOCTYPE rss SYSTEM "{dtd}"><rss><item><title>&a;</title></item></rss>')
    assert read_all_records(path, [])[0].cells("title") == ["&a;"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (feed("rss")[:-30], "line 3: .*cut off"),
        (feed("rss", [("<b>", "a", "b")]), "line 2: not valid XML"),
        (feed("rss", [("a", "b", "c</category><category>d")]), "has several labels"),
    ],
    ids=range(3),
)
def test_a_faulty_feed_says_why(save, content, message):
    with pytest.raises(InputError, match=message):
        read_articles(save(content))
