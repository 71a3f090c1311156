"""One file's bytes to one snapshot in g, or to the reason that it cannot be used."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import PurePosixPath

import numpy as np

from bearing_core import filesystem
from bearing_core.domain.bearing import Channel, Sensor
from bearing_core.domain.errors import BadSnapshot, InputError
from bearing_core.domain.snapshot import Snapshot
from bearing_core.recordings.columns import ChannelError, channel_names
from bearing_core.recordings.dataset import SnapshotFile
from bearing_core.recordings.dialect import HEAD_BYTES, as_utf8
from bearing_core.recordings.formats.readers import reader_of
from bearing_core.recordings.formats.recording import Recording
from bearing_core.recordings.limits import MAX_AMPLITUDE, MIN_POINTS, check_shape, check_size, read_whole
from bearing_core.recordings.names import matching
from bearing_core.recordings.rates import TOLERANCE, settle_rate
from bearing_core.recordings.timestamps import parse_times
from bearing_core.recordings.units import VIBRATION_UNITS, Unit, spell_unit, to_g

# Raise this with any change to what a reader accepts or gives. Files are then read again, but not decomposed.
READER_VERSION = 2
FILLED_RUN = 256
"""So many equal points in a row are a logger's padding: even the last bit of a quiet sensor flickers sooner."""


def read_recording(
    location: str | os.PathLike[str],
    *,
    sample_rate: float | None = None,
    channel: Channel | None = None,
    unit: str | None = None,
    encoding: str | None = None,
    tacho_channel: Channel | None = None,
) -> Snapshot:
    """One file that has no description. With no `channel`, every live axis of vibration in it, by name.

    The rate and the unit are the file's own where it states them; values of no known unit are taken as g.
    Raises InputError if the file cannot be used, or contradicts `sample_rate` or `unit`.
    """
    name = os.fspath(location)
    given = None if unit is None else VIBRATION_UNITS.get(spell_unit(unit))
    if unit is not None and given is None:
        raise InputError(f"the unit {unit!r} is not one of {', '.join(VIBRATION_UNITS)}")
    content = read_whole(filesystem.absolute(name), name)
    with opened(content, name, encoding) as recording:
        columns = recording.columns
        tacho = [] if tacho_channel is None else [recording.locate(tacho_channel)]
        axes = recording.axes(but=tacho) if channel is None else [recording.choose(channel)]
        found = _gather(recording, [*axes, *tacho])
        main, *others = [index for index in axes if not _defect(found[index])] or axes[:1]
        _check_main(found[main], None)
        rate = settle_rate(recording.rate(main), sample_rate)
        check_unit(columns[main].labelled_unit, given)
        keys, channels = channel_names(columns), {}
        for index in [main, *(other for other in others if _is_sampled_alike(recording, found, other, main))]:
            own = VIBRATION_UNITS.get(columns[index].labelled_unit or "") or given or Unit("g")
            channels[Sensor(rate, (keys[index],)).names[0]] = to_g(found[index], own, rate)
        pulses = _stretched(found[tacho[0]], len(found[main])) if tacho else None
    return Snapshot(channels, rate, stated_time(content[:HEAD_BYTES], name, encoding), tacho=pulses)


def read_snapshot(content: bytes, file: SnapshotFile, sensor: Sensor) -> Snapshot:
    """A listed file's waveforms, with the speed and load at which they were taken."""
    snapshot, logged = _read(content, file.uri, sensor), dict(file.conditions)
    rpm = logged.pop("rpm", snapshot.rpm)
    return replace(snapshot, time=file.time, rpm=rpm, load=snapshot.load | logged)


def read_waveform(content: bytes, name: str, sensor: Sensor) -> np.ndarray:
    """The sensor's channels as (channels, points) float32 in g, the main one first.

    The suffix of `name` gives the format. A further channel that is missing or dead comes back as zeros.
    Raises BadSnapshot, whose message is `name` and the reason, if the main channel cannot be used.
    """
    return np.stack(list(_read(content, name, sensor).channels.values()))


@contextmanager
def opened(content: bytes, name: str, encoding: str | None) -> Iterator[Recording]:
    """A file's columns. They are parsed on use, so whatever goes wrong inside is a BadSnapshot that names it."""
    check_size(name, len(content))
    reader = reader_of(name)
    try:
        if not re.search(rb"[^\s\0\xef\xbb\xbf]", content):
            raise BadSnapshot("it is empty")
        yield reader.read(as_utf8(content, encoding) if reader.is_text else content, name)
    except BadSnapshot as error:
        raise type(error)(f"{name}: {error}") from None
    except (ImportError, MemoryError):
        raise
    except Exception as error:  # The parsers raise a dozen types on damaged bytes.
        kind, detail = PurePosixPath(name).suffix.lower() or "text", str(error)[:80] or type(error).__name__
        raise BadSnapshot(f"{name}: cut short, damaged or not a {kind} file ({detail})") from None


def stated_time(head: bytes, name: str, encoding: str | None) -> str | None:
    """When a file says that it was recorded, in ISO 8601, from its first bytes. None if that is unclear."""
    text = time_text(head, name, encoding)
    with suppress(InputError):
        times = parse_times([text or ""], day_first=None)
        if not np.isnat(times.values[0]):
            return str(times.iso()[0])
    return None


def time_text(head: bytes, name: str, encoding: str | None) -> str | None:
    """The same time as the file spells it."""
    reader = reader_of(name)
    with suppress(Exception):  # A damaged file gets its reason when it is read.
        if reader.read_time:
            return reader.read_time(head.decode(encoding, "replace").encode() if encoding and reader.is_text else head)
    return None


def check_unit(stated: str | None, given: Unit | None) -> None:
    """Raise ChannelError if a file's unit of vibration is not the one that the user gave."""
    if given and VIBRATION_UNITS.get(stated or "", given).base != given.base:
        raise ChannelError(f"it says that it is in {stated}, but the unit is given as {given.base}; leave the unit out")


def _read(content: bytes, name: str, sensor: Sensor) -> Snapshot:
    with opened(content, name, sensor.encoding) as recording:
        wanted = [each for each in (sensor.speed_channel, *sensor.load_channels) if each is not None]
        sources = {each: _condition(recording, each) for each in wanted}
        tacho = [] if sensor.tacho_channel is None else [recording.locate(sensor.tacho_channel)]
        taken = [*tacho, *(source for source in sources.values() if isinstance(source, int))]
        main = recording.choose(sensor.channels[0], but=taken)
        axes: dict[str, int] = {}
        for title, channel in zip(sensor.names, sensor.channels, strict=True):
            with suppress(BadSnapshot):
                axes[title] = recording.choose(channel, but=taken) if axes else main
        found = _gather(recording, [*axes.values(), *taken])
        _check_main(found[main], sensor.points)
        settle_rate(recording.rate(main), sensor.sample_rate)
        check_unit(recording.columns[main].unit, Unit(sensor.amplitude_unit) if sensor.unit_stated else None)
        channels = {title: np.zeros(len(found[main]), np.float32) for title in sensor.names}
        for title, index in axes.items():
            if index == main or (_is_sampled_alike(recording, found, index, main) and not _defect(found[index])):
                unit = VIBRATION_UNITS.get(recording.columns[index].unit or "", Unit(sensor.amplitude_unit))
                channels[title] = to_g(found[index], unit._replace(scale=unit.scale * sensor.scale), sensor.sample_rate)
        means = {each: _mean(found[at]) if isinstance(at, int) else at for each, at in sources.items()}
        pulses = _stretched(found[tacho[0]], len(found[main])) if tacho else None
    rpm = np.nan if sensor.speed_channel is None else abs(means[sensor.speed_channel]) * sensor.speed_scale
    load = {str(each): means[each] for each in sensor.load_channels if np.isfinite(means[each])}
    return Snapshot(channels, sensor.sample_rate, None, rpm if np.isfinite(rpm) else None, load, pulses)


def _condition(recording: Recording, channel: Channel) -> int | float:
    """The position of a column of speed or load, or the value of a setting."""
    try:
        return recording.locate(channel)
    except ChannelError:
        labels = [(name, name.rpartition(".")[2]) for name in recording.settings]
        if found := matching(labels, str(channel)):
            return float(recording.settings[labels[found[-1]][0]])
        raise


def _mean(values: np.ndarray) -> float:
    known = values[np.abs(values) < MAX_AMPLITUDE]
    return float(known.mean(dtype=np.float64)) if len(known) else np.nan


def _gather(recording: Recording, positions: Sequence[int]) -> dict[int, np.ndarray]:
    """Whole columns as float32. Of each block only these are kept."""
    parts: dict[int, list[np.ndarray]] = {index: [] for index in positions}
    columns = recording.columns
    while columns:
        for index, pieces in parts.items():
            with np.errstate(over="ignore", invalid="ignore"):
                pieces.append(columns[index].values.astype(np.float32, copy=False))
            check_shape(sum(map(len, pieces)))
        columns = next(recording.more, [])
    return {index: np.concatenate(parts.pop(index)) for index in list(parts)}


def _is_sampled_alike(recording: Recording, found: dict[int, np.ndarray], index: int, main: int) -> bool:
    own, other = recording.columns[index].rate, recording.columns[main].rate
    return len(found[index]) == len(found[main]) and not (own and other and abs(own.hz / other.hz - 1) > TOLERANCE)


def _stretched(pulses: np.ndarray, points: int) -> np.ndarray:
    """A tachometer's channel at the rate of the vibration, which may be another."""
    pulses = np.nan_to_num(pulses, posinf=0, neginf=0)
    if len(pulses) == points:
        return pulses
    return np.interp(np.arange(points) * (len(pulses) / points), np.arange(len(pulses)), pulses).astype(np.float32)


def _check_main(values: np.ndarray, points: int | None) -> None:
    if len(values) < (expected := points or MIN_POINTS):
        raise BadSnapshot(f"cut short or still being written: {len(values):,} points, under {expected:,}")
    if defect := _defect(values):
        raise BadSnapshot(defect)


def _defect(values: np.ndarray) -> str | None:
    low, high = float(values.min()), float(values.max())
    if not -MAX_AMPLITUDE < low <= high < MAX_AMPLITUDE:
        point = np.argmin(np.abs(values) < MAX_AMPLITUDE) + 1
        return f"point {point:,} is not a number, is empty or is out of range"
    if low == high:
        return f"flat: every point is {low + 0:g}, as from a dead sensor"
    changes = values[1:] != values[:-1]
    if 2 * np.count_nonzero(changes) < len(values):
        runs = np.diff(np.flatnonzero(changes), prepend=-1, append=len(changes))
        if (filled := runs[runs >= FILLED_RUN].sum() / len(values)) >= 0.5:
            return f"mostly filled with zeros or one repeated value ({filled:.0%} of it), as after a dropout"
    return None
