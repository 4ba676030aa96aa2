"""Headings, notes and tables for a terminal, as Markdown or as LaTeX. Text stays text in each."""

import html
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from tarazu.errors import shortened, some_of

type Tone = Literal["good", "bad"] | None

_COLOURS = {"good": "bold green", "bad": "bold red", None: ""}
# Control characters, and the marks that would reverse the text around them.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
# An underscore between two letters is no markup, and names are full of them.
_MARKUP = re.compile(r"[\\`*\[\]|$~#@]|:(?=\S)|(?<=www)\.|(?<![^\W_])_|_(?![^\W_])")
_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "#$%&_{}"}
    # A bracket or a star that opens a row would be an argument of the last row's \\.
    | {"[": "{[}", "*": "{*}", "`": r"\textasciigrave{}", "-": "-{}", "±": r"$\pm$"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    | {"'": r"\textquotesingle{}", '"': r"\texttt{\char34}"}  # or each would be a closing quote
)
_PERSIAN_LETTER = "[\u0600-\u06ff\u0750-\u077f\ufb50-\ufdff\ufe70-\ufefc]"
_PERSIAN_PHRASE = re.compile(f"{_PERSIAN_LETTER}(?:[ _\u200c\u200d-]*{_PERSIAN_LETTER})*")
# Unmarked, Persian stops pdfLaTeX, and XeLaTeX leaves it out with no error.
_PERSIAN_PREAMBLE = [
    "% Persian needs XeLaTeX, and these lines in the preamble, with any font that has its letters:",
    r"% \usepackage[english,bidi=default]{babel} \babelprovide[import]{persian}",
    r"% \babelfont[persian]{rm}{DejaVu Sans}",
]
_LONGEST_VALUE = 60


@dataclass(frozen=True)
class Heading:
    """A title, at a Markdown level."""

    text: str
    level: int = 3


@dataclass(frozen=True)
class Note:
    """A paragraph, or a table's cell. A tone makes it bold."""

    text: str
    tone: Tone = None


@dataclass(frozen=True)
class Table:
    """Rows of cells under a header."""

    header: Sequence[str]
    rows: Sequence[Sequence[str | Note]]
    alignment: str  # "<" or ">" for each column


type Block = Heading | Note | Table


def number(value: float | None, sign: str = "") -> str:
    """A figure to four decimals, or nothing. `sign="+"` shows its sign."""
    return "" if value is None else f"{value:{sign}.4f}"


def setting(value: Any) -> str:
    """A value of params.yaml on one short line."""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
    return shortened(text, _LONGEST_VALUE)


def listed(settings: Mapping[str, Any]) -> str:
    """Dotted keys with their values, as `-S` takes them, on one short line."""
    return some_of([f"{key}={setting(value)}" for key, value in settings.items()], most=8)


def as_markdown(blocks: Sequence[Block]) -> str:
    """GitHub's Markdown."""

    def line(cells: Sequence[str]) -> str:
        return f"| {' | '.join(cells)} |"

    parts = []
    for block in blocks:
        match block:
            case Heading(text, level):
                parts.append(f"{'#' * level} {_escaped(text)}")
            case Note():
                parts.append(_escaped(block))
            case Table(header, rows, alignment):
                rule = line(["---:" if side == ">" else "---" for side in alignment])
                top, *body = (line([_escaped(cell) for cell in row]) for row in (header, *rows))
                parts.append("\n".join([top, rule, *body]))
    return "\n\n".join(parts) + "\n"


def as_latex(blocks: Sequence[Block]) -> str:
    """Tables for the booktabs package. Headings and notes become comments."""

    def line(cells: Sequence[str | Note]) -> str:
        texts = ((_as_latex_text(note.text), note.tone) for note in map(_note, cells))
        return " & ".join(rf"\textbf{{{text}}}" if tone else text for text, tone in texts) + r" \\"

    lines: list[str] = []
    for block in blocks:
        if isinstance(block, Table):
            columns = block.alignment.replace("<", "l").replace(">", "r")
            lines += [rf"\begin{{tabular}}{{{columns}}}", r"\toprule", line(block.header)]
            lines += [r"\midrule", *map(line, block.rows), r"\bottomrule", r"\end{tabular}"]
        else:
            # TeX reads ^^M as the end of a line, even in a comment.
            lines.append(f"% {_note(block.text).text.replace('^^', '^ ^')}")
    has_persian = any(r"\foreignlanguage{" in line for line in lines)
    return "\n".join(_PERSIAN_PREAMBLE * has_persian + lines) + "\n"


def _as_latex_text(text: str) -> str:
    marked = _PERSIAN_PHRASE.sub("\0\\g<0>\1", text).translate(_LATEX)  # `_note` leaves no controls
    return marked.replace("\0", r"\foreignlanguage{persian}{").replace("\1", "}")


def print_json(value: Any) -> None:
    """Print to standard output, with Persian as it is."""
    print(json.dumps(value, ensure_ascii=False, indent=2, default=str))


def print_blocks(blocks: Sequence[Block]) -> None:
    """Print to standard output, in colour on a terminal."""
    import rich.box
    import rich.table
    from rich.console import Console
    from rich.text import Text

    def styled(cell: str | Note) -> Text:
        note = _note(cell)
        return Text(note.text, _COLOURS[note.tone])

    console = Console()
    if not console.is_terminal:
        console.width = 10_000  # a log or a pipe gets whole lines
    for place, block in enumerate(blocks):
        if place and (isinstance(block, Heading | Table) or isinstance(blocks[place - 1], Table)):
            console.line()
        match block:
            case Heading(text):
                console.print(styled(text), style="bold")
            case Note():
                console.print(styled(block))
            case Table(header, rows, alignment):
                table = rich.table.Table(box=rich.box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
                for title, side in zip(header, alignment, strict=True):
                    justify: Any = "right" if side == ">" else "left"
                    table.add_column(styled(title), justify=justify, overflow="fold")
                for row in rows:
                    table.add_row(*map(styled, row))
                console.print(table)


def _note(cell: str | Note) -> Note:
    text, tone = (cell, None) if isinstance(cell, str) else (cell.text, cell.tone)
    return Note(_UNSAFE.sub(" ", text), tone)


def _escaped(cell: str | Note) -> str:
    note = _note(cell)
    text = html.escape(_MARKUP.sub(r"\\\g<0>", note.text), quote=False)
    return f"**{text}**" if note.tone else text
