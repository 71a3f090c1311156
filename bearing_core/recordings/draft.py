"""A `dataset.toml` to start from, for a folder that has none."""

import re
from collections import Counter, defaultdict
from contextlib import suppress

import pandas as pd
import tomli_w

from bearing_core.domain.errors import InputError
from bearing_core.filesystem import ListedFile
from bearing_core.recordings.listing import base_name
from bearing_core.recordings.numbering import LAST_NUMBER, SUFFIX, natural_key
from bearing_core.recordings.tables.cells import RAGGED, as_numbers, as_text, read_table
from bearing_core.recordings.timestamps import find_stamp, parse_times

DATE_FOLDERS = re.compile(r"(?:^|/)(?:19|20)\d\d(?:[-_./]?\d\d){0,2}$")
CHANNEL_TAIL = re.compile(r"[-_ ](ch|chan|channel|axis|sensor)\d+$", re.IGNORECASE)
HEAD = """\
# sample_rate =            # required: the logger's rate in Hz
# amplitude_unit = "g"     # or "m/s2" or "mm/s"; limits in mm/s apply once it is set
{interval}# channel = 1              # number from 0, name or MAT variable; default: first vibration column

# For a table of trends, delete the bearings below and name the table instead:
# table = "trends.csv"
# bearing_column = "bearing"
# order_column = "time"
# level_columns = ["rms"]

# With geometry and each bearing's rpm, the fault is named from its frequencies.
# [geometry]
# balls = 8
# ball_diameter = 7.92
# pitch_diameter = 34.55
"""
INTERVAL = "interval_seconds = 60      # CHECK: the time from one file number to the next\n"
BEARING_TAIL = """\
life = "running"           # "failed" if it ran to failure, "none" for a test recording
# rpm = 1500
"""
TABLE_TAIL = """\
# level_columns = ["rms"]  # the columns that rise with damage, the main one first

# Bearings count as running. Time left is learnt from those that are marked as failed:
# [[bearing]]
# id = "pump-7"
# life = "failed"
"""
QUICK_TABLE_BYTES = 2**24


class Undescribed(InputError):
    """A folder holds recordings, but nothing says how they were taken."""

    def __init__(self, message: str, template: str = "") -> None:
        super().__init__(message)
        self.template = template
        """A description that is valid once its sample rate is filled in."""


def draft_description(folder: str, recordings: list[ListedFile]) -> str:
    """One bearing for each series of files in each folder."""
    paths = [file.uri[len(folder) + 1 :] for file in recordings]
    if len(recordings) == 1 and (keys := _table_keys(recordings[0])):
        return tomli_w.dumps({"name": base_name(folder), "table": paths[0], **keys}) + TABLE_TAIL
    patterns = _patterns(paths)
    is_timed = all(find_stamp(path) for path in paths)
    text = tomli_w.dumps({"name": base_name(folder)}) + HEAD.format(interval="" if is_timed else INTERVAL)
    taken: Counter[str] = Counter()
    for pattern in sorted(patterns, key=natural_key):
        name = patterns[pattern] or base_name(folder)
        taken[name] += 1
        bearing_id = name if taken[name] == 1 else f"{name} ({taken[name]})"
        text += f"\n[[bearing]]\n{tomli_w.dumps({'id': bearing_id, 'files': pattern})}{BEARING_TAIL}"
    return text


def _table_keys(file: ListedFile) -> dict[str, object] | None:
    """The keys of a trend table, if the file has a column of dates that span more than a recording could."""
    if file.size > QUICK_TABLE_BYTES or not file.uri.lower().endswith((".csv", ".tsv", ".txt", ".parquet")):
        return None
    with suppress(InputError):
        cells = read_table(file.uri, order_column="", encoding="utf-8-sig").drop(columns=RAGGED)
        cells = cells.loc[:, ~cells.columns.duplicated()]
        numeric = [name for name in cells if as_numbers(cells[name]).count() > len(cells) / 2]
        texts = [name for name in cells if name and name not in numeric]
        for name in texts:
            times = pd.Series(parse_times(as_text(cells[name]), day_first=True).values)
            if times.max() - times.min() > pd.Timedelta(minutes=30):
                texts.remove(name)
                return dict(zip(("order_column", "bearing_column"), (name, *texts), strict=False))
    return None


def _patterns(paths: list[str]) -> dict[str, str]:
    """A name for each pattern. Files are one series if they differ only in their time or number."""
    series: dict[str, set[tuple[str, str, str]]] = defaultdict(set)
    loose = []
    for path in paths:
        folder, _, name = path.rpartition("/")
        stem = SUFFIX.sub("", name)
        dated = DATE_FOLDERS.search(folder)
        if ends := _fixed_ends(stem, in_date_folder=dated is not None):
            folder = f"{folder[: dated.start()]}/**".lstrip("/") if dated else folder
            series[folder].add((*ends, name[len(stem) :].lower()))
        else:
            loose.append((folder, name))
    # Beside a series, or above the folders of several, a file with no number is someone's notes.
    loose = [(folder, name) for folder, name in loose if folder or not series]
    named = {f"{folder}/{name}": (folder, SUFFIX.sub("", name)) for folder, name in loose if folder not in series}
    for folder, found in series.items():
        place = folder.removesuffix("**")
        for before, after, suffix in found:
            if sum(other == suffix for *_, other in found) == 1 and not CHANNEL_TAIL.search(after):
                named[_escape(f"{folder}/*{suffix}")] = place, "" if place else before
            else:
                named[f"{_escape(f'{folder}/{before}')}[0-9]*{_escape(after)}{suffix}"] = (
                    place,
                    before + after,
                )
    return {
        pattern.lstrip("/"): "-".join(filter(None, [*place.split("/"), label.strip("-_. ")]))
        for pattern, (place, label) in named.items()
    }


def _fixed_ends(stem: str, *, in_date_folder: bool) -> tuple[str, str] | None:
    """What comes before and after the time or number in a name; None if it has neither."""
    if stamp := find_stamp(stem):
        return stem[: stamp.start()], re.sub(r"^[-_ ]\d+$", "", stem[stamp.end() :])
    if number := LAST_NUMBER.search(CHANNEL_TAIL.sub("", stem)):
        return ("", "") if in_date_folder else (stem[: number.start(1)], stem[number.end(1) :])
    return None


def _escape(text: str) -> str:
    return text.replace("[", "?").replace("]", "?")
