"""Naming the fault: envelope evidence first, a proven stack second, and otherwise `uncertain`."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np

from bearing_core.diagnosis.evidence import (
    MODERATE,
    PARTS,
    STATED,
    Finding,
    has_unnamed_impacts,
    line_ratios,
    read_evidence,
    why_unreadable,
)
from bearing_core.extractors.envelope import CLEAR_RATIO, SHAFT_SOURCES
from bearing_core.signals.fault_frequencies import ELEMENTS
from bearing_core.signals.shaft_pattern import SHAFT_PATTERNS
from bearing_core.signals.shaft_speed import SPEED_TOLERANCE

if TYPE_CHECKING:
    import pandas as pd

    from bearing_core.diagnosis.stack.results import Stack
    from bearing_core.domain.life import History, Life

RECENT_SNAPSHOTS = 5
# A moderate line explains an episode only if it is this many times what it was in health.
GROWTH = 2.0
STACK_CONFIDENCE = 0.9
RATIOS = [f"{element}_ratio" for element in ELEMENTS]
# These belong together, so a life takes them from one snapshot and not as medians.
SPEED_KEYS = ["shaft_hz", "shaft_source", "given_hz", "rival_hz", *(f"{element}_hz" for element in ELEMENTS)]
ORIGINS = {
    "stated": "as stated; the spectrum does not confirm it",
    "column": "as logged",
    "tacho": "from the tachometer",
    "spectrum": "from the spectrum",
}
OBSERVATIONS = {
    "unbalance": "The vibration is mostly at 1× the shaft speed, which suggests unbalance.",
    "misalignment": "The vibration is mostly the shaft's, and strong at 2× its speed, which suggests misalignment.",
    "looseness": "The vibration is mostly at many harmonics or half orders of the shaft, which suggests looseness.",
}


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
    """Where `shaft_hz` came from: `stated`, `column`, `tacho` or `spectrum`."""
    channel: str | None = None
    """The axis with the strongest line or, with none, the sharpest impacts."""
    observation: str | None = None
    """A sentence on unbalance, misalignment or looseness, where the vibration is mostly the shaft's."""
    impact_order: float | None = None
    """The rate of a clear series of impacts over the shaft's, where it is no multiple of it."""

    def describe_speed(self) -> str:
        """The shaft's speed and where it came from, in words."""
        if self.shaft_hz is None or self.shaft_source is None:
            return "not found"
        return f"{self.shaft_hz:.2f} Hz ({60 * self.shaft_hz:.0f} rpm), {ORIGINS[self.shaft_source]}"


def judge_recording(evidence: Mapping[str, float], channels: Sequence[str] = ()) -> Verdict:
    """The verdict on one snapshot, from the envelope extractor's evidence and the names of its channels."""
    return _verdict(evidence, read_evidence(evidence), channels)


def judge_bearing(history: "History", stack: "Stack | None") -> Verdict:
    """The verdict at a bearing's newest running snapshot, by the rule for one recording. Its label is never read."""
    life = history.life
    if history.status == "bad_data":
        return Verdict(None, "Too few snapshots, or none of the newest, could be read.")
    if life.evidence is None:
        return Verdict(None, "There are no waveforms to diagnose.")
    running = np.flatnonzero(~history.health["status"].isin(["stopped", "bad_data"]))
    if len(running) == 0:
        return Verdict(None, "The machine was stopped in every snapshot.")

    evidence = life.evidence.iloc[running].set_axis(running)
    # A test recording has no healthy past to compare with, whatever its status.
    onset = history.watch_row if life.bearing.life != "none" else None
    typical, finding = _read_recent(evidence) if onset is None else _read_episode(evidence, onset)
    # A median lags behind a fault that has only just appeared.
    if finding.fault in ("normal", "uncertain") and max(line_ratios(typical).values(), default=0) < CLEAR_RATIO:
        newest = evidence.iloc[-1].to_dict()
        if (sudden := read_evidence(newest)).fault in PARTS:
            typical, finding = newest, sudden
    if finding.fault == "normal" and history.status == "stopped":
        return Verdict(None, "The machine is stopped. No fault showed when it last ran.")
    verdict = _verdict(typical, finding, life.bearing.sensor.names if life.bearing.sensor else ())
    return verdict if stack is None else _consult(stack, life, running[-RECENT_SNAPSHOTS:], verdict)


def _typical(rows: "pd.DataFrame") -> dict[str, float]:
    """A few snapshots as one: median heights, and the newest speed that was more than the nameplate's."""
    measured = rows[rows["shaft_source"] > STATED]
    speed = (measured if len(measured) else rows)[SPEED_KEYS].iloc[-1]
    strongest = rows.iloc[int(rows["series_ratio"].fillna(0).argmax())]
    commonest = {name: rows[name].mode(dropna=False).iloc[-1] for name in ("axis", "shaft_pattern")}
    return rows.median().to_dict() | speed.to_dict() | commonest | {"series_order": strongest["series_order"]}


def _read_recent(evidence: "pd.DataFrame") -> tuple[dict[str, float], Finding]:
    typical = _typical(evidence.tail(RECENT_SNAPSHOTS))
    return typical, read_evidence(typical)


def _read_episode(evidence: "pd.DataFrame", onset: int) -> tuple[dict[str, float], Finding]:
    """Lines smear as damage spreads, so each element counts at the best that it has held since the onset."""
    best = _typical(evidence.tail(RECENT_SNAPSHOTS))
    medians = evidence[RATIOS].rolling(RECENT_SNAPSHOTS, min_periods=1).median().loc[onset:]
    held, grown = medians.max(), False
    if held.notna().any():
        then = _typical(evidence.loc[: medians[held.idxmax()].idxmax()].tail(RECENT_SNAPSHOTS))
        grown = held.max() >= GROWTH * evidence[held.idxmax()].loc[: onset // 2].median()
        best |= held.to_dict()
        if held.max() >= MODERATE:
            best |= {name: then[name] for name in ("axis", "kurtosis", "clutter")}
            if math.isnan(best["shaft_hz"]):
                best |= {name: then[name] for name in SPEED_KEYS}
    finding = read_evidence(best, MODERATE if grown else CLEAR_RATIO)
    if finding.fault == "normal" or why_unreadable(best):
        cause = why_unreadable(best) or "no fault frequency stands out"
        finding = Finding("uncertain", f"The vibration has changed, but {cause}.")
    return best, finding


def _consult(stack: "Stack", life: "Life", rows: np.ndarray, verdict: Verdict) -> Verdict:
    """Add the stack's answer. It decides only an uncertain case, and never against the highest line."""
    from bearing_core.diagnosis.stack.stacking import classify_life  # loads scikit-learn

    probabilities = classify_life(stack, life, rows)
    if probabilities is None:
        return verdict
    fault = max(probabilities, key=lambda name: probabilities[name])
    verdict = replace(verdict, stack_fault=fault, stack_probability=probabilities[fault])
    ratios = {element: line["ratio"] for element, line in verdict.evidence.items() if line["ratio"]}
    agrees = not ratios or 1 < ratios.get(fault, 0) == max(ratios.values()) < CLEAR_RATIO
    confident = stack.proven and probabilities[fault] >= STACK_CONFIDENCE
    if verdict.fault == "uncertain" and fault in PARTS and confident and agrees:
        reason = (
            "The envelope spectrum does not settle it, but the classifier, which has proved itself "
            f"on left-out bearings, points to the {PARTS[fault]}."
        )
        return replace(verdict, fault=fault, reason=reason)
    return verdict


def _verdict(evidence: Mapping[str, float], finding: Finding, channels: Sequence[str]) -> Verdict:
    known = {name: float(value) for name, value in evidence.items() if math.isfinite(value)}

    def named(key: str, names: Sequence[str]) -> str | None:
        return names[int(known[key])] if known.get(key, math.inf) < len(names) else None

    source = named("shaft_source", SHAFT_SOURCES)
    return Verdict(
        finding.fault,
        finding.reason + _speed_remark(known, source, finding.fault),
        shaft_hz=known.get("shaft_hz"),
        evidence={
            element: {"hz": known[f"{element}_hz"], "ratio": known.get(f"{element}_ratio")}
            for element in ELEMENTS
            if f"{element}_hz" in known
        },
        shaft_source=source,
        channel=named("axis", channels),
        observation=named("shaft_pattern", [OBSERVATIONS[pattern] for pattern in SHAFT_PATTERNS]),
        impact_order=known["series_order"] if has_unnamed_impacts(evidence) else None,
    )


def _speed_remark(known: Mapping[str, float], source: str | None, fault: str) -> str:
    """A sentence where the speed is not the one given, or an element rests on the nameplate."""
    if (
        known.get("given_hz")
        and abs(known.get("shaft_hz", known["given_hz"]) / known["given_hz"] - 1) > SPEED_TOLERANCE
    ):
        return f" The shaft turns at {60 * known['shaft_hz']:.0f} rpm, not the {60 * known['given_hz']:.0f} given."
    if source == "stated" and fault not in ("normal", "uncertain"):
        return " This rests on the stated speed, which the spectrum does not confirm."
    return ""
