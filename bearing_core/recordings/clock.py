"""A bearing's own clock: which snapshots belong to its life, their numbers and their ages.

Age counts from `since`, or else from the first snapshot, so it never depends on later ones.
"""

from datetime import UTC, date, datetime, time
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from bearing_core.domain.bearing import Span
from bearing_core.domain.errors import InputError
from bearing_core.recordings.description import BearingEntry
from bearing_core.recordings.timestamps import Times

SECOND = np.timedelta64(1, "s")


def numbered_clock(numbers: np.ndarray, entry: BearingEntry) -> pd.DataFrame:
    """`snapshot` and `age_seconds` of the rising `numbers` within the life, indexed by position."""
    since, until = entry.since, entry.until
    if isinstance(since, date) or isinstance(until, date):
        raise InputError("its snapshots are numbered, so since and until must be numbers, not times")
    rows = np.flatnonzero(_within(numbers, since, until))
    kept = numbers[rows]
    if entry.interval_seconds is None and entry.life != "none" and len(kept) > 1:
        raise InputError(
            "interval_seconds is missing: give the time from one snapshot number to the next "
            "(3600 if the numbers are hours, 86400 if they are a spreadsheet's dates)"
        )
    origin = kept[:1] if since is None or entry.initial_age_seconds else since
    ages = (entry.initial_age_seconds or 0) + (kept - origin) * float(entry.interval_seconds or 0)
    snapshots = kept.astype(np.int64) if np.all(kept % 1 == 0) else np.arange(1, len(kept) + 1)
    return pd.DataFrame({"snapshot": snapshots, "age_seconds": ages}, index=rows)


def timed_clock(times: Times, entry: BearingEntry) -> pd.DataFrame:
    """`snapshot`, `age_seconds` and `time` of the rising `times` within the life, indexed by position."""
    zone = entry.timezone
    since, until = _instant(entry.since, time.min, zone), _instant(entry.until, time.max, zone)
    rows = np.flatnonzero(_within(times.values, since, until))
    positions = np.arange(1, len(rows) + 1)
    wanted = _within(positions, *(bound if isinstance(bound, int) else None for bound in (entry.since, entry.until)))
    kept = times.take(rows[wanted])
    origin = kept.values[:1] if since is None or entry.initial_age_seconds else since
    ages = (entry.initial_age_seconds or 0) + (kept.values - origin) / SECOND
    columns = {"snapshot": positions[wanted], "age_seconds": ages, "time": kept.iso()}
    return pd.DataFrame(columns, index=rows[wanted], copy=False)


def span_of(entry: BearingEntry, *, is_timed: bool) -> Span:
    """The entry's bounds as keys. A position among times means nothing once old snapshots go, so it is left out."""

    def key(bound: int | date | None, time_of_day: time, otherwise: float) -> float:
        if (instant := _instant(bound, time_of_day, entry.timezone)) is not None:
            return float(as_keys(np.array([instant]))[0])
        return float(bound) if isinstance(bound, int) and not is_timed else otherwise

    since, until = key(entry.since, time.min, -np.inf), key(entry.until, time.max, np.inf)
    return Span(since, until, entry.interval_seconds, entry.initial_age_seconds or 0, entry.timezone)


def as_keys(order: np.ndarray) -> np.ndarray:
    """Times as microseconds since 1970, and numbers as they are."""
    return (order.astype("datetime64[us]").view(np.int64) if order.dtype.kind == "M" else order).astype(float)


def _instant(bound: int | date | None, time_of_day: time, zone: str | None) -> np.datetime64 | None:
    if not isinstance(bound, date):
        return None
    moment = bound if isinstance(bound, datetime) else datetime.combine(bound, time_of_day)
    if zone and not moment.tzinfo:
        moment = moment.replace(tzinfo=ZoneInfo(zone))
    return np.datetime64(moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment, "us")


def _within(values: np.ndarray, since: int | np.datetime64 | None, until: int | np.datetime64 | None) -> np.ndarray:
    if since is not None and until is not None and np.greater(since, until):
        raise InputError("since comes after until")
    inside = np.ones(len(values), bool)
    if since is not None:
        inside &= values >= since
    if until is not None:
        inside &= values <= until
    return inside


def gap_notes(bearing_id: str, snapshots: list[int]) -> list[str]:
    """A note if numbers are missing between the first snapshot and the last."""
    missing = snapshots[-1] - snapshots[0] + 1 - len(snapshots) if snapshots else 0
    if not missing:
        return []
    return [f"{bearing_id}: {missing:,} numbers from {snapshots[0]} to {snapshots[-1]} are missing (gaps in time)"]
