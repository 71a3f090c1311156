"""Cutting a life into the stack's inputs, and labelling them."""

import numpy as np
import pandas as pd

from bearing_core.diagnosis.evidence import DOMINANCE, FAINT, SMOOTH_FACTOR, SMOOTH_KURTOSIS
from bearing_core.diagnosis.stack.results import Examples, Inputs
from bearing_core.diagnosis.stack.settings import DiagnosisSettings
from bearing_core.domain.life import History, Life
from bearing_core.signals.fault_frequencies import ELEMENTS

# Consecutive segments in one input.
STEPS = 10
ENVELOPE_NAMES = tuple(f"envelope_lead_{element}" for element in ELEMENTS)
# Stacks of the first release were trained on leads that took no account of impacts, under these names.
FIRST_ENVELOPE_NAMES = tuple(f"envelope_{element}" for element in ELEMENTS)


def label_examples(history: History, settings: DiagnosisSettings, *, overlap: int) -> Examples:
    """Up to `inputs_per_class` inputs of each class that this bearing shows, spread evenly over time.

    `overlap` is how many of the following segments share points with a segment.
    """
    life, bearing = history.life, history.life.bearing
    starts: dict[str, np.ndarray] = {}
    if life.imf_segments is not None and history.status != "bad_data":
        for label, rows in _labelled_rows(history).items():
            starts[label] = input_starts(life, rows, most=settings.inputs_per_class)
    first = np.concatenate([np.empty(0, int), *starts.values()])
    labels = [label for label, found in starts.items() for _ in found]
    index = pd.DataFrame({"bearing": bearing.id, "unit": bearing.unit, "label": pd.Series(labels, dtype=str)})
    names, values = cut_inputs(life, first, envelope=ENVELOPE_NAMES if settings.envelope_features else ())
    inputs = Inputs(values, index.assign(start=first, stop=first + STEPS + overlap))
    return Examples(bearing, names, inputs)


def input_starts(life: Life, rows: np.ndarray, *, most: int) -> np.ndarray:
    """The first segments of up to `most` inputs that lie wholly in these rows of the life, evenly spread."""
    if life.imf_segments is None:
        return np.empty(0, int)
    inside = np.concatenate([[0], np.cumsum(np.isin(life.imf_segments.rows, rows))])
    starts = np.flatnonzero(inside[STEPS:] - inside[:-STEPS] == STEPS)
    return starts[np.linspace(0, len(starts) - 1, min(most, len(starts))).round().astype(int)]


def cut_inputs(life: Life, starts: np.ndarray, *, envelope: tuple[str, ...]) -> tuple[tuple[str, ...], np.ndarray]:
    """The features' names, and the inputs that begin at these segments: (inputs, STEPS, features).

    `envelope` is ENVELOPE_NAMES, FIRST_ENVELOPE_NAMES or empty.
    """
    segments = life.imf_segments
    if segments is None:
        return (), np.empty((0, STEPS, 0), np.float32)
    steps = starts[:, None] + np.arange(STEPS)
    names, parts = segments.names, [segments.values[steps]]
    if life.extra_columns:
        extra = life.features[list(life.extra_columns)].ffill().fillna(0).to_numpy(np.float32)
        names, parts = names + life.extra_columns, [*parts, extra[segments.rows[steps]]]
    if not envelope or life.evidence is None:
        return names, np.concatenate(parts, axis=2)
    ratios = life.evidence[[f"{element}_ratio" for element in ELEMENTS]].to_numpy(float)
    if envelope == ENVELOPE_NAMES:
        ratios = ratios / np.where(life.evidence[["kurtosis"]] < SMOOTH_KURTOSIS, SMOOTH_FACTOR, 1)
    parts.append(_leads(ratios)[segments.rows[steps]])
    return names + envelope, np.concatenate(parts, axis=2, dtype=np.float32)


def _leads(ratios: np.ndarray) -> np.ndarray:
    """How clearly each element's lines lead the others' and a healthy bearing's: (snapshots, 4), 0 to 1.

    It saturates, to show the kind of defect and not its size. A line that cannot be measured gives 0.
    """
    ratios = np.fmax(ratios, FAINT)
    runner_up = np.sort(ratios, axis=1)[:, [-2]]
    return np.clip(np.log(ratios / runner_up) / np.log(DOMINANCE), 0, 1)


def _labelled_rows(history: History) -> dict[str, np.ndarray]:
    """The snapshots whose class is known, by class."""
    bearing, onset = history.life.bearing, history.watch_row
    status = history.health["status"].to_numpy()
    running = np.flatnonzero(~np.isin(status, ["stopped", "bad_data"]))
    if bearing.life == "none":
        return {bearing.fault: running} if bearing.fault else {}
    faulty = bearing.fault not in (None, "normal")
    if onset is None and bearing.life != "failed":
        # With a fault label and no episode, the fault may have been there all along.
        known_healthy = bearing.fault == "normal" or (not faulty and "healthy" in status)
        return {"normal": running} if known_healthy else {}
    # Damage starts some time before it is confirmed, or before the failure, so only the first half counts as normal.
    rows = {"normal": running[running < (len(status) if onset is None else onset) / 2]}
    if faulty and onset is not None:
        rows[str(bearing.fault)] = running[running >= onset]
    return rows
