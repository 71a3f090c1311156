"""Times as people write them, in table cells and in file names."""

import re
import warnings
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.tseries.api import guess_datetime_format

from bearing_core.domain.errors import InputError

_TIME = (
    r"(?:[T_\-. /]{0,3}(?P<hour>\d\d|(?<=\D)\d(?=[:.h]\d\d))(?P<mark>[-_.:h/ ]?)(?P<minute>\d\d)"
    r"(?:[-_.:m ]?(?P<second>\d\d)(?:[.,](?P<fraction>\d{1,9})|(?P<milli>\d{3}))?)?(?!\d)"
    r"(?:[ _]?(?P<half>[AP]M)\b)?(?P<zone>Z|\+\d\d[-_:]?\d\d|(?<=:\d\d)-\d\d:\d\d)?)?"
)
_YEAR = r"(?P<year>(?:19|20)\d\d)"
YEAR_FIRST = re.compile(
    rf"(?<!\d){_YEAR}(?P<gap>[-_./]?)(?P<a>0[1-9]|1[0-2])(?P=gap)(?P<b>[0-3]\d){_TIME}(?!\d)", re.IGNORECASE
)
YEAR_LAST = re.compile(
    rf"(?<!\d)(?P<a>[0-3]?\d)(?P<gap>[-_.])(?P<b>[0-3]?\d)(?P=gap){_YEAR}{_TIME}(?!\d)", re.IGNORECASE
)
UNIX_TIME = re.compile(r"(?<![\d.])(1\d{9})(?:\.?(\d{3}|\d{6}|\d{9})|\.(\d+))?(?!\d)")
DAY_AND_MONTH = r"^(?:[^\W\d]+,? )?(\d{1,2})([-_./])(\d{1,2})[-_./](\d{2,4})(?:\D|$)"
WHOLE_DATE = r"\d[-/.]\d+[-/.]\d|\d{8}|\d\W*[A-Za-z]{3,}\W*\d\d|[A-Za-z]{3}\W+\d+\w*\W+\d\d"
ZONE = (
    r"(?P<time>(?:\d:\d\d|T\d{4,6})(?:[.,]\d+)?(?: ?[AP]M)?) ?"
    r"(?P<zone>(?:UTC|GMT)? ?[+-]\d\d?(?::?\d\d)?|Z|UTC|[A-Z]{1,3}[A-Z]T|MES?Z|MSK)\b(?: \(.*\))?"
)
GERMAN_ZONES = {"MEZ": "CET", "MESZ": "CEST"}


class ZoneNeeded(InputError):
    """Times name their zone by letters, which mean different offsets in different countries."""


class AmbiguousDate(InputError):
    """Nothing shows whether the day or the month comes first."""


class Times(NamedTuple):
    """Parsed times. Those that name a zone are in UTC; the others are as written."""

    values: np.ndarray
    """datetime64[us], NaT where the text is no time."""
    zoned: np.ndarray

    def iso(self) -> pd.api.extensions.ExtensionArray:
        is_whole = not np.any(self.values.view(np.int64) % 1_000_000)
        texts = pa.array(self.values.astype("datetime64[s]") if is_whole else self.values).cast(pa.string())
        texts = pc.binary_replace_slice(texts if is_whole else pc.replace_substring(texts, ".000000", ""), 10, 11, "T")
        if self.zoned.any():
            texts = pc.binary_join_element_wise(texts, pc.if_else(self.zoned, "+00:00", ""), "")
        return pd.array(texts, dtype="str")

    def take(self, rows: np.ndarray) -> "Times":
        return Times(self.values[rows], self.zoned[rows])


def find_stamp(name: str) -> re.Match[str] | None:
    """The date, with any time after it, or the Unix time in a name."""
    return YEAR_FIRST.search(name) or YEAR_LAST.search(name) or UNIX_TIME.search(name)


def stamp_text(stamp: re.Match[str]) -> str:
    """What `find_stamp` found, spelt as `parse_times` reads it."""
    if stamp.re is UNIX_TIME:
        return f"{np.datetime64(int(stamp[1]), 's')}.{stamp[2] or stamp[3] or 0}Z"
    part = stamp.groupdict("")
    if stamp.re is YEAR_FIRST:
        day = "{year}-{a}-{b}".format_map(part)
    else:
        day = ("{a}.{b}.{year}" if part["gap"] == "." else "{a}/{b}/{year}").format_map(part)
    if not part["hour"]:
        return day
    seconds = f"{part['second'] or '00'}.{part['fraction'] or part['milli'] or 0}"
    zone = re.sub("[_:]|(?<=.)-", "", part["zone"].upper())
    return f"{day} {part['hour']:0>2}:{part['minute']}:{seconds}{part['half']}{zone}"


def parse_times(texts: Sequence[str] | pd.Series, *, day_first: bool | None, timezone: str | None = None) -> Times:
    """Parse ISO 8601, dates with the year last, and month names. Never guesses between day and month.

    `timezone` only says what letters such as CEST mean. Times with no zone are left for `localise`.
    """
    cells = pd.Series(texts, dtype="str").fillna("").str.strip().reset_index(drop=True)
    plain = pa.array(cells.where(cells != ""), pa.string())
    for zone in (None, "UTC"):
        with suppress(pa.ArrowInvalid):
            plain[:16].cast(pa.timestamp("us", zone))  # A cast that fails goes through every cell first.
            return Times(plain.cast(pa.timestamp("us", zone)).to_numpy(False), np.full(len(cells), bool(zone)))
    # Without a whole date, pandas would fill in the rest from today's.
    cells = cells.where(cells.str.contains(WHOLE_DATE), "")
    cells, zones = (part.to_pandas() for part in without_zones(pa.array(cells, pa.string())))
    times = _parse(cells.where(cells.str.match(r"\d{4}"), ""), "ISO8601")
    year_last = cells.str.match(DAY_AND_MONTH).to_numpy()
    if year_last.any():
        is_day_first = find_day_first(cells[year_last]) if day_first is None else day_first
        times[year_last] = _parse_alike(cells[year_last], day_first=bool(is_day_first))
    others = np.isnat(times) & ~year_last & (cells != "").to_numpy()
    if others.any():
        times[others] = _parse_alike(cells[others], day_first=False)
    for name in zones[~np.isnat(times)].dropna().unique():
        rows = (zones == name).to_numpy() & ~np.isnat(times)
        times[rows] -= np.timedelta64(_offset(name, timezone, times[rows].max().item().year))
    return Times(times, zones.notna().to_numpy())


def without_zones(cells: pa.Array) -> tuple[pa.Array, pa.Array]:
    """Times without their zones, and the zones: null where there is none."""
    texts = cells.cast(pa.string())
    zones = pc.struct_field(pc.extract_regex(texts, ZONE), "zone")
    return (texts if zones.null_count == len(zones) else pc.replace_substring_regex(texts, ZONE, r"\1")), zones


def localise(times: Times, timezone: str, series: np.ndarray | None = None) -> Times:
    """All times in UTC. Those that had no zone are on the clocks of `timezone`.

    An hour comes twice in autumn. Within each of `series`, rows are in the second once their times step back.
    """
    local, rows = pd.DatetimeIndex(times.values), np.flatnonzero(~times.zoned & ~np.isnat(times.values))
    first, second = (
        local.tz_localize(timezone, np.full(len(local), is_summer), timedelta(hours=1)).tz_convert(None).to_numpy()
        for is_summer in (True, False)
    )
    first, second = np.minimum(first, second), np.maximum(first, second)
    values = np.where(times.zoned, times.values, first)
    twice = rows[first[rows] != second[rows]]
    if series is not None and len(twice):
        ends = pd.Series(times.values[rows]).groupby(series[rows]).agg(["first", "last"])
        nights = pd.Series(twice).groupby([series[twice], times.values[twice].astype("datetime64[D]")])
        for (member, _), night in nights:
            own = night.to_numpy()[:: 1 if ends["first"][member] <= ends["last"][member] else -1]
            later = own[1:][np.maximum.accumulate(np.diff(times.values[own]) <= np.timedelta64(0))]
            values[later] = second[later]
    return Times(values.astype("datetime64[us]"), np.ones(len(values), bool))


def _offset(name: str, timezone: str | None, year: int) -> timedelta:
    """How far a zone's clocks are ahead of UTC. `GMT+2` is ahead, as everywhere but in POSIX."""
    if name in ("Z", "UTC", "GMT"):
        return timedelta()
    if found := re.search(r"([+-])(\d\d??):?(\d\d)?$", name):
        return int(found[1] + "1") * timedelta(hours=int(found[2]), minutes=int(found[3] or 0))
    if timezone is None:
        raise ZoneNeeded(f'its times are in {name}: set timezone to the place, such as "Europe/Berlin"')
    for month in (1, 7):
        moment = datetime(year, month, 1, tzinfo=ZoneInfo(timezone))
        if moment.tzname() == GERMAN_ZONES.get(name, name):
            return moment.utcoffset() or timedelta()
    raise InputError(f"its times are in {name}, which {timezone} does not use: correct timezone")


def _parse_alike(cells: pd.Series, *, day_first: bool) -> np.ndarray:
    """In the form of the first cell, which is fifty times as quick as finding each one's."""
    with warnings.catch_warnings(action="ignore"):
        form = guess_datetime_format(cells.iloc[0], dayfirst=day_first) or ""
    is_sure = "%Y" in form and "%d" in form and ("%m" not in form or (form.index("%d") < form.index("%m")) == day_first)
    times = _parse(cells, form if is_sure else "mixed", day_first=day_first)
    if is_sure and (rest := np.isnat(times)).any():
        times[rest] = _parse(cells[rest], "mixed", day_first=day_first)
    return times


def _parse(cells: pd.Series, form: str, *, day_first: bool = False) -> np.ndarray:
    with warnings.catch_warnings(action="ignore"):
        parsed = pd.to_datetime(cells, format=form, dayfirst=day_first, utc=True, errors="coerce")
    return parsed.dt.tz_localize(None).to_numpy("datetime64[us]", copy=True)


def find_day_first(cells: pd.Series) -> bool | None:
    """Whether the dates that end in their year begin with the day. None if there are none."""
    dates = cells[cells.str.match(DAY_AND_MONTH)].str.replace(r"[ T]+\d\d?:.*", "", regex=True).drop_duplicates()
    if dates.empty:
        return None
    parts = dates.str.extract(DAY_AND_MONTH)
    short = parts[parts[3].str.len() == 2]
    # In 24/03/01, 24/03/02 the year comes first: it is the part that changes least.
    if (short[1] == "-").any() or short[3].nunique() > max(short[0].nunique(), short[2].nunique()):
        raise AmbiguousDate(f"the date {cells.iloc[0]!r} is ambiguous: write the year in full, or set day_first")
    day_first, month_first = (bool((parts[column].astype(int) > 12).any()) for column in (0, 2))
    if day_first != month_first:
        return day_first
    if not day_first and (parts[1] == ".").all():
        return True
    raise AmbiguousDate(
        f"the date {cells.iloc[0]!r} is ambiguous: set day_first = true if the day comes before the month, "
        "and false if after"
    )
