import csv
import os
import signal
import stat
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tarazu.errors import InputError
from tarazu.files import escape_cell, replacing, unescape_cell, would_change, write_csv, write_text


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


def test_two_writers_of_one_output_never_mix(tmp_path):
    with replacing(tmp_path / "out") as slow, slow.open("w") as file:
        file.write("slow ")
        file.flush()
        write_text(tmp_path / "out", "a quick writer")
        assert (tmp_path / "out").read_text() == "a quick writer"
        file.write("one")
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("out", "slow one")]


@pytest.mark.parametrize("name", ["out[1].csv", "خبر" * 42])
def test_a_later_run_clears_up_after_a_killed_one(tmp_path, name):
    script = (
        "import os, pathlib, sys; from tarazu.files import replacing\n"
        "with replacing(pathlib.Path(sys.argv[1])): os.kill(os.getpid(), 9)"
    )
    killed = subprocess.run([sys.executable, "-c", script, tmp_path / name], check=False)
    assert killed.returncode == -signal.SIGKILL
    assert [file.suffix for file in tmp_path.iterdir()] == [".partial"]
    (tmp_path / ".notes.partial").touch()
    write_text(tmp_path / name, "text")
    assert sorted(file.name for file in tmp_path.iterdir()) == [".notes.partial", name]


@pytest.mark.parametrize("mode", [0o600, 0o640, 0o664, 0o755, 0o444])
def test_an_output_keeps_its_permissions_and_is_private_meanwhile(tmp_path, mode):
    output = tmp_path / "out"
    output.touch()
    output.chmod(mode)
    os.utime(output, (0, 0))
    with replacing(output) as scratch:
        scratch.write_text("new")
        assert not scratch.stat().st_mode & 0o077
    assert (stat.S_IMODE(output.stat().st_mode), output.read_text()) == (mode, "new")
    assert output.stat().st_mtime > 0


@pytest.mark.parametrize("umask", [0o002, 0o077])
def test_a_new_output_follows_the_umask(tmp_path, umask):
    before = os.umask(umask)
    try:
        write_text(tmp_path / "out", "text")
    finally:
        os.umask(before)
    assert stat.S_IMODE((tmp_path / "out").stat().st_mode) == 0o666 & ~umask


def test_an_output_that_is_an_input_is_recognised_by_any_name(tmp_path):
    folder, other = tmp_path / "folder", tmp_path / "other"
    source = folder / "inner/news.csv"
    write_text(source, "text")
    write_text(other, "text")
    (tmp_path / "hard").hardlink_to(source)
    (tmp_path / "soft").symlink_to(source)
    (folder / "broken").symlink_to("nowhere")
    with source.open() as stream, Path(os.devnull).open() as null:
        names = [source, tmp_path / "hard", tmp_path / "soft", stream.fileno()]
        for read in (*names, folder):
            assert all(would_change(written, read) for written in names)
            assert not would_change(other, read)
            assert not would_change(tmp_path / "new", read)
        assert not would_change(null.fileno(), null.fileno())
    assert would_change(folder / "new", folder)
