"""Reading envelope evidence: when lines name an element, and when their absence means health."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from bearing_core.extractors.envelope import CLEAR_RATIO, IMPULSIVE_KURTOSIS, SHAFT_SOURCES
from bearing_core.extractors.envelope import measure_evidence as measure_evidence  # the manual names it here
from bearing_core.signals.fault_frequencies import ELEMENTS, FEWEST_TURNS

# Ratios over the floor. Healthy bearings mostly stay under FAINT.
FAINT, MODERATE = 5.0, 8.0
# Under this kurtosis there are no impacts at all. A drive's modulated whine then gives lines as high as a
# young fault's, so a line must be this many times higher to count.
SMOOTH_KURTOSIS, SMOOTH_FACTOR = 3.5, 2.0
# BPFI = n·f − BPFO, so a fault on one race that the shaft modulates also shows at the other's frequency.
BOTH_RACES = 15.0
# How many times higher an element's lines must be than any other's. Every fault shakes the cage a little.
DOMINANCE, CAGE_DOMINANCE = 2.0, 3.0
# In floors, over what noise gives.
CLUTTERED = 1.3
STATED = SHAFT_SOURCES.index("stated")
PARTS = {"outer": "outer race", "inner": "inner race", "ball": "rolling element", "cage": "cage"}


class Finding(NamedTuple):
    """A verdict's fault, and one sentence of grounds."""

    fault: str
    reason: str


def line_ratios(evidence: Mapping[str, float]) -> dict[str, float]:
    """Each element's ratio, highest first. Empty if the lines could not be measured."""
    ratios = [(element, evidence[f"{element}_ratio"]) for element in ELEMENTS]
    return dict(sorted((pair for pair in ratios if math.isfinite(pair[1])), key=lambda pair: -pair[1]))


def read_evidence(evidence: Mapping[str, float], least: float = CLEAR_RATIO) -> Finding:
    """The one rule, for a recording and for a life: an element if its lines reach `least` and stand alone.

    `normal` needs a shaft that is known to turn, and nothing at all amiss. Anything else is `uncertain`.
    """
    if cause := why_unreadable(evidence):
        return Finding("uncertain", f"Nothing can be ruled out, since {cause}.")
    if named := _name_element(evidence, least):
        return named
    if doubt := _doubt(evidence):
        return Finding("uncertain", doubt)
    where = "at the fault frequencies" if line_ratios(evidence) else "out of step with the shaft"
    return Finding("normal", f"There are no impacts, and no lines {where}.")


def has_unnamed_impacts(evidence: Mapping[str, float]) -> bool:
    """Whether there is a clear series of impacts that is out of step with a shaft whose speed is not in dispute."""
    clear = evidence["series_ratio"] >= CLEAR_RATIO and evidence["kurtosis"] >= SMOOTH_KURTOSIS
    return clear and math.isfinite(evidence["series_order"]) and math.isnan(evidence["rival_hz"])


def _name_element(evidence: Mapping[str, float], least: float) -> Finding | None:
    """The damaged element, `mixed` or `uncertain`. None if no element's lines are high enough."""
    ratios = line_ratios(evidence)
    if evidence["kurtosis"] < SMOOTH_KURTOSIS:
        # With no sign of the shaft either, a line is just a line.
        least *= math.inf if evidence["shaft_source"] == STATED else SMOOTH_FACTOR
    if max(ratios.values(), default=0) < least:
        return None
    first, *others = ratios
    # A damaged ball passes through the load zone once in each turn of the cage.
    rival = next(element for element in others if (first, element) != ("ball", "cage"))
    if first == "cage":
        clear = ratios[first] >= max(CAGE_DOMINANCE * ratios[rival], CLEAR_RATIO) and ratios[rival] < MODERATE
    else:
        clear = ratios[first] >= DOMINANCE * ratios[rival]
    if clear:
        return Finding(first, f"The envelope spectrum shows {_describe(evidence, first)}.")
    both = f"{_describe(evidence, first)} and {_describe(evidence, rival)}"
    if {first, rival} == {"inner", "outer"} and ratios[rival] >= BOTH_RACES:
        return Finding("mixed", f"The envelope spectrum shows {both}.")
    return Finding("uncertain", f"Damage is likely, but no element stands alone: there are {both}.")


def _doubt(evidence: Mapping[str, float]) -> str | None:
    """The gravest reason not to call a bearing normal, though no element is named."""
    ratios, kurtosis = line_ratios(evidence), evidence["kurtosis"]
    if evidence["rival_hz"] > 0 and max(evidence["series_ratio"], evidence["discounted_ratio"]) >= MODERATE:
        speeds = f"{60 * evidence['rival_hz']:.0f} rpm explains them as well as {60 * evidence['shaft_hz']:.0f} rpm"
        return f"There are lines that may be a fault's, but {speeds}. Give the true speed to have them named."
    if has_unnamed_impacts(evidence):
        height = evidence["series_ratio"]
        series = f"{evidence['series_order']:.2f} times its speed and {height:.0f} times the floor"
        then = (
            "That fits no element of this bearing clearly: check its geometry, and the bearings near it."
            if ratios
            else "Give the geometry or the fault orders to have the element named."
        )
        return f"Bearing damage is probable: impacts come out of step with the shaft, at {series}. {then}"
    if max(ratios.values(), default=0) >= FAINT:
        why = "with no impacts they can be electrical" if kurtosis < SMOOTH_KURTOSIS else "lines so weak can mislead"
        return f"There are {_describe(evidence, next(iter(ratios)))}, but {why}."
    if evidence["discounted_ratio"] >= MODERATE:
        return "Shaft, mains or other harmonics lie on a fault frequency and could hide a fault."
    if kurtosis >= IMPULSIVE_KURTOSIS:
        where = "at a fault frequency" if ratios else "in a clear series out of step with the shaft"
        return f"There are impacts (kurtosis {kurtosis:.1f}), but not {where}."
    if evidence["clutter"] >= CLUTTERED or evidence["series_ratio"] >= (MODERATE if ratios else FAINT):
        return "The envelope spectrum has lines that are not the shaft's, but none points to one element."
    if evidence["shaft_source"] == STATED:
        return "No fault shows, but neither does the shaft: the machine may be stopped, or at another speed."
    return None


def why_unreadable(evidence: Mapping[str, float]) -> str | None:
    """Why no lines could be measured, if so."""
    if evidence["shaft_hz"] == 0:
        return "the machine was stopped"
    if math.isnan(evidence["kurtosis"]):
        return "the recording is flat or has too few points"
    if math.isnan(evidence["shaft_hz"]):
        return "the shaft's speed is not known: no rpm is given, and no tachometer or rpm_range shows one"
    if math.isnan(evidence["clutter"]):
        return (
            f"fault lines show only in a recording of well over {FEWEST_TURNS} shaft turns, "
            "sampled at about five times the inner race frequency or faster"
        )
    return None


def _describe(evidence: Mapping[str, float], element: str) -> str:
    hz, ratio = evidence[f"{element}_hz"], evidence[f"{element}_ratio"]
    return f"{PARTS[element]} lines near {hz:.1f} Hz at {ratio:.0f} times the floor"
