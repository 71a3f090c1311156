"""What a series of waveform files says about itself: its rate and unit, its channels, and each file's time."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from bearing_core import filesystem
from bearing_core.domain.bearing import Channel
from bearing_core.domain.errors import BadSnapshot
from bearing_core.filesystem import ListedFile
from bearing_core.recordings.columns import channel_names
from bearing_core.recordings.dialect import HEAD_BYTES
from bearing_core.recordings.limits import read_listed
from bearing_core.recordings.names import TACHO_WORDS, terms
from bearing_core.recordings.waveforms import opened, time_text

TRIED_FILES = 5


@dataclass(frozen=True)
class Survey:
    """What one file states."""

    sample_rate: float | None
    unit: str | None
    """Of the main channel."""
    is_unit_applied: bool
    """Whether the reader converts from `unit` by itself. A unit in a column's name is left to the description."""
    axes: tuple[Channel, ...]
    """The main channel, then the others that are sampled and measured alike."""
    others: dict[str, str | None]
    """The other named columns and settings, each with its unit."""
    tacho: str | None


def survey(files: Sequence[ListedFile], channel: Channel | None, encoding: str | None) -> Survey:
    """Of the first of `files` that opens. Raises the first one's BadSnapshot if none of a few does."""
    problems = []
    for file in [file for file in files if file.size][:TRIED_FILES]:
        try:
            return _survey(file, channel, encoding)
        except BadSnapshot as error:
            problems.append(str(error))
    raise BadSnapshot(problems[0] if problems else "it has no file to read")


@lru_cache(maxsize=4096)
def _survey(file: ListedFile, channel: Channel | None, encoding: str | None) -> Survey:
    with opened(read_listed(file.uri, file.size), file.uri, encoding) as recording:
        columns, axes = recording.columns, recording.axes() if channel is None else [recording.choose(channel)]
        main, names, rate = columns[axes[0]], channel_names(columns), recording.rate(axes[0])
        alike = [
            index
            for index in axes
            if len(columns[index].values) == len(main.values)
            and (main.unit or columns[index].labelled_unit == main.labelled_unit)
        ]
        others: dict[str, str | None] = {
            name: column.labelled_unit
            for index, (name, column) in enumerate(zip(names, columns, strict=True))
            if index not in axes and isinstance(name, str) and column.load and not column.is_blank
        }
    tacho = next((name for name in others if re.search(rf"\b({TACHO_WORDS})\b", terms(name))), None)
    others |= dict.fromkeys(name for name, value in recording.settings.items() if value > 0)
    others.pop(tacho or "", None)
    hz = rate.value if rate and rate.is_certain else None
    return Survey(hz, main.labelled_unit, main.unit is not None, tuple(names[at] for at in alike), others, tacho)


@lru_cache(maxsize=2**17)
def time_inside(file: ListedFile, encoding: str | None) -> str:
    """When a file says that it was recorded, as it spells that. Only its first bytes are read."""
    try:
        return time_text(filesystem.read(file.uri, limit=HEAD_BYTES), file.uri, encoding) or ""
    except (FileNotFoundError, PermissionError):
        return ""
