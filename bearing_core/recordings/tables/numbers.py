"""Cells as numbers: either decimal mark, a unit after the number, and the codes that loggers write for no value."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bearing_core.domain.errors import InputError
from bearing_core.recordings.limits import MAX_AMPLITUDE
from bearing_core.recordings.tables.cells import distinct
from bearing_core.recordings.units import CONTEXT_UNITS, KNOWN_UNITS, VIBRATION_UNITS, spell_unit

PLAIN = r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?"
DECIMAL_COMMA = r"[+-]?(\d{1,3}(\.\d{3})+|\d*),\d+([eE][+-]?\d+)?"
DECIMAL_POINT = r"[+-]?(\d{1,3}(,\d{3})+|\d*)\.\d+([eE][+-]?\d+)?"
GROUPED = r"[+-]?[1-9]\d{{0,2}}({mark}\d{{3}})+"
NUMBER_PART = r"^[+-]?[\d.,]+([eE][+-]?\d+)?"
FULL_REGISTERS = [
    sign * register / 10**decimals
    for register in (2**15 - 1, 2**15, 2**16 - 1, 2**31 - 1, 2**31, 2**32 - 1)
    for decimals in range(5)
    for sign in (1, -1)
]
NINES = [999.9, 999.99, 999.999, 9999, 9999.9, 9999.99, 9999.999, 99999, 99999.9, 999999, 9999999, 99999999]
CODES = np.array([*FULL_REGISTERS, *NINES, *(-code for code in NINES), 8888, -999, -999.25, -99.99, -99.9, -99])
LEVEL_CODES = np.array([*CODES, 999, -1])
"""A shaft may turn at 999 rpm, and a skewness be -1."""


class Numbers(NamedTuple):
    """A column as float64."""

    values: np.ndarray
    """NaN for what is no number."""
    filled: int
    """How many cells are not empty."""
    unit: str | None = None
    """The unit that its cells name."""
    decimal_mark: str | None = None
    """Set if any cell has a comma."""


def as_numbers(
    column: pa.Array, name: str, *, mark: str | None, has_semicolons: bool = False, limit: float = MAX_AMPLITUDE
) -> Numbers:
    """With no `mark`, the whole column settles whether `1,234` is about one or about a thousand."""
    found = None
    kind = column.type
    if not pa.types.is_temporal(kind) and not pa.types.is_boolean(kind) and not (mark == "," and kind == pa.string()):
        with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):
            column[:64].cast(pa.float64(), safe=False)  # A cast that fails goes through every cell first.
            values = column.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
            found = Numbers(values, len(column) - column.null_count)
    if pa.types.is_temporal(kind):
        found = Numbers(np.full(len(column), np.nan), len(column) - column.null_count)
    if not found and kind == pa.string() and mark != ".":
        found = _plain_commas(column, is_sure=mark == "," or has_semicolons)
    found = found or _spelt_numbers(column, name, mark, has_semicolons)
    is_large = np.abs(found.values) >= limit
    return found._replace(values=np.where(is_large, np.nan, found.values)) if is_large.any() else found


def _plain_commas(column: pa.Array, *, is_sure: bool) -> Numbers | None:
    """A column that holds only the likes of `-1,25`. A wide table has thousands, and any spelling is slow."""
    encoded = column.dictionary_encode()
    cells = encoded.dictionary
    if not pc.all(pc.match_substring_regex(cells, r"^[+-]?\d+(,\d+)?$")).as_py():
        return None
    # Three digits after each comma may be thousands.
    if not is_sure and not pc.any(pc.match_substring_regex(cells, r",(\d\d?|\d{4,})$")).as_py():
        return None
    values = pc.replace_substring(cells, ",", ".").cast(pa.float64()).take(encoded.indices)
    return Numbers(values.to_numpy(zero_copy_only=False), len(column) - column.null_count, decimal_mark=",")


def _spelt_numbers(column: pa.Array, name: str, mark: str | None, has_semicolons: bool) -> Numbers:
    text, places = distinct(column)
    filled = int((text != "").to_numpy()[places].sum())
    text = text.str.replace("−", "-").str.replace("(\\d)[ '’\u00a0\u202f](\\d{3})", r"\1\2", regex=True)
    text, scales, unit = _without_units(text)
    if mark or text.str.contains(",", regex=False).any():
        text, mark = _without_commas(text, name, mark, has_semicolons)
    values = pa.array(text.where(text.str.fullmatch(PLAIN)), pa.string()).cast(pa.float64()).to_numpy(False)
    return Numbers((values * scales)[places], filled, unit, mark)


def _without_units(text: pd.Series) -> tuple[pd.Series, np.ndarray, str | None]:
    """Dashboards change the prefix from cell to cell, so `900 µm/s` gives 0.9, in mm/s."""
    endings = text.str.replace(NUMBER_PART, "", regex=True).where(text.str.match(NUMBER_PART), "")
    scales, units = np.ones(len(text)), []
    for ending in endings[endings.str.match(r"\s*[^\d\s:/.-]")].value_counts().index[:20]:
        unit = spell_unit(ending)
        if unit in KNOWN_UNITS or (unit in CONTEXT_UNITS and ending[0].isspace()):
            has_it = (endings == ending).to_numpy()
            text = text.mask(has_it, text.str.slice(stop=-len(ending)))
            units.append(VIBRATION_UNITS[unit].base if unit in VIBRATION_UNITS else unit)
            scales[has_it] = VIBRATION_UNITS[unit].scale if unit in VIBRATION_UNITS else 1
    return text, scales, units[0] if len(set(units)) == 1 else None


def _without_commas(text: pd.Series, name: str, mark: str | None, has_semicolons: bool) -> tuple[pd.Series, str | None]:
    by_comma, by_point = (text.str.fullmatch(GROUPED.format(mark=each)) for each in (",", r"\."))
    with_comma, with_point = text.str.fullmatch(DECIMAL_COMMA), text.str.fullmatch(DECIMAL_POINT)
    if mark is None:
        if not (by_comma | with_comma | text[with_point].str.contains(",", regex=False).any()).any():
            return text, None
        commas, points = (with_comma & ~by_comma).sum(), (with_point & ~by_point).sum()
        if commas == points == 0 and by_comma.any() and not has_semicolons:
            raise InputError(
                f'{text[by_comma].iloc[0]!r} in column {name!r} is ambiguous: set decimal_mark to "," or "."'
            )
        mark = "," if commas >= points else "."
    if mark == ",":
        return text.mask(with_comma | by_point, text.str.replace(".", "").str.replace(",", ".")), mark
    return text.mask(with_point | by_comma, text.str.replace(",", "")), mark


def find_codes(values: np.ndarray, *, is_level: bool, given: Sequence[float]) -> np.ndarray:
    """Which of one bearing's values, in order, stand for no value.

    A usual code counts as a reading if it is within a factor of two of the last reading.
    """
    codes, is_given = LEVEL_CODES if is_level else CODES, np.isin(values, given)
    low, high = np.fmin.reduce(values, initial=np.inf), np.fmax.reduce(values, initial=-np.inf)
    codes = codes[(codes >= low - 1) & (codes <= high + 1)]
    # Registers often pass through float32.
    with np.errstate(over="ignore"):
        is_code = np.isin(values.astype(np.float32), codes.astype(np.float32))
    if not is_code.any():
        return is_given
    last = pd.Series(np.where(is_code | is_given, np.nan, values)).ffill().to_numpy()
    with np.errstate(divide="ignore", invalid="ignore"):
        return is_given | (is_code & ~((values / last > 0.5) & (values / last < 2)))
