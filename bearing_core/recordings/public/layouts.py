"""Recognise XJTU-SY, PRONOSTIA and IMS by their folder and file names."""

import re
from collections import defaultdict
from datetime import datetime

from bearing_core import filesystem
from bearing_core.domain.bearing import Bearing, Sensor
from bearing_core.filesystem import ListedFile
from bearing_core.recordings.clock import gap_notes
from bearing_core.recordings.dataset import Dataset, SnapshotFile
from bearing_core.recordings.listing import base_name
from bearing_core.recordings.public.facts import (
    IMS_GEOMETRY,
    IMS_POINTS,
    IMS_RPM,
    IMS_TESTS,
    PRONOSTIA,
    XJTU_SY,
    NumberedSet,
)

IMS_NAME = re.compile(r"(\d{4}(?:\.\d\d){5})(?:\.txt)?", re.IGNORECASE)


def recognise(uri: str, listed: list[ListedFile]) -> list[Dataset]:
    """Each public data set that has files in the listing."""
    folders = defaultdict(list)
    for file in listed:
        folders[file.uri.rpartition("/")[0]].append(file)
    found = [_numbered(uri, folders, XJTU_SY), _numbered(uri, folders, PRONOSTIA), _ims(uri, listed)]
    return [dataset for dataset in found if dataset.bearings]


def numbered_bearing(facts: NumberedSet, bearing_id: str, *, failed: bool) -> Bearing:
    """A bearing as published. In each condition, bearings 1 and 2 train and the others test."""
    condition, number = map(int, re.findall(r"\d+", bearing_id))
    name, rpm = facts.conditions[condition - 1]
    return Bearing(
        id=bearing_id,
        unit=bearing_id,
        life="failed" if failed else "running",
        fault=facts.lives[bearing_id][1],
        split="train" if number <= 2 else "test",
        condition=name,
        rpm=rpm,
        geometry=facts.geometry,
        sensor=facts.sensor,
    )


def _numbered(uri: str, folders: dict[str, list[ListedFile]], facts: NumberedSet) -> Dataset:
    pattern = re.compile(facts.file_pattern, re.IGNORECASE)
    copies: dict[str, list[dict[int, ListedFile]]] = defaultdict(list)
    for folder, entries in folders.items():
        bearing_id = base_name(folder).capitalize()
        if bearing_id in facts.lives:
            numbered = {int(name[1]): file for file in entries if (name := pattern.fullmatch(base_name(file.uri)))}
            if numbered and (facts is not XJTU_SY or _is_xjtu_sy(folder, list(numbered.values()))):
                copies[bearing_id].append(numbered)
    bearings, files, notes = [], {}, []
    for bearing_id, found in sorted(copies.items()):
        # PRONOSTIA's Test_set holds the lives of Full_Test_Set, cut short.
        numbered = max(found, key=lambda copy: (max(copy), len(copy)))
        numbers, last = sorted(numbered), facts.lives[bearing_id][0]
        bearings.append(numbered_bearing(facts, bearing_id, failed=last in numbered))
        files[bearing_id] = tuple(
            SnapshotFile(number, *numbered[number], max(number - 1, 0) * facts.interval_seconds, None)
            for number in numbers
        )
        if len(found) > 1:
            notes.append(f"{bearing_id}: found in {len(found)} folders; only the longest life is used")
        if last not in numbered:
            notes.append(f"{bearing_id}: its published last file, {last}, is not here, so it counts as running")
        notes += gap_notes(bearing_id, numbers)
    complete = all(
        [file.snapshot for file in files.get(bearing_id, ())] == list(range(1, last + 1))
        for bearing_id, (last, _) in facts.lives.items()
    )
    return _dataset(facts.title, uri, bearings, files, notes, complete=complete)


def _is_xjtu_sy(folder: str, files: list[ListedFile]) -> bool:
    """`Bearing1_1/1.csv` could be anyone's, so it takes the condition's folder or XJTU-SY's header too."""
    parent = base_name(folder.rpartition("/")[0]).lower()
    if any(parent == name.lower() for name, _ in XJTU_SY.conditions):
        return True
    largest = max(files, key=lambda file: file.size)
    return b"horizontal_vibration_signals" in filesystem.read(largest.uri, limit=1024).lower()


def _ims_time(name: str) -> datetime | None:
    try:
        return datetime.strptime(name, "%Y.%m.%d.%H.%M.%S")
    except ValueError:
        return None


def _ims(uri: str, listed: list[ListedFile]) -> Dataset:
    """The dates in the names tell the three tests apart, whatever their folders are called."""
    named = {name[1]: file for file in listed if (name := IMS_NAME.fullmatch(base_name(file.uri)))}
    bearings, files, notes, whole_tests = [], {}, [], 0
    for title, test in IMS_TESTS.items():
        times = {name: time for name in sorted(named) if name.startswith(test.months) and (time := _ims_time(name))}
        if not times:
            continue
        start = min(time for time in (*times.values(), _ims_time(test.first_file)) if time)
        snapshots = tuple(
            SnapshotFile(position, *named[name], (time - start).total_seconds(), time.isoformat())
            for position, (name, time) in enumerate(times.items(), start=1)
        )
        ended = test.last_file in times
        whole_tests += ended and len(times) == test.files
        if not ended:
            notes.append(f"{title}: its last file, {test.last_file}, is not here, so its bearings count as running")
        for number in range(1, 5):
            bearing_id = f"{title}_Bearing{number}"
            channels = range((number - 1) * test.channels_per_bearing, number * test.channels_per_bearing)
            files[bearing_id] = snapshots
            bearings.append(
                Bearing(
                    id=bearing_id,
                    unit=title,  # one shaft and one end time, so no bearing may teach its neighbour's model
                    life="failed" if ended and number in test.faults else "running",
                    fault=test.faults.get(number),
                    condition="2000rpm6000lb",
                    rpm=IMS_RPM,
                    geometry=IMS_GEOMETRY,
                    sensor=Sensor(float(IMS_POINTS), tuple(channels), points=IMS_POINTS, unit_stated=True),
                    machine=title,
                )
            )
    return _dataset("IMS", uri, bearings, files, notes, complete=whole_tests == len(IMS_TESTS))


def _dataset(
    title: str,
    uri: str,
    bearings: list[Bearing],
    files: dict[str, tuple[SnapshotFile, ...]],
    notes: list[str],
    *,
    complete: bool,
) -> Dataset:
    return Dataset(
        title.lower(), uri, tuple(bearings), files, {}, published=title, complete=complete, notes=tuple(notes)
    )
