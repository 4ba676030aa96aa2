import json

import pytest

from tarazu.corpus.json_records import MAX_KEYS, MAX_NESTING
from tarazu.corpus.read import read_articles, stream_articles
from tarazu.errors import InputError

GOOD = '{"text": "a", "label": "b"}\n'


def read(tmp_path, content, name="a.jsonl"):
    (tmp_path / name).write_text(content, encoding="utf-8")
    return read_articles(tmp_path / name)


def nested(levels):
    return '{"text": "a", "label": "b", "x": ' + "[" * (levels - 1) + "]" * (levels - 1) + "}\n"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (GOOD + "\n{'text': 1}\n" + GOOD, "line 3: not valid JSON at column 2"),
        (GOOD + '{"text": "a"\n' + GOOD, "line 2: .*cut off"),
        ('{"text": "a\n' + GOOD, "line 1: .*cut off"),
        (GOOD + "17\n", "row 2: not a JSON object"),
        (GOOD + '{"n": ' + "1" * 5000 + "}", "line 2: .*number too long"),
        (GOOD + nested(MAX_NESTING + 1), "row 2: nested past the limit of 100"),
        (GOOD + nested(200_000), "line 2: nested past the limit of 100"),
        (json.dumps(dict.fromkeys(range(MAX_KEYS + 1))), "row 1: .*10,000 different keys"),
        ("[\n" + GOOD + "," + GOOD + GOOD + "]", "line 4: not valid JSON"),
    ],
    ids=range(9),
)
def test_a_broken_line_is_named(tmp_path, content, message):
    with pytest.raises(InputError, match=rf"a\.jsonl, {message}"):
        read(tmp_path, content)


def test_nesting_up_to_the_limit_is_read(tmp_path):
    assert len(read(tmp_path, nested(MAX_NESTING)).rows) == 1


def test_a_scrapers_flaws_are_read(tmp_path):
    content = '{"text": "a\tb \\ud83d", "label": 1.0}\n\n\ufeff{"text": "c\u2028d", "label": 1}\n'
    assert read(tmp_path, content).rows.to_pylist() == [
        {"row": "1", "label": "1", "body": "a\tb ?"},
        {"row": "3", "label": "1", "body": "c\u2028d"},
    ]


def test_a_key_that_first_turns_up_late_is_read(tmp_path):
    corpus = read(tmp_path, GOOD * 5000 + '{"text": "a", "label": "b", "title": "late"}')
    assert corpus.rows["title"].to_pylist() == [""] * 5000 + ["late"]
    assert corpus.fill == {"text": 5001, "label": 5001, "title": 1}


def test_one_article_is_not_mistaken_for_a_wrapper(tmp_path):
    article = {"title": "a", "label": "b", "tags": [{"id": 1, "name": "c"}]}
    rows = read(tmp_path, json.dumps(article), "a.json").rows
    assert rows.to_pylist() == [{"row": "1", "label": "b", "title": "a"}]


def test_several_tables_are_not_guessed_between(tmp_path):
    document = {"posts": [{"text": "a", "label": "b"}], "users": [{"id": 1}]}
    with pytest.raises(InputError, match='several tables \\("posts", "users"\\)'):
        read(tmp_path, json.dumps(document), "a.json")


def test_a_telegram_export_gives_the_messages_own_words(tmp_path):
    link = {"type": "text_link", "text": "more", "href": "https://example.com"}
    messages = [
        {"id": 1, "type": "service", "title": "A channel", "text": "", "text_entities": []},
        {"id": 2, "type": "message", "text": [{"type": "bold", "text": "G"}, "oal! ", link]},
    ]
    (path := tmp_path / "result.json").write_text(json.dumps({"name": "x", "messages": messages}))
    (table,) = stream_articles(path)
    assert table.to_pydict() == {"id": ["1", "2"], "body": ["", "Goal! more"]}


def test_rich_text_gives_its_words_and_not_its_markup(tmp_path):
    blocks = [{"type": "text", "text": word, "marks": [{"type": "em"}]} for word in ("one", "two")]
    row = {"label": "a", "body": [{"type": "paragraph", "content": blocks}]}
    assert read(tmp_path, json.dumps(row)).rows["body"].to_pylist() == ["one\ntwo"]
