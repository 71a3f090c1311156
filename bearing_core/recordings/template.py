"""A `dataset.toml` to start from, for a folder that has none."""

import re
from collections import Counter, defaultdict

import tomli_w

from bearing_core.errors import InputError
from bearing_core.recordings.listing import base_name
from bearing_core.recordings.numbering import LAST_NUMBER, SUFFIX, natural_key
from bearing_core.recordings.timestamps import find_stamp
from bearing_core.storage import Entry

DATE_FOLDERS = re.compile(r"(?:^|/)(?:19|20)\d\d(?:[-_./]?\d\d){0,2}$")
HEAD = """\
# sample_rate =            # required: the logger's rate in Hz
amplitude_unit = "g"       # or "m/s2"
{interval}# channel = 1              # number from 0, name or MAT variable; default: the first vibration column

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


class Undescribed(InputError):
    """A folder holds recordings, but nothing says how they were taken."""

    def __init__(self, message: str, template: str = "") -> None:
        super().__init__(message)
        self.template = template
        """A description that is valid once its sample rate is filled in."""


def draft_description(folder: str, recordings: list[Entry]) -> str:
    """One bearing for each series of files in each folder."""
    paths = [file.uri[len(folder) + 1 :] for file in recordings]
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


def _patterns(paths: list[str]) -> dict[str, str]:
    """A name for each pattern. Files are one series if they differ only in their time or last number."""
    series: dict[tuple[str, str], dict[tuple[str, str], str]] = defaultdict(dict)
    for path in paths:
        folder, _, name = path.rpartition("/")
        stem = SUFFIX.sub("", name)
        if dated := DATE_FOLDERS.search(folder):
            folder = f"{folder[: dated.start()]}/**".lstrip("/")
        if stamp := find_stamp(stem):
            ends = stem[: stamp.start()], re.sub(r"^[-_ ]\d+$", "", stem[stamp.end() :])
        elif number := LAST_NUMBER.search(stem):
            ends = ("", "") if dated else (stem[: number.start(1)], stem[number.end(1) :])
        else:
            ends = stem, "/"
        series[folder, name[len(stem) :].lower()][ends] = name
    patterns = {}
    for (folder, suffix), found in series.items():
        numbered = {ends: name for ends, name in found.items() if ends[1] != "/"}
        place = folder.removesuffix("**").strip("/")
        for (before, after), name in (numbered or found).items():
            if len(numbered) == 1:
                pattern, label = f"*{suffix}", "" if place else before
            elif numbered:
                pattern, label = f"{_escape(before)}[0-9]*{_escape(after)}{suffix}", before + after
            else:
                pattern, label = name, before
            parts = (place.replace("/", "-"), label.strip("-_. "))
            patterns[f"{_escape(folder) if numbered else folder}/{pattern}".lstrip("/")] = "-".join(
                filter(None, parts)
            )
    return patterns


def _escape(text: str) -> str:
    return text.replace("[", "?").replace("]", "?")
