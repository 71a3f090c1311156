"""Which of a life's numbers rise with damage, and how each is to be read."""

import re
from dataclasses import dataclass

import numpy as np

from bearing_core.domain.life import Life
from bearing_core.extractors.envelope import CLEAR_RATIO, SHAFT_SOURCES
from bearing_core.extractors.levels import column_name
from bearing_core.signals.fault_frequencies import ELEMENTS

# A whole signal's RMS; the RMS of a part of its spectrum; kurtosis or crest factor; a fault line over its floor.
LEVEL, BAND, SHAPE, LINE = range(4)
DECIBELS = re.compile(r"(?<![a-z])db[a-z]?(?![a-z\d])|decibel", re.IGNORECASE)
KURTOSIS, CREST = re.compile(r"kurt|curtos", re.IGNORECASE), re.compile(r"crest", re.IGNORECASE)
# A first kurtosis under this is the excess, which is 0 for noise where the plain one is 3.
LEAST_PLAIN_KURTOSIS = 2.0

INDICATOR = np.dtype([("kind", "i8"), ("sensor", "i8"), ("floor", "f8")])
"""`sensor` is shared by indicators that one knock would raise together. Under its `floor`, a value is only noise."""


@dataclass(frozen=True)
class Indicators:
    """A life's indicators, the main level first."""

    names: tuple[str, ...]
    traits: np.ndarray
    """(indicators,) of INDICATOR."""
    values: np.ndarray
    """(snapshots, indicators), as recorded."""


def indicators_of(life: Life) -> Indicators:
    """Every level; a table's velocities, kurtosis and crest factors; a waveform's bands, kurtosis and fault lines."""
    found = {name: (LEVEL, sensor, life.levels[name]) for sensor, name in enumerate(life.levels)}
    if life.bearing.sensor:
        for sensor, channel in enumerate(life.bearing.sensor.names):
            for quantity, kind in (("high_band", BAND), ("velocity", BAND), ("kurtosis", SHAPE)):
                found[column_name(quantity, channel)] = kind, sensor, life.features[column_name(quantity, channel)]
    else:
        for name in life.features:
            if name not in found and (name in life.velocity_columns or KURTOSIS.search(name) or CREST.search(name)):
                found[name] = BAND if name in life.velocity_columns else SHAPE, len(found), life.features[name]
    if life.evidence is not None:
        found |= {f"{element} line": (LINE, -1, life.evidence[f"{element}_ratio"]) for element in ELEMENTS}
    traits = [
        (kind, sensor, np.log(CLEAR_RATIO * 2 / 3) if kind == LINE else -np.inf) for kind, sensor, _ in found.values()
    ]
    values = np.column_stack([column.to_numpy(np.float64) for *_, column in found.values()])
    return Indicators(tuple(found), np.array(traits, INDICATOR), values)


def first_values(values: np.ndarray, earlier: np.ndarray) -> np.ndarray:
    """Each indicator's first value that is not zero: the `earlier` one, else the first of `values`, else NaN."""
    rows = np.vstack([earlier, np.where(values == 0, np.nan, values)])
    return rows[np.isfinite(rows).argmax(axis=0), np.arange(len(earlier))]


def amplitudes(indicators: Indicators, first: np.ndarray) -> np.ndarray:
    """The values on scales where ratios mean something. Only its name and `first` value tell a column's scale."""
    values = indicators.values.copy()
    for column, name in enumerate(indicators.names):
        if KURTOSIS.search(name):
            values[:, column] += 3 * (first[column] < LEAST_PLAIN_KURTOSIS)
        elif is_decibels(name, first[column]):
            values[:, column] = 10 ** (values[:, column].clip(-2000, 2000) / 20)
    return values


def as_recorded(amplitude: np.ndarray, name: str, first: float) -> np.ndarray:
    """The inverse of `amplitudes`, for one indicator."""
    if KURTOSIS.search(name):
        return amplitude - 3 * (first < LEAST_PLAIN_KURTOSIS)
    return 20 * np.log10(amplitude) if is_decibels(name, first) else amplitude


def is_decibels(name: str, first: float) -> bool:
    """No amplitude is negative, whereas a level in decibels re 1 g often is."""
    return first < 0 or DECIBELS.search(name) is not None


def level_amplitudes(life: Life) -> np.ndarray:
    """(snapshots, levels), with decibels converted."""
    values = life.levels.to_numpy(np.float64)
    levels = Indicators(tuple(life.levels), np.zeros(values.shape[1], INDICATOR), values)
    return amplitudes(levels, first_values(values, np.full(values.shape[1], np.nan)))


def logged_rpm(life: Life) -> np.ndarray:
    """Each snapshot's speed, either way round. NaN where none was logged."""
    return (
        np.abs(life.conditions["rpm"].to_numpy(np.float64)) if "rpm" in life.conditions else np.full(len(life), np.nan)
    )


def operating_points(life: Life) -> np.ndarray:
    """(snapshots, 1 + loads): the logarithm of the speed, then each load. NaN where one is not known.

    A speed found in the waveform counts only where the description says that it varies.
    """
    rpm = logged_rpm(life)
    if life.evidence is not None:
        sources = ("tacho", "spectrum") if life.bearing.rpm_range else ("tacho",)
        is_measured = np.isin(life.evidence["shaft_source"], [SHAFT_SOURCES.index(name) for name in sources])
        rpm = np.where(np.isnan(rpm) & is_measured, 60 * life.evidence["shaft_hz"].to_numpy(), rpm)
    loads = [life.conditions[name].to_numpy(np.float64) for name in life.conditions if name != "rpm"]
    return np.column_stack([np.log(np.where(rpm > 0, rpm, np.nan)), *loads])
