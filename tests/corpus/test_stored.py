import numpy as np
import pytest

from tarazu.corpus import stored
from tarazu.corpus.fields import string_table


@pytest.mark.parametrize("rows", [[], [9, 0, 4, 4, 3], range(10)])
def test_articles_come_back_from_any_row_group(tmp_path, monkeypatch, rows):
    monkeypatch.setattr(stored, "GROUP_ROWS", 4)
    path, order = tmp_path / "corpus.parquet", np.arange(10, 0, -1)
    stored.write_articles(path, string_table({"id": map(str, range(12))}), order)
    ids = [str(order[row]) for row in rows]
    assert stored.articles_at(path, np.array(rows, int))["id"].to_pylist() == ids
    assert stored.articles_with(path, "id", ids)["id"].to_pylist() == ids
    assert stored.all_articles(path)["id"].to_pylist() == list(map(str, order))
