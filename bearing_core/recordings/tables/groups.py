"""Which bearings each of a description's tables holds, and which tables can be read apart from the others."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from bearing_core.recordings.description import BearingEntry, DescriptionFile, check_entries
from bearing_core.recordings.tables.source import source_key


@dataclass(frozen=True)
class TableGroup:
    """Tables that hold whole machines."""

    tables: frozenset[int]
    """By their order in `entries_by_table`."""
    bearings: frozenset[str]
    """Those that it answers for, should its tables not show them."""


def entries_by_table(description: DescriptionFile) -> dict[tuple[object, ...], list[BearingEntry]]:
    top, entries = description.keys, description.entries
    check_entries(entries, description.uri)
    by_source: dict[tuple[object, ...], list[BearingEntry]] = defaultdict(list)
    # With a bearing_column, the top level's table has bearings of its own, described or not.
    if top.table and top.order_column and (top.bearing_column or not entries):
        by_source[source_key(top)] = []
    for entry in entries:
        by_source[source_key(entry)].append(entry)
    return by_source


def group_tables(description: DescriptionFile, known: Mapping[str, str | None], *, least: int) -> list[TableGroup]:
    """Groups of `least` bearings or more, as far as there are so many. `known` gives earlier bearings' machines."""
    from scipy.cluster.hierarchy import DisjointSet

    tables = list(entries_by_table(description).values())
    described = {entry.id for entries in tables for entry in entries}
    # Bearings with no entry come from the top level's table, which is the first.
    undescribed = {name: machine for name, machine in known.items() if name not in described}
    machines = [[entry.machine for entry in entries] for entries in tables]
    machines[0] += [description.keys.machine, *undescribed.values()]
    linked, first_table = DisjointSet(range(len(tables))), dict[str, int]()
    for table, names in enumerate(machines):
        for name in filter(None, names):
            linked.merge(table, first_table.setdefault(name, table))
    ids = [[entry.id for entry in entries] for entries in tables]
    ids[0] += undescribed
    groups: list[set[int]] = []
    size = least
    for together in linked.subsets():
        if size >= least:
            groups, size = [*groups, set()], 0
        groups[-1] |= together
        size += sum(len(machines[table]) for table in together)
    return [TableGroup(frozenset(group), frozenset().union(*(ids[table] for table in group))) for group in groups]
