"""Naming the fault: envelope evidence first, a proven stack second, and otherwise `uncertain`."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np

from bearing_core.diagnosis.evidence import FEWEST_TURNS
from bearing_core.life import History
from bearing_core.signals.fault_frequencies import ELEMENTS

if TYPE_CHECKING:
    from bearing_core.diagnosis.results import Stack

# Ratios over the floor. Healthy bearings show up to FAINT, and a fault on another element up to about 10.
FAINT, STRONG = 5.0, 12.0
# Enough where the health index has alarmed too, and the line holds for several snapshots.
CONFIRMED = 8.0
# How many times higher an element's lines must be than any other's. Every fault shakes the cage a little.
DOMINANCE, CAGE_DOMINANCE = 2.0, 3.0
MIXED = 15.0
IMPULSIVE_KURTOSIS = 4.5
CLUTTERED = 3.0
RECENT_SNAPSHOTS = 5
STACK_CONFIDENCE = 0.9
PARTS = {"outer": "outer race", "inner": "inner race", "ball": "rolling element", "cage": "cage"}


@dataclass(frozen=True)
class Verdict:
    """What is wrong with a bearing, and on what grounds."""

    fault: str | None
    """An element, `mixed`, `normal`, `uncertain`, or None where there is no waveform to judge."""
    reason: str
    shaft_hz: float | None = None
    evidence: dict[str, dict[str, float | None]] = field(default_factory=dict)
    """By element: `hz`, and `ratio` (None if it cannot be measured). Empty without speed and geometry."""
    stack_fault: str | None = None
    stack_probability: float | None = None


def judge_recording(evidence: Mapping[str, float]) -> Verdict:
    """The verdict on one waveform, from what `measure_evidence` found in it."""
    return _verdict(evidence, _name_element(evidence, STRONG) or _judge_calm(evidence))


def judge_bearing(history: History, stack: "Stack | None") -> Verdict:
    """The verdict at a bearing's newest snapshot. Neither its label nor a stopped machine counts."""
    life = history.life
    if life.evidence is None:
        return Verdict(None, "There are no waveforms to diagnose.")
    if history.status == "bad_data":
        return Verdict(None, "Too few snapshots could be read.")
    running = np.flatnonzero(history.health["status"] != "stopped")
    if len(running) == 0:
        return Verdict(None, "The machine was stopped in every snapshot.")

    recent = life.evidence.iloc[running[-RECENT_SNAPSHOTS:]].median().to_dict()
    # A test recording has no healthy past to compare with, whatever its status.
    status = "learning" if life.bearing.life == "none" else history.health["status"].iloc[running[-1]]
    if status == "alarm":
        verdict = _judge_alarmed(history, running, recent)
    elif status == "healthy":
        verdict = _judge_healthy(recent)
    else:
        verdict = judge_recording(recent)
    return verdict if stack is None else _consult(stack, history, running, verdict)


def _judge_alarmed(history: History, running: np.ndarray, recent: dict[str, float]) -> Verdict:
    """Lines smear as damage spreads, so each element counts at its best since the alarm."""
    assert history.life.evidence is not None
    ratios = history.life.evidence.iloc[running][[f"{element}_ratio" for element in ELEMENTS]]
    # The snapshots that raised the alarm come before the one that confirms it, and count too.
    held = ratios.rolling(RECENT_SNAPSHOTS, min_periods=1).median()
    evidence = recent | held[running >= history.alarm_row].max().to_dict()
    newest = ratios.iloc[-1].to_dict()
    if max(_ratios(evidence).values(), default=0) < CONFIRMED <= max(_ratios(newest).values(), default=0):
        # A fault that has only just appeared must meet the stricter bar of a single recording.
        evidence, least = evidence | newest, STRONG
    else:
        least = CONFIRMED
    unclear = _unreadable(evidence) or "no fault frequency stands out clearly"
    finding = _name_element(evidence, least) or ("uncertain", f"The bearing has degraded, but {unclear}.")
    return _verdict(evidence, finding)


def _judge_healthy(recent: dict[str, float]) -> Verdict:
    """A steady baseline is evidence of health, unless the fault was there from the start."""
    finding = _name_element(recent, STRONG) or _suspect(recent, CONFIRMED)
    return _verdict(recent, finding or ("normal", "Vibration is steady at its baseline, and no fault shows."))


def _judge_calm(evidence: Mapping[str, float]) -> tuple[str, str]:
    """With no element named: `normal` only if nothing at all is amiss."""
    if unreadable := _unreadable(evidence):
        return "uncertain", f"Nothing can be ruled out, since {unreadable}."
    if suspicion := _suspect(evidence, FAINT):
        return suspicion
    if evidence["discounted_ratio"] >= CONFIRMED:
        return "uncertain", "Shaft, mains or other harmonics lie on a fault frequency and could hide a fault."
    if evidence["kurtosis"] >= IMPULSIVE_KURTOSIS:
        kurtosis = evidence["kurtosis"]
        return "uncertain", f"There are impacts (kurtosis {kurtosis:.1f}), but not at a fault frequency."
    if evidence["clutter_ratio"] >= CLUTTERED:
        return "uncertain", "The envelope spectrum is full of small lines, but none points to one element."
    return "normal", "There are no impacts, and no lines at the fault frequencies."


def _name_element(evidence: Mapping[str, float], least: float) -> tuple[str, str] | None:
    """The fault and its reason, if any element's lines reach `least`."""
    ratios = _ratios(evidence)
    if max(ratios.values(), default=0) < least:
        return None
    first, *others = sorted(ratios, key=lambda element: -ratios[element])
    # A damaged ball passes through the load zone once in each turn of the cage.
    rival = next(element for element in others if (first, element) != ("ball", "cage"))
    if first == "cage":
        clear = ratios[first] >= max(CAGE_DOMINANCE * ratios[rival], STRONG) and ratios[rival] < CONFIRMED
    else:
        clear = ratios[first] >= DOMINANCE * ratios[rival]
    if clear:
        return first, f"The envelope spectrum shows {_describe(evidence, first)}."
    both = f"{_describe(evidence, first)} and {_describe(evidence, rival)}"
    # BPFI = n·f − BPFO, so a fault on one race that the shaft modulates also shows faintly at the other.
    if {first, rival} == {"inner", "outer"} and ratios[rival] >= MIXED:
        return "mixed", f"The envelope spectrum shows {both}."
    return "uncertain", f"Damage is likely, but no element stands alone: there are {both}."


def _suspect(evidence: Mapping[str, float], least: float) -> tuple[str, str] | None:
    ratios = _ratios(evidence)
    if max(ratios.values(), default=0) < least:
        return None
    element = max(ratios, key=lambda name: ratios[name])
    return "uncertain", f"There are {_describe(evidence, element)}, too weak to name a fault."


def _unreadable(evidence: Mapping[str, float]) -> str | None:
    """Why the fault lines could not be measured, if so."""
    if math.isnan(evidence["outer_hz"]):
        return "the fault frequencies need the bearing's rpm and geometry"
    if not _ratios(evidence):
        return (
            f"the fault lines need a recording of {FEWEST_TURNS} shaft turns or more, "
            "sampled at five times the inner-race frequency or faster"
        )
    return None


def _consult(stack: "Stack", history: History, running: np.ndarray, verdict: Verdict) -> Verdict:
    """Add the stack's answer. It decides only an uncertain case, and never against the highest line."""
    from bearing_core.diagnosis.stacking import classify_life

    probabilities = classify_life(stack, history.life, running[-RECENT_SNAPSHOTS:])
    if probabilities is None:
        return verdict
    fault = max(probabilities, key=lambda name: probabilities[name])
    verdict = replace(verdict, stack_fault=fault, stack_probability=probabilities[fault])
    ratios = {element: line["ratio"] for element, line in verdict.evidence.items() if line["ratio"]}
    agrees = not ratios or ratios.get(fault) == max(ratios.values()) < STRONG
    confident = stack.proven and probabilities[fault] >= STACK_CONFIDENCE
    if verdict.fault == "uncertain" and confident and agrees and fault in PARTS:
        reason = (
            "The envelope spectrum does not settle it, but the classifier, which has proved itself "
            f"on left-out bearings, points to the {PARTS[fault]}."
        )
        return replace(verdict, fault=fault, reason=reason)
    return verdict


def _ratios(evidence: Mapping[str, float]) -> dict[str, float]:
    ratios = {element: evidence[f"{element}_ratio"] for element in ELEMENTS}
    return {element: ratio for element, ratio in ratios.items() if math.isfinite(ratio)}


def _describe(evidence: Mapping[str, float], element: str) -> str:
    hz, ratio = evidence[f"{element}_hz"], evidence[f"{element}_ratio"]
    return f"{PARTS[element]} lines near {hz:.1f} Hz at {ratio:.0f} times the floor"


def _verdict(evidence: Mapping[str, float], finding: tuple[str, str]) -> Verdict:
    known = {name: float(value) for name, value in evidence.items() if math.isfinite(value)}
    lines = {
        element: {"hz": known[f"{element}_hz"], "ratio": known.get(f"{element}_ratio")}
        for element in ELEMENTS
        if f"{element}_hz" in known
    }
    return Verdict(*finding, shaft_hz=known.get("shaft_hz"), evidence=lines)
