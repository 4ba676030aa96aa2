import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tarazu.corpus.read import read_articles
from tarazu.corpus.tags import tags_text

LINKS = {"جام جهانی": "/tag/1/جام-جهانی", "گل": "https://example.org/tag/%DA%AF%D9%84/?page=2"}


@pytest.mark.parametrize(
    "cell",
    [
        LINKS,
        dict(reversed(LINKS.items())),
        str(LINKS),
        {"جام جهانی": "/tag/گل"},
        ["جام جهانی", "گل", "گل"],
        '["جام جهانی", "گل"]',
        [{"id": 1, "name": "جام جهانی"}, {"id": 2, "name": "گل"}],
        "جام جهانی، گل",
        "جام جهانی|/tag/گل|",
    ],
)
def test_tags_are_the_same_however_written(cell):
    assert tags_text(cell) == "جام جهانی\nگل"


@pytest.mark.parametrize("cell", [None, float("nan"), "", "{}", [], {}])
def test_no_tags(cell):
    assert tags_text(cell) == ""


@pytest.mark.parametrize("kind", [None, pa.map_(pa.string(), pa.string())])
def test_a_parquet_row_has_only_its_own_tags(tmp_path, kind):
    tags = pa.array([{"a": "/tag/a"}, {"b": "/tag/c"}], kind)
    pq.write_table(pa.table({"text": ["x", "y"], "label": [1, 2], "tags": tags}), tmp_path / "a.pq")
    assert read_articles(tmp_path / "a.pq", "tags").rows["tags"].to_pylist() == ["a", "b\nc"]
