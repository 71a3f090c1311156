"""A dataset as the store knows it: its old files may be gone, and some bearings with them."""

import os
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from bearing_core import filesystem
from bearing_core.domain.bearing import Bearing
from bearing_core.domain.errors import InputError
from bearing_core.recordings.dataset import Dataset, Trend
from bearing_core.recordings.discovery import open_dataset
from bearing_core.recordings.inspection import check_readable
from bearing_core.store.histories import Member, histories_name, read_roster, write_roster
from bearing_core.store.layout import Store


def open_fleet(
    data: str | os.PathLike[str],
    store: str,
    *,
    check: bool = False,
    tables: Collection[int] | None = None,
    partly: bool = False,
) -> Dataset:
    """The dataset. With `check`, a few files are read to see that it is usable, unless the store has archived it."""
    dataset = open_dataset(data, is_archived=True, tables=tables, partly=partly)
    try:
        is_archived = bool(_histories(Store(filesystem.absolute(store)), dataset).names())
    except OSError:  # opening the store will say what is wrong with it
        is_archived = False
    if dataset.missing and not is_archived:
        raise InputError(dataset.missing[0])
    if check and not is_archived and not dataset.unread:
        check_readable(dataset)
    return dataset


def with_absent(store: Store, dataset: Dataset, *, keep: bool = False) -> Dataset:
    """The dataset with the bearings that have no rows in its tables by now. With `keep`, the present ones are noted."""
    absent = absent_from(store, dataset)
    if keep and dataset.trends:
        note_members(_histories(store, dataset), members_of(dataset) + absent)
    return with_members(dataset, absent)


def absent_from(store: Store, dataset: Dataset) -> list[Member]:
    roster = read_roster(_histories(store, dataset)) if dataset.is_tabular else []
    return [member for member in roster if member.id not in dataset.trends]


def members_of(dataset: Dataset) -> list[Member]:
    """Waveforms have none, since their description names every bearing."""
    return [_member(bearing, dataset.trends[bearing.id]) for bearing in dataset.bearings if dataset.trends]


def note_members(histories: Store, members: list[Member]) -> None:
    if members != read_roster(histories):
        write_roster(histories, members)


def with_members(dataset: Dataset, absent: Sequence[Member]) -> Dataset:
    """The dataset with these bearings too, which have no rows."""
    clock = pd.DataFrame({"snapshot": np.empty(0, int), "age_seconds": np.empty(0)})
    trends = {
        each.id: Trend(clock, pd.DataFrame(), each.level_columns, velocity_columns=each.velocity_columns)
        for each in absent
    }
    return replace(dataset, bearings=(*dataset.bearings, *map(Member.build, absent)), trends=dataset.trends | trends)


def _member(bearing: Bearing, trend: Trend) -> Member:
    columns = {"level_columns": trend.level_columns, "velocity_columns": trend.velocity_columns}
    return Member.model_validate(bearing).model_copy(update=columns)


def _histories(store: Store, dataset: Dataset) -> Store:
    return store.at(histories_name(dataset.name, dataset.simulated, dataset.is_tabular))
