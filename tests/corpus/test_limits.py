"""Small files that unpack to a great deal are refused in little memory."""

import gzip
import io
import subprocess
import sys
import zipfile

import openpyxl
import pytest

from tarazu.corpus.read import read_articles, stream_articles
from tarazu.errors import InputError

CAPPED = """
import resource, sys
from tarazu.corpus import read
from tarazu.errors import InputError
resource.setrlimit(resource.RLIMIT_DATA, (700 << 20, 700 << 20))
try:
    print(sum(map(len, read.stream_articles(sys.argv[2]))) if sys.argv[1] == "stream"
          else read.read_articles(sys.argv[2]))
except InputError as error:
    print(error)
"""
ROW = b'{"label": "a", "text": "' + b"word " * 200_000 + b'"}'


def under_a_memory_cap(how, path):
    if sys.platform != "linux":
        pytest.skip("only Linux enforces the cap")
    command = [sys.executable, "-c", CAPPED, how, str(path)]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def xlsx(path, cells=(), parts=None):
    book = openpyxl.Workbook()
    for address, value in {
        "A1": "text",
        "B1": "label",
        "A2": "a",
        "B2": "b",
        **dict(cells),
    }.items():
        book.active[address] = value
    book.save(saved := io.BytesIO())
    with zipfile.ZipFile(saved) as plain:
        return zipped(path, {name: plain.read(name) for name in plain.namelist()} | (parts or {}))


def ods(path, rows):
    table = f'<table:table table:name="news">{rows}</table:table>'
    return zipped(
        path,
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest:manifest/>",
            "content.xml": f"<office:spreadsheet>{table}</office:spreadsheet>",
        },
    )


def ods_row(*texts, repeats=1):
    cell = '<table:table-cell office:value-type="string"><text:p>%s</text:p></table:table-cell>'
    cells = "".join(cell % text for text in texts)
    empty = '<table:table-cell table:number-columns-repeated="1000"/>'
    return (
        f'<table:table-row table:number-rows-repeated="{repeats}">{cells}{empty}</table:table-row>'
    )


def zipped(path, parts):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return path


@pytest.mark.parametrize("cells", [["Z1048576"], ["A20000", "XFD1"]])
def test_a_stray_cell_is_named(tmp_path, cells):
    path = xlsx(tmp_path / "a.xlsx", dict.fromkeys(cells, "x"))
    assert f"as far as {' and '.join(cells)}." in under_a_memory_cap("whole", path)


def test_far_cells_that_are_empty_or_hidden_do_no_harm(tmp_path):
    book = openpyxl.load_workbook(path := xlsx(tmp_path / "a.xlsx"))
    book.active["XFD20000"].number_format = "0.00"
    hidden = book.create_sheet("old")
    hidden["A1"], hidden["XFD20000"], hidden.sheet_state = "x", "x", "hidden"
    book.save(path)
    assert len(read_articles(path).rows) == 1


def test_a_shared_string_counts_in_every_cell_that_shows_it(tmp_path):
    rows = "".join(f'<row><c t="s" r="A{n}"><v>0</v></c></row>' for n in range(1, 10_000))
    parts = {
        "xl/sharedStrings.xml": f"<sst><si><t>{'word ' * 200_000}</t></si></sst>",
        "xl/worksheets/sheet1.xml": f"<worksheet><sheetData>{rows}</sheetData></worksheet>",
    }
    assert "limit of 1 GB" in under_a_memory_cap("whole", xlsx(tmp_path / "a.xlsx", parts=parts))


def test_an_ods_cell_merged_downwards_stands_in_each_row_that_it_spans(tmp_path):
    top = ods_row("a", "one").replace(
        "office:value", 'table:number-rows-spanned="3" office:value', 1
    )
    covered = ods_row("two", repeats=2).replace(">", "><table:covered-table-cell/>", 1)
    table = ods_row(repeats=2) + ods_row("label", "text") + top + covered + ods_row("b", "three")
    rows = read_articles(ods(tmp_path / "a.ods", table)).rows
    assert rows.select(["label", "body"]).to_pydict() == {
        "label": ["a", "a", "a", "b"],
        "body": ["one", "two", "two", "three"],
    }


def test_an_ods_repeat_counts_in_every_row_that_it_fills(tmp_path):
    table = ods_row("text", "label") + ods_row("a", "b", repeats=2)
    assert len(read_articles(ods(tmp_path / "a.ods", table + ods_row(repeats=10**6))).rows) == 2
    path = ods(tmp_path / "a.ods", table + ods_row("word " * 2000, "b", repeats=10**6))
    assert "limit of 1 GB" in under_a_memory_cap("whole", path)


def test_a_workbook_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("tarazu.corpus.workbook_limits.MAX_UNPACKED_BYTES", 100_000)
    with pytest.raises(InputError, match="unpacks to more than"):
        read_articles(xlsx(tmp_path / "a.xlsx", parts={"xl/media/a": " " * 100_000}))


def test_a_gzip_past_the_limit_streams_but_is_not_loaded(tmp_path):
    (path := tmp_path / "a.jsonl.gz").write_bytes(gzip.compress(ROW + b"\n") * 1010)
    assert "limit of 1 GB" in under_a_memory_cap("whole", path)
    assert under_a_memory_cap("stream", path) == "1010\n"


@pytest.mark.parametrize(
    "start", [b"[" + ROW + b",", b"<rss>", b"PAR1", b"PK\x03\x04"], ids=range(4)
)
def test_a_format_that_cannot_stream_is_limited_in_a_pipe_too(monkeypatch, start):
    monkeypatch.setattr("tarazu.corpus.formats.MAX_UNPACKED_BYTES", len(ROW))
    with pytest.raises(InputError, match="unpacks to more than"):
        list(stream_articles(io.BytesIO(gzip.compress(start + ROW))))
