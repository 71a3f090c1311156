"""Which bearing needs attention first, and what to do about each."""

import math
from collections.abc import Mapping

from bearing_core.domain.durations import duration
from bearing_core.domain.state import BearingState

# Those that need a decision come first, then those about which little is known, and last those out of service.
STANDINGS = (
    "alarm",
    "watch",
    "fault",
    "bad_data",
    "stale",
    "stopped",
    "learning",
    "healthy",
    "none",
    "removed",
    "failed",
)
SENSOR_ADVICE = {
    "bad_data": "Check the sensor and the logger.",
    "stale": "Check the logger and its export: nothing new has come.",
}


def standing(state: BearingState) -> str:
    """One of STANDINGS. A severity outranks a status, so an alarm stays an alarm through a stop or a dead sensor."""
    if state.life != "running":
        return state.life
    if state.severity in ("watch", "alarm"):
        return state.severity
    return "fault" if state.is_faulty else state.status


def by_urgency(states: Mapping[str, BearingState]) -> list[str]:
    """The bearings' ids, with the one that most needs attention first."""

    def urgency(name: str) -> tuple[float, ...]:
        state = states[name]
        return (
            STANDINGS.index(standing(state)),
            state.heard_from is not None,
            math.inf if state.health is None else state.health,
        )

    return sorted(states, key=urgency)


def advise(state: BearingState) -> str:
    """What to do about a bearing."""
    if state.life in ("failed", "removed"):
        return "Nothing: this life is over."
    action, sensor = _action(state), SENSOR_ADVICE.get(state.status)
    if action or sensor:
        return " ".join(filter(None, (action, sensor)))
    if state.life == "none":
        return "A test recording has no trend, so only the fault verdict applies."
    return {
        "healthy": "No action is needed.",
        "learning": "Keep recording: there is too little history to judge its health.",
        "stopped": "The machine is stopped.",
    }[state.status]


def _action(state: BearingState) -> str | None:
    if state.heard_from:
        return f"See to {state.heard_from} first, then measure this one again."
    if state.severity == "alarm":
        if state.rul_basis != "degradation" or state.rul_low_seconds is None:
            return "Inspect it now, and plan its replacement." if state.is_faulty else "Inspect it now."
        return f"Plan to replace it within {duration(state.rul_low_seconds)} of its newest snapshot."
    if state.is_faulty:
        return "Inspect it: its envelope spectrum shows a fault."
    if state.severity == "watch":
        return "Measure it more often, and check its lubrication, its mounting and how the machine is being run."
    return None
