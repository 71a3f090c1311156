"""Waveform datasets that have a description."""

import posixpath
from collections.abc import Sequence
from dataclasses import replace

from bearing_core import filesystem
from bearing_core.domain.bearing import Sensor
from bearing_core.domain.errors import BadSnapshot, InputError
from bearing_core.filesystem import ListedFile
from bearing_core.recordings.clock import gap_notes, span_of
from bearing_core.recordings.dataset import Dataset, SnapshotFile
from bearing_core.recordings.description import BearingEntry, DescriptionFile, check_entries
from bearing_core.recordings.formats.readers import reader_of
from bearing_core.recordings.listing import WILDCARD, Listing, list_data, locate
from bearing_core.recordings.numbering import number_files
from bearing_core.recordings.survey import survey
from bearing_core.recordings.tables.conditions import with_conditions
from bearing_core.recordings.tables.source import Source, open_source, source_key
from bearing_core.recordings.units import VIBRATION_UNITS


def open_described(uri: str, descriptions: Sequence[DescriptionFile], listed: list[ListedFile]) -> Dataset:
    """The dataset at `uri`. `listed` holds the files under the descriptions' folders."""
    entries = [(description, entry) for description in descriptions for entry in description.entries]
    check_entries([entry for _, entry in entries], descriptions[0].uri if len(descriptions) == 1 else uri)
    listing = Listing([*listed, *(file for folder in _other_folders(descriptions) for file in list_data(folder))])
    sensors, files, notes, missing = {}, {}, [], []
    sources: dict[tuple[object, ...], Source] = {}
    listings: dict[str, Listing] = {}
    for description, entry in entries:
        try:
            found, remarks = _snapshots(entry, description.folder, listing)
            sensors[entry.id] = _sensor(entry, found)
            files[entry.id] = _with_table(found, entry, description.folder, sources, listings)
        except InputError as error:
            raise InputError(f"{description.uri}, bearing {entry.id!r}: {error}") from None
        notes += remarks
        # A bearing in service may be waiting for its first recording, and a removed one may have left the export.
        if not found and entry.life not in ("running", "removed"):
            missing.append(f"{description.uri}, bearing {entry.id!r}: {remarks[0].removeprefix(f'{entry.id}: ')}")
    if not any(files.values()):
        missing.append(f"{descriptions[0].uri}: no bearing has a file. {notes[0]}")
    if not any(sensors.values()):
        raise InputError(missing[0])
    # Until its first file comes, a bearing whose files will state their rate is taken to be like the others.
    usual = next(filter(None, sensors.values()))
    bearings = [
        replace(
            entry.to_bearing(sensors[entry.id] or usual),
            span=span_of(entry, is_timed=any(file.time for file in files[entry.id][:1])),
        )
        for _, entry in entries
    ]
    simulated = any(description.keys.simulated for description in descriptions)
    return Dataset(
        descriptions[0].name,
        uri,
        tuple(bearings),
        files,
        {},
        simulated=simulated,
        notes=tuple(notes),
        missing=tuple(missing),
    )


def _other_folders(descriptions: Sequence[DescriptionFile]) -> list[str]:
    """The folders outside the descriptions' own that patterns reach into."""
    folders = set()
    for description in descriptions:
        for pattern in {pattern for entry in description.entries for pattern in entry.files}:
            full = locate(description.folder, pattern)
            if not full.startswith(description.folder + "/"):
                fixed, *wild = WILDCARD.split(full)
                folders.add(posixpath.dirname(fixed) if wild else fixed)
    return [filesystem.absolute(folder) for folder in sorted(folders)]


def _sensor(entry: BearingEntry, files: Sequence[SnapshotFile]) -> Sensor | None:
    """What the description leaves out, the first file may state. None if there is none yet."""
    if entry.sample_rate is None and not files:
        return None
    is_instruments = any(reader_of(file.uri).states_unit for file in files[:1])
    stated = None
    if entry.sample_rate is None or (is_instruments and entry.amplitude_unit is None):
        try:
            stated = survey([ListedFile(x.uri, x.size, x.version) for x in files], entry.channel, entry.encoding)
        except BadSnapshot as error:
            if entry.sample_rate is None:
                raise InputError(f"sample_rate is missing, and no file states it ({error})") from None
    rate = entry.sample_rate or (stated and stated.sample_rate)
    if not rate:
        raise InputError("sample_rate is missing: give the logger's rate in Hz, which the files do not state")
    unit = VIBRATION_UNITS.get(stated.unit or "") if stated and entry.amplitude_unit is None else None
    is_raw = any(file.uri.lower().endswith(".wav") for file in files[:1]) or bool(stated and stated.unit)
    is_in_file = not entry.conditions_table
    return Sensor(
        rate,
        tuple(dict.fromkeys((entry.channel, *entry.level_channels))),
        entry.amplitude_unit or (unit.base if unit else "g"),
        entry.points,
        entry.scale * (unit.scale if unit and stated and not stated.is_unit_applied else 1),
        calibrated=not is_raw or entry.scale != 1 or bool(stated and stated.unit in VIBRATION_UNITS),
        unit_stated=bool(entry.amplitude_unit or unit),
        encoding=entry.encoding,
        tacho_channel=entry.tacho_channel,
        speed_channel=entry.speed_column if is_in_file else None,
        speed_scale=entry.speed_scale,
        load_channels=entry.load_columns if is_in_file else (),
    )


def _with_table(
    files: tuple[SnapshotFile, ...],
    entry: BearingEntry,
    folder: str,
    sources: dict[tuple[object, ...], Source],
    listings: dict[str, Listing],
) -> tuple[SnapshotFile, ...]:
    if not entry.conditions_table:
        return files
    key = (folder, *source_key(entry))
    try:
        sources[key] = sources.get(key) or open_source(folder, entry, listings)
        return with_conditions(files, sources[key], entry)
    except InputError as error:
        raise InputError(f"conditions_table {entry.conditions_table[0]}: {error}") from None


def _snapshots(entry: BearingEntry, folder: str, listing: Listing) -> tuple[tuple[SnapshotFile, ...], list[str]]:
    """A bearing's snapshots, and what a user should know about them."""
    if not entry.files:
        raise InputError('files is missing: give a pattern such as "pump-7/*.csv"')
    matched = {file for pattern in entry.files for file in listing.match(folder, pattern)}
    matched -= {file for pattern in entry.conditions_table for file in listing.match(folder, pattern)}
    snapshots, unplaced = number_files(list(matched), entry) if matched else ((), [])
    if not snapshots:
        patterns = ", ".join(map(repr, entry.files))
        problem = "no file is between since and until" if matched else f"{patterns} matches no recording in {folder}"
        return (), [f"{entry.id}: {problem}"]
    numbers = [file.snapshot for file in snapshots]
    notes = []
    if unplaced:
        notes.append(f"{entry.id}: ignored {len(unplaced)} file(s) not named like the others, such as {unplaced[0]}")
    if entry.life != "none":
        notes += gap_notes(entry.id, numbers)
        if numbers[0] > 1 and entry.since is None and entry.initial_age_seconds is None:
            notes.append(
                f"{entry.id}: age counts from its first file, number {numbers[0]}; "
                "if it ran before that, set since or initial_age_seconds"
            )
    return snapshots, notes
