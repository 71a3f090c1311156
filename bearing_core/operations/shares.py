"""A large fleet in shares, each of which one process opens and judges by itself."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from math import ceil

from bearing_core.domain.bearing import Bearing
from bearing_core.domain.errors import InputError
from bearing_core.monitoring.fleet import absent_from, members_of, note_members, open_fleet, with_members
from bearing_core.operations.judging import Judge, Judged, machine_of
from bearing_core.recordings.discovery import description_of
from bearing_core.recordings.tables.groups import TableGroup, group_tables
from bearing_core.store.codec import digest
from bearing_core.store.histories import Member, histories_name, read_roster
from bearing_core.store.layout import Store

LARGE_FLEET = 500
"""With more bearings than this, a cycle takes longer than reaching workers does."""
SHARE_BEARINGS = 200


@dataclass(frozen=True)
class Share:
    """Some machines of a fleet, and the cycle that judges them."""

    data: str
    store: str
    now: datetime
    horizon_hours: float | None
    description: str
    group: TableGroup | None
    """The tables to read. None for waveforms, whose listing is read whole."""
    part: int = 0
    parts: int = 1
    """Of the machines that those hold."""

    def holds(self, bearing: Bearing) -> bool:
        # By name and not by place, since two parts may read different exports.
        return int(digest(machine_of(bearing)), 16) % self.parts == self.part


@dataclass(frozen=True)
class JudgedShare:
    judged: Judged
    members: list[Member]
    """Its part of the roster."""
    has_read: bool
    """Whether any of its input could be read."""


Spreader = Callable[[Sequence[Share]], list[JudgedShare]]


def cut_fleet(data: str, store: str, now: datetime, horizon_hours: float | None) -> list[Share]:
    """Empty for a small fleet. Only the description and the roster are read."""
    if (description := description_of(data)) is None:
        return []
    keys, roster = description.keys, []
    with suppress(OSError):  # opening the store will say what is wrong with it
        roster = read_roster(_histories(store, description.name, keys.simulated)) if keys.has_trends else []
    if max(len(keys.bearing), len(roster)) <= LARGE_FLEET:
        return []
    known = {member.id: member.machine for member in roster}
    groups = group_tables(description, known, least=SHARE_BEARINGS) if keys.has_trends else [None]
    return [Share(data, store, now, horizon_hours, description.uri, group) for group in groups]


def for_threads(shares: Sequence[Share], threads: int) -> list[Share]:
    """Enough shares to keep them all busy. Each part of a share reads all of that share's input."""
    parts = ceil(threads / len(shares))
    return [replace(share, part=part, parts=parts) for share in shares for part in range(parts)]


def judge_share(share: Share, *, workers: int | None) -> JudgedShare:
    store, group = Store(share.store), share.group
    # Tables with no usable row are only bad data, since the other shares' may have some.
    tables = group.tables if group else None
    dataset = open_fleet(share.data, share.store, check=group is None, tables=tables, partly=True)
    absent = [member for member in absent_from(store, dataset) if group and member.id in group.bearings]
    members = members_of(dataset) + absent
    judge = Judge(store, with_members(dataset, absent), share.now, share.horizon_hours, only=share.holds)
    judged = judge.run(workers=workers)
    return JudgedShare(judged, [member for member in members if member.id in judged.tiles], bool(dataset.bearings))


def join_shares(store: Store, results: Sequence[JudgedShare]) -> Judged:
    """What they come to together. The roster is brought up to date."""
    shares = [result.judged for result in results]
    unread = tuple(dict.fromkeys(reason for each in shares for reason in each.unread))
    if unread and not any(result.has_read for result in results):
        raise InputError(unread[0])
    data = replace(shares[0].data, notes=tuple(dict.fromkeys(note for each in shares for note in each.data.notes)))
    if members := [member for result in results for member in result.members]:
        note_members(_histories(store.uri, data.name, data.simulated), members)
    tiles = {name: tile for each in shares for name, tile in each.tiles.items()}
    return Judged(data, shares[-1].model, tiles, [event for each in shares for event in each.events], unread)


def _histories(store: str, dataset: str, simulated: bool) -> Store:
    return Store(store).at(histories_name(dataset, simulated, True))
