import pytest

from tarazu.corpus.sources import read_all_records
from tarazu.errors import InputError


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "a.csv").write_text(content.replace(" ", "\n"))
        (records,) = read_all_records(str(tmp_path / "a.csv"), [])
        return list(records.names), len(records.rows)

    return read


@pytest.mark.parametrize(
    "content",
    [
        "K1,10,M1,P1,1 K2,13,M2,P2,2 K3,16,M3,P3,1",
        "red,small,yes blue,large,no red,large,no",
        "5.1,3.5,y 4.9,3.0,n 4.7,3.2,y",
        "?,3.5,a 4.9,3.0,b 4.7,3.2,b",
        "10,20,a 11,21,b 12,22,a",
    ],
)
def test_a_row_like_those_below_is_data(read, content):
    names, rows = read(content)
    assert (names[:2], rows) == (["column 1", "column 2"], 3)


@pytest.mark.parametrize(
    "content",
    [
        "0,1 0.0,0 0.1,1 0.2,0",
        "0,1 3,a 4,b 5,a",
        "0,1,2 5,6,0 7,8,1 9,9,0",
        "a,b,y 1,2,y 3,4,n 5,6,y",
        "400,410,420,ill 1,2,3,0 4,5,6,1 7,8,9,0",
        "2019,2020,kind 1,2,a 3,4,a 5,6,a",
        "<TICKER>,<OPEN> a,1 b,2 c,3",
        "colour,size red,small blue,large red,large",
    ],
)
def test_a_row_unlike_those_below_is_the_header(read, content):
    assert read(content) == (content.split()[0].split(","), 3)


def test_a_row_that_may_be_either_is_asked_about(read):
    with pytest.raises(InputError, match='row 1: "0, 1" may be the default header of pandas'):
        read("0,1 5,0 7,1")
