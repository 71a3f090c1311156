"""Reading envelope evidence: when lines name an element, and when their absence means health."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from bearing_core.extractors.envelope import measure_evidence as measure_evidence  # the manual names it here
from bearing_core.signals.fault_frequencies import ELEMENTS, FEWEST_TURNS

# Ratios over the floor. Healthy bearings mostly stay under FAINT, and a fault elsewhere under STRONG.
FAINT, MODERATE, STRONG = 5.0, 8.0, 12.0
# BPFI = n·f − BPFO, so a fault on one race that the shaft modulates also shows at the other's frequency.
BOTH_RACES = 15.0
# How many times higher an element's lines must be than any other's. Every fault shakes the cage a little.
DOMINANCE, CAGE_DOMINANCE = 2.0, 3.0
IMPULSIVE_KURTOSIS = 4.5
CLUTTERED = 3.0
PARTS = {"outer": "outer race", "inner": "inner race", "ball": "rolling element", "cage": "cage"}


class Finding(NamedTuple):
    """A verdict's fault, and one sentence of grounds."""

    fault: str
    reason: str


def line_ratios(evidence: Mapping[str, float]) -> dict[str, float]:
    """Each element's ratio, highest first. Empty if the lines could not be measured."""
    ratios = [(element, evidence[f"{element}_ratio"]) for element in ELEMENTS]
    return dict(sorted((pair for pair in ratios if math.isfinite(pair[1])), key=lambda pair: -pair[1]))


def name_element(evidence: Mapping[str, float], least: float) -> Finding | None:
    """The damaged element, `mixed` or `uncertain`. None if no element's lines reach `least`."""
    ratios = line_ratios(evidence)
    if max(ratios.values(), default=0) < least:
        return None
    first, *others = ratios
    # A damaged ball passes through the load zone once in each turn of the cage.
    rival = next(element for element in others if (first, element) != ("ball", "cage"))
    if first == "cage":
        clear = ratios[first] >= max(CAGE_DOMINANCE * ratios[rival], STRONG) and ratios[rival] < MODERATE
    else:
        clear = ratios[first] >= DOMINANCE * ratios[rival]
    if clear:
        return Finding(first, f"The envelope spectrum shows {_describe(evidence, first)}.")
    both = f"{_describe(evidence, first)} and {_describe(evidence, rival)}"
    if {first, rival} == {"inner", "outer"} and ratios[rival] >= BOTH_RACES:
        return Finding("mixed", f"The envelope spectrum shows {both}.")
    return Finding("uncertain", f"Damage is likely, but no element stands alone: there are {both}.")


def suspect_element(evidence: Mapping[str, float], least: float) -> Finding | None:
    """`uncertain` if any element's lines reach `least`."""
    ratios = line_ratios(evidence)
    if max(ratios.values(), default=0) < least:
        return None
    lines = _describe(evidence, next(iter(ratios)))
    return Finding("uncertain", f"There are {lines}, but lines so weak can come from another element.")


def judge_health(evidence: Mapping[str, float]) -> Finding:
    """For a recording that names no element: `normal` only if nothing at all is amiss."""
    if cause := why_unreadable(evidence):
        return Finding("uncertain", f"Nothing can be ruled out, since {cause}.")
    if suspicion := suspect_element(evidence, FAINT):
        return suspicion
    if evidence["discounted_ratio"] >= MODERATE:
        doubt = "Shaft, mains or other harmonics lie on a fault frequency and could hide a fault."
    elif evidence["kurtosis"] >= IMPULSIVE_KURTOSIS:
        doubt = f"There are impacts (kurtosis {evidence['kurtosis']:.1f}), but not at a fault frequency."
    elif evidence["clutter_ratio"] >= CLUTTERED:
        doubt = "The envelope spectrum is full of small lines, but none points to one element."
    else:
        return Finding("normal", "There are no impacts, and no lines at the fault frequencies.")
    return Finding("uncertain", doubt)


def why_unreadable(evidence: Mapping[str, float]) -> str | None:
    """Why the fault lines could not be measured, if so."""
    if math.isnan(evidence["outer_hz"]):
        return "the fault frequencies need the bearing's rpm and geometry"
    if math.isnan(evidence["kurtosis"]):
        return "the recording is flat or has too few points"
    if not line_ratios(evidence):
        return (
            f"fault lines show only in a recording of well over {FEWEST_TURNS} shaft turns, "
            "sampled at about five times the inner race frequency or faster"
        )
    return None


def _describe(evidence: Mapping[str, float], element: str) -> str:
    hz, ratio = evidence[f"{element}_hz"], evidence[f"{element}_ratio"]
    return f"{PARTS[element]} lines near {hz:.1f} Hz at {ratio:.0f} times the floor"
