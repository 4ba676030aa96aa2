import json
import random

import pandas as pd
import pytest

from tarazu import InputError, read_corpus
from tarazu.corpus.in_memory import GivenArticles
from tarazu.corpus.read import read_articles

TEXT = ["title", "rutitr", "subtitle", "body", "tags", "link"]


@pytest.fixture
def rows(sample):
    rows = [{name: row[name] for name in TEXT[:-1]} | {"path": row["newsPath"]} for row in sample]
    return [
        row | {"label": row["path"].split(" » ")[1], "link": f"https://a.example/news/{number}"}
        for number, row in enumerate(rows)
    ]


@pytest.fixture
def save(tmp_path):
    def save(rows):
        (path := tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, rows)))
        return path

    return save


def refuse_leaks(X, labels, text=None, known_in_advance=None):
    GivenArticles(X, text).refuse_leaks(labels, known_in_advance)


def code(row):
    return f"s{sum(map(ord, row['label']))}"


LEAKS = {
    "tag": ("tags", lambda row: [*row["tags"], row["label"].replace("ی", "ي")]),
    "coded tag": ("tags", lambda row: [*row["tags"], code(row)]),
    "spaced tags": ("tags", lambda row: " ".join([*row["tags"], code(row)])),
    "address": ("link", lambda row: row["link"].replace("news", code(row))),
    "query": ("link", lambda row: f"{row['link']}?lang=fa&c={code(row)}"),
    "breadcrumb": ("link", lambda row: row["path"]),
    "kicker": ("rutitr", lambda row: f"سرویس {row['label']}"),
    "subsection": ("rutitr", lambda row: f"{code(row)}{len(row['body']) % 3}"),
}


def leaking(rows, kind, share=1.0):
    name, leak = LEAKS[kind]
    rng = random.Random(0)
    return name, [row | {name: leak(row)} if rng.random() < share else row for row in rows]


@pytest.mark.parametrize("share", [1, 0.4])
@pytest.mark.parametrize("kind", LEAKS)
def test_a_column_that_gives_the_label_away_stops_the_read(rows, save, kind, share):
    name, rows = leaking(rows, kind, share)
    with pytest.raises(InputError, match=rf'"{name}" gives the label away: in \d+% of the rows'):
        read_articles(save(rows), TEXT)
    assert len(read_articles(save(rows), TEXT, known_in_advance=name.upper()).rows) == len(rows)
    assert len(read_articles(save(rows), [n for n in TEXT if n != name]).rows) == len(rows)


def test_a_kicker_is_checked_though_not_named_and_unnamed_tags_are_not_read(rows, save):
    assert "tags" not in read_articles(save(leaking(rows, "tag")[1])).rows.column_names
    with pytest.raises(InputError, match=r'"rutitr" gives.*corpus\.known_in_advance'):
        read_articles(save(leaking(rows, "kicker")[1]))


@pytest.mark.parametrize("name", ["title", "body"])
def test_a_breadcrumb_scraped_along_with_the_prose_is_found(rows, save, name):
    with pytest.raises(InputError, match=f'"{name}" gives the label away'):
        read_articles(save([row | {name: f"{row['path']}\n{row[name]}"} for row in rows]))


def test_renaming_the_classes_hides_no_leak(rows, save):
    classes = {row["label"]: "ab"[len(row["label"]) % 2] for row in rows}
    with pytest.raises(InputError, match='"tags" gives'):
        read_articles(save(leaking(rows, "tag")[1]), TEXT, classes=classes)


@pytest.mark.parametrize("kind", ["tag", "address"])
def test_three_rows_of_each_class_show_a_leak(rows, kind):
    frame = pd.DataFrame(leaking(rows, kind)[1]).groupby("label").head(3).sort_values("label")[:9]
    with pytest.raises(InputError, match="gives the label away"):
        refuse_leaks(frame, frame["label"], TEXT)


@pytest.mark.parametrize("kind", [kind for kind in LEAKS if kind != "subsection"])
@pytest.mark.parametrize(("size", "classes"), [(2, 7), (3, 4), (4, 3)])
def test_a_code_shows_in_a_tiny_file_once_chance_cannot_explain_it(rows, kind, size, classes):
    frame = pd.DataFrame(leaking(rows, kind)[1]).groupby("label").head(size).sort_values("label")
    with pytest.raises(InputError, match="gives the label away"):
        refuse_leaks(frame[: size * classes], frame["label"][: size * classes], TEXT)


def test_a_frame_is_checked_as_its_file_is(rows, save):
    _, rows = leaking(rows, "kicker")
    labels = [row["label"] for row in rows]
    for X in (rows, pd.DataFrame(rows)):
        with pytest.raises(InputError, match=r'"rutitr" gives.*known_in_advance='):
            refuse_leaks(X, labels)
        refuse_leaks(X, labels, known_in_advance=["rutitr"])
    frame = read_corpus(save(rows), known_in_advance="rutitr")
    refuse_leaks(frame.drop(columns="label"), labels)
    refuse_leaks(frame["text"], labels)


def test_a_frames_text_is_not_blamed_for_the_tags_that_were_joined_into_it(rows, save):
    rows = [{"text": row["body"], "tags": [row["label"]], "label": row["label"]} for row in rows]
    frame = read_corpus(save(rows), ["text", "tags"], known_in_advance="tags")
    given = GivenArticles(frame, usual=frame.attrs["text"])
    given.refuse_leaks(frame["label"])
    frame.attrs["known_in_advance"] = []
    with pytest.raises(InputError, match='"tags" gives'):
        given.refuse_leaks(frame["label"])


def assert_honest(rows, text):
    """In the whole corpus, and in small ones of few classes, where chance is strongest."""
    refuse_leaks(rows, [row["label"] for row in rows], text)
    rng = random.Random(0)
    classes = sorted({row["label"] for row in rows})
    for size in [4, 9, 30, 150] * 10:
        chosen = rng.sample(classes, rng.choice([2, 3, 5]))
        pool = [row for row in rows if row["label"] in chosen]
        some = rng.sample(pool, min(size, len(pool)))
        refuse_leaks(some, [row["label"] for row in some], text)


def test_honest_columns_pass(rows):
    slugs = [f"{row['link']}/{row['title'].replace(' ', '-')}" for row in rows]
    assert_honest([row | {"link": slug} for row, slug in zip(rows, slugs, strict=True)], TEXT)


@pytest.mark.parametrize("name", ["asriran/out.jsonl", "fars-sample/farsnewsdata.jsonl"])
def test_real_tags_and_kickers_pass(corpora, name):
    text = [*TEXT[:-1], "newsLink"]
    assert_honest(read_articles(corpora / name, text).rows.to_pylist(), TEXT[:-1])


def test_text_that_only_tells_the_classes_apart_passes():
    topics = {"sport": ["goal", "match", "coach"], "economy": ["bank", "price", "oil"]}
    rng = random.Random(0)
    labels = rng.choices(list(topics), k=200)
    rows = [
        {"title": f"{label} news of day {n}", "body": f"{label} {n}", "page": rng.choice("01")}
        | {"tags": [rng.choice(topics[label])]}
        for n, label in enumerate(labels)
    ]
    refuse_leaks(rows, labels, list(rows[0]))
    refuse_leaks(rows, [int(label == "sport") for label in labels], list(rows[0]))


@pytest.mark.parametrize(
    ("name", "form"),
    [
        ("body", "{label} - {body}"),
        ("body", "خانه » {label} » {body}"),
        ("body", "<nav><a href='/'>خانه</a><a>{label}</a></nav><p>{body}</p>"),
        ("body", "{body} #{label} @channel"),
        ("body", "{body}\nبرچسب‌ها: {label}، خبر\nانتهای پیام"),
        ("title", "{title} | {code}"),
    ],
)
def test_a_section_that_was_pasted_onto_prose_stops_the_read(rows, save, name, form):
    rows = [row | {name: form.format(code=code(row), **row)} for row in rows]
    with pytest.raises(InputError, match=f'"{name}" gives the label away'):
        read_articles(save(rows), TEXT)
