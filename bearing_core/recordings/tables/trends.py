"""Datasets that are one table of trends. A row's values depend only on that row and earlier ones."""

from dataclasses import replace

import numpy as np
import pandas as pd

from bearing_core.domain.errors import InputError
from bearing_core.domain.life import Rejection
from bearing_core.recordings.clock import numbered_clock, timed_clock
from bearing_core.recordings.dataset import Dataset, Trend
from bearing_core.recordings.description import BearingEntry, DescriptionFile, check_entries
from bearing_core.recordings.listing import Listing, base_name, list_data, locate
from bearing_core.recordings.names import fold
from bearing_core.recordings.numbering import natural_key
from bearing_core.recordings.tables.cells import RAGGED, as_numbers, as_text, read_table
from bearing_core.recordings.tables.roles import choose_features, find_column
from bearing_core.recordings.timestamps import Times, find_stamp, parse_times, stamp_text

MAX_ORDER = 2.0**53


def open_trends(uri: str, description: DescriptionFile) -> Dataset:
    """Read the description's table. Rows that cannot be used become rejections."""
    table = locate(description.folder, description.keys.table[0])
    check_entries(description.entries, description.uri)
    try:
        return replace(_read_trends(table, description), uri=uri)
    except InputError as error:
        raise InputError(f"{table}: {error}") from None


def _read_trends(table: str, description: DescriptionFile) -> Dataset:
    keys = description.keys
    order_column, encoding = str(keys.order_column[0]), keys.encoding or "utf-8-sig"
    files = Listing(list_data(description.folder)).match(description.folder, keys.table[0]) if "*" in table else []
    parts = [read_table(uri, order_column=order_column, encoding=encoding) for uri in [f.uri for f in files] or [table]]
    cells = pd.concat(parts, ignore_index=True) if files else parts[0]
    reserved = [find_column(cells, order_column, "order_column")]
    if keys.bearing_column:
        reserved.append(find_column(cells, keys.bearing_column[0], "bearing_column"))
        # Joined exports repeat their header.
        cells = cells[as_text(cells[reserved[0]]) != reserved[0]]
    order = _order(cells[reserved[0]], day_first=keys.day_first)
    owners = as_text(cells[reserved[1]]) if keys.bearing_column else None
    members, notes = _members(description, owners, order)
    clocks = {entry.id: _clock(order.loc[rows], entry) for entry, rows in members}
    lives = [clock.drop_duplicates("snapshot")["age_seconds"] for clock in clocks.values()]
    features, levels, remarks = choose_features(cells, keys, reserved=reserved, lives=lives)
    features.loc[cells[RAGGED]] = np.nan
    trends, source, bearings = {}, base_name(table), []
    for entry, rows in members:
        trend = _trend(clocks[entry.id], features, levels=levels, source=source)
        unplaced = [
            Rejection(0, f"{source}, row {row}", f"{reserved[0]} is not a time or a number")
            for row in rows[order.loc[rows, "key"].isna()]
        ]
        loads = [find_column(cells, str(name), "load_columns") for name in entry.load_columns]
        conditions = trend.values[loads]
        if entry.speed_column is not None:
            speed = trend.values[find_column(cells, str(entry.speed_column), "speed_column")]
            conditions.insert(0, "rpm", speed * entry.speed_scale)
        trends[entry.id] = replace(
            trend,
            rejected=(*trend.rejected, *unplaced),
            conditions=conditions,
            velocity_columns=tuple(find_column(cells, name, "velocity_columns") for name in entry.velocity_columns),
        )
        limits = {find_column(cells, name, "limits"): pair for name, pair in entry.limits.items()}
        bearings.append(entry.model_copy(update={"limits": limits}).to_bearing(None))
        if clocks[entry.id].empty:
            if entry.life != "running" and rows.empty:
                raise InputError(f"it has no row of bearing {entry.table_id or entry.id!r}")
            notes.append(f"{entry.id}: the table has no row of it")
    return Dataset(
        description.name,
        table,
        tuple(bearings),
        {},
        trends,
        simulated=keys.simulated,
        notes=(*notes, *remarks),
    )


def _order(cells: pd.Series, *, day_first: bool | None) -> pd.DataFrame:
    """Each row's `key`, a number or a time, and for times whether it is `zoned`."""
    text = as_text(cells)
    numbers = as_numbers(cells, limit=np.inf)
    is_numeric = 2 * numbers.count() > (text != "").sum()
    # 20240301 and Unix times are numbers too.
    if is_numeric and not find_stamp(f"{numbers.dropna().iloc[0]:.0f}"):
        return pd.DataFrame({"key": numbers.where(numbers.abs() < MAX_ORDER)})
    if is_numeric:
        text = numbers.map(lambda number: _spelt(f"{number:.3f}".removesuffix(".000")))
    times = parse_times(text, day_first=day_first)
    if (missing := np.isnat(times.values)).any():
        times = parse_times(text.mask(missing, text[missing].map(_spelt)), day_first=day_first)
    if np.isnat(times.values).all():
        raise InputError(f"order_column {cells.name!r} holds neither numbers nor dates with their year")
    return pd.DataFrame({"key": times.values, "zoned": times.zoned}, index=cells.index)


def _spelt(text: str) -> str:
    """A time that is written as in a file name, in the usual spelling."""
    stamp = find_stamp(text)
    return stamp_text(stamp) if stamp and stamp[0] == text else ""


def _members(
    description: DescriptionFile, owners: pd.Series | None, order: pd.DataFrame
) -> tuple[list[tuple[BearingEntry, pd.Index]], list[str]]:
    """Each bearing with its rows. Those that have no entry take the top level's keys."""
    entries = description.entries
    if owners is None:
        if sum(entry.since is None and entry.until is None for entry in entries) > 1:
            raise InputError("bearing_column is missing: name the column that tells the bearings apart")
        only = description.keys.with_defaults(BearingEntry(id=description.name))
        return [(entry, order.index) for entry in entries or [only]], []
    folded = owners.map({name: fold(name) for name in owners.unique()})
    groups = dict(folded.groupby(folded).groups)
    nameless = groups.pop("", [])
    notes = [f"{len(nameless)} row(s) name no bearing, such as row {nameless[0]}"] if len(nameless) else []
    members = [(entry, groups.get(fold(entry.table_id or entry.id), order.index[:0])) for entry in entries]
    described = {fold(name) for entry in entries for name in (entry.id, entry.table_id) if name}
    for name in sorted(groups.keys() - described, key=natural_key):
        rows = groups[name]
        # A closing remark or a total has no time, and is no bearing.
        if order.loc[rows, "key"].notna().any():
            entry = BearingEntry.model_construct(id=owners[rows[0]])
            members.append((description.keys.with_defaults(entry), rows))
    if not any(len(rows) for _, rows in members):
        raise InputError("no row names a bearing")
    return members, notes


def _clock(order: pd.DataFrame, entry: BearingEntry) -> pd.DataFrame:
    """The clock of each row within the life, oldest first. Repeated rows share a snapshot."""
    order = order.dropna().sort_values("key", kind="stable")
    keys, first, positions = np.unique(order["key"].to_numpy(), return_index=True, return_inverse=True)
    try:
        if "zoned" in order:
            clock = timed_clock(Times(keys, order["zoned"].to_numpy()[first]), entry)
        else:
            clock = numbered_clock(keys, entry)
    except InputError as error:
        raise InputError(f"bearing {entry.id!r}: {error}") from None
    inside = np.isin(positions, clock.index)
    return clock.loc[positions[inside]].set_axis(order.index[inside])


def _trend(clock: pd.DataFrame, features: pd.DataFrame, *, levels: tuple[str, ...], source: str) -> Trend:
    """Keep each snapshot's first good row. Empty cells but the main level repeat the value before them."""
    values, main = features.loc[clock.index], levels[0]
    is_copy = pd.concat([clock["snapshot"], values], axis=1, ignore_index=True).duplicated()
    values = values[~is_copy]
    reasons = dict.fromkeys(values.index[values[main].isna()], f"{main} is empty or not a number")
    # Filled first, since a historian may log each column at its own times.
    values = values.ffill()[values[main].notna()]
    is_repeat = clock.loc[values.index, "snapshot"].duplicated()
    reasons |= dict.fromkeys(values.index[is_repeat], "it repeats an earlier row's time with other values")
    values = values[~is_repeat]
    gaps = values.isna()
    for row, name in gaps[gaps.any(axis=1)].idxmax(axis=1).items():
        reasons[row] = f"{name} has had no value yet; leave it out with `columns` if it is not needed"
    values = values.dropna()
    snapshots = clock["snapshot"].to_dict()
    rejected = tuple(
        Rejection(snapshots[row], f"{source}, row {row}", reasons[row]) for row in snapshots if row in reasons
    )
    return Trend(clock.loc[values.index].reset_index(drop=True), values.reset_index(drop=True), levels, rejected)
