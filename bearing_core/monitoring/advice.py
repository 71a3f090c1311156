"""Which bearing needs attention first, and what to do about each."""

import math
from collections.abc import Mapping

from bearing_core.domain.durations import duration
from bearing_core.domain.state import BearingState

# Those that need a decision come first, then those about which little is known.
URGENCY = ("alarm", "fault", "bad_data", "failed", "stopped", "learning", "healthy")


def by_urgency(states: Mapping[str, BearingState]) -> list[str]:
    """The bearings' ids, with the one that most needs attention first."""

    def urgency(name: str) -> tuple[float, ...]:
        state = states[name]
        status = "alarm" if state.alarm_snapshot is not None else "fault" if state.is_faulty else state.status
        unknown_last = [math.inf if value is None else value for value in (state.rul_low_seconds, state.health)]
        return (URGENCY.index("failed" if state.life == "failed" else status), *unknown_last)

    return sorted(states, key=urgency)


def advice(state: BearingState) -> str:
    """What to do about a bearing, in a sentence."""
    if state.status == "bad_data":
        return "Check the sensor and the logger: too few snapshots, or none of the newest, could be read."
    if state.life == "failed":
        return "Nothing: this life is over."
    if state.alarm_snapshot is not None:
        if state.rul_low_seconds is None:
            return "Inspect it: it is degrading, and there is no model of time left."
        return f"Plan to replace it within {duration(state.rul_low_seconds)} of its newest snapshot."
    if state.is_faulty:
        return "Inspect it: its envelope spectrum shows a fault."
    if state.life == "none":
        return "A test recording has no trend, so only the fault verdict applies."
    return {
        "healthy": "No action is needed.",
        "learning": "Keep recording: there is too little history to judge its health.",
        "stopped": "The machine is stopped.",
    }[state.status]
