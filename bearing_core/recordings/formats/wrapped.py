"""A route collector's export: one waveform, wrapped over several pairs of time and amplitude columns."""

import re
from functools import partial

import numpy as np

from bearing_core.domain.errors import BadSnapshot
from bearing_core.recordings.columns import Column
from bearing_core.recordings.dialect import HEAD_BYTES, NUMBER, Dialect, split_cells
from bearing_core.recordings.formats.recording import Recording
from bearing_core.recordings.limits import check_parsed
from bearing_core.recordings.units import spell_unit

JUDGED_ROWS = 12
UNIT_LINE = re.compile(rb"Amplitude:[^\r\n]*? in +(\S+)", re.IGNORECASE)


def is_wrapped(content: bytes, dialect: Dialect) -> bool:
    """Whether every other column is a time that goes on from the one before it."""
    width = len(dialect.kinds.rstrip("b"))
    if width < 4 or width % 2 or set(dialect.kinds[:width]) != {"n"}:
        return False
    lines = content[dialect.start : dialect.start + HEAD_BYTES].split(b"\n", JUDGED_ROWS)[:JUDGED_ROWS]
    rows = [row for line in lines if len(row := _numbers(line, dialect)) == width]
    times = np.array(rows).reshape(-1, width)[:, ::2]
    return len(times) > 2 and bool(np.all(np.diff(times.T.ravel()) >= 0) and np.all(times[-1] > times[0]))


def read_wrapped(content: bytes, dialect: Dialect) -> Recording:
    """The waveform in the order of its times. An export that repeats it counts once."""
    check_parsed(len(content))
    blocks: list[list[list[float]]] = []
    for line in content[dialect.start :].splitlines():
        if len(row := _numbers(line, dialect)) >= 2:
            if not blocks or row[0] < blocks[-1][-1][0]:
                blocks.append([])
            blocks[-1].append(row)
    if any(block != blocks[0] for block in blocks):
        raise BadSnapshot(f"it holds {len(blocks)} waveforms that differ; export one to each file")
    starts = range(0, len(dialect.kinds), 2)
    pairs = np.array([row[start : start + 2] for start in starts for row in blocks[0] if len(row) > start + 1])
    times, values = pairs[np.argsort(pairs[:, 0], kind="stable")].T
    steps = np.diff(times)
    if steps.max() > 1.5 * np.percentile(steps, 95):
        raise BadSnapshot("cut short or still being written: its times have gaps")
    unit = UNIT_LINE.search(content[: dialect.start])
    spelt = spell_unit(unit[1].decode("utf-8", "replace")) if unit else None
    return Recording(
        [
            Column(dialect.labels[0], partial(np.asarray, times)),
            Column(dialect.labels[1], partial(np.asarray, values), spelt),
        ]
    )


def _numbers(line: bytes, dialect: Dialect) -> list[float]:
    """A row's numbers; none if it is a title."""
    # To fit its narrow columns, the collector writes 7.2e-5 as `7.2-5`.
    cells = [re.sub(r"(?<=[\d.])(?=[+-]\d\d?$)", "e", cell) for cell in split_cells(line, dialect.delimiter) if cell]
    return [float(cell.replace(",", ".")) for cell in cells] if all(map(NUMBER.fullmatch, cells)) else []
