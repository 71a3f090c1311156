"""What a dataset holds and what is wrong with it, from its listing and a few of its files."""

from collections.abc import Iterator, Sequence
from statistics import median
from typing import Any

from bearing_core.domain.bearing import Bearing, Sensor
from bearing_core.domain.errors import BadSnapshot, InputError
from bearing_core.recordings.columns import ChannelError
from bearing_core.recordings.dataset import Dataset, SnapshotFile
from bearing_core.recordings.limits import MAX_FILE_BYTES, read_listed
from bearing_core.recordings.listing import base_name
from bearing_core.recordings.names import legible
from bearing_core.recordings.rates import RateError
from bearing_core.recordings.units import VIBRATION_UNITS
from bearing_core.recordings.waveforms import opened, read_waveform
from bearing_core.signals.fault_frequencies import FEWEST_TURNS

SAMPLED_FILES = 5
SEARCHED_FILES = 200
# Parsing more than this takes a second or more, which a quick check cannot spend on each bearing.
QUICK_BYTES = 2**26


def inspect_dataset(dataset: Dataset) -> dict[str, Any]:
    """A JSON-ready account of the bearings and their problems. Reads each one's first and last file."""
    bearings, problems = {}, list(dataset.notes)
    for bearing in dataset.bearings:
        facts, found = _waveform_facts(dataset, bearing) if bearing.sensor else _trend_facts(dataset, bearing)
        bearings[bearing.id] = {
            **facts,
            "life": bearing.life,
            "fault": bearing.fault,
            "split": bearing.split,
            "condition": bearing.condition,
            "unit": bearing.unit,
            "sample_rate": bearing.sensor and bearing.sensor.sample_rate,
            "rpm": bearing.rpm,
            "geometry": bearing.geometry and bearing.geometry.model_dump(),
        }
        problems += [f"{bearing.id}: {problem}" for problem in found]
    return {
        "name": dataset.name,
        "uri": legible(dataset.uri),
        "kind": "trends" if dataset.trends else "waveforms",
        "simulated": dataset.simulated,
        "published": dataset.published,
        "complete": dataset.complete,
        "snapshots": sum(facts["snapshots"] for facts in bearings.values()),
        "columns": list(dict.fromkeys(name for trend in dataset.trends.values() for name in trend.values)),
        "level_columns": list(dataset.level_columns),
        "bearings": bearings,
        "problems": list(map(legible, problems)),
    }


def check_readable(dataset: Dataset) -> None:
    """Raise InputError if nothing is usable, or if a channel or rate fits none of a few sampled files."""
    if dataset.trends:
        if not any(len(trend.clock) for trend in dataset.trends.values()):
            reasons = [f"{row.source}: {row.reason}" for trend in dataset.trends.values() for row in trend.rejected]
            raise InputError(f"{dataset.uri} has no usable row. {[*reasons, *dataset.notes, ''][0]}")
        return
    by_sensor: dict[Sensor, list[SnapshotFile]] = {}
    for bearing in dataset.bearings:
        if bearing.sensor:
            by_sensor.setdefault(bearing.sensor, []).extend(dataset.files[bearing.id])
    failures = {
        sensor: _failures(_spread(files, SAMPLED_FILES), sensor) for sensor, files in by_sensor.items() if files
    }
    for errors in failures.values():
        misfits = [error for error in errors if isinstance(error, ChannelError | RateError)]
        if 2 * len(misfits) > len(errors):
            raise InputError(f"the description does not fit the files. {misfits[0]}")
    # One good file is enough to go on, so look further before giving up.
    further = (_failures(_spread(by_sensor[sensor], SEARCHED_FILES), sensor) for sensor in failures)
    if all(failures.values()) and all(further):
        first = next((errors[0] for errors in failures.values()), "")
        raise InputError(f"{dataset.uri} has no usable recording. {first}")


def _spread(files: Sequence[SnapshotFile], count: int) -> list[SnapshotFile]:
    filled = [file for file in files if file.size] or files
    positions = {(len(filled) - 1) * step // (count - 1) for step in range(count)}
    return [filled[position] for position in sorted(positions)]


def _failures(files: Sequence[SnapshotFile], sensor: Sensor) -> list[BadSnapshot]:
    """Why each file is unusable; nothing as soon as one is usable."""
    errors = []
    for file in files:
        try:
            read_waveform(read_listed(file.uri, file.size), file.uri, sensor)
        except BadSnapshot as error:
            errors.append(type(error)(str(error)))  # A traceback would keep the file's bytes alive.
        else:
            return []
    return errors


def _span(snapshots: Sequence[int], ages: Sequence[float]) -> dict[str, Any]:
    return {
        "snapshots": len(snapshots),
        "first_snapshot": snapshots[0] if snapshots else None,
        "last_snapshot": snapshots[-1] if snapshots else None,
        "age_seconds": ages[-1] if ages else None,
    }


def _trend_facts(dataset: Dataset, bearing: Bearing) -> tuple[dict[str, Any], list[str]]:
    trend = dataset.trends[bearing.id]
    facts = _span(trend.clock["snapshot"].tolist(), trend.clock["age_seconds"].tolist())
    problems = [
        f"{len(trend.rejected)} row(s) set aside, such as {row.source}: {row.reason}" for row in trend.rejected[:1]
    ]
    times = trend.clock["time"].iloc[[0, -1]].tolist() if "time" in trend.clock and len(trend.clock) else [None, None]
    facts |= {"first_time": times[0], "last_time": times[1], "rejected": len(trend.rejected)}
    return facts | {"points": None, "channels": None}, problems


def _waveform_facts(dataset: Dataset, bearing: Bearing) -> tuple[dict[str, Any], list[str]]:
    files, sensor = dataset.files[bearing.id], bearing.sensor
    assert sensor is not None
    problems, lengths = list(_size_problems(files)), list[int]()
    large = bool(files) and files[0].size > QUICK_BYTES
    for file in dict.fromkeys(files[:1] if large else files[:1] + files[-1:]):
        try:
            content = read_listed(file.uri, file.size)
            waveform = read_waveform(content, file.uri, sensor)
            problems += () if lengths or large else _unit_problems(content, file.uri, sensor)
        except BadSnapshot as error:
            problems.append(str(error))
            continue
        lengths.append(waveform.shape[1])
        dead = [channel for channel, values in zip(sensor.channels, waveform, strict=True) if not values.any()]
        problems += [f"channel {channel!r} is missing or dead in {base_name(file.uri)}" for channel in dead]
    if lengths and bearing.rpm and (turns := max(lengths) / sensor.sample_rate * bearing.rpm / 60) < FEWEST_TURNS + 1:
        problems.append(f"a snapshot holds {turns:.1f} shaft turns; naming a fault needs more than {FEWEST_TURNS}")
    if len(set(lengths)) > 1:
        problems.append(f"its first file has {lengths[0]:,} points and its last {lengths[1]:,}")
    if unlogged := sum(not file.conditions for file in files) * any(file.conditions for file in files):
        problems.append(f"{unlogged} file(s) are older than every row of conditions_table, and have no speed or load")
    facts = _span([file.snapshot for file in files], [file.age_seconds for file in files])
    facts |= {"first_time": files[0].time if files else None, "last_time": files[-1].time if files else None}
    return facts | {"points": max(lengths, default=None), "channels": list(sensor.channels)}, problems


def _unit_problems(content: bytes, name: str, sensor: Sensor) -> Iterator[str]:
    if not sensor.unit_stated and sensor.scale == 1:
        with opened(content, name, sensor.encoding) as recording:
            main = recording.columns[recording.choose(sensor.channels[0])]
        if main.labelled_unit in VIBRATION_UNITS and main.labelled_unit not in ("g", main.unit):
            yield f"its files say {main.labelled_unit}, but are read as g: set amplitude_unit"


def _size_problems(files: Sequence[SnapshotFile]) -> Iterator[str]:
    usual = median(file.size for file in files) if files else 0
    suspects = {
        "are empty": [file for file in files if not file.size],
        "are under half the usual size": [file for file in files if 0 < file.size < usual / 2],
        "are past the size limit": [file for file in files if file.size > MAX_FILE_BYTES],
    }
    for problem, found in suspects.items():
        if found:
            yield f"{len(found)} file(s) {problem}: {', '.join(base_name(file.uri) for file in found[:5])}"
