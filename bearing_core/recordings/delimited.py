"""Waveforms in CSV, TSV and plain text. The first lines give the dialect; Arrow parses the rest in blocks."""

import codecs
import csv
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from bearing_core.errors import BadSnapshot
from bearing_core.recordings.columns import Column
from bearing_core.recordings.limits import check_shape

DELIMITERS = "\t;|, "
HEAD_BYTES = 2**16
BLOCK_BYTES = 2**22
SAMPLED_LINES = 24
NUMBER = re.compile(r"[+-]?((\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?|nan|inf(inity)?)", re.IGNORECASE)
LINE_END = re.compile(rb"[\r\n]")
FILLER = b' \t\r\n,;|"\x1a'


@dataclass(frozen=True)
class Dialect:
    """How a text file lays out its numbers."""

    delimiter: str
    start: int
    """The offset of the first row of numbers."""
    kinds: str
    """One letter a column: n number, d date or time, t text, e empty."""
    labels: tuple[tuple[str, ...], ...]


def text_blocks(content: bytes) -> Iterator[list[Column]]:
    """The file's columns, a few megabytes of rows at a time."""
    dialect = _sniff(content)
    start, end = dialect.start, _end_of_rows(content, dialect)
    while start < end:
        line_end = LINE_END.search(content, start + BLOCK_BYTES, end)
        stop = line_end.start() if line_end else end
        if stop - start > 2 * BLOCK_BYTES:
            raise BadSnapshot("it has a line of several megabytes; write one point a row")
        cells = _cells(content[start:stop], dialect, is_last=stop == end)
        yield [
            Column(labels, partial(_numbers, column) if kind in "ne" else None)
            for labels, kind, column in zip(dialect.labels, dialect.kinds, cells.columns, strict=True)
        ]
        start = stop


def _split(line: bytes, delimiter: str) -> list[str]:
    # Only labels can be anything but ASCII, so a title in another encoding does no harm.
    text = line.decode("utf-8-sig", errors="replace").strip("\r\n")
    if delimiter == " ":
        text = " ".join(text.split())
    return [cell.strip() for cell in next(csv.reader([text], delimiter=delimiter, skipinitialspace=True))]


def _kinds(cells: list[str]) -> str:
    return "".join(
        "n" if NUMBER.fullmatch(cell) else "e" if not cell else "d" if cell[0].isdigit() else "t"
        for cell in cells
    )


def _sniff(content: bytes) -> Dialect:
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
    if present == [",", " "] and set(_kinds(_split(sample[-1], " "))) == {"n"} and b", " not in sample[-1]:
        present = [" "]
    for delimiter in present or [";"]:
        for kinds, _ in Counter(_kinds(_split(line, delimiter)) for line in sample).most_common(1):
            if "n" in kinds:
                return delimiter, kinds
    raise BadSnapshot("it has no rows of numbers")


def _first_row(lines: list[bytes], delimiter: str, kinds: str) -> tuple[int, list[bytes]]:
    """The offset of the first of three rows of numbers in a row, and the lines above it."""
    above: list[bytes] = []
    run: list[tuple[int, bytes]] = []
    offset = 0
    for line in lines:
        if line.strip(FILLER):
            run.append((offset, line))
            if _kinds(_split(line, delimiter)) != kinds:
                above += [text for _, text in run]
                run = []
        if len(run) == 3:
            first, second = (_split(text, delimiter) for _, text in run[:2])
            # pandas heads unnamed columns 0, 1, 2.
            numbered = first == [str(index) for index in range(len(first))] and len(first) > 1
            return run[1 if numbered and not above and "." in second[0] else 0][0], above
        offset += len(line)
    raise BadSnapshot("cut short or still being written: it has hardly any rows of numbers")


def _has_decimal_commas(sample: list[bytes], titles: list[bytes]) -> bool:
    """Whether rows such as `0,25` are one number each. Raises BadSnapshot where nothing tells."""
    rows = [line.strip() for line in sample]
    if not all(re.fullmatch(rb"[+-]?\d+(,\d+([eE][+-]?\d+)?)?(,[+-]?\d+(,\d+)?)*", row) for row in rows):
        return False
    width = max(row.count(b",") for row in rows) + 1
    header = len(_split(titles[-1], ",")) if titles else None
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
    rows = [_split(line.lstrip(b"#% "), delimiter) for line in titles[-2:]]
    rows = [row for row in rows if width <= len(row) and not any(row[len(kinds) :])]
    # A title that a spreadsheet padded with empty cells, or a `rate,25600` line, is no header.
    rows = [row for row in rows if all(row[1:width]) and "n" not in _kinds(row)]
    return tuple(
        tuple(row[index] for row in rows if index < len(row) and row[index]) for index in range(len(kinds))
    )


def _end_of_rows(content: bytes, dialect: Dialect) -> int:
    """The offset at which the rows end, before any blank lines or closing remarks."""
    end = len(content)
    for line in reversed(content[max(dialect.start, end - 4096) :].splitlines(keepends=True)[1:]):
        if line.strip(FILLER) and not re.match(rb'"?(#|(?!nan|inf)[a-z]{3}[a-z :])', line, re.IGNORECASE):
            break
        if line.strip(FILLER) and dialect.kinds[0] == "t":
            break
        end -= len(line)
    return end


def _cells(block: bytes, dialect: Dialect, *, is_last: bool) -> pa.Table:
    """A block's rows as text, without the blank ones."""
    if dialect.delimiter == " ":
        block = b"\n".join(b" ".join(line.split()) for line in block.splitlines())

    def skip_blank(row: pyarrow.csv.InvalidRow) -> str:
        return "error" if row.text.encode().strip(FILLER) else "skip"

    names = [str(index) for index in range(len(dialect.kinds))]
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(block),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(block) + 1),
            pyarrow.csv.ParseOptions(
                delimiter=dialect.delimiter, invalid_row_handler=skip_blank if block.isascii() else None
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                strings_can_be_null=True,
                null_values=[""],
                check_utf8=False,
            ),
        )
    except pa.ArrowInvalid:
        last_row = block.rstrip().splitlines()[-1][:HEAD_BYTES]
        if is_last and len(_split(last_row, dialect.delimiter)) < len(names):
            raise BadSnapshot("cut short or still being written: its last row is incomplete") from None
        raise BadSnapshot(f"some rows do not have the {len(names)} column(s) of the others") from None
    if all(column.null_count for column in table.columns):
        table = table.filter(np.any([column.is_valid().to_numpy() for column in table.columns], axis=0))
    if is_last and dialect.kinds[-1] == "n" and block.endswith(dialect.delimiter.encode()):
        raise BadSnapshot("cut short or still being written: its last row is incomplete")
    return table


def _numbers(cells: pa.ChunkedArray) -> np.ndarray:
    """Cells as float64, with NaN for those that are no number."""
    first = cells[:SAMPLED_LINES].cast(pa.binary()).to_pylist()
    if not any(cell and (b"," in cell or b" " in cell) for cell in first):
        try:
            return cells.cast(pa.float64()).to_numpy()
        except pa.ArrowInvalid:
            pass
    tidy = pc.replace_substring(pc.ascii_trim(cells, ' \t"'), ",", ".")
    try:
        return tidy.cast(pa.float64()).to_numpy()
    except pa.ArrowInvalid:
        is_number = pc.match_substring_regex(tidy.cast(pa.binary()), f"^(?i:{NUMBER.pattern})$")
        return pc.if_else(is_number, tidy, None).cast(pa.float64()).to_numpy()
