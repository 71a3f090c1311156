"""From file names to snapshots: by the time in each name, else by its last number, else in natural order."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from bearing_core.domain.errors import InputError
from bearing_core.filesystem import ListedFile
from bearing_core.recordings.clock import SECOND, numbered_clock, timed_clock
from bearing_core.recordings.dataset import SnapshotFile
from bearing_core.recordings.description import BearingEntry
from bearing_core.recordings.formats.readers import reader_of
from bearing_core.recordings.listing import WILDCARD, base_name
from bearing_core.recordings.survey import TRIED_FILES, time_inside
from bearing_core.recordings.timestamps import Times, find_stamp, localise, parse_times, stamp_text

SUFFIX = re.compile(r"\.[A-Za-z]\w*$")
LAST_NUMBER = re.compile(r"(?<!\d)([0-9]{1,15})\D*$")
DATE_AND_HOUR = re.compile(r"(?<!\d)(19|20)\d\d[-_./]?(0[1-9]|1[0-2])[-_./]?[0-3]\d(?P<gap>[T_\-. /]?)([01]\d|2[0-3])$")
DATE_FOLDERS = 3
"""Year, month and day."""


def natural_key(text: str) -> list[tuple[int, str]]:
    """A sort key that puts 2 before 10."""
    return [(int(number or -1), rest) for number, rest in re.findall(r"([0-9]*)([^0-9]*)", text.casefold())]


def number_files(files: Sequence[ListedFile], entry: BearingEntry) -> tuple[tuple[SnapshotFile, ...], list[str]]:
    """The snapshots of `entry`, oldest first, and the names that fit no place among them."""
    files = sorted(files)
    names = _own_parts(files, entry.files)
    placed, times = _times(names, entry)
    is_series = len(files) > 1 or reader_of(files[0].uri).states_unit
    if times is None and entry.interval_seconds is None and entry.life != "none" and is_series:
        placed, times = _times_inside(files, entry)
    if times is not None:
        times = localise(times, entry.timezone) if entry.timezone else times
        keys = times.values
    else:
        found = [LAST_NUMBER.search(base_name(name)) for name in names]
        placed = [index for index, number in enumerate(found) if number]
        keys = np.array([int(number[1]) for number in found if number], np.int64)
    # A test recording has no history, so its files need no numbers of their own.
    if not placed or (entry.life == "none" and len(np.unique(keys)) < len(files)):
        placed = sorted(range(len(files)), key=lambda index: natural_key(files[index].uri))
        keys, times = np.arange(1, len(files) + 1), None
    order = np.argsort(keys, kind="stable")
    ordered = [files[placed[index]] for index in order]
    for index in np.flatnonzero(keys[order][1:] == keys[order][:-1])[:1]:
        raise InputError(
            f"{ordered[index].uri} and {ordered[index + 1].uri} are both snapshot {keys[order][index]}; "
            "remove or rename one, or narrow `files`"
        )
    clock = numbered_clock(keys[order], entry) if times is None else timed_clock(times.take(order), entry)
    unplaced = sorted(set(range(len(files))) - set(placed))
    return _snapshot_files(ordered, clock), [base_name(files[index].uri) for index in unplaced]


def _snapshot_files(files: Sequence[ListedFile], clock: pd.DataFrame) -> tuple[SnapshotFile, ...]:
    """Join files to a clock that is indexed by their positions."""
    times = clock["time"].tolist() if "time" in clock else [None] * len(clock)
    rows = zip(clock.index.tolist(), clock["snapshot"].tolist(), clock["age_seconds"].tolist(), times, strict=True)
    return tuple(SnapshotFile._make((snapshot, *files[row], age, time, ())) for row, snapshot, age, time in rows)


def _own_parts(files: Sequence[ListedFile], patterns: Sequence[str]) -> list[str]:
    """Each file's name without its suffix, after any folders that a wildcard stands for."""
    folders, tails = 0, []
    for pattern in patterns:
        _, *rest = WILDCARD.split(pattern.replace("\\", "/"))
        folders = max(folders, DATE_FOLDERS if "**" in pattern else "".join(rest).count("/"))
        # In `*_ch1.csv`, the 1 is every file's, and numbers none of them.
        if rest and re.match(r"[^\d./]", rest[-1]):
            tails.append(re.escape(rest[-1]) + "$")
    ending = re.compile("|".join([*tails, SUFFIX.pattern]), re.IGNORECASE)
    return [ending.sub("", "/".join(file.uri.split("/")[-1 - folders :])) for file in files]


def _times(names: list[str], entry: BearingEntry) -> tuple[list[int], Times | None]:
    """The positions of the names that are timestamps, and their times; None if the names are numbered."""
    names = _with_minutes(names, entry)
    stamps = {
        index: stamp
        for index, name in enumerate(names)
        if (stamp := find_stamp(base_name(name)) or ("/" in name and find_stamp(name)))
    }
    if not stamps or 2 * len(stamps) < len(names):
        return [], None
    times = parse_times([stamp_text(stamp) for stamp in stamps.values()], day_first=entry.day_first)
    valid = np.flatnonzero(~np.isnat(times.values))
    if not len(valid) or _is_date_and_counter(list(stamps.values()), times, entry):
        return [], None
    placed = list(stamps)
    return [placed[index] for index in valid], times.take(valid)


def _times_inside(files: Sequence[ListedFile], entry: BearingEntry) -> tuple[list[int], Times | None]:
    """The same for files that state their own time, as instruments' do."""
    first = [file for file in files if file.size and reader_of(file.uri).read_time][:TRIED_FILES]
    if not any(time_inside(file, entry.encoding) for file in first):
        return [], None
    texts = [time_inside(file, entry.encoding) for file in files]
    times = parse_times(texts, day_first=entry.day_first, timezone=entry.timezone)
    valid = np.flatnonzero(~np.isnat(times.values))
    # A logger may write the time that it was set up into every file.
    is_moving = len(np.unique(times.values[valid])) > (len(valid) > 1)
    return valid.tolist(), times.take(valid) if is_moving else None


def _with_minutes(names: list[str], entry: BearingEntry) -> list[str]:
    """Names like `2024-03-01_08` with minutes added, if the 08 is an hour and not a count of files."""
    found = [DATE_AND_HOUR.search(name) for name in names]
    if not all(found):
        return names
    if entry.interval_seconds is None:
        is_hour = any(not match["gap"] for match in found if match) or len({name[:-2] for name in names}) > 1
    else:
        is_hour = entry.interval_seconds % 3600 == 0
    return [name + "00" for name in names] if is_hour else names


def _is_date_and_counter(stamps: list[re.Match[str]], times: Times, entry: BearingEntry) -> bool:
    """Whether a number after the date counts files, as in `2024-03-01_0002`, and is no time of day."""
    numbers = [LAST_NUMBER.search(stamp.string) for stamp in stamps[:2]]
    if len(numbers) < 2 or numbers[0] is None or numbers[1] is None or numbers[0][1] == numbers[1][1]:
        return False
    step = (times.values[1] - times.values[0]) / SECOND
    parts = stamps[0].groupdict()
    if parts.get("hour") and not parts["mark"] and numbers[0].end(1) == stamps[0].end():
        counts = int(numbers[1][1]) - int(numbers[0][1]) == 1
        if counts and (entry.interval_seconds not in (None, step) or np.isnat(times.values).any()):
            return True
        if counts and entry.interval_seconds is None and all(stamp["hour"] == "00" for stamp in stamps):
            raise InputError(
                f"the number in {stamps[0].string!r} may be a time of day or a count of files: set interval_seconds"
            )
    return bool(step == 0)
