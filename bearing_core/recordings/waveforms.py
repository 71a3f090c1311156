"""One file's bytes to one snapshot in g, or to the reason that it cannot be used."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import PurePosixPath
from typing import TypeVar

import numpy as np

from bearing_core.domain.bearing import Channel, Sensor
from bearing_core.domain.errors import BadSnapshot
from bearing_core.domain.snapshot import Snapshot
from bearing_core.recordings.columns import Column, choose
from bearing_core.recordings.dataset import SnapshotFile
from bearing_core.recordings.formats import binary, delimited, matlab
from bearing_core.recordings.limits import MAX_AMPLITUDE, MIN_POINTS, check_shape, check_size

# Raise this with any change to what a reader accepts or gives. Files are then read again, but not decomposed.
READER_VERSION = 1
STANDARD_GRAVITY = 9.80665
Found = TypeVar("Found")


def read_snapshot(content: bytes, file: SnapshotFile, sensor: Sensor) -> Snapshot:
    """A listed file's waveforms, with the speed and load at which they were taken."""
    waveform, load = read_waveform(content, file.uri, sensor), dict(file.conditions)
    rpm = load.pop("rpm", None)
    return Snapshot(dict(zip(sensor.names, waveform, strict=True)), sensor.sample_rate, file.time, rpm, load)


def read_waveform(content: bytes, name: str, sensor: Sensor) -> np.ndarray:
    """The sensor's channels as (channels, points) float32 in g, the main one first.

    The suffix of `name` gives the format; any other than .mat, .npy, .wav and .parquet is read as text.
    A further channel that is missing or dead comes back as zeros. Raises BadSnapshot, whose message is
    `name` and the reason, if the main channel cannot be used.
    """
    check_size(name, len(content))
    try:
        if not re.search(rb"[^\s\0\xef\xbb\xbf]", content):
            raise BadSnapshot("it is empty")
        return _in_g(_read_channels(content, name, sensor), sensor)
    except BadSnapshot as error:
        raise type(error)(f"{name}: {error}") from None


def _read_channels(content: bytes, name: str, sensor: Sensor) -> list[np.ndarray | None]:
    suffix = PurePosixPath(name).suffix.lower()
    try:
        match suffix:
            case ".mat":
                variables = matlab.read_variables(content)
                return _each(partial(matlab.read_channel, variables, file_name=name), sensor.channels)
            case ".npy":
                blocks = iter([binary.npy_columns(content)])
            case ".wav":
                blocks = iter([binary.wav_columns(content, sensor.sample_rate)])
            case ".parquet":
                blocks = binary.parquet_blocks(content)
            case _:
                blocks = delimited.text_blocks(content)
        return _gather(blocks, sensor.channels)
    except (BadSnapshot, ImportError, MemoryError):
        raise
    except Exception as error:  # The parsers raise a dozen types on damaged bytes, and do no I/O here.
        raise BadSnapshot(
            f"cut short, damaged or not a {suffix or 'text'} file ({str(error)[:80] or type(error).__name__})"
        ) from None


def _each(find: Callable[[Channel | None], Found], channels: Sequence[Channel | None]) -> list[Found | None]:
    """`find` for each channel. Only the main one must be there."""
    found: list[Found | None] = [find(channels[0])]
    for channel in channels[1:]:
        try:
            found.append(find(channel))
        except BadSnapshot:
            found.append(None)
    return found


def _gather(blocks: Iterator[list[Column]], channels: Sequence[Channel | None]) -> list[np.ndarray | None]:
    """Choose columns by the first block, and keep only those of every block."""
    columns = next(blocks, None)
    if not columns:
        raise BadSnapshot("it is empty")
    chosen = _each(partial(choose, columns), channels)
    parts: dict[int, list[np.ndarray]] = {index: [] for index in chosen if index is not None}
    while columns:
        for index, pieces in parts.items():
            with np.errstate(over="ignore", invalid="ignore"):
                pieces.append(columns[index].values.astype(np.float32, copy=False))
            check_shape(sum(map(len, pieces)))
        columns = next(blocks, None)
    whole = {index: np.concatenate(parts.pop(index)) for index in list(parts)}
    return [None if index is None else whole[index] for index in chosen]


def _defect(values: np.ndarray) -> str | None:
    low, high = float(values.min()), float(values.max())
    if not -MAX_AMPLITUDE < low <= high < MAX_AMPLITUDE:
        point = np.argmin(np.abs(values) < MAX_AMPLITUDE) + 1
        return f"point {point:,} is not a number, is empty or is out of range"
    return f"flat: every point is {low:g}, as from a dead sensor" if low == high else None


def _in_g(channels: list[np.ndarray | None], sensor: Sensor) -> np.ndarray:
    main = channels[0]
    assert main is not None
    if len(main) < (expected := sensor.points or MIN_POINTS):
        raise BadSnapshot(f"cut short or still being written: {len(main):,} points, under {expected:,}")
    if defect := _defect(main):
        raise BadSnapshot(defect)
    waveform = np.zeros((len(channels), len(main)), np.float32)
    waveform[0] = main
    for row, values in zip(waveform[1:], channels[1:], strict=True):
        if values is not None and len(values) == len(main) and not _defect(values):
            row[:] = values
    waveform *= sensor.scale / (STANDARD_GRAVITY if sensor.amplitude_unit == "m/s2" else 1)
    return waveform
