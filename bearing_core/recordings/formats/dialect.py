"""How a text waveform is laid out, judged from its first lines alone."""

import codecs
import csv
import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from bearing_core.domain.errors import BadSnapshot
from bearing_core.recordings.limits import check_shape

DELIMITERS = "\t;|, "
HEAD_BYTES = 2**16
SAMPLED_LINES = 24
NUMBER = re.compile(r"[+-]?((\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?|nan|inf(inity)?)", re.IGNORECASE)
NO_VALUE = re.compile(r"|n/?a|null|none|err(or)?|bad|overload|#(n/a|[a-z/0]+[!?])", re.IGNORECASE)
FILLER = b' \t\r\n,;|"\x1a'
"""All that a blank row may hold."""


@dataclass(frozen=True)
class Dialect:
    """How a text file lays out its numbers."""

    delimiter: str
    start: int
    """The offset of the first row of numbers."""
    kinds: str
    """One letter a column: n number, d date or time, t text, e no value."""
    labels: tuple[tuple[str, ...], ...]


def split_cells(line: bytes, delimiter: str) -> list[str]:
    # Only labels can be anything but ASCII, so a title in another encoding does no harm.
    text = line.decode("utf-8-sig", errors="replace").strip("\r\n").replace("−", "-")
    if delimiter == " ":
        text = " ".join(text.split())
    return [cell.strip() for cell in next(csv.reader([text], delimiter=delimiter, skipinitialspace=True))]


def _kinds(cells: list[str]) -> str:
    return "".join(
        "n" if NUMBER.fullmatch(cell) else "e" if NO_VALUE.fullmatch(cell) else "d" if cell[0].isdigit() else "t"
        for cell in cells
    )


def sniff(content: bytes) -> Dialect:
    """Find the delimiter, the header and the first row. Raises BadSnapshot if they are unclear."""
    head = content[:HEAD_BYTES]
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise BadSnapshot("it is UTF-16 text; save it as UTF-8")
    lines = head.splitlines(keepends=True)
    whole = lines[:-1] or lines
    sample = [line for line in whole[-4 * SAMPLED_LINES :] if line.strip(FILLER)][-SAMPLED_LINES:]
    delimiter, kinds = _row_shape(sample)
    check_shape(0, len(kinds))
    start, titles = _first_row(lines, delimiter, kinds)
    if delimiter == "," and _has_decimal_commas(sample, titles):
        delimiter, kinds = ";", "n"
    if start == 0 and head.startswith(codecs.BOM_UTF8):
        start = len(codecs.BOM_UTF8)
    return Dialect(delimiter, start, kinds, _labels(titles, delimiter, kinds))


def _row_shape(sample: list[bytes]) -> tuple[str, str]:
    """The delimiter and the kinds of cell that most of the sampled rows have."""
    present = [mark for mark in DELIMITERS if 2 * sum(mark.encode() in row for row in sample) > len(sample)]
    # `0,1 0,2` is two numbers with decimal commas, whereas `0, 1` and `1 May,2` are split at the comma.
    if present == [",", " "] and set(_kinds(split_cells(sample[-1], " "))) == {"n"} and b", " not in sample[-1]:
        present = [" "]
    for delimiter in present or [";"]:
        for kinds, _ in Counter(_kinds(split_cells(line, delimiter)) for line in sample).most_common(1):
            if "n" in kinds:
                return delimiter, kinds
    raise BadSnapshot("it has no rows of numbers")


def _is_row(found: str, usual: str) -> bool:
    """A row with a bad cell is still a row, whereas `Sample rate,25600` is a title."""
    return found in (usual, "e") or (len(found) == len(usual) and "n" in found and found[0] != "t")


def _first_row(lines: list[bytes], delimiter: str, kinds: str) -> tuple[int, list[bytes]]:
    """The offset of the first of three rows of numbers in a row, and the lines above it."""
    above: list[bytes] = []
    run: list[tuple[int, bytes]] = []
    offset = 0
    for line in lines:
        if line.strip(FILLER):
            run.append((offset, line))
            if not _is_row(_kinds(split_cells(line, delimiter)), kinds):
                above += [text for _, text in run]
                run = []
        if len(run) == 3:
            first, second = (split_cells(text, delimiter) for _, text in run[:2])
            # pandas heads unnamed columns 0, 1, 2.
            names = first[first[0] == "" :]
            numbered = len(first) > 1 and names == [str(index) for index in range(len(names))]
            return run[1 if numbered and not above and "." in second[-1] else 0][0], above
        offset += len(line)
    raise BadSnapshot("cut short or still being written: it has hardly any rows of numbers")


def _has_decimal_commas(sample: list[bytes], titles: list[bytes]) -> bool:
    """Whether rows such as `0,25` are one number each. Raises BadSnapshot where nothing tells."""
    rows = [line.strip() for line in sample]
    if not all(re.fullmatch(rb"[+-]?\d+(,\d+([eE][+-]?\d+)?)?(,[+-]?\d+(,\d+)?)*", row) for row in rows):
        return False
    width = max(row.count(b",") for row in rows) + 1
    header = len(split_cells(titles[-1], ",")) if titles else None
    if header == width:
        return False
    fractional = any(re.search(rb"(^|,)-0,|,0\d", row) for row in rows)
    if width == 2 and (fractional or header == 1) and not any(b",-" in row for row in rows):
        return True
    counted = np.all(np.diff([int(row.partition(b",")[0]) for row in rows]) > 0)
    if fractional or (width == 2 and not counted and not any(b",-" in row for row in rows)):
        raise BadSnapshot(
            f"ambiguous: the commas in {rows[-1].decode()[:40]!r} may be decimal marks or may part columns; "
            "add a header row, or part the columns with semicolons"
        )
    return False


def _labels(titles: list[bytes], delimiter: str, kinds: str) -> tuple[tuple[str, ...], ...]:
    """Each column's cells in the header: a row of names, and perhaps a row of units."""
    width = len(kinds.rstrip("e"))
    rows = [split_cells(line.lstrip(b"#% "), delimiter) for line in titles[-2:]]
    rows = [row for row in rows if width <= len(row) and not any(row[len(kinds) :])]
    # A title that a spreadsheet padded with empty cells, or a `rate,25600` line, is no header.
    rows = [row for row in rows if all(row[1:width]) and "n" not in _kinds(row)]
    return tuple(tuple(row[index] for row in rows if index < len(row) and row[index]) for index in range(len(kinds)))
