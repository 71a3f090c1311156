"""The cells of one CSV, Excel or Parquet file. Each is checked against the limits before it is unpacked."""

import codecs
import csv
import io
import re
import zipfile
from collections.abc import Callable, Sequence
from pathlib import PurePosixPath
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from bearing_core import filesystem
from bearing_core.domain.bearing import Channel
from bearing_core.domain.errors import InputError
from bearing_core.filesystem import ListedFile
from bearing_core.recordings.dialect import as_utf8, likely_delimiters, split_cells
from bearing_core.recordings.formats.binary import open_parquet
from bearing_core.recordings.limits import (
    MAX_LINE_BYTES,
    check_lines,
    check_size,
    check_table,
    check_unpacked,
    read_listed,
)
from bearing_core.recordings.listing import base_name
from bearing_core.recordings.names import matching
from bearing_core.recordings.tables.cells import Cells
from bearing_core.recordings.tables.header import TITLE_LINES, Header, find_header

GLANCED_ROWS = 100_000
SMALL_BATCH_ROWS = 128


class Reading(NamedTuple):
    """What the description says about getting at the cells."""

    order_column: Channel | None = None
    """The header is the row that names it."""
    encoding: str | None = None
    sheet: str | None = None
    is_glance: bool = False
    """Whether the first rows are enough."""


def read_cells(file: ListedFile, reading: Reading) -> list[Cells]:
    """The tables in a file that have rows: one, or in a workbook one for each sheet that is wanted."""
    check_size(file.uri, file.size)
    read = READERS.get(PurePosixPath(file.uri).suffix.lower(), _text)
    try:
        return [cells for cells in read(file, reading) if len(cells)]
    except (csv.Error, pa.ArrowException, zipfile.BadZipFile, OSError) as error:
        raise InputError(f"it is cut short or damaged ({error})") from None


def _text(file: ListedFile, reading: Reading) -> list[Cells]:
    is_large = file.size > 2 * MAX_LINE_BYTES
    content = filesystem.read(file.uri, limit=2 * MAX_LINE_BYTES) if is_large else b""
    check_lines(content)
    if is_large and reading.is_glance and not reading.encoding:
        content = b"".join(content.splitlines(keepends=True)[:-1])
    else:
        content = read_listed(file.uri, file.size)
        check_lines(content)
    # A glance only asks whether it is a table, for which any names will do.
    unstated = "latin-1" if reading.is_glance else "utf-8"
    content = as_utf8(
        content.removeprefix(codecs.BOM_UTF8), reading.encoding or (None if content.isascii() else unstated)
    )
    lines = content[: 2 * MAX_LINE_BYTES].splitlines(keepends=True)[:TITLE_LINES]
    if not any(line.strip() for line in lines):
        return []
    delimiter, header, rows = _text_layout(lines, reading.order_column)
    body = memoryview(content)[sum(map(len, lines[: header.lines])) :]
    # Rows often end in a delimiter that the header lacks, or the other way round.
    widths = [len(row) for row in rows[header.lines :] if any(row)] or [len(header.names)]
    width = max(set(widths), key=widths.count)
    check_table(content.count(b"\n") or content.count(b"\r"), max(width, len(header.names)))
    if not len(body):
        return []
    columns, lines_of, is_ragged = _parse(body, delimiter, width, len(header.names), has_quotes=b'"' in content)
    return [_cells(header, columns, lines_of, is_ragged, base_name(file.uri), has_semicolons=delimiter == ";")]


def _text_layout(lines: list[bytes], order_column: Channel | None) -> tuple[str, Header, list[list[str]]]:
    """The likeliest delimiter that parts the header too."""
    found = []
    for delimiter in dict.fromkeys([*likely_delimiters(lines), *",;\t|"]):
        rows = [split_cells(line, delimiter) for line in lines] if delimiter != " " else []
        if header := find_header(rows, order_column):
            found.append((delimiter, header, rows))
            if header.is_sure and len(header.names) > 1:
                return found[-1]
    if not found:
        raise InputError("it has no header: add a first row that names the columns")
    return max(found, key=lambda layout: len(layout[1].names))


def _parse(
    body: memoryview, delimiter: str, width: int, named: int, *, has_quotes: bool
) -> tuple[list[pa.Array], np.ndarray, np.ndarray]:
    """The `named` columns, each row's line from 1, and whether it has further cells."""
    odd: dict[int, str] = {}

    def keep(row: pyarrow.csv.InvalidRow) -> str:
        odd[row.number] = row.text
        return "skip"

    names = [str(index) for index in range(width)]
    # Arrow's own copy: its I/O thread cannot release Python's bytes while the interpreter exits.
    owned = pa.allocate_buffer(len(body))
    memoryview(owned).cast("B")[:] = body
    table = pyarrow.csv.read_csv(
        owned,
        pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=2 * MAX_LINE_BYTES),
        pyarrow.csv.ParseOptions(
            delimiter=delimiter, newlines_in_values=has_quotes, ignore_empty_lines=False, invalid_row_handler=keep
        ),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()), strings_can_be_null=True, null_values=[""], check_utf8=False
        ),
    )
    columns = [column.combine_chunks() for column in table.columns]
    is_ragged = np.zeros(len(table), bool)
    for column in columns[named:]:
        is_ragged |= pc.not_equal(pc.ascii_trim_whitespace(column), "").fill_null(False).to_numpy(False)
    columns = [*columns[:named], *[pa.nulls(len(table), pa.string())] * (named - width)]
    lines = np.delete(np.arange(1, len(table) + len(odd) + 1), [number - 1 for number in odd])
    if not odd:
        return columns, lines, is_ragged
    rows = [split_cells(text.encode(), delimiter) for text in odd.values()]
    lines = np.concatenate([lines, list(odd)])
    order = np.argsort(lines, kind="stable")
    columns = [pa.concat_arrays(pair).take(order) for pair in zip(columns, _columns(rows, named), strict=True)]
    return columns, lines[order], np.concatenate([is_ragged, [any(row[named:]) for row in rows]])[order]


def _columns(rows: Sequence[list[str]], width: int) -> list[pa.Array]:
    return [
        pa.array([(row[index] or None) if index < len(row) else None for row in rows], pa.string())
        for index in range(width)
    ]


def _cells(
    header: Header, columns: list[pa.Array], lines: np.ndarray, is_ragged: np.ndarray, source: str, **facts: bool
) -> Cells:
    """Without blank rows, and without the header where joined exports repeat it."""
    is_blank, is_header = np.ones(len(lines), bool), np.ones(len(lines), bool)
    for name, column in zip(header.names, columns, strict=True):
        if is_blank.any():
            is_blank &= pc.utf8_is_space(column).fill_null(True).to_numpy(False)
        if name and is_header.any():
            is_header &= pc.ends_with(pc.ascii_rtrim(column, ' "'), name).fill_null(False).to_numpy(False)
    if (dropped := is_blank | is_header).any():
        columns = [column.filter(pa.array(~dropped)) for column in columns]
    units = {name: unit for name, unit in zip(header.names, header.units, strict=False) if unit}
    lines = lines[~dropped] + header.lines
    return Cells(header.names, columns, lines, is_ragged[~dropped], [source], [0], units, **facts)


def _workbook(file: ListedFile, reading: Reading) -> list[Cells]:
    from python_calamine import CalamineError, CalamineWorkbook

    content = read_listed(file.uri, file.size)
    if content.startswith(b"PK"):
        _check_sheets(content)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        names = book.sheet_names
        wanted = [names[index] for index in matching([[name] for name in names], reading.sheet or "*")]
        if not wanted:
            raise InputError(f"sheet: there is no sheet {reading.sheet!r}; it has {', '.join(names)}")
        sheets = {name: _sheet_rows(book.get_sheet_by_name(name, load_merged_cells=False)) for name in wanted}
    except CalamineError as error:
        raise InputError(f"it is cut short, damaged or locked by a password ({error})") from None
    headers = {name: find_header(rows[:TITLE_LINES], reading.order_column) for name, rows in sheets.items()}
    found = {name: header for name, header in headers.items() if header}
    # With no sheet of the right header, the first one gets the message about its columns.
    found = {name: header for name, header in found.items() if header.is_sure} or dict(list(found.items())[:1])
    if len(found) > 1 and reading.sheet is None:
        raise InputError(f'the sheets {", ".join(found)} all hold a table: set sheet to one, or to "*" for all')
    tables = []
    for name, header in found.items():
        rows = sheets[name][header.lines :]
        columns, lines = _columns(rows, len(header.names)), np.arange(1, len(rows) + 1)
        tables.append(_cells(header, columns, lines, np.zeros(len(rows), bool), f"{base_name(file.uri)}, sheet {name}"))
    return tables


def _check_sheets(content: bytes) -> None:
    """Calamine fills the whole rectangle around a sheet's cells, however few they are."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        check_unpacked(sum(member.file_size for member in archive.infolist()))
        for name in archive.namelist():
            if re.search(r"worksheets/[^/]+\.xml$", name):
                xml = archive.read(name)
                rows = max(map(int, re.findall(rb'row [^>]*?\br="(\d+)"', xml)), default=0)
                last = max(set(re.findall(rb' r="([A-Z]{2,3})\d', xml)), key=lambda x: (len(x), x), default=b"Z")
                check_table(rows, sum((letter - 64) * 26**place for place, letter in enumerate(reversed(last))))


def _sheet_rows(sheet: Any) -> list[list[str]]:
    rows = sheet.to_python(skip_empty_area=False)
    check_unpacked(sum(len(cell) for row in rows for cell in row if type(cell) is str))
    return [[_number_text(cell) if type(cell) is float else str(cell).strip() for cell in row] for row in rows]


def _number_text(number: float) -> str:
    """Bearing 7 is stored as 7.0, and 1.234 must not pass for a thousand beside decimal commas."""
    text = str(number).removesuffix(".0")
    return text + "0" if text[-4:-3] == "." and "e" not in text else text


def _parquet(file: ListedFile, reading: Reading) -> list[Cells]:
    content = read_listed(file.uri, file.size)
    plain = open_parquet(content)
    fields = [field for field in plain.schema_arrow if not pa.types.is_nested(field.type)]
    rows = min(plain.metadata.num_rows, GLANCED_ROWS) if reading.is_glance else plain.metadata.num_rows
    check_table(rows, len(fields))
    groups = [plain.metadata.row_group(index) for index in range(plain.num_row_groups)]
    chunks = [group.column(index) for group in groups for index in range(group.num_columns)]
    # Text is stored once and unpacked for each row, so a small file can hold gigabytes of it.
    stepwise = {chunk.path_in_schema for chunk in chunks if "DELTA_BYTE_ARRAY" in chunk.encodings}
    texts = {chunk.path_in_schema for chunk in chunks if chunk.physical_type == "BYTE_ARRAY"} - stepwise
    packed = open_parquet(content, read_dictionary=[field.name for field in fields if field.name in texts])
    size = rows * sum(field.type.byte_width for field in fields if pa.types.is_fixed_size_binary(field.type))
    check_unpacked(size)
    columns = []
    for field in fields if rows else ():
        pieces = []
        for batch in packed.iter_batches(SMALL_BATCH_ROWS if field.name in stepwise else rows, columns=[field.name]):
            pieces.append(batch.column(0))
            size += _unpacked_bytes(pieces[-1])
            check_unpacked(size)
            if reading.is_glance and sum(map(len, pieces)) >= rows:
                break
        columns.append(pa.concat_arrays(pieces)[:rows])
    names = [field.name for field in fields]
    return [Cells(names, columns, np.arange(1, rows + 1), np.zeros(rows, bool), [base_name(file.uri)])]


def _unpacked_bytes(column: pa.Array) -> int:
    if not pa.types.is_dictionary(column.type):
        return column.nbytes
    return pc.sum(pc.binary_length(column.dictionary).take(column.indices)).as_py() or 0


WORKBOOKS = (".xlsx", ".xlsm", ".xls")
READERS: dict[str, Callable[[ListedFile, Reading], list[Cells]]] = {
    **dict.fromkeys((".csv", ".tsv", ".txt"), _text),
    **dict.fromkeys(WORKBOOKS, _workbook),
    ".parquet": _parquet,
}
