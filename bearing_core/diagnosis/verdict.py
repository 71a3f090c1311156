"""Naming the fault: envelope evidence first, a proven stack second, and otherwise `uncertain`."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from bearing_core.diagnosis.evidence import (
    IMPULSIVE_KURTOSIS,
    MODERATE,
    PARTS,
    STRONG,
    Finding,
    judge_health,
    line_ratios,
    name_element,
    suspect_element,
    why_unreadable,
)
from bearing_core.domain.life import History, Life
from bearing_core.signals.fault_frequencies import ELEMENTS

if TYPE_CHECKING:
    from bearing_core.diagnosis.stack.results import Stack

RECENT_SNAPSHOTS = 5
# A moderate line explains an alarm only if it is this many times what it was in health.
GROWTH = 2.0
STACK_CONFIDENCE = 0.9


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
    shaft_source: str | None = None
    channel: str | None = None
    observation: str | None = None


def judge_recording(evidence: Mapping[str, float]) -> Verdict:
    """The verdict on one waveform, from what `measure_evidence` found in it."""
    return _verdict(evidence, name_element(evidence, STRONG) or judge_health(evidence))


def judge_bearing(history: History, stack: "Stack | None") -> Verdict:
    """The verdict at a bearing's newest snapshot. Neither its label nor a stopped machine counts."""
    life = history.life
    if history.status == "bad_data":
        return Verdict(None, "Too few snapshots, or none of the newest, could be read.")
    if life.evidence is None:
        return Verdict(None, "There are no waveforms to diagnose.")
    running = np.flatnonzero(~history.health["status"].isin(["stopped", "bad_data"]))
    if len(running) == 0:
        return Verdict(None, "The machine was stopped in every snapshot.")

    evidence = life.evidence.iloc[running].set_axis(running)
    recent = evidence.tail(RECENT_SNAPSHOTS).median().to_dict()
    # A test recording has no healthy past to compare with, whatever its status.
    has_past = life.bearing.life != "none"
    if has_past and history.alarm_row is not None:
        verdict = _judge_alarmed(evidence, history.alarm_row, recent)
    elif has_past and history.health["status"].iloc[running[-1]] == "healthy":
        verdict = _judge_steady(recent)
    else:
        verdict = judge_recording(recent)
    # A median lags behind a fault that has only just appeared.
    if verdict.fault in ("normal", "uncertain") and max(line_ratios(recent).values(), default=0) < STRONG:
        newest = judge_recording(evidence.iloc[-1].to_dict())
        verdict = newest if newest.fault in PARTS else verdict
    return verdict if stack is None else _consult(stack, life, running[-RECENT_SNAPSHOTS:], verdict)


def _judge_alarmed(evidence: pd.DataFrame, alarm_row: int, recent: dict[str, float]) -> Verdict:
    """Lines smear as damage spreads, so each element counts at the best that it has held since the alarm."""
    ratios = evidence[[f"{element}_ratio" for element in ELEMENTS]]
    held = ratios.rolling(RECENT_SNAPSHOTS, min_periods=1).median().loc[alarm_row:].max()
    grown = held >= GROWTH * ratios.loc[: alarm_row // 2].median()
    best = recent | held.to_dict()
    finding = name_element(best, MODERATE if grown[held == held.max()].any() else STRONG)
    cause = why_unreadable(best) or "no fault frequency stands out clearly"
    return _verdict(best, finding or Finding("uncertain", f"The bearing has degraded, but {cause}."))


def _judge_steady(recent: dict[str, float]) -> Verdict:
    """A steady baseline is evidence of health, unless the fault was there from the start."""
    finding = name_element(recent, STRONG) or suspect_element(recent, MODERATE)
    if finding is None and recent["discounted_ratio"] >= STRONG and recent["kurtosis"] >= IMPULSIVE_KURTOSIS:
        finding = judge_health(recent)  # impacts on a shaft harmonic may be such a fault
    return _verdict(recent, finding or Finding("normal", "Vibration is steady, and no fault shows."))


def _consult(stack: "Stack", life: Life, rows: np.ndarray, verdict: Verdict) -> Verdict:
    """Add the stack's answer. It decides only an uncertain case, and never against the highest line."""
    from bearing_core.diagnosis.stack.stacking import classify_life  # loads torch

    probabilities = classify_life(stack, life, rows)
    if probabilities is None:
        return verdict
    fault = max(probabilities, key=lambda name: probabilities[name])
    verdict = replace(verdict, stack_fault=fault, stack_probability=probabilities[fault])
    ratios = {element: line["ratio"] for element, line in verdict.evidence.items() if line["ratio"]}
    agrees = not ratios or ratios.get(fault) == max(ratios.values()) < STRONG
    confident = stack.proven and probabilities[fault] >= STACK_CONFIDENCE
    if verdict.fault == "uncertain" and fault in PARTS and confident and agrees:
        reason = (
            "The envelope spectrum does not settle it, but the classifier, which has proved itself "
            f"on left-out bearings, points to the {PARTS[fault]}."
        )
        return replace(verdict, fault=fault, reason=reason)
    return verdict


def _verdict(evidence: Mapping[str, float], finding: Finding) -> Verdict:
    known = {name: float(value) for name, value in evidence.items() if math.isfinite(value)}
    lines = {
        element: {"hz": known[f"{element}_hz"], "ratio": known.get(f"{element}_ratio")}
        for element in ELEMENTS
        if f"{element}_hz" in known
    }
    return Verdict(finding.fault, finding.reason, known.get("shaft_hz"), lines)
