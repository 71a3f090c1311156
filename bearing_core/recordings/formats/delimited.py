"""Waveforms in CSV, TSV and plain text, parsed by Arrow in blocks so that long ones take little memory."""

import re
from collections.abc import Iterator
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from bearing_core.domain.errors import BadSnapshot
from bearing_core.recordings.columns import Column
from bearing_core.recordings.dialect import FILLER, HEAD_BYTES, NUMBER, SAMPLED_LINES, Dialect, sniff, split_cells
from bearing_core.recordings.formats.recording import Recording, from_blocks
from bearing_core.recordings.formats.wrapped import is_wrapped, read_wrapped

BLOCK_BYTES = 2**22
LINE_END = re.compile(rb"[\r\n]")
TIME_LINE = re.compile(
    rb"(?:date ?/? ?time|start time|timestamp|recorded|date) *[:=,;\t][ \t\"]*(\d[\w./-]{5,}[ T]\d\d?:[\d:.]+"
    rb"(?: ?[AP]M|Z|[+-]\d\d:?\d\d)?)",
    re.IGNORECASE,
)


def read_text(content: bytes, name: str) -> Recording:
    dialect = sniff(content)
    if is_wrapped(content, dialect):
        return read_wrapped(content, dialect)
    return from_blocks(_blocks(content, dialect), dialect.settings)


def text_time(head: bytes) -> str | None:
    """The time in a title such as `Date/Time: 28-Jun-24 08:19:52`."""
    found = TIME_LINE.search(head[:4096])
    return found[1].decode() if found else None


def _blocks(content: bytes, dialect: Dialect) -> Iterator[list[Column]]:
    """The file's columns, a few megabytes of rows at a time."""
    start, end = dialect.start, _end_of_rows(content, dialect)
    while start < end:
        line_end = LINE_END.search(content, start + BLOCK_BYTES, end)
        stop = line_end.start() if line_end else end
        if stop - start > 2 * BLOCK_BYTES:
            raise BadSnapshot("it has a line of several megabytes; write one point a row")
        cells = _cells(content[start:stop], dialect, is_last=stop == end)
        yield [
            Column(
                labels,
                None if kind == "t" else partial(_seconds if kind == "d" else _numbers, column),
                is_dates=kind == "d",
                is_blank=kind == "b",
            )
            for labels, kind, column in zip(dialect.labels, dialect.kinds, cells.columns, strict=True)
        ]
        start = stop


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
    if dialect.delimiter == " " or (len(dialect.kinds) == 1 and (b" " in block or b"\t" in block)):
        block = b"\n".join(b" ".join(line.split()) for line in block.splitlines())

    def skip_blank(row: pyarrow.csv.InvalidRow) -> str:
        return "error" if row.text.encode().strip(FILLER) else "skip"

    names = [str(index) for index in range(len(dialect.kinds))]
    # Arrow's own copy: its I/O thread cannot release Python's bytes while the interpreter exits.
    owned = pa.BufferOutputStream()
    owned.write(block)
    try:
        table = pyarrow.csv.read_csv(
            owned.getvalue(),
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
        if (plain := _without_remarks(block, dialect)) != block:
            return _cells(plain, dialect, is_last=is_last)
        last_row = block.rstrip().splitlines()[-1][:HEAD_BYTES]
        if is_last and len(split_cells(last_row, dialect.delimiter)) < len(names):
            raise BadSnapshot("cut short or still being written: its last row is incomplete") from None
        raise BadSnapshot(f"some rows do not have the {len(names)} column(s) of the others") from None
    if all(column.null_count for column in table.columns):
        table = table.filter(np.any([column.is_valid().to_numpy() for column in table.columns], axis=0))
    if is_last and dialect.kinds[-1] == "n" and block.endswith(dialect.delimiter.encode()):
        raise BadSnapshot("cut short or still being written: its last row is incomplete")
    return table


def _without_remarks(block: bytes, dialect: Dialect) -> bytes:
    """Rows without any settings or comments that stand to the right of their last column."""
    mark, width = re.escape(dialect.delimiter.encode()), len(dialect.kinds)
    row = rb"(?m)^((?:[^%b\n]*%b){%d}[^%b\r\n]*)%b+ *[A-Za-z#][^\r\n]*" % (mark, mark, width - 1, mark, mark)
    return re.sub(row, rb"\1", block) if width > 1 else block


def _seconds(cells: pa.ChunkedArray) -> np.ndarray:
    """The time of day in each cell, in seconds; NaN where there is none."""
    parts = pc.extract_regex(cells, r"(?P<h>\d\d?):(?P<m>\d\d):(?P<s>\d\d(?:[.,]\d+)?)")
    hours, minutes, seconds = (_numbers(pc.struct_field(parts, part)) for part in "hms")
    return 3600 * hours + 60 * minutes + seconds


def _numbers(cells: pa.ChunkedArray) -> np.ndarray:
    """Cells as float64, with NaN for those that are no number."""
    first = cells[:SAMPLED_LINES].cast(pa.binary()).to_pylist()
    if not any(cell and (b"," in cell or b" " in cell) for cell in first):
        try:
            return cells.cast(pa.float64()).to_numpy()
        except pa.ArrowInvalid:
            pass
    tidy = pc.replace_substring(pc.replace_substring(pc.ascii_trim(cells, ' \t"'), ",", "."), "−", "-")
    try:
        return tidy.cast(pa.float64()).to_numpy()
    except pa.ArrowInvalid:
        is_number = pc.match_substring_regex(tidy.cast(pa.binary()), f"^(?i:{NUMBER.pattern})$")
        return pc.if_else(is_number, tidy, None).cast(pa.float64()).to_numpy()
