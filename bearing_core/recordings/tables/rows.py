"""One bearing's rows of a table, as its trend. A row's values depend only on that row and earlier ones."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from bearing_core.domain.life import Rejection
from bearing_core.recordings.clock import as_keys, numbered_clock, timed_clock
from bearing_core.recordings.dataset import Trend
from bearing_core.recordings.description import BearingEntry
from bearing_core.recordings.tables.numbers import find_codes
from bearing_core.recordings.tables.order import as_times, find_resets
from bearing_core.recordings.tables.roles import Roles
from bearing_core.recordings.tables.source import Source

CARRIED_SNAPSHOTS = 3
"""A value stands in for so many empty cells after it. More would look like a frozen sensor."""


def build_trend(source: Source, entry: BearingEntry, roles: Roles, rows: np.ndarray, *, is_wide: bool) -> Trend:
    """`rows` are the bearing's, in the file's order."""
    main, names = roles.levels[0], list(dict.fromkeys([*roles.features, *roles.conditions]))
    rows = source.holding(rows, names)
    if is_wide and main not in source.quantities:
        # The other bearings of a wide table have rows at times when this one has none.
        filled = [source.cells.column(name).is_valid().to_numpy(False)[rows] for name in roles.levels]
        rows = rows[np.any([*filled, *(~np.isnan(source.values(name, rows)) for name in names)], axis=0)]
    # In a long table the main level comes last, so that the other quantities of its time are known by then.
    rows, unplaced = in_order(source, rows[np.argsort(source.is_of(main, rows), kind="stable")])
    is_own = source.is_of(main, rows)
    clock, ticks = _clock(source, entry, rows, is_own)
    is_inside = (ticks >= 0) | ~is_own
    rows, ticks, is_own = rows[is_inside], ticks[is_inside], is_own[is_inside]

    values, reasons = read_values(source, entry, rows, names, levels=roles.levels)
    usable = np.flatnonzero(is_own & ~np.isnan(values[main]))
    is_first = np.diff(ticks[usable], prepend=-1) > 0
    kept, repeats = usable[is_first], usable[~is_first]
    is_lost = is_own.copy()
    is_lost[kept] = False
    lost = np.flatnonzero(is_lost)
    lost = lost[~_is_copy(values, ticks, lost)]
    reasons |= dict.fromkeys(repeats.tolist(), "it repeats an earlier row's time with other values")
    snapshots = clock["snapshot"].to_numpy()[ticks[lost]].tolist()
    rejected = [
        Rejection(snapshot, place, reasons.get(position, f"{main} is empty or not a number"))
        for snapshot, place, position in zip(snapshots, source.cells.places(rows[lost]), lost.tolist(), strict=True)
    ]
    for column in values.values():
        column[repeats] = np.nan

    conditions = {title: carried(values[name], kept) for name, title in roles.loads.items()}
    if roles.speed:
        conditions = {"rpm": np.abs(carried(values[roles.speed], kept)) * entry.speed_scale, **conditions}
    features = {
        title: carried(values[name], kept, None if name in roles.conditions else CARRIED_SNAPSHOTS)
        for name, title in roles.features.items()
    }
    trend = Trend(
        (clock if len(kept) == len(clock) else clock.iloc[ticks[kept]]).reset_index(drop=True),
        pd.DataFrame(features, copy=False),
        tuple(roles.features[name] for name in roles.levels),
        (*rejected, *unplaced),
        velocity_columns=tuple(roles.features[name] for name in roles.velocities),
        keys=as_keys(source.order.keys[rows[kept]]),
        rejected_keys=np.append(as_keys(source.order.keys[rows[lost]]), [np.nan] * len(unplaced)),
    )
    return replace(trend, conditions=pd.DataFrame(conditions, copy=False)) if conditions else trend


def in_order(source: Source, rows: np.ndarray) -> tuple[np.ndarray, list[Rejection]]:
    """`rows` from the oldest, and those that have no place in time."""
    keys = source.order.keys
    is_known = ~np.isnan(keys[rows])
    lost = {f"{source.order_name} is not a time or a number": rows[~is_known]}
    rows = rows[is_known]
    rows = rows[np.argsort(keys[rows], kind="stable")]
    if source.order.zoned is not None:
        is_reset = find_resets(keys[rows], rows)
        lost["its time is years from the bearing's others, as after a clock was reset"] = rows[is_reset]
        rows = rows[~is_reset]
    return rows, [Rejection(0, place, why) for why, each in lost.items() for place in source.cells.places(each)]


def read_values(
    source: Source, entry: BearingEntry, rows: np.ndarray, names: Sequence[str], *, levels: Sequence[str] = ()
) -> tuple[dict[str, np.ndarray], dict[int, str]]:
    """Columns with NaN for what is no reading, and by position why a row or its main level is none."""
    is_bad = source.cells.is_ragged[rows]
    reasons = dict.fromkeys(np.flatnonzero(is_bad).tolist(), "it has more cells than the header")
    if (is_good := source.is_good(entry)) is not None:
        reasons |= dict.fromkeys(np.flatnonzero(~is_good[rows]).tolist(), f"{entry.quality_column} is not good")
        is_bad |= ~is_good[rows]
    values = {}
    for name in names:
        column = values[name] = source.values(name, rows)
        column[is_bad] = np.nan
        is_code = find_codes(column, is_level=name in levels, given=entry.missing_values)
        for position in np.flatnonzero(is_code).tolist() if name in levels[:1] else ():
            reasons[position] = f"{name} is {column[position]:g}, a logger's code for no value"
        column[is_code] = np.nan
    return values, reasons


def carried(values: np.ndarray, positions: np.ndarray, snapshots: int | None = None) -> np.ndarray:
    """The newest value at or before each of `positions`, unless more than `snapshots` of them have passed since."""
    if not np.isnan(found := values[positions]).any():
        return found
    newest = np.maximum.accumulate(np.where(np.isnan(values), 0, np.arange(len(values))))[positions]
    if snapshots is None:
        return values[newest]
    return np.where(np.arange(len(positions)) - np.searchsorted(positions, newest) <= snapshots, values[newest], np.nan)


def _clock(
    source: Source, entry: BearingEntry, rows: np.ndarray, is_own: np.ndarray
) -> tuple[pd.DataFrame, np.ndarray]:
    """The life's clock, and each row's place in it: -1 if it has none. Rows of one time share a place."""
    own, order = rows[is_own], source.order
    keys = order.keys[own]
    is_new = np.ones(len(own), bool)
    is_new[1:] = keys[1:] != keys[:-1]
    if order.zoned is not None:
        clock = timed_clock(as_times(order, own[is_new]), entry)
    else:
        step = {"interval_seconds": 1} if order.is_seconds else {}
        clock = numbered_clock(keys[is_new], entry.model_copy(update=step))
    places = np.full(np.count_nonzero(is_new), -1)
    places[clock.index] = np.arange(len(clock))
    ticks = np.full(len(rows), -1)
    ticks[is_own] = places[np.cumsum(is_new) - 1]
    return clock, ticks


def _is_copy(values: dict[str, np.ndarray], ticks: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """Whether each of `positions` repeats an earlier row exactly, as where two exports overlap."""
    if not len(positions):
        return np.zeros(0, bool)
    return pd.DataFrame(dict(enumerate([ticks, *values.values()]))).duplicated().to_numpy()[positions]
