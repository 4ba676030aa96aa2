import csv
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tarazu.errors import InputError
from tarazu.files import escape_cell, replacing, unescape_cell, write_csv, write_text


def test_a_failed_write_leaves_the_old_file_and_no_other(tmp_path):
    write_text(tmp_path / "out", "old")
    with pytest.raises(KeyboardInterrupt), replacing(tmp_path / "out") as scratch:
        scratch.write_text("half")
        raise KeyboardInterrupt
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("out", "old")]


@pytest.mark.parametrize("name", ["folder", "file/inside"])
def test_a_place_that_cannot_be_written_is_named(tmp_path, name):
    (tmp_path / "folder").mkdir()
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="cannot be written"):
        write_text(tmp_path / name, "text")


@given(st.text("=+-@'\t\r a"))
def test_escaping_stops_formulas_and_can_be_undone(text):
    assert not escape_cell(text).startswith(tuple("=+-@\t\r"))
    assert unescape_cell(escape_cell(text)) == text


def test_csv_keeps_numbers_and_awkward_text(tmp_path):
    write_csv(tmp_path / "out.csv", [["=1+1", -2, "a\rb", 'c,"\n']])
    with (tmp_path / "out.csv").open(newline="") as file:
        assert list(csv.reader(file)) == [["'=1+1", "-2", "a\rb", 'c,"\n']]


def test_a_link_and_a_pipe_are_written_through(tmp_path):
    (tmp_path / "link").symlink_to("target")
    write_text(tmp_path / "link", "text")
    assert (tmp_path / "target").read_text() == "text"
    os.mkfifo(tmp_path / "pipe")
    with replacing(tmp_path / "pipe") as written:
        assert written.is_fifo()
    assert (tmp_path / "pipe").is_fifo()
