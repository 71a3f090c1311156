"""Which of a table's first rows name its columns."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from bearing_core.domain.bearing import Channel
from bearing_core.recordings.dialect import kind_of
from bearing_core.recordings.names import CLOCK_NAME, fold, matching, tidy, words
from bearing_core.recordings.timestamps import WHOLE_DATE
from bearing_core.recordings.units import CONTEXT_UNITS, KNOWN_UNITS, spell_unit

TITLE_LINES = 200


class Header(NamedTuple):
    """A table's names, and where its rows begin."""

    names: list[str]
    units: list[str]
    """From a row of units under the names; empty if there is none."""
    lines: int
    """How many lines come before the first row."""
    is_sure: bool
    """Whether it has the column that was looked for."""


def find_header(rows: Sequence[list[str]], order_column: Channel | None) -> Header | None:
    """The widest row that names the order column, or else the widest row of words."""
    filled = [number for number, row in enumerate(rows) if any(row)]
    naming = [n for n in filled if isinstance(order_column, str) and _names(rows[n], order_column)]
    candidates = naming or [number for number in filled if _is_words(rows[number])]
    if not candidates:
        return None
    at = max(candidates, key=lambda number: _rank(rows[number]))
    # Of a title and a header that look alike, the header comes last.
    for number in filled[filled.index(at) + 1 :]:
        if number not in candidates or _rank(rows[number]) != _rank(rows[at]) or _has_repeats(rows[number]):
            break
        at = number
    names, above, below = rows[at], rows[at - 1] if at else [], rows[at + 1] if at + 1 < len(rows) else []
    if _has_repeats(below) and _is_words(below) and not _is_units(below) and (_has_repeats(names) or "" in names[1:]):
        names, at = _joined(names, below), at + 1
    elif _has_repeats(names) and sum(map(bool, above)) > 1:
        names = _joined(above, names)
    units = rows[at + 1] if at + 1 < len(rows) and _is_units(rows[at + 1]) else []
    return Header(names, units, at + 1 + bool(units), bool(naming) or not isinstance(order_column, str))


def _names(row: list[str], column: str) -> bool:
    """Matching each cell is slow, and most rows do not even hold the name's first word."""
    return words(column).partition(" ")[0] in fold(tidy(" ".join(row))) and bool(matching([[x] for x in row], column))


def _has_clock(row: list[str]) -> bool:
    return any(CLOCK_NAME.fullmatch(words(cell)) for cell in row)


def _is_words(row: list[str]) -> bool:
    if any(re.search(WHOLE_DATE, cell) and re.search(r"\d:\d\d|^\d", cell) for cell in row):
        return False
    return _has_clock(row) or not any(kind_of(cell) == "n" for cell in row)


def _is_units(row: list[str]) -> bool:
    known = sum(spell_unit(cell) in KNOWN_UNITS | CONTEXT_UNITS for cell in row)
    return _is_words(row) and known > 0 and 2 * known >= sum(map(bool, row[1:]))


def _rank(row: list[str]) -> tuple[bool, int, bool, bool]:
    """An index column has no name, so the first cell always counts. InfluxDB's `#` lines are as wide as its header."""
    is_annotation = re.fullmatch("#(group|datatype|default)", row[0]) is not None
    return not is_annotation, sum(map(bool, row[1:])), _has_clock(row), not _is_units(row)


def _has_repeats(row: list[str]) -> bool:
    return len(set(filter(None, row))) < sum(map(bool, row))


def _joined(upper: list[str], lower: list[str]) -> list[str]:
    """Names under a row of machines, each of which spans the columns up to the next."""
    names, owner = [], ""
    for position, name in enumerate(lower):
        own = upper[position] if position < len(upper) else ""
        owner = own or owner
        names.append(name if CLOCK_NAME.fullmatch(words(name)) else f"{owner} {name}".strip() if name else own)
    return names
