import json
from collections import Counter
from datetime import datetime

import pyarrow as pa
import pytest

from tarazu import InputError, read_corpus
from tarazu.corpus.read import read_articles


@pytest.fixture
def save(tmp_path):
    def save(**columns):
        rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
        lines = (json.dumps({"text": "متن", "label": "a"} | row) for row in rows)
        (path := tmp_path / "a.jsonl").write_text("\n".join(lines))
        return path

    return save


def test_each_row_takes_the_first_date_that_it_has(save):
    path = save(
        date=["۱۳۹۷/۰۴/۲۷", "", "", "2020-01-01"], pubDate=["", "2019-01-02", "", "2001-02-03"]
    )
    dates = read_articles(path).rows["date"]
    assert dates.type == pa.timestamp("s")
    assert dates.to_pylist() == [
        datetime(2018, 7, 18),
        datetime(2019, 1, 2),
        None,
        datetime(2001, 2, 3),
    ]
    assert read_corpus(path, date="DATE")["date"].isna().tolist() == [False, True, True, False]


def test_only_a_named_column_must_hold_dates(save):
    path = save(date=["دیروز", "امروز"], day=["2018-07-18", ""])
    assert "date" not in read_corpus(path)
    assert "date" in read_corpus(path, date="day")
    with pytest.raises(InputError, match=r'"date" holds no date.*corpus\.date'):
        read_corpus(path, date="date")


def test_an_unsettled_order_is_asked_about_and_dates_can_be_left_out(save):
    path = save(date=["03/04/2018", "05/04/2018"])
    with pytest.raises(InputError, match=r'in "date", "03/04/2018" could be.*corpus\.date'):
        read_corpus(path)
    assert "date" not in read_corpus(path, date=False)


def test_a_split_is_read_from_a_column_only_when_asked_for(save):
    path = save(Subset=["TRAIN", "dev", "test ", "?"], label=["a", "a", "a", ""])
    assert "split" not in read_corpus(path)
    for split in (True, "subset"):
        assert read_corpus(path, split=split)["split"].tolist() == ["train", "validation", "test"]


@pytest.mark.parametrize(
    "names",
    [
        ["news_train.csv", "news_val.csv", "news-test-0001.csv"],
        ["train/part.csv", "Dev/part.csv", "x_test/part.csv"],
        ["v1/train/a/test.txt", "v1/valid/a/1.txt", "v1/test/b/train.txt"],
    ],
)
def test_a_split_is_read_from_files_and_folders(tmp_path, names):
    for name in names:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("text,label\nx,a\n" if "csv" in name else "x")
    frame = read_corpus(tmp_path, split=True)
    subsets = {row.split(":")[0]: split for row, split in frame[["row", "split"]].to_numpy()}
    assert [subsets[name] for name in names] == ["train", "validation", "test"]


@pytest.mark.parametrize(
    ("columns", "split", "message"),
    [
        ({"split": ["train", "spare"]}, True, 'row 2: "split" holds "spare", which is not train'),
        ({"part": ["train", None]}, "part", 'row 2: "part" holds ""'),
        ({"dataset": ["isna", "fars"]}, True, "no column, file or folder is named for train"),
    ],
)
def test_a_split_that_is_missing_or_unknown_is_refused(save, columns, split, message):
    with pytest.raises(InputError, match=message):
        read_articles(save(**columns), split=split)


def test_real_dates_and_splits(corpora):
    dates = read_articles(corpora / "asriran/out.jsonl").rows["date"]
    assert (dates.null_count, dates[0].as_py()) == (94, datetime(2018, 7, 18, 21, 22))
    assert read_articles(corpora / "fars-sample/farsnewsdata.jsonl").rows["date"].null_count == 0
    subsets = Counter(read_corpus(corpora / "sib200", split=True)["split"])
    assert subsets == {"train": 701, "validation": 99, "test": 204}
