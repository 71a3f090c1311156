"""Which bearing needs attention first, and what to do about each."""

import math
from collections.abc import Mapping
from datetime import datetime, timedelta

from bearing_core.domain.durations import duration, when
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
# From a week off, the hour is noise.
DATE_ALONE, CENTURY = 7 * 86400, 36_500 * 86400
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


def act_by(state: BearingState) -> str | None:
    """When the lower end of time left, or of the time to a limit, is reached if the machine runs without a stop."""
    seconds = _seconds_to_act(state)
    return None if seconds is None else _after(state, seconds)


def _seconds_to_act(state: BearingState) -> float | None:
    ends = (_wear_seconds(state), state.limit_low_seconds) if state.life == "running" and not state.heard_from else ()
    return min((seconds for seconds in ends if seconds is not None), default=None)


def _wear_seconds(state: BearingState) -> float | None:
    """The fleet's lifetimes say nothing of this bearing's state, so they set no date."""
    return state.rul_low_seconds if state.rul_basis in ("degradation", "public_lives") else None


def _after(state: BearingState, seconds: float) -> str | None:
    if state.time is None:
        return None
    return (datetime.fromisoformat(state.time) + timedelta(seconds=min(seconds, CENTURY))).isoformat(timespec="seconds")


def _deadline(state: BearingState, seconds: float) -> str:
    running, time = f"{duration(seconds)} of running", _after(state, seconds)
    if time is None:
        return f"within {running} from its newest snapshot"
    return f"by {time[:10] if seconds >= DATE_ALONE else when(time, None)} (after {running})"


def _action(state: BearingState) -> str | None:
    if state.heard_from:
        return f"See to {state.heard_from} first, then measure this one again."
    wear, seconds, sentences = _wear_seconds(state), _seconds_to_act(state), []
    if state.severity == "alarm":
        if wear is None:
            sentences.append("Inspect it now, and plan its replacement." if state.is_faulty else "Inspect it now.")
        elif state.rul_basis == "public_lives":
            sentences.append(f"Inspect it now, and plan to replace it {_deadline(state, wear)}.")
        else:
            sentences.append(f"Plan to replace it {_deadline(state, wear)}.")
    else:
        if state.is_faulty:
            sentences.append("Inspect it: its envelope spectrum shows a fault.")
        elif state.severity == "watch":
            sentences.append(
                "Measure it more often, and check its lubrication, its mounting and how the machine is being run."
            )
        if seconds is not None:
            sentences.append(f"{'Do so' if sentences else 'Check it'} {_deadline(state, seconds)}.")
    if state.limit_seconds is not None:
        sentences.append(
            f"At its present rise, {state.limit_indicator} reaches its alarm limit of {state.limit_value:.3g} "
            f"in about {duration(state.limit_seconds)}."
        )
    if state.rul_basis == "public_lives":
        sentences.append("Its time left was learnt on test rigs, not on this site's machines.")
    return " ".join(sentences) or None
