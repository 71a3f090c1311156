"""Units as files spell them, and from any unit of vibration to acceleration in g."""

import re
from typing import NamedTuple

import numpy as np

from bearing_core.domain.bearing import AmplitudeUnit

STANDARD_GRAVITY = 9.80665


class Unit(NamedTuple):
    """A unit of vibration, as a multiple of one that a description can name."""

    base: AmplitudeUnit
    scale: float = 1.0


VIBRATION_UNITS = {
    "g": Unit("g"),
    "mg": Unit("g", 1e-3),
    "m/s2": Unit("m/s2"),
    "mm/s2": Unit("m/s2", 1e-3),
    "in/s2": Unit("m/s2", 0.0254),
    "mm/s": Unit("mm/s"),
    "m/s": Unit("mm/s", 1e3),
    "um/s": Unit("mm/s", 1e-3),
    "in/s": Unit("mm/s", 25.4),
}
SECONDS = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9}
SPEED_UNITS = {"rpm": 1.0, "1/min": 1.0, "r/min": 1.0, "u/min": 1.0, "min-1": 1.0, "hz": 60.0, "rps": 60.0}
"""In rpm."""
CONTEXT_UNITS = {*SPEED_UNITS, "°c", "°f", "degc", "degf", "c", "f", "k", "%", "bar", "n", "kn", "nm", "kw", "a"}
SPELLINGS = {"ips": "in/s", "g-s": "g", "g's": "g", "gs": "g", "m/s/s": "m/s2", "ms-2": "m/s2", "mms": "mm/s"}
KNOWN_UNITS = {*VIBRATION_UNITS, *SECONDS, *CONTEXT_UNITS, "v", "mv", "pa", "db"} - set("acfkn")
"""Those that are recognised in a label, where A or C is more often a sensor's name."""


def spell_unit(text: str) -> str:
    """One spelling for each unit: `m/sec²` and `[m/s^2]` give `m/s2`."""
    unit = re.sub(r"[\s^*()\[\]]", "", text.casefold()).replace("μ", "u").replace("º", "°")
    unit = re.sub(r"(?<=.)[_-]?rms$", "", re.sub(r"sec(onds?)?", "s", unit))
    # Windows instruments write the ² in an encoding of their own.
    unit = re.sub("[²\ufffd]$", "2", unit).replace("milli", "m").replace("micro", "u")
    return SPELLINGS.get(unit, unit)


def unit_in(label: str) -> str | None:
    """The unit in a label such as `X (g)`, `vel_mm_s` or, in a row of units, `m/s²`."""
    bracketed = re.findall(r"[(\[]([^()\[\]]*)[)\]]", label)
    for text in reversed(bracketed):
        if spell_unit(text) in KNOWN_UNITS:
            return spell_unit(text)
    ending = re.search(r"(?:^|[ _.])((?:mm|m|in)[_/]s(?:ec)?\^?[2²]?|[^ _.]+)$", label.strip())
    unit = spell_unit(ending[1].replace("_", "/")) if ending else ""
    # `MOTOR_V` is vertical, and `Pump G` a pump.
    return unit if unit in KNOWN_UNITS and (len(unit) > 1 or (ending and ending[1] in "gs")) else None


def to_g(values: np.ndarray, unit: Unit, sample_rate: float) -> np.ndarray:
    """Float32 `values` as acceleration in g."""
    if unit.base == "mm/s":
        return (_derivative(values) * (sample_rate * unit.scale / 1000 / STANDARD_GRAVITY)).astype(np.float32)
    factor = unit.scale / (STANDARD_GRAVITY if unit.base == "m/s2" else 1)
    return values if factor == 1 else values * np.float32(factor)


def _derivative(values: np.ndarray) -> np.ndarray:
    """Change for each sample, exact up to half the rate. The odd extension keeps the two ends from ringing."""
    slope = (float(values[-1]) - float(values[0])) / (len(values) - 1)
    level = values - (values[0] + slope * np.arange(len(values)))
    extended = np.concatenate([level, -level[-2:0:-1]])
    spectrum = np.fft.rfft(extended) * (2j * np.pi * np.fft.rfftfreq(len(extended)))
    return np.fft.irfft(spectrum, len(extended))[: len(values)] + slope
