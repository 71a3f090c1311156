"""The columns of a recording, and which of them a channel means. Time, speed and temperature are never vibration."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from bearing_core.domain.bearing import Channel
from bearing_core.domain.errors import BadSnapshot
from bearing_core.recordings.limits import check_shape
from bearing_core.recordings.names import (
    CLOCK_NAME,
    SPEED_WORDS,
    TEMPERATURE_WORDS,
    VIBRATION_NAME,
    is_context,
    matching,
    terms,
    words,
)
from bearing_core.recordings.rates import Rate
from bearing_core.recordings.units import CONTEXT_UNITS, KNOWN_UNITS, VIBRATION_UNITS, spell_unit, unit_in

JUDGED_POINTS = 65_536
ONLY_CONTEXT = re.compile(rf"((shaft|motor|bearing) )?({SPEED_WORDS}|{TEMPERATURE_WORDS})( \d+)?")
AXIS_NAME = re.compile(rf"{VIBRATION_NAME.pattern}|^[xyz]$")


class ChannelError(BadSnapshot):
    """The file is readable, but the channel is absent, ambiguous or not vibration."""


@dataclass(frozen=True)
class Column:
    """One column of a file, converted only if it is looked at."""

    labels: tuple[str, ...]
    """Its cells in the header rows, or its variable's name."""
    load: Callable[[], np.ndarray] | None
    """None for text."""
    unit: str | None = None
    """Where the format has a field for it, as `spell_unit` gives it."""
    rate: Rate | None = None
    is_dates: bool = False
    """Whether it holds dates or times of day, which load as seconds."""
    is_blank: bool = False

    @cached_property
    def values(self) -> np.ndarray:
        if self.load is None:
            raise BadSnapshot("not a number: the channel holds text")
        return self.load()

    @cached_property
    def names(self) -> tuple[str, ...]:
        """Its labels but for a unit, the one nearest to the numbers first."""
        return tuple(reversed([*self.labels[:1], *(x for x in self.labels[1:] if spell_unit(x) not in KNOWN_UNITS)]))

    @cached_property
    def labelled_unit(self) -> str | None:
        """`unit`, or else the one in its labels."""
        lone = [spell_unit(label) for label in self.labels[1:] if spell_unit(label) in KNOWN_UNITS]
        return self.unit or next(filter(None, [*lone, *map(unit_in, self.names)]), None)

    @cached_property
    def steps(self) -> tuple[int, int]:
        """How often its first points rise, and how often they fall."""
        start = self.values[:JUDGED_POINTS]
        return int(np.count_nonzero(start[1:] > start[:-1])), int(np.count_nonzero(start[1:] < start[:-1]))

    @property
    def is_clock(self) -> bool:
        """Vibration falls about as often as it rises. A clock only falls when it wraps round."""
        if self.load is None or self.is_dates:
            return True
        rises, falls = self.steps
        is_named = any(CLOCK_NAME.fullmatch(words(label)) for label in self.labels)
        if rises == falls == 0:
            return is_named
        return rises > (2 if is_named else 20) * falls or rises == 0

    @property
    def is_surely_context(self) -> bool:
        if self.labelled_unit in VIBRATION_UNITS or any(AXIS_NAME.search(terms(name)) for name in self.names):
            return False
        return self.labelled_unit in CONTEXT_UNITS or any(ONLY_CONTEXT.fullmatch(terms(x)) for x in self.names[:1])

    @cached_property
    def offset(self) -> float:
        """Its mean in standard deviations, or 0 where the mean is small enough to be gravity."""
        start = self.values[:JUDGED_POINTS].astype(np.float64)
        with np.errstate(all="ignore"):
            return float(abs(start.mean()) / start.std()) if len(start) and abs(start.mean()) > 12 else 0.0


def matrix_columns(array: np.ndarray) -> list[Column]:
    """The channels of a vector or matrix, whose longer side is time."""
    matrix = np.atleast_2d(np.squeeze(array))
    if matrix.ndim > 2 or matrix.dtype.kind not in "iuf":
        raise BadSnapshot(f"it holds {array.dtype} of shape {array.shape}, not a real vector or matrix")
    rows = matrix if matrix.shape[0] <= matrix.shape[1] else matrix.T
    check_shape(rows.shape[1], len(rows))
    return [Column((), partial(np.asarray, row)) for row in rows]


def locate(columns: Sequence[Column], channel: Channel) -> int:
    """The position of a column of any kind, by its name or number."""
    found = matching([column.labels for column in columns], channel) if isinstance(channel, str) else []
    if not found and str(channel).isdecimal() and int(channel) < len(columns):
        found = [int(channel)]
    if not found:
        raise ChannelError(f"channel {channel!r} is missing; the file has {_listed(columns)}")
    if len(found) > 1:
        raise ChannelError(f"channel {channel!r} is ambiguous among {_listed(columns)}; use its number")
    return found[0]


def check_vibration(columns: Sequence[Column], index: int, channel: Channel) -> None:
    """Raise ChannelError if the column that `channel` names cannot be vibration."""
    is_time = _keeps_time(columns, index)
    if is_time or columns[index].is_surely_context:
        kind = "time, counter or text" if is_time else "speed, temperature or load"
        raise ChannelError(f"channel {channel!r} is a {kind} column, not vibration; the file has {_listed(columns)}")


def vibration_columns(columns: Sequence[Column], *, but: Collection[int] = ()) -> list[int]:
    """The positions of the columns that may be vibration. There is at least one.

    A flat column is among them: moving on from a dead sensor would mix two sensors in one life.
    """
    found = [
        index
        for index, column in enumerate(columns)
        if index not in but
        and not (column.is_blank and not any(AXIS_NAME.search(terms(name)) for name in column.names))
        and not column.is_surely_context
        and not _keeps_time(columns, index)
    ]
    if not found:
        raise ChannelError(f"no vibration, only time, counters, speed or text, in {_listed(columns)}")
    for is_doubtful in (_sounds_like_context, _is_steady):
        found = [index for index in found if not is_doubtful(columns[index])] or found
    return found


def _sounds_like_context(column: Column) -> bool:
    return column.labelled_unit not in VIBRATION_UNITS and any(map(is_context, column.names))


def _is_steady(column: Column) -> bool:
    """A speed or a temperature with no name is known by how little it strays from its mean."""
    is_named = column.labelled_unit in VIBRATION_UNITS or any(AXIS_NAME.search(terms(x)) for x in column.names)
    return not is_named and column.offset > 20


def _keeps_time(columns: Sequence[Column], index: int) -> bool:
    """Hours and minutes stand still in a short recording; unnamed, they are known by the clock after them."""
    for column in columns[index:]:
        if column.is_clock:
            return column is columns[index] or (column.load is not None and not column.is_dates)
        if column.labels or column.steps != (0, 0) or not float(column.values[0]).is_integer():
            break
    return False


def channel_names(columns: Sequence[Column]) -> list[Channel]:
    """For each column, a name that means no other, or else its number."""
    counts = Counter(label for column in columns for label in set(column.labels))
    return [next((name for name in column.names if counts[name] == 1), index) for index, column in enumerate(columns)]


def _listed(columns: Sequence[Column]) -> str:
    if not any(column.labels for column in columns):
        return f"{len(columns)} unnamed column(s), numbered from 0"
    names = [f"{index} {' / '.join(column.labels[-2:])[-60:]!r}" for index, column in enumerate(columns[:12])]
    return "columns " + ", ".join(names) + (", …" if len(columns) > 12 else "")
