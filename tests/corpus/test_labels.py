import json

import pytest

from tarazu.corpus.read import read_articles
from tarazu.errors import InputError


@pytest.fixture
def read(tmp_path):
    def read(labels, name="label", **settings):
        path = tmp_path / "a.json"
        path.write_text(json.dumps([{"text": "متن", name: label} for label in labels]))
        return read_articles(path, **settings)

    return read


def classes(corpus):
    return corpus.rows["label"].to_pylist()


@pytest.mark.parametrize(
    ("spellings", "name"),
    [
        (["ورزشي", "ورزشی", " ورزشی\u00a0", "\u200fورزشی"], "ورزشی"),
        (["Sport", "sport", "sport"], "sport"),
        (["Sport", "sport"], "Sport"),
        (["بین الملل", "بین‌الملل", "بین  الملل"], "بین الملل"),
        (["1", 1, 1.0, "1.0", "۱"], "1"),
        (["R&D", "R&amp;D"], "R&D"),
        (["a", ["a"], {"id": 4, "name": "a"}, "['a']"], "a"),
    ],
)
def test_one_label_typed_in_several_ways_is_one_class(read, spellings, name):
    assert set(classes(read(spellings))) == set(classes(read(spellings[::-1]))) == {name}


def test_merged_spellings_are_reported(read):
    assert read(["Sport", "sport", "news"]).merged_labels == {"Sport": ["Sport", "sport"]}


@pytest.mark.parametrize(
    "labels",
    [
        ["NA", "None", "null", "nan", "007", "7", "0", "1", "-1", "C", "C++", "A", "AAA"],
        ["فرهنگی/هنری", "science/technology", "science/health"],
        ["فرهنگی / هنری", "ورزشی"],
        [">50K", "<=50K", "age > 50", "age > 60"],
        ["طرح «سلامت» کشور", "ورزشی"],
    ],
)
def test_labels_stay_as_typed(read, labels):
    assert classes(read(labels)) == labels


@pytest.mark.parametrize(
    ("labels", "name", "expected", "level"),
    [
        (["خانه » الف/ب", "خانه » پ » ت", "دو » ث"], "label", ["الف/ب", "پ", "ث"], 2),
        (["Home > a", "Home > b", "a"], "label", ["a", "b", "a"], 2),
        (["site » a", "site » b"], "label", ["a", "b"], 2),
        (["a &nbsp;/&nbsp; x", "b", "c / y"], "newsPath", ["a", "b", "c"], 1),
        (["a / x", "a / y", "b / z"], "category", ["a", "a", "b"], 1),
        (["/news/a/", "/news/b"], "breadcrumb", ["a", "b"], 2),
        ([["Home", "a"], ["Home", "b"]], "breadcrumbs", ["a", "b"], 2),
    ],
)
def test_the_section_of_a_breadcrumb_is_found(read, labels, name, expected, level):
    corpus = read(labels, name)
    assert classes(corpus) == expected
    assert corpus.columns["label"] == f"{name}, level {level}"


@pytest.mark.parametrize(
    ("level", "expected"), [(1, "aa"), (2, "bd"), (3, "c"), (-1, "cd"), (-2, "ba")]
)
def test_a_level_counts_from_either_end(read, level, expected):
    corpus = read(["a » b » c", "a » d"], label_level=level)
    assert classes(corpus) == list(expected)
    assert len(corpus.skipped) == 2 - len(expected)


@pytest.mark.parametrize(
    ("labels", "level", "message"),
    [
        (["Home » a", "b » x", "c » y"], None, "level 1 or 2"),
        (["site » a", "site » b"] * 10 + ["blog » c"], None, "level 1 or 2"),
        (["a", ["a", "b"]], None, "row 2: has several labels"),
        (["a » b"], 3, "the deepest has 2"),
        (["a » b"], 0, "counts from 1"),
    ],
)
def test_a_doubtful_level_names_the_setting(read, labels, level, message):
    with pytest.raises(InputError, match=message) as error:
        read(labels, label_level=level)
    assert "corpus.label_level" in str(error.value)


def test_a_spreadsheets_error_is_no_label(read):
    corpus = read(["#N/A", "N/A", "#REF!", "#1", "#DIV/0!"], "cat")
    assert classes(corpus) == ["N/A", "#1"]
    assert [entry["reason"] for entry in corpus.skipped] == ["no label"] * 3


def test_classes_are_renamed_merged_and_dropped_and_every_row_is_accounted_for(read):
    labels = ["ورزشی", "فوتبال", "Ads", "1", "1", "tiny", ""]
    renames = {"فوتبال": "ورزشي", "ads": None, 1: "one"}
    corpus = read(labels, classes=renames, min_class_size=2)
    assert classes(corpus) == ["ورزشی", "ورزشی", "one", "one"]
    assert corpus.skipped == [
        {"row": "3", "reason": 'the class "Ads" is dropped'},
        {"row": "6", "reason": 'the class "tiny" has fewer than 2 rows'},
        {"row": "7", "reason": "no label"},
    ]


def test_renaming_is_one_step(read):
    assert classes(read(["a", "b"], classes={"a": "b", "b": "a"})) == ["b", "a"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"classes": {"c": "a"}}, 'names "c", which is no class. The classes are "a", "b"'),
        ({"classes": {"a": "x", "A": "y"}}, "twice"),
        ({"classes": {"a": ["b"]}}, "one name"),
        ({"classes": {"a": ""}}, "one name"),
        ({"classes": ["a"]}, "maps each old class"),
        ({"classes": {"a": None, "b": None}}, "every class is dropped"),
        ({"min_class_size": 2}, "every class is dropped"),
        ({"min_class_size": "2"}, "a number of rows"),
    ],
)
def test_bad_class_settings_are_refused(read, settings, message):
    with pytest.raises(InputError, match=message):
        read(["a", "b"], **settings)


def test_messages_use_the_callers_names_for_its_settings(read):
    with pytest.raises(InputError, match=r"Change <label_level>\.$"):
        read(["a » b"], label_level=3, setting="<{}>".format)
