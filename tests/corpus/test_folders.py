import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tarazu.corpus.read import read_articles, stream_articles
from tarazu.errors import InputError


def fill(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def rows(corpus):
    return [tuple(row.values()) for row in corpus.rows.to_pylist()]


def test_one_folder_for_each_class(tmp_path):
    files = {
        "ورزشی/a.txt": "گل زد".encode("utf-16"),
        "ورزشي/1402/b.TXT": "برد".encode("cp1256"),
        "tech/c": "text,label\r\nرایانه",
        "tech/empty.txt": "",
        "tech/photo.jpg": b"\xff\xd8\0\0",
        "loose.txt": "بی برچسب",
        **dict.fromkeys(["README.md", ".git/x", "tech/.DS_Store", "tech/Thumbs.db"], "x"),
        "__MACOSX/tech/c": "x",
    }
    (fill(tmp_path, files) / "tech/loop").symlink_to(tmp_path)
    corpus = read_articles(tmp_path)
    assert rows(corpus) == [
        ("tech/c", "tech", "text,label\nرایانه"),
        ("ورزشي/1402/b.TXT", "ورزشی", "برد"),
        ("ورزشی/a.txt", "ورزشی", "گل زد"),
    ]
    assert corpus.skipped == [
        {"row": "tech/photo.jpg", "reason": "not a text file, as the other files are"},
        {"row": "loose.txt", "reason": "no label"},
        {"row": "tech/empty.txt", "reason": "no text"},
    ]


@pytest.mark.parametrize("roots", [("archive", "archive"), ("test", "train")])
def test_a_wrapping_folder_is_no_class(tmp_path, roots):
    fill(tmp_path, {f"{roots[0]}/a/x/1.txt": "one", f"{roots[1]}/b/y/2.txt": "two"})
    corpus = read_articles(tmp_path)
    assert corpus.rows["label"].to_pylist() == ["a", "b"]
    assert corpus.columns["label"] == "folder, level 2"
    assert read_articles(tmp_path, label_level=-1).rows["label"].to_pylist() == ["x", "y"]


@pytest.mark.parametrize("suffix", [".tsv", ".txt"])
def test_tables_with_the_same_columns_are_one_corpus(tmp_path, suffix):
    fill(tmp_path, {f"dev{suffix}": "text\tlabel\na\tx\n", f"train{suffix}": "Label\tText\ny\tb\n"})
    corpus = read_articles(tmp_path)
    assert rows(corpus) == [(f"dev{suffix}:2", "x", "a"), (f"train{suffix}:2", "y", "b")]
    assert corpus.fill == {"text": 2, "label": 2}


def test_tables_with_no_label_take_their_folders(tmp_path):
    fill(tmp_path, {"x/1.json": '{"body": "a"}', "y/all.csv": "body\nb, c\n"})
    assert rows(read_articles(tmp_path)) == [("x/1.json:1", "x", "a"), ("y/all.csv:2", "y", "b, c")]


def test_tables_with_other_columns_are_refused(tmp_path):
    fill(tmp_path, {"a.csv": "text,label\na,x\n", "b.csv": "body,label\nb,y\n"})
    with pytest.raises(InputError, match=r'b\.csv: has the columns "body", "label"'):
        read_articles(tmp_path)


def test_a_flat_folder_can_be_labelled_but_not_learnt_from(tmp_path):
    fill(tmp_path, {"b.txt": "دو", "a.txt": "عنوان و متن\nیک دو سه", "c.txt": ""})
    (table,) = stream_articles(tmp_path)
    assert table.to_pydict() == {
        "id": ["a.txt", "b.txt", "c.txt"],
        "body": ["عنوان و متن\nیک دو سه", "دو", ""],
    }
    with pytest.raises(InputError, match="one folder for each class"):
        read_articles(tmp_path)


def test_an_empty_folder_says_so(tmp_path):
    with pytest.raises(InputError, match="no text files and no tables"):
        read_articles(tmp_path)


def test_unread_suffixes_are_named(tmp_path):
    with pytest.raises(InputError, match=r'end in "\.story".*\.txt.*\.csv'):
        read_articles(fill(tmp_path, {"a/1.story": "one", "b/2.story": "two"}))


@pytest.mark.parametrize("roots", [("", ""), ("all/", "all/"), ("test/", "train/")])
def test_one_table_for_each_class(tmp_path, roots):
    fill(tmp_path, {f"{roots[0]}art.csv": "text\na\nb\n", f"{roots[1]}ورزشی.csv": "text\nc\n"})
    assert read_articles(str(tmp_path)).rows["label"].to_pylist() == ["art", "art", "ورزشی"]


@pytest.mark.parametrize(
    "names", [("train.jsonl", "test.jsonl"), ("p-0.jsonl", "p-1.jsonl"), ("won.json", "lost.json")]
)
def test_splits_shards_and_headlines_are_no_classes(tmp_path, names):
    with pytest.raises(InputError, match="label"):
        read_articles(fill(tmp_path, dict.fromkeys(names, '{"title": "a", "body": "b"}')))


@pytest.mark.parametrize("partitions", [["label"], ["year", "label"]])
def test_partition_folders_are_columns(tmp_path, partitions):
    table = pa.table(
        {"text": list("abc"), "label": ["سیاسی", "art & film", None], "year": [1, 2, 2]}
    )
    pq.write_to_dataset(table, tmp_path, partition_cols=partitions)
    pq.write_metadata(table.schema, tmp_path / "_common_metadata")
    corpus = read_articles(tmp_path)
    assert sorted(row[1:] for row in rows(corpus)) == [("art & film", "b"), ("سیاسی", "a")]
    assert [entry["reason"] for entry in corpus.skipped] == ["no label"]


def test_files_of_labelled_lines_are_tables(tmp_path):
    fill(tmp_path, {"test.txt": "__label__x a\n__label__y b\n", "train.txt": "__label__x c\n"})
    assert read_articles(tmp_path).rows["label"].to_pylist() == ["x", "y", "x"]


def test_a_file_of_rows_among_documents_is_not_one_article(tmp_path):
    fill(tmp_path, {"x/a.txt": "one", "y/b.txt": "__label__x a\n__label__y b\n"})
    with pytest.raises(InputError, match=r"b\.txt: holds rows of its own"):
        read_articles(tmp_path)


def test_shards_that_were_never_copied_are_listed(tmp_path):
    names = ["train-00000-of-00003.csv", "train-00002-of-00003.csv", "test-00000-of-00001.csv"]
    corpus = read_articles(fill(tmp_path, dict.fromkeys(names, "text,label\none,a\n")))
    reason = "1 of 3 shards are not in the folder"
    assert corpus.skipped == [{"row": "train-*-of-00003", "reason": reason}]
