"""Waveforms in TDMS, UFF 58 and LVM files, which state their own rate, unit and time."""

import gc
import io
import logging
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

import numpy as np

from bearing_core.domain.errors import BadSnapshot
from bearing_core.recordings.columns import Column
from bearing_core.recordings.formats.delimited import read_text
from bearing_core.recordings.formats.recording import Recording
from bearing_core.recordings.limits import MIN_POINTS, check_parsed, check_shape, check_unpacked
from bearing_core.recordings.rates import rate_of_step, rate_of_times
from bearing_core.recordings.units import spell_unit

CUT_SHORT = "cut short or still being written"
UFF_WAVEFORMS = (0, 1)
"""Function types: unknown, and time response."""
UFF_FREQUENCY = 18
UFF_QUANTITIES = {5: "temperature", 13: "load", 19: "rpm"}
UFF_DIRECTIONS = {1: "X", 2: "Y", 3: "Z"}
LVM_ROUNDING = 5e-7
"""LabVIEW writes the time step with six decimals."""


def _open_tdms(content: bytes) -> Any:
    from nptdms import TdmsFile
    from nptdms.log import log_manager

    log_manager.set_level(logging.ERROR)  # It would print what the errors here say.
    return TdmsFile.open(io.BytesIO(content))


def read_tdms(content: bytes, name: str) -> Recording:
    """Channels are named `group/channel` and `channel`. Numeric properties and short channels are settings."""
    file = _open_tdms(content)
    if file.file_status.incomplete_final_segment:
        raise BadSnapshot(CUT_SHORT)
    channels = [channel for group in file.groups() for channel in group.channels()]
    filled = [channel for channel in channels if len(channel) and channel.dtype.kind in "iufM"]
    if not filled:
        raise BadSnapshot(f"{CUT_SHORT}: it has no channel of numbers")
    longest = max(map(len, filled))
    check_shape(longest, len(filled))
    check_unpacked(sum(len(channel) * channel.dtype.itemsize for channel in filled))
    settings: dict[str, float] = {}
    for owner in (*reversed(channels), *file.groups(), file):
        for key, value in owner.properties.items():
            with suppress(TypeError, ValueError):
                settings[key] = float(value)
    columns = []
    for channel in filled:
        if len(channel) >= min(MIN_POINTS, longest):
            columns.append(_tdms_column(channel))
        elif channel.dtype.kind != "M":
            settings[channel.name] = float(np.mean(channel[:]))
    return Recording(columns, settings=settings)


def _tdms_column(channel: Any) -> Column:
    labels, facts = (f"{channel.group_name}/{channel.name}", channel.name), channel.properties
    if channel.dtype.kind == "M":
        return Column(labels, lambda: (channel[:] - channel[0]) / np.timedelta64(1, "s"), is_dates=True)
    if spell_unit(str(facts.get("wf_xunit_string", ""))) == "hz":
        return Column(labels, None)
    step = float(facts.get("wf_increment", 0))
    unit = spell_unit(str(facts.get("unit_string") or facts.get("NI_UnitDescription") or ""))
    # A step of 1 is what LabVIEW writes when it knows none.
    return Column(labels, channel.read_data, unit or None, None if step == 1 else rate_of_step(step))


def tdms_time(head: bytes) -> str | None:
    file = _open_tdms(head)
    starts = [channel.properties.get("wf_start_time") for group in file.groups() for channel in group.channels()]
    for time in (*starts, *file.properties.values()):
        # LabVIEW's clock starts in 1904, which is what a recording with no time has.
        if isinstance(time, np.datetime64) and time > np.datetime64("1971"):
            return f"{time.astype('datetime64[ms]')}Z"
    return None


def read_uff(content: bytes, name: str) -> Recording:
    """Each data set 58 or 58b that is a function of time is a channel."""
    import pyuff

    check_parsed(len(content))
    with tempfile.NamedTemporaryFile(suffix=".uff") as copy:  # pyuff reads only from a path
        copy.write(content)
        copy.flush()
        file = pyuff.UFF(copy.name)
        positions = np.flatnonzero(file.get_set_types() == 58)
        check_shape(0, len(positions))
        functions = [file.read_sets(int(position)) for position in positions]
    if not content.rstrip(b" \r\n\0\x1a").endswith(b"    -1"):
        raise BadSnapshot(f"{CUT_SHORT}, or not a UFF file")
    if not functions:
        raise BadSnapshot("it has no data set 58, which is the one that holds waveforms")
    waveforms = [
        found
        for found in functions
        if found["func_type"] in UFF_WAVEFORMS
        and found["abscissa_spec_data_type"] != UFF_FREQUENCY
        and not np.iscomplexobj(found["data"])
    ]
    if not waveforms:
        raise BadSnapshot("it holds a spectrum or another function, not a waveform; export the time signal")
    return Recording([_uff_column(found) for found in waveforms])


def _uff_column(found: dict[str, Any]) -> Column:
    points = found["num_pts"]
    if len(found["data"]) < points:
        raise BadSnapshot(f"{CUT_SHORT}: {len(found['data']):,} of its {points:,} points")
    point = found["rsp_ent_name"] if found["rsp_ent_name"].upper() not in ("", "NONE") else found["rsp_node"] or ""
    place = f"{point} {UFF_DIRECTIONS.get(abs(found['rsp_dir']), '')}".strip() if point else ""
    labels = (UFF_QUANTITIES.get(found["ordinate_spec_data_type"], ""), place, found["id1"])
    unit = spell_unit(found["ordinate_axis_units_lab"])
    time_unit = "ms" if spell_unit(found["abscissa_axis_units_lab"]) == "ms" else "s"
    step = found["abscissa_inc"] / (1000 if time_unit == "ms" else 1)
    is_even = found["abscissa_spacing"] == 1
    return Column(
        tuple(label for label in labels if label.upper() not in ("", "NONE")),
        partial(np.asarray, found["data"][:points]),
        None if unit in ("", "none") else unit,
        rate_of_step(step, rounding=step * 1e-5) if is_even else rate_of_times(found["x"][:points], time_unit),
    )


def uff_time(head: bytes) -> str | None:
    """The third line of a data set 58 is its date and time."""
    found = re.search(rb"-1 *\r?\n +58\D.*\n(?:.*\n){2}(.*)", head.replace(b"58\n", b"58 \n"))
    return found[1].decode("ascii", "replace").strip() if found else None


def read_lvm(content: bytes, name: str) -> Recording:
    """Segments follow each other. A file that was saved with no header is plain text."""
    import lvm_read

    if b"LabVIEW Measurement" not in content[:32]:
        return read_text(content, name)
    check_parsed(len(content))
    text = content.decode("utf-8-sig", "replace")
    if "Decimal_Separator" not in text[:1024] and re.search(r"\nDelta_X\t\d+,\d", text[:4096]):
        text = text.replace("\n", "\nDecimal_Separator\t,\n", 1)  # The first version of the format has no such line.
    with _without_collecting():
        file = lvm_read.read_str(text)
    segments = [file[index] for index in range(file["Segments"])]
    first = segments[0]
    if any(segment["Channel names"] != first["Channel names"] for segment in segments):
        raise BadSnapshot("its segments have different channels; save one recording in each file")
    if any(dimension.casefold() == "frequency" for dimension in first.get("X_Dimension", ())):
        raise BadSnapshot("it holds a spectrum, not a waveform; export the time signal")
    rows = np.concatenate([segment["data"][:, : len(first["Channel names"])] for segment in segments])
    has_times = file.get("X_Columns") != "No"
    timed = rate_of_times(rows[:, 0], "s") if has_times else None
    columns = []
    for index, (label, values) in enumerate(zip(first["Channel names"], rows.T, strict=False)):
        # The header's rows have their captions in the X column.
        facts = {key: row[index - has_times] for key, row in first.items() if _is_header_row(row, index - has_times)}
        length = len(np.trim_zeros(~np.isnan(values), "b"))
        if length < facts.get("Samples", 0):
            raise BadSnapshot(f"{CUT_SHORT}: {length:,} of its {facts['Samples']:,} points")
        step = facts.get("Delta_X", 0)
        stepped = None if step == 1 else rate_of_step(step, rounding=LVM_ROUNDING if round(step, 6) == step else 0)
        is_timed = timed and length == len(rows) and (not stepped or timed.error < stepped.error)
        unit = spell_unit(facts.get("Y_Unit_Label", "")) or None
        load = partial(np.asarray, values[:length]) if length else None
        columns.append(Column((label,), load, unit, timed if is_timed else stepped))
    return Recording(columns)


@contextmanager
def _without_collecting() -> Iterator[None]:
    """The parser makes a list of each row. Searching those for cycles doubles the time of a long file."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _is_header_row(row: object, position: int) -> bool:
    return isinstance(row, list) and 0 <= position < len(row)


def lvm_time(head: bytes) -> str | None:
    """The first segment's time, or else the file's."""
    found = re.findall(rb"\nDate[\t,]([\d/]+).*\nTime[\t,]([\d:]+)", head)[:2]
    return b" ".join(found[-1]).decode() if found else None
