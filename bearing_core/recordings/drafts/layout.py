"""Guesses at how a table is laid out: its times, its bearings, its quantities and its quality."""

import re
from contextlib import suppress
from itertools import permutations

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bearing_core.domain.errors import InputError
from bearing_core.recordings.drafts.measures import is_measure_name, is_summary_name
from bearing_core.recordings.drafts.text import Key
from bearing_core.recordings.names import CLOCK_NAME, terms, words
from bearing_core.recordings.tables.cells import Cells, distinct
from bearing_core.recordings.tables.numbers import Numbers, as_numbers
from bearing_core.recordings.tables.order import Order, read_order
from bearing_core.recordings.tables.source import GOOD_QUALITY
from bearing_core.recordings.timestamps import AmbiguousDate, ZoneNeeded, find_day_first, without_zones

JUDGED_ROWS = 5000
LONGEST_RECORDING = np.timedelta64(30, "m")
TIME_OF_DAY = r"(\d{4}-\d\d-\d\d )?\d\d?:\d\d(:\d\d([.,]\d+)?)?( ?[AaPp][Mm])?"
# As a number, a date or a Unix time has at least eight digits.
SHORT_NUMBER = r"^ *[+-]?\d{1,7}([.,]\d+)?([eE]-\d+)? *$"
DATE_PARTS = ("year", "month", "day", "hour", "minute", "second")
SERIAL_DATES = (36_000, 55_000)
SECONDS_IN = {"day": 86400, "date": 86400, "hour": 3600, "min": 60, "sec": 1}
ID_NAME = re.compile(
    r"\b(id|tag|tagname|asset|bearing|machine|sensor|device|pump|motor|fan|equipment|point|location|position|"
    r"node|name|serial|mac|turbine|maschine|lager|anlage|messstelle|engine)\b"
)
LABEL_NAME = re.compile(
    r"\b(state|status|label|class|fault|failure|comments?|notes?|remarks?|operator|user|shift|units?|uom|mode|alarm|"
    r"severity|zone|result|table|weekday|month|condition|health|description|file|filename|running|stage|split)\b"
)
QUALITY_NAME = re.compile(r"\b(quality|qual|qualität|q|valid|validity)\b")
QUANTITY_NAME = re.compile(r"field|quantity|parameter|metric|variable|signal|measure|measurand|feature|key")
VALUE_NAME = re.compile(r"((numeric|tag|float|double|avg|mean) )?(value|val|reading|wert|messwert|valeur|valor|valore)")

Rank = tuple[float, bool, int]


def guess_order(cells: Cells) -> list[Key]:
    """`order_column` and what is needed to read it. Nothing if the rows look like the points of one recording."""
    rows = np.arange(0, len(cells), len(cells) // JUDGED_ROWS + 1)
    sample = [column.take(rows) for column in cells.columns]
    is_summary = any(map(is_summary_name, cells.names))
    named = [words(name) for name in cells.names]
    parts = [named.index(part) for part in DATE_PARTS if part in named]
    possible = {at: column for at, column in enumerate(sample) if not _is_short_numbers(column)}
    times = [at for at, column in possible.items() if _is_time_of_day(column)]
    dates = {at: order for at, column in possible.items() if (order := _try_order([column], cells.names[at]))}
    candidates: dict[tuple[int, ...], Order] = {(at,): order for at, order in dates.items()}
    joined = [(date, time) for date in dates for time in times if date != time]
    for positions in [*joined, *([tuple(parts)] if {"year", "month", "day"} <= set(named) else [])]:
        if order := _try_order([sample[at] for at in positions], "time"):
            candidates[positions] = order
    if candidates:
        best = max(candidates, key=lambda positions: (len(np.unique(candidates[positions].keys)), -len(positions)))
        known = np.unique(candidates[best].keys[candidates[best].is_known])
        is_slow = len(known) > max(1, len(cells) / 20) and np.median(np.diff(known)) >= np.timedelta64(1, "s")
        if is_summary or is_slow or known[-1] - known[0] > LONGEST_RECORDING:
            keys = [
                cells.names[at] if cells.names[at] and cells.names.count(cells.names[at]) == 1 else at for at in best
            ]
            return [Key("order_column", keys if len(keys) > 1 else keys[0]), *_date_keys(cells, best)]
    return _numbered_order(cells, is_summary=is_summary)


def _is_short_numbers(column: pa.Array) -> bool:
    """Most columns of a wide table are, and this is far quicker than trying to read them as times."""
    if not (pa.types.is_string(column.type) or pa.types.is_floating(column.type) or pa.types.is_integer(column.type)):
        return False
    return bool(pc.all(pc.match_substring_regex(column.cast(pa.string()), SHORT_NUMBER), min_count=0).as_py())


def _is_time_of_day(column: pa.Array) -> bool:
    if pa.types.is_duration(column.type):
        return True
    text, places = distinct(column)
    return bool(text.str.fullmatch(TIME_OF_DAY).to_numpy()[places].mean() > 0.5)


def _try_order(columns: list[pa.Array], name: str) -> Order | None:
    """The times in these columns, read in any way that works."""
    plain = [without_zones(each)[0] if each.type == pa.string() else each for each in columns]
    with suppress(InputError):
        order = read_order(plain, name, day_first=True, timezone=None)
        # A serial number may look like a Unix time, but it does not move.
        if order.zoned is not None and order.is_known.mean() > 0.5 and not ID_NAME.search(terms(name)):
            return order
    return None


def _date_keys(cells: Cells, positions: tuple[int, ...]) -> list[Key]:
    keys, (text, _) = [], distinct(cells.columns[positions[0]])
    try:
        if (day_first := find_day_first(text)) is not None:
            keys.append(Key("day_first", day_first))
    except AmbiguousDate:
        keys.append(Key("day_first", True, f"required: false if the month is first in {text.iloc[0]}", is_set=False))
    try:
        first = [cells.columns[at][:JUDGED_ROWS] for at in positions]
        zoned = read_order(first, "", day_first=True, timezone=None).zoned
    except ZoneNeeded as error:
        return [*keys, Key("timezone", "Europe/Berlin", f"required: {error}", is_set=False)]
    if zoned is not None and not zoned.any():
        keys.append(Key("timezone", "Europe/Berlin", "where the times were taken, if they are local", is_set=False))
    return keys


def _numbered_order(cells: Cells, *, is_summary: bool) -> list[Key]:
    """Seconds and counters also order a waveform's points, so they count only beside statistics such as RMS."""
    for name, column in zip(cells.names, cells.columns, strict=True):
        if pa.types.is_duration(column.type) and is_summary:
            return [Key("order_column", name)]
        if CLOCK_NAME.fullmatch(words(name)) and _is_numeric(found := numbers_in(cells, name)):
            low, high = np.nanmin(found.values), np.nanmax(found.values)
            unit = re.sub(r"^.*[(\[_ ]h\W*$", "hour", re.sub(r"^.*[(\[_ ]s\W*$", "sec", name.lower()))
            seconds = next((each for word, each in SECONDS_IN.items() if word in unit), None)
            # A spreadsheet's dates are days since 1900.
            seconds = seconds or (86400 if SERIAL_DATES[0] < low <= high < SERIAL_DATES[1] else None)
            if is_summary or (seconds and seconds >= 3600 and high - low > 1):
                remark = f"{'CHECK' if seconds else 'required'}: the seconds in 1 of {name}"
                return [Key("order_column", name), Key("interval_seconds", seconds or 60, remark, bool(seconds))]
    return []


def numbers_in(cells: Cells, name: str) -> Numbers:
    column = cells.columns[cells.positions[name][0]]
    return as_numbers(column, name, mark=None, has_semicolons=True, limit=np.inf)


def _is_numeric(numbers: Numbers) -> bool:
    return bool(2 * np.count_nonzero(~np.isnan(numbers.values)) > numbers.filled)


def guess_layout(cells: Cells, order_at: list[int]) -> list[Key]:
    """The keys for quality, for a long table's quantities, and for the column that tells the bearings apart."""
    names = [
        name for at, name in enumerate(cells.names) if name and at not in order_at and len(cells.positions[name]) == 1
    ]
    numeric = dict.fromkeys(name for name in names if _is_numeric(numbers_in(cells, name)))
    worded = [name for name in names if name not in numeric or _is_numbering(cells, name)]
    texts = {name: distinct(cells.column(name)) for name in worded}
    keys = _quality(cells, names)
    taken = {key.value for key in keys[:1]}
    labels = {
        name: places
        for name, (text, places) in texts.items()
        if name not in taken
        and (text != "").to_numpy()[places].mean() > 0.9
        and len(text) - 1 <= max(len(cells) / 2, 1)
        and not CLOCK_NAME.fullmatch(words(name))
        and not text[:1].str.contains(r"\d:\d\d:\d\d$|\d:\d\d:\d\d[.Z+]").any()
    }
    measured = [name for name in numeric if name not in labels and name not in taken]
    values = [name for name in measured if VALUE_NAME.fullmatch(words(name))] or measured * (len(measured) == 1)
    shares = {name: texts[name][0][:-1][:JUDGED_ROWS].map(is_measure_name).mean() for name in labels}
    quantities = [
        name
        for name in labels
        if (shares[name] >= 0.5 and not re.search(r"\b(units?|uom)\b", terms(name)))
        or QUANTITY_NAME.fullmatch(words(name))
    ]
    series = pd.factorize(pd.MultiIndex.from_arrays([distinct(cells.columns[at])[1] for at in order_at]))[0]
    if values and quantities:
        quantity = max(quantities, key=lambda name: (len(texts[name][0]) > 2, shares[name]))
        if VALUE_NAME.fullmatch(words(values[0])) or not is_summary_name(values[0]):
            keys += [Key("quantity_column", quantity), Key("value_column", values[0])]
            series = _paired(series, labels.pop(quantity))
    if owners := _owners(labels, series):
        keys.append(Key("bearing_column", owners if len(owners) > 1 else owners[0]))
    return keys


def _is_numbering(cells: Cells, name: str) -> bool:
    """Whether a column of numbers is `Sensor ID` or `Pump no`, and not `Pump flow`."""
    last = re.sub(r" (no|nr|number)$", "", terms(name)).rpartition(" ")[2]
    return bool(ID_NAME.fullmatch(last) and np.all(np.nan_to_num(numbers_in(cells, name).values) % 1 == 0))


def _quality(cells: Cells, names: list[str]) -> list[Key]:
    found = []
    for name in (name for name in names if QUALITY_NAME.search(terms(name)) or words(name) == "status"):
        text, places = distinct(cells.column(name))
        is_good = text.str.lower().str.fullmatch(GOOD_QUALITY).any()
        # A status of Good or Bad is the historian's. One of OK or Alarm is a verdict, and its rows count.
        is_historians = words(name) == "status" and text.str.fullmatch(r"(?i)(good|bad|uncertain).*|").all()
        if (QUALITY_NAME.search(terms(name)) and len(text) < 30) or is_historians:
            usual = text.iloc[np.bincount(places).argmax()]
            codes = [] if is_good else [Key("good_quality", [usual], "CHECK: the values that mean good")]
            found += [[Key("quality_column", name), *codes]] if usual or is_good else []
    # Several belong to the bearings of a wide table.
    return found[0] if len(found) == 1 else []


def _paired(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return pd.factorize(first.astype(np.int64) * (second.max() + 1) + second)[0]


def _owners(labels: dict[str, np.ndarray], series: np.ndarray) -> list[str]:
    """The one or two columns that leave the fewest rows sharing a time. Of equals, one that is named like an id."""

    def rank(names: tuple[str, ...]) -> Rank:
        pairs = series
        for name in names:
            pairs = _paired(pairs, labels[name])
        is_id = all(ID_NAME.search(terms(name)) for name in names)
        return round((pairs.max() + 1) / len(series), 1), is_id, len(np.unique(labels[names[0]]))

    bare = round((series.max() + 1) / len(series), 1)
    ranks: dict[tuple[str, ...], Rank] = {(name,): rank((name,)) for name in labels}
    ranks = {names: found for names, found in ranks.items() if found[0] > bare or _may_own(names[0], labels)}
    if not ranks:
        return []
    best: tuple[str, ...] = max(ranks, key=ranks.__getitem__)
    if ranks[best][0] < 0.9:
        pairs: dict[tuple[str, ...], Rank] = {
            pair: rank(pair) for pair in permutations(list(labels)[:8], 2) if best[0] in pair
        }
        if pairs and max(pairs.values())[0] > ranks[best][0]:
            best = max(pairs, key=pairs.__getitem__)
    return [name for name in labels if name in best]


def _may_own(name: str, labels: dict[str, np.ndarray]) -> bool:
    """Bearings need not share their times. Then only its name tells their column from a label."""
    is_id = ID_NAME.search(terms(name)) is not None
    return not LABEL_NAME.search(terms(name)) and (is_id or len(np.unique(labels[name])) > 1)
