"""The columns of a recording, and which of them a channel means. Time and counters are never vibration."""

import fnmatch
import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from bearing_core.domain.bearing import Channel
from bearing_core.domain.errors import BadSnapshot
from bearing_core.recordings.limits import check_shape

CLOCK_NAME = re.compile(
    r"((elapsed|relative|rel|sample|row|record|run|running|operating|unix|epoch|utc|local|date) ?)?"
    r"(t|time|times|timestamp|time stamp|date|zeit|temps|tiempo|epoch|elapsed|index|idx|counter|number|no|nr|"
    r"row|seq|sequence|snapshot|cycles?|days?|hours?|minutes?|(milli|micro)?sec(ond)?s?|unnamed( \d+)?)"
    r"( (s|ms|us|ns|h|min|sec|seconds|utc|no|nr|id|number))?"
)
CONTEXT_NAME = re.compile(r"\b(rpm|speed|tacho?|temp|temperature|load|torque|id|status|label|rate|fs)\b")
VIBRATION_NAME = re.compile(r"\b(acc|vib)|rms")
JUDGED_POINTS = 65_536


class ChannelError(BadSnapshot):
    """The file is readable, but the channel is absent, ambiguous or not vibration."""


def fold(text: str) -> str:
    """Text as it is compared: letter case, outer spaces and the encoding of accents do not count."""
    return unicodedata.normalize("NFC", text).strip().casefold()


def words(label: str) -> str:
    """A label's words in lower case, without a bracketed unit: `Elapsed_Time [s]` gives `elapsed time`."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"[(\[].*", "", fold(label))))


def is_context(label: str) -> bool:
    """Whether a column's name says that it holds speed, temperature or the like, and not vibration."""
    return bool(CONTEXT_NAME.search(words(label))) and not VIBRATION_NAME.search(words(label))


@dataclass(frozen=True)
class Column:
    """One column of a file, converted only if it is looked at."""

    labels: tuple[str, ...]
    """Its cells in the header rows, or its variable's name."""
    load: Callable[[], np.ndarray] | None
    """None for text, such as dates."""

    @cached_property
    def values(self) -> np.ndarray:
        if self.load is None:
            raise BadSnapshot("not a number: the channel holds text")
        return self.load()

    @cached_property
    def steps(self) -> tuple[int, int]:
        """How often its first points rise, and how often they fall."""
        start = self.values[:JUDGED_POINTS]
        return int(np.count_nonzero(start[1:] > start[:-1])), int(np.count_nonzero(start[1:] < start[:-1]))

    @property
    def is_clock(self) -> bool:
        """Vibration falls about as often as it rises. A clock only falls when it wraps round."""
        if self.load is None:
            return True
        rises, falls = self.steps
        is_named = any(CLOCK_NAME.fullmatch(words(label)) for label in self.labels)
        if rises == falls == 0:
            return is_named
        return rises > (2 if is_named else 20) * falls or rises == 0


def matrix_columns(array: np.ndarray, name: str = "") -> list[Column]:
    """The channels of a vector or matrix, whose longer side is time. They are named `name:0`, `name:1`."""
    matrix = np.atleast_2d(np.squeeze(array))
    if matrix.ndim > 2 or matrix.dtype.kind not in "iuf":
        raise BadSnapshot(f"it holds {array.dtype} of shape {array.shape}, not a real vector or matrix")
    rows = matrix if matrix.shape[0] <= matrix.shape[1] else matrix.T
    check_shape(rows.shape[1], len(rows))
    return [
        Column((name, f"{name}:{index}") if name else (), partial(np.asarray, row)) for index, row in enumerate(rows)
    ]


def matching(labels: Sequence[Sequence[str]], pattern: str) -> list[int]:
    """The positions whose labels match: exactly, else in any case, else without a unit or by wildcard."""
    tests: tuple[Callable[[str], bool], ...] = (
        lambda label: label == pattern,
        lambda label: fold(label) == fold(pattern),
        lambda label: fnmatch.fnmatchcase(fold(label), fold(pattern)),
        lambda label: words(label) == words(pattern) != "" and not set(pattern) & set("*?"),
    )
    for test in tests:
        if found := [index for index, names in enumerate(labels) if any(map(test, names))]:
            return found
    return []


def choose(columns: Sequence[Column], channel: Channel | None) -> int:
    """The position of `channel`, or of the first vibration column if it is None."""
    if channel is None:
        return _first_vibration(columns)
    found = matching([column.labels for column in columns], channel) if isinstance(channel, str) else []
    if not found and str(channel).isdecimal() and int(channel) < len(columns):
        found = [int(channel)]
    if not found:
        raise ChannelError(f"channel {channel!r} is missing; the file has {_listed(columns)}")
    if len(found) > 1:
        raise ChannelError(f"channel {channel!r} is ambiguous among {_listed(columns)}; use its number")
    if _keeps_time(columns, found[0]):
        raise ChannelError(
            f"channel {channel!r} is a time, counter or text column, not vibration; the file has {_listed(columns)}"
        )
    return found[0]


def _keeps_time(columns: Sequence[Column], index: int) -> bool:
    """Hours and minutes stand still in a short recording; unnamed, they are known by the clock after them."""
    for column in columns[index:]:
        if column.is_clock:
            return column is columns[index] or column.load is not None
        if column.labels or column.steps != (0, 0) or not float(column.values[0]).is_integer():
            break
    return False


def _first_vibration(columns: Sequence[Column]) -> int:
    # A flat column is chosen too: moving on from a dead sensor would mix two sensors in one life.
    for index, column in enumerate(columns):
        is_other = len(columns) > 1 and any(map(is_context, column.labels[:1]))
        if not is_other and not _keeps_time(columns, index):
            return index
    raise ChannelError(f"no vibration, only time, counters or text, in {_listed(columns)}")


def _listed(columns: Sequence[Column]) -> str:
    if not any(column.labels for column in columns):
        return f"{len(columns)} unnamed column(s), numbered from 0"
    names = [f"{index} {' / '.join(column.labels[-2:])[-60:]!r}" for index, column in enumerate(columns[:12])]
    return "columns " + ", ".join(names) + (", …" if len(columns) > 12 else "")
