"""Datasets that are tables of trends."""

from collections.abc import Collection, Iterator
from dataclasses import replace

import numpy as np

from bearing_core.domain.bearing import Bearing
from bearing_core.domain.errors import InputError
from bearing_core.recordings.clock import span_of
from bearing_core.recordings.dataset import Dataset, Trend
from bearing_core.recordings.description import BearingEntry, Defaults, DescriptionFile
from bearing_core.recordings.listing import Listing, locate
from bearing_core.recordings.names import fold
from bearing_core.recordings.numbering import natural_key
from bearing_core.recordings.tables.groups import entries_by_table
from bearing_core.recordings.tables.roles import Chooser, Roles
from bearing_core.recordings.tables.rows import build_trend
from bearing_core.recordings.tables.source import Source, open_source, source_key

ROLE_KEYS = ("columns", "level_columns", "velocity_columns", "limits", "speed_column", "load_columns")


def open_trends(uri: str, description: DescriptionFile, only: Collection[int] | None, partly: bool) -> Dataset:
    """Read the description's tables, or `only` some, by their order.

    Rows that cannot be used become rejections. With `partly`, a table that cannot is left out, with the reason.
    """
    top = description.keys
    bearings, trends, notes, missing, unread = [], {}, list[str](), [], []
    listings: dict[str, Listing] = {}
    for position, (key, members) in enumerate(entries_by_table(description).items()):
        if only is not None and position not in only:
            continue
        keys: Defaults = members[0] if members else top
        table = locate(description.folder, keys.table[0])
        try:
            source = open_source(description.folder, keys, listings)
            if key == source_key(top):
                members += _undescribed(source, description, notes)
            found = list(_read_members(source, members, notes))
        except InputError as error:
            unread.append(f"{table}: {error}")
            if not partly:
                raise InputError(unread[0]) from None
            continue
        for bearing, trend in found:
            bearings.append(bearing)
            trends[bearing.id] = trend
            if bearing.life not in ("running", "removed") and trend.clock.empty and not trend.rejected:
                missing.append(f"{table}: it has no row of bearing {bearing.id!r}")
    notes = list(dict.fromkeys(notes))
    return Dataset(
        description.name,
        uri,
        tuple(bearings),
        {},
        trends,
        simulated=top.simulated,
        notes=tuple(notes),
        missing=tuple(missing),
        unread=tuple(unread),
    )


def _undescribed(source: Source, description: DescriptionFile, notes: list[str]) -> list[BearingEntry]:
    """An entry with the top level's keys for each bearing that has none."""
    top = description.keys
    if not top.bearing_column:
        return [] if top.bearing else [top.with_defaults(BearingEntry(id=description.name))]
    if "" in source.owners:
        nameless = source.owners[""]
        notes.append(f"{len(nameless)} row(s) name no bearing, such as {source.cells.places(nameless[:1])[0]}")
    described = {"", *(entry.id for entry in top.bearing)}
    described.update(name for entry in top.bearing for name in source.owners_named(entry.table_id or [entry.id]))
    # A closing remark or a total has no time, and is no bearing.
    is_known = source.order.is_known
    found = sorted((name for name, rows in source.owners.items() if name and is_known[rows].any()), key=natural_key)
    spellings: dict[str, str] = {}
    for name in found:
        if (other := spellings.setdefault(fold(name), name)) != name and not {name, other} <= described:
            notes.append(f"{other!r} and {name!r} count as two bearings; if they are one, list both in its table_id")
    template = top.with_defaults(BearingEntry(id="template"))
    return [template.model_copy(update={"id": name}) for name in found if name not in described]


def _read_members(source: Source, members: list[BearingEntry], notes: list[str]) -> Iterator[tuple[Bearing, Trend]]:
    if not source.order.is_known.any():
        raise InputError(f"it has no usable row: {source.order_name} is empty")
    chooser = Chooser(source, members)
    whole = [entry for entry in members if entry.since is None and entry.until is None]
    if not source.keys.bearing_column and not chooser.is_wide and len(whole) > 1:
        raise InputError(
            "bearing_column is missing: name the column that tells the bearings apart, "
            "or give each bearing its own level_columns"
        )
    rows = [source.rows_of(entry.table_id or [entry.id]) for entry in members]
    if not np.any(list(map(len, rows))) and all(entry.life == "running" for entry in members):
        raise InputError("no row names a bearing")
    chosen: dict[str, Roles] = {}
    for entry, own in zip(members, rows, strict=True):
        asked = repr([entry.id if chooser.is_wide else "", *(getattr(entry, key) for key in ROLE_KEYS)])
        roles = chosen[asked] = chosen.get(asked) or chooser.roles(entry)
        try:
            trend = build_trend(source, entry, roles, own, is_wide=chooser.is_wide)
        except InputError as error:
            raise InputError(f"bearing {entry.id!r}: {error}") from None
        if trend.clock.empty and not trend.rejected:
            notes.append(f"{entry.id}: the table has no row of it")
        limits = {roles.features[name]: pair for name, pair in roles.limits.items()}
        span = span_of(entry, is_timed=source.order.zoned is not None)
        span = replace(span, interval_seconds=1) if source.order.is_seconds else span
        yield replace(entry.model_copy(update={"limits": limits}).to_bearing(None), span=span), trend
    notes += chooser.notes
