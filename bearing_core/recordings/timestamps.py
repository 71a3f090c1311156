"""Times as people write them, in table cells and in file names."""

import re
import warnings
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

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
ZONE = r"\d:?\d\d(?:\.\d+)? ?(?:Z|UTC|GMT)|:\d\d(?:\.\d+)? ?[+-]\d\d"


class Times(NamedTuple):
    """Parsed times. Those that name a zone are in UTC; the others are as written."""

    values: np.ndarray
    """datetime64[us], NaT where the text is no time."""
    zoned: np.ndarray

    def iso(self) -> list[str]:
        texts = np.datetime_as_string(self.values, unit="us")
        return [
            text.removesuffix(".000000") + ("+00:00" if zoned else "")
            for text, zoned in zip(texts.tolist(), self.zoned, strict=True)
        ]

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


def parse_times(texts: Sequence[str] | pd.Series, *, day_first: bool | None) -> Times:
    """Parse ISO 8601, dates with the year last, and month names. Never guesses between day and month."""
    cells = pd.Series(texts, dtype="str").fillna("").str.strip().reset_index(drop=True)
    # Without a whole date, pandas would fill in the rest from today's.
    cells = cells.where(cells.str.contains(WHOLE_DATE), "")
    times = _parse(cells.where(cells.str.match(r"\d{4}"), ""), "ISO8601")
    year_last = cells.str.match(DAY_AND_MONTH).to_numpy()
    if year_last.any():
        is_day_first = _is_day_first(cells[year_last]) if day_first is None else day_first
        times[year_last] = _parse(cells[year_last], "mixed", day_first=is_day_first)
    others = np.isnat(times) & ~year_last & (cells != "").to_numpy()
    times[others] = _parse(cells[others], "mixed")
    return Times(times, cells.str.contains(ZONE).to_numpy())


def _parse(cells: pd.Series, form: str, *, day_first: bool = False) -> np.ndarray:
    with warnings.catch_warnings(action="ignore"):
        parsed = pd.to_datetime(cells, format=form, dayfirst=day_first, utc=True, errors="coerce")
    return parsed.dt.tz_localize(None).to_numpy("datetime64[us]", copy=True)


def _is_day_first(cells: pd.Series) -> bool:
    parts = cells.str.extract(DAY_AND_MONTH)
    short = parts[parts[3].str.len() == 2]
    # In 24/03/01, 24/03/02 the year comes first: it is the part that changes least.
    if (short[1] == "-").any() or short[3].nunique() > max(short[0].nunique(), short[2].nunique()):
        raise InputError(f"the date {cells.iloc[0]!r} is ambiguous: write the year in full, or set day_first")
    day_first, month_first = (bool((parts[column].astype(int) > 12).any()) for column in (0, 2))
    if day_first != month_first:
        return day_first
    if not day_first and (parts[1] == ".").all():
        return True
    raise InputError(
        f"the date {cells.iloc[0]!r} is ambiguous: set day_first = true if the day comes before the month, "
        "and false if after"
    )
