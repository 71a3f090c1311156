"""Which columns of a trend table are a bearing's features, and which of those are its levels."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

import numpy as np

from bearing_core.domain.bearing import Channel
from bearing_core.domain.errors import InputError
from bearing_core.recordings.description import BearingEntry
from bearing_core.recordings.names import CLOCK_NAME, is_context, matching, terms, words
from bearing_core.recordings.tables.source import Source

LEVEL_NAME = re.compile(r"(?<!ala)(?<![eo])rms|\b(std|overall)\b")
SHAPE_NAME = re.compile(r"kurt|crest")
NOT_A_LEVEL = re.compile(r"\b(alarms?|current|voltage|volts|power)\b")
# Remaining life or age in the table would hand a model the answer.
ANSWER_NAME = re.compile(
    r"\b(rul|remaining|ttf|fail\w*|life|lifetime|(time|days|hours|cycles) left|target|age|id|label|index level)\b"
)
JUDGED_ROWS = 50
MIN_COUNTER_ROWS = 8
TOKEN = re.compile(r"([\W_]+)")


@dataclass(frozen=True)
class Roles:
    """What one bearing takes from a table, in the table's spelling."""

    features: dict[str, str]
    """Each with its name in results, which in a wide table is shared with the other bearings."""
    levels: list[str]
    velocities: list[str]
    limits: dict[str, tuple[float, float]]
    speed: str | None
    loads: dict[str, str]

    @property
    def conditions(self) -> list[str]:
        return [*filter(None, [self.speed]), *self.loads]


class Chooser:
    """Gives the bearings of one table their roles, and keeps notes on what it left out."""

    def __init__(self, source: Source, entries: Sequence[BearingEntry]) -> None:
        self.source, self.notes = source, list[str]()
        self._names = set(source.names)
        self._problems: dict[str, str | None] = {}
        self._labels = {entry.id: "" for entry in entries}
        self._qualities = {source.find(x.quality_column, "quality_column") for x in entries if x.quality_column}
        mains = {x.id: source.find(x.level_columns[0], "level_columns") for x in entries if x.level_columns}
        self.is_wide = not source.keys.bearing_column and len(set(mains.values())) > 1
        if self.is_wide:
            if missing := [entry.id for entry in entries if entry.id not in mains]:
                raise InputError(f"bearing {missing[0]!r} needs level_columns, as the others have")
            ends = _shared_ends(list(mains.values()))
            self._labels = {x.id: _own_part(x, mains[x.id], *ends) for x in entries}
        self._mains = set(mains.values())

    def roles(self, entry: BearingEntry) -> Roles:
        label, source = self._labels[entry.id], self.source
        own = self._marked(label) if self.is_wide else source.names

        def find(name: Channel, key: str) -> str:
            # The top level may name `TEMP` for the `P101.TEMP` of each bearing.
            may_be_short = self.is_wide and name not in self._names
            short = matching([[_shared_name(each, label)] for each in own], str(name)) if may_be_short else []
            return own[short[0]] if len(short) == 1 else source.find(name, key)

        levels, asked, velocities = (
            list(dict.fromkeys(find(name, key) for name in getattr(entry, key)))
            for key in ("level_columns", "columns", "velocity_columns")
        )
        limits = {find(name, "limits"): pair for name, pair in entry.limits.items()}
        speed = None if entry.speed_column is None else find(entry.speed_column, "speed_column")
        loads = [find(name, "load_columns") for name in entry.load_columns]
        named = [*asked, *levels, *velocities, *limits]
        for name in [*named, *loads, *filter(None, [speed])]:
            if problem := self._problem(name, is_named=True):
                raise InputError(f"column {name!r} {problem}, so it cannot be a feature")
        others = self._mains if self.is_wide else ()
        found = asked or [name for name in own if name in named or (name not in others and self.is_feature(name))]
        features = list(dict.fromkeys([*found, *named]))
        if not features:
            raise InputError("it has no numeric column to use as a feature")
        if not levels:
            levels = likely_levels(features)
            self._note(f"level_columns is not set, so damage is judged by {', '.join(levels)}")
        titles = {name: _shared_name(name, label) for name in [*features, *loads]}
        if len(set(titles.values())) < len(titles):
            titles = {name: name for name in titles}
        return Roles({x: titles[x] for x in features}, levels, velocities, limits, speed, {x: titles[x] for x in loads})

    def _marked(self, label: str) -> list[str]:
        """The columns that carry `label`. Only those that have its rarest word need be tried."""
        found = (self._by_word.get(word, []) for word in _words_of(label))
        return [name for name in min(found, key=len, default=self.source.names) if _shared_name(name, label) != name]

    @cached_property
    def _by_word(self) -> dict[str, list[str]]:
        names: dict[str, list[str]] = {}
        for name in self.source.names:
            for word in _words_of(name):
                names.setdefault(word, []).append(name)
        return names

    def is_feature(self, name: str) -> bool:
        """Whether a column that the description does not name holds measurements."""
        if name in self._qualities:
            return False
        if name not in self._problems:
            self._problems[name] = self._problem(name, is_named=False)
            if self._problems[name]:
                self._note(f"column {name!r} {self._problems[name]}, and is left out")
        return not self._problems[name]

    def _note(self, note: str) -> None:
        if note not in self.notes:
            self.notes.append(note)

    def _problem(self, name: str, *, is_named: bool) -> str | None:
        is_trusted = is_named or LEVEL_NAME.search(words(name)) or SHAPE_NAME.search(words(name))
        if name in self.source.reserved or CLOCK_NAME.fullmatch(words(name)):
            return "is a time, a counter or a label"
        numbers = self.source.numbers(name)
        if not is_trusted and (ANSWER_NAME.search(words(name)) or self._counts(name)):
            return "is a time, a counter or a label"
        if is_named:
            # A new sensor's column may be empty, and a dead one's full of errors, without stopping the others.
            is_lost = not self.is_wide and numbers.filled and np.isnan(numbers.values[:1]).all()
            return "is not numeric" if is_lost and np.isnan(numbers.values).all() else None
        return "is not numeric" if 2 * np.count_nonzero(~np.isnan(numbers.values)) <= numbers.filled else None

    def _counts(self, name: str) -> bool:
        verdicts = self._one_way(name)
        return next(verdicts, False) and all(verdicts)

    def _one_way(self, name: str) -> Iterator[bool]:
        """Whether each life's first rows go one way, in whole numbers or in step with time."""
        order = self.source.order
        for rows in self.source.owners.values():
            rows = self.source.holding(rows, [name])
            rows = rows[~np.isnan(order.keys[rows])]
            keys, first = (part[:JUDGED_ROWS] for part in np.unique(order.keys[rows], return_index=True))
            values = self.source.values(name, rows[first])
            ages, values = (keys - keys[:1]).astype(float)[~np.isnan(values)], values[~np.isnan(values)]
            if len(values) >= MIN_COUNTER_ROWS:
                steps = np.diff(values)
                one_way = np.all(steps > 0) or np.all(steps < 0)
                yield bool(one_way and (np.all(values % 1 == 0) or abs(np.corrcoef(values, ages)[0, 1]) > 0.9999))


def likely_levels(names: list[str]) -> list[str]:
    vibration = [name for name in names if not is_context(name) and not NOT_A_LEVEL.search(terms(name))]
    if not vibration:
        raise InputError(f"set level_columns to those of {', '.join(names)} that rise with damage")
    levels = [name for name in vibration if LEVEL_NAME.search(words(name))]
    return [name for name in levels if "rms" in words(name)] or levels or vibration[:1]


def _words_of(name: str) -> set[str]:
    return {word.casefold() for word in TOKEN.split(name)[::2] if word}


def _shared_ends(names: list[str]) -> tuple[int, int]:
    """How many tokens all `names` share at their start, and at their end."""
    tokens = [TOKEN.split(name) for name in names]
    return _shared_start(tokens), _shared_start([each[::-1] for each in tokens])


def _shared_start(tokens: list[list[str]]) -> int:
    return len(list(takewhile(lambda column: len(set(column)) == 1, zip(*tokens, strict=False))))


def _own_part(entry: BearingEntry, main: str, start: int, tail: int) -> str:
    """What marks a bearing's columns in a wide table: its id, or else what sets its level's name apart."""
    for name in (*entry.table_id, entry.id):
        if _shared_name(main, name) != main:
            return name
    tokens = TOKEN.split(main)
    # A name that all the others begin or end with keeps that end.
    start, tail = (shared if shared < len(tokens) else 0 for shared in (start, tail))
    return "".join(tokens[start : len(tokens) - tail])


def _shared_name(name: str, label: str) -> str:
    """`P101.VEL_RMS` without `P101`."""
    if not label or label.casefold() not in name.casefold():
        return name
    rest, count = re.subn(rf"(?<![^\W_]){re.escape(label)}(?![^\W_])[ ._:/|\\-]*", "", name, count=1, flags=re.I)
    rest = rest.strip(" ._:/|\\-")
    return name if not count else rest if words(rest) else f"level {rest}".strip()
