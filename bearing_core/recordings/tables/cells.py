"""The cells of a trend table, from CSV or Parquet, as text and as numbers."""

import csv
import io
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
import pandas as pd
import pyarrow as pa

from bearing_core.domain.errors import InputError
from bearing_core.recordings.formats.binary import open_parquet
from bearing_core.recordings.limits import MAX_AMPLITUDE, MAX_TABLE_CELLS, read_whole
from bearing_core.recordings.names import matching

TITLE_LINES = 200
BATCH_ROWS = 20_000
RAGGED = "\0ragged"
"""The column that marks rows with more cells than the header."""
DECIMAL_COMMA = r"[+-]?(\d{1,3}(\.\d{3})+|\d*),\d+([eE][+-]?\d+)?"
DECIMAL_POINT = r"[+-]?(\d{1,3}(,\d{3})+|\d*)\.\d+([eE][+-]?\d+)?"
GROUPED = r"[+-]?[1-9]\d{{0,2}}({mark}\d{{3}})+"


def read_table(uri: str, *, order_column: str, encoding: str) -> pd.DataFrame:
    """A table's rows, indexed by their line in the file. `attrs` has a text file's `delimiter`."""
    content = read_whole(uri, "the table")
    try:
        if uri.lower().endswith(".parquet"):
            return _parquet_cells(content)
        return _text_cells(io.TextIOWrapper(io.BytesIO(content), encoding, newline=""), order_column)
    except (UnicodeError, LookupError):
        raise InputError(
            f"it is not {encoding.removesuffix('-sig')} text: "
            'save it as UTF-8, or set encoding, such as "cp1252" or "utf-16"'
        ) from None
    except (csv.Error, pa.ArrowException, OSError) as error:
        raise InputError(f"it is cut short or damaged ({error})") from None


def _check_cells(count: int) -> None:
    if count > MAX_TABLE_CELLS:
        raise InputError(f"it is past the limit of {MAX_TABLE_CELLS:,} cells")


def _parquet_cells(content: bytes) -> pd.DataFrame:
    file = open_parquet(content)
    _check_cells(file.metadata.num_rows * file.metadata.num_columns)
    cells = file.read(use_threads=False).to_pandas(ignore_metadata=True)
    return cells.set_axis(cells.index + 1).assign(**{RAGGED: False})


def _text_cells(text: io.TextIOWrapper, order_column: str) -> pd.DataFrame:
    line, delimiter, names = _find_header(list(islice(text, TITLE_LINES)), order_column)
    text.seek(0)
    reader = csv.reader(islice(text, line, None), delimiter=delimiter, skipinitialspace=True)
    width = len(names)

    def rows() -> Iterator[list[object]]:
        for row in reader:
            _check_cells(reader.line_num * width)
            if "".join(row).strip():
                yield [line + reader.line_num, any(row[width:]), *row[:width], *[""] * (width - len(row))]

    remaining, batches = rows(), []
    while batch := list(islice(remaining, BATCH_ROWS)):
        batches.append(pd.DataFrame(batch).set_index(0))
    if not batches:
        raise InputError("it has no rows")
    cells = pd.concat(batches).set_axis([RAGGED, *names], axis=1)
    cells.attrs["delimiter"] = delimiter
    return cells


def _find_header(lines: Sequence[str], order_column: str) -> tuple[int, str, list[str]]:
    """The header is the widest line that names the order column: its number, delimiter and names."""
    candidates = [
        (
            number,
            delimiter,
            [name.strip() for name in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))],
        )
        for number, line in enumerate(lines, start=1)
        for delimiter in ",;\t|"
        if line.strip()
    ]
    if not candidates:
        raise InputError("it is empty")
    naming = [found for found in candidates if matching([[name] for name in found[2]], order_column)]
    return max(naming or candidates, key=lambda found: sum(map(bool, found[2])))


def as_text(cells: pd.Series) -> pd.Series:
    """Cells as trimmed text; missing ones are empty."""
    return cells.astype("str").fillna("").str.replace(r"[\x00-\x1f]", " ", regex=True).str.strip()


def as_numbers(cells: pd.Series, *, limit: float = MAX_AMPLITUDE) -> pd.Series:
    """Cells as float64, with NaN for what is no number or is past `limit`. Takes either decimal mark."""
    if cells.dtype.kind in "iuf":
        numbers = cells.astype(np.float64)
    else:
        text = as_text(cells).str.replace("−", "-").str.replace("(\\d)[ '’\u00a0\u202f](\\d{3})", r"\1\2", regex=True)
        plain = _without_commas(text, cells) if text.str.contains(",", regex=False).any() else text
        numbers = plain.where(plain.str.fullmatch(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")).astype(
            np.float64
        )
    return numbers.where(numbers.abs() < limit)


def _without_commas(text: pd.Series, cells: pd.Series) -> pd.Series:
    """Settle by the whole column whether `1,234` is about one or about a thousand."""
    by_comma, by_point = (text.str.fullmatch(GROUPED.format(mark=mark)) for mark in (",", r"\."))
    with_comma, with_point = text.str.fullmatch(DECIMAL_COMMA), text.str.fullmatch(DECIMAL_POINT)
    commas, points = (with_comma & ~by_comma).sum(), (with_point & ~by_point).sum()
    if commas == points == 0 and by_comma.any() and cells.attrs.get("delimiter") != ";":
        raise InputError(
            f"{text[by_comma].iloc[0]!r} in column {cells.name!r} is ambiguous: write numbers with a decimal "
            "point and no thousands mark"
        )
    if commas >= points:
        return text.mask(with_comma | by_point, text.str.replace(".", "").str.replace(",", "."))
    return text.mask(with_point | by_comma, text.str.replace(",", ""))
