"""Each waveform's speed and load, from `conditions_table`."""

import numpy as np

from bearing_core.domain.errors import InputError
from bearing_core.recordings.dataset import SnapshotFile
from bearing_core.recordings.description import BearingEntry
from bearing_core.recordings.tables.rows import carried, in_order, read_values
from bearing_core.recordings.tables.source import Source
from bearing_core.recordings.timestamps import parse_times


def with_conditions(files: tuple[SnapshotFile, ...], source: Source, entry: BearingEntry) -> tuple[SnapshotFile, ...]:
    """`files`, each with the newest values at or before it. One that is older than every row has none."""
    names = {name: name for name in (source.find(each, "load_columns") for each in entry.load_columns)}
    if entry.speed_column is not None:
        names = {"rpm": source.find(entry.speed_column, "speed_column"), **names}
    for name in names.values():
        if np.isnan(source.numbers(name).values).all():
            raise InputError(f"column {name!r} is not numeric")
    rows, _ = in_order(source, source.holding(source.rows_of(entry.table_id or [entry.id]), list(names.values())))
    if not files or not len(rows):
        return files
    values, _ = read_values(source, entry, rows, list(names.values()))
    newest = np.searchsorted(source.order.keys[rows], _keys(files, source, rows), side="right") - 1
    found = {title: np.where(newest < 0, np.nan, carried(values[name], newest)) for title, name in names.items()}
    if entry.speed_column is not None:
        found["rpm"] = np.abs(found["rpm"]) * entry.speed_scale
    return tuple(
        file._replace(conditions=tuple((title, x) for title, x in zip(found, row, strict=True) if not np.isnan(x)))
        for file, row in zip(files, np.transpose(list(found.values())).tolist(), strict=True)
    )


def _keys(files: tuple[SnapshotFile, ...], source: Source, rows: np.ndarray) -> np.ndarray:
    """The files' places in the table's order."""
    zoned = source.order.zoned
    if zoned is None:
        return np.array([file.snapshot for file in files])
    if files[0].time is None:
        raise InputError("its rows have times, but the files have only numbers: make order_column the file's number")
    times = parse_times([file.time or "" for file in files], day_first=None)
    if times.zoned[-1] != zoned[rows[-1]]:
        raise InputError("either its times or the files' have a zone, but not both: set timezone")
    return times.values
