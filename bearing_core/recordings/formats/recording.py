"""What every reader gives."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from bearing_core.domain.bearing import Channel
from bearing_core.domain.errors import BadSnapshot
from bearing_core.recordings.columns import Column, check_vibration, locate, vibration_columns
from bearing_core.recordings.names import terms, words
from bearing_core.recordings.rates import SLOWEST_HZ, Rate, rate_of_times
from bearing_core.recordings.units import unit_in

TIME_NAME = re.compile(r"\b(time|times|timestamp|zeit|temps|tiempo|(milli|micro)?sec(ond)?s?)\b|^(t|x value)\b")
FREQUENCY_NAME = re.compile(r"(freq|frequency|frequenz)( hz)?")
RATE_NAME = re.compile(r"(sampl(e|ing) ?(rate|freq(uency)?)|fs|sr)( k?hz)?")
STEP_NAME = re.compile(r"sampl(e|ing) (interval|period)")


@dataclass(frozen=True)
class Recording:
    """A file's columns, and what it says about them."""

    columns: list[Column]
    """Of a long file, only the first rows."""
    more: Iterator[list[Column]] = field(default_factory=lambda: iter(()))
    """The same columns for each further block of rows."""
    settings: dict[str, float] = field(default_factory=dict)
    """Single numbers by name, such as a speed."""

    def locate(self, channel: Channel) -> int:
        return locate(self.columns, channel)

    def choose(self, channel: Channel | None, *, but: Collection[int] = ()) -> int:
        """The position of a channel of vibration, or of the first one if `channel` is None."""
        if channel is None:
            return self.axes(but=but)[0]
        index = self.locate(channel)
        check_vibration(self.columns, index, channel)
        return index

    def axes(self, *, but: Collection[int] = ()) -> list[int]:
        return vibration_columns(self.columns, but=but)

    def rate(self, index: int) -> Rate | None:
        """What the file says of a column's rate: in a field for it, by a time column, or in a setting."""
        return self.columns[index].rate or self._timed_rate(index) or self._set_rate()

    def _timed_rate(self, index: int) -> Rate | None:
        filled = [column for column in self.columns if column.load and not column.is_blank]
        for position, column in enumerate(filled):
            if column is self.columns[index]:
                continue
            names = [terms(name) for name in column.names]
            if position == 0 and any(map(FREQUENCY_NAME.fullmatch, names)) and column.is_clock:
                raise BadSnapshot("it holds a spectrum, not a waveform; export the time signal")
            is_named = column.is_dates or any(map(TIME_NAME.search, names))
            if is_named or (position == 0 and not names):
                rate = rate_of_times(column.values, "s" if column.is_dates else column.labelled_unit)
                is_own = len(column.values) == len(self.columns[index].values)
                if rate and is_own and (is_named or rate.hz >= SLOWEST_HZ):
                    return rate
        return None

    def _set_rate(self) -> Rate | None:
        for label, value in self.settings.items():
            name = words(label.rpartition(".")[2])
            if value > 0 and RATE_NAME.fullmatch(name):
                hz = value * (1000 if "khz" in label.lower() else 1)
            elif value > 0 and STEP_NAME.fullmatch(name) and unit_in(label) in (None, "s"):
                hz = 1 / value
            else:
                continue
            if hz >= SLOWEST_HZ:
                return Rate(hz, 1e-5, f"its setting {label!r}")
        return None


def from_blocks(blocks: Iterator[list[Column]], settings: dict[str, float] | None = None) -> Recording:
    if not (columns := next(blocks, None)):
        raise BadSnapshot("it is empty")
    return Recording(columns, blocks, settings or {})
