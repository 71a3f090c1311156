"""The times or numbers that put a table's rows in order."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bearing_core.domain.errors import InputError
from bearing_core.recordings.tables.cells import distinct
from bearing_core.recordings.tables.numbers import PLAIN, as_numbers
from bearing_core.recordings.timestamps import Times, find_stamp, parse_times, stamp_text

MAX_ORDER = 2.0**53
JUDGED_CELLS = 200
DATE_PARTS = ("", "-", "-", " ", ":", ":")
"""What comes before the year, month, day, hour, minute and second."""
RESET_GAP = np.timedelta64(3 * 365, "D")


class Order(NamedTuple):
    """Each row's place."""

    keys: np.ndarray
    """Times with NaT, or numbers with NaN, for a row that has none."""
    zoned: np.ndarray | None = None
    """For times, whether each is in UTC. None for numbers."""
    is_seconds: bool = False
    """Whether the numbers are a duration."""

    @property
    def is_known(self) -> np.ndarray:
        return ~np.isnan(self.keys)


def read_order(
    columns: Sequence[pa.Array], name: str, *, day_first: bool | None, timezone: str | None, mark: str | None = None
) -> Order:
    """From one column, from a date and a time of day, or from year, month, day and so on."""
    column = columns[0] if len(columns) == 1 else _joined(columns)
    if pa.types.is_timestamp(column.type) or pa.types.is_date(column.type):
        is_zoned = getattr(column.type, "tz", None) is not None
        times = column.cast(pa.timestamp("us", "UTC" if is_zoned else None), safe=False)
        return Order(times.to_numpy(zero_copy_only=False), np.full(len(column), is_zoned))
    if pa.types.is_duration(column.type):
        return Order(column.to_numpy(zero_copy_only=False) / np.timedelta64(1, "s"), is_seconds=True)
    if _is_numeric(column):
        numbers = as_numbers(column, name, mark=mark, has_semicolons=True, limit=np.inf).values
        sample = np.sort(numbers[:: len(numbers) // 10_000 + 1])
        usual = float(sample[np.count_nonzero(~np.isnan(sample)) // 2])
        # Unix times and 20240301 are numbers too.
        for per_second in (1, 1e3, 1e6, 1e9):
            if 1e9 <= usual / per_second < 2e9:
                micros = np.where((numbers >= 0) & (numbers < 9e9 * per_second), numbers * (1e6 / per_second), np.nan)
                return Order(np.round(micros).astype("datetime64[us]"), np.ones(len(column), bool))
        if not find_stamp(f"{usual:.0f}"):
            return Order(np.where(np.abs(numbers) < MAX_ORDER, numbers, np.nan))
        text, places = distinct(pa.array(numbers, from_pandas=True))
        text = text.str.removesuffix(".0").map(_spelt)
    else:
        text, places = distinct(column)
    times = parse_times(text, day_first=day_first, timezone=timezone)
    if (missing := np.isnat(times.values) & (text != "").to_numpy()).any():
        respelt = text[missing].map(_spelt)
        if (respelt != "").any():
            times = parse_times(text.mask(missing, respelt), day_first=day_first, timezone=timezone)
    if np.isnat(times.values).all():
        raise InputError(
            f"order_column {name!r} holds neither numbers nor dates with their year; "
            'if the date is in another column, give both, as in ["Date", "Time"]'
        )
    return Order(*times.take(places))


def _is_numeric(column: pa.Array) -> bool:
    text, places = distinct(column.take(np.arange(0, len(column), len(column) // JUDGED_CELLS + 1)))
    cells = text[places][lambda each: each != ""]
    return 2 * cells.str.replace(r"[,'’\s]", "", regex=True).str.fullmatch(PLAIN).sum() > len(cells)


def _joined(columns: Sequence[pa.Array]) -> pa.Array:
    parts = []
    for position, column in enumerate(columns[: len(DATE_PARTS)]):
        if pa.types.is_duration(column.type):
            column = column.cast(pa.duration("us"), safe=False).cast(pa.int64()).cast(pa.time64("us"))
        text, places = distinct(column)
        if len(columns) > 2:
            text = DATE_PARTS[position] + text.str.zfill(2) + (":00" if position == 3 == len(columns) - 1 else "")
        elif position == 0:
            # Spreadsheets give a date a midnight, and a time of day a date.
            text = text.str.replace(r"[ T]0?0:00(:00(\.0+)?)?$", "", regex=True)
        else:
            text = " " + text.str.replace(r"^\d{4}-\d\d-\d\d[ T]", "", regex=True)
            text = text.mask(text.str.fullmatch(r" \d\d?"), text + ":00")
        parts.append(pa.array(text.where(np.arange(len(text)) < len(text) - 1), pa.string()).take(places))
    return pc.binary_join_element_wise(*parts, "")


def _spelt(text: str) -> str:
    """A time that is written as in a file name, in the usual spelling."""
    stamp = find_stamp(text) if re.match(r"\d", text) else None
    return stamp_text(stamp) if stamp and stamp[0] == text else ""


def find_resets(times: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Which of one bearing's rising `times` come from a clock that was reset. `rows` is their order in the file.

    They lie years from the others, and at a date from which clocks start, in the future, or amid the others' rows.
    """
    is_reset = np.zeros(len(times), bool)
    spells = np.split(np.arange(len(times)), np.flatnonzero(np.diff(times) > RESET_GAP) + 1)
    if len(spells) == 1:
        return is_reset
    for spell in spells:
        start = times[spell[0]]
        is_origin = start < np.datetime64("1981") or start.astype("datetime64[M]") == np.datetime64("2000-01")
        is_reset[spell] = is_origin or start > np.datetime64("now") + RESET_GAP
    main = max(spells, key=lambda spell: (not is_reset[spell[0]], len(spell)))
    for spell in spells:
        is_reset[spell] |= rows[main].min() < rows[spell].min() and rows[spell].max() < rows[main].max()
    is_reset[main] = False
    return is_reset


def as_times(order: Order, rows: np.ndarray) -> Times:
    assert order.zoned is not None
    return Times(order.keys[rows], order.zoned[rows])
