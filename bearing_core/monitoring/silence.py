"""When a bearing has not been heard for too long."""

from dataclasses import replace

import numpy as np

from bearing_core.domain.durations import duration, when
from bearing_core.domain.life import Life
from bearing_core.domain.state import BearingState
from bearing_core.monitoring.advice import advise

# Exports often come daily, and times with no zone may be hours off the clock.
LEAST_SECONDS = 30 * 3600
USUAL_INTERVALS = 5
# A gap that has come this often is a habit, such as a logger that rests at weekends.
HABIT = 3


def allowed_silence(life: Life) -> float:
    """In seconds, from how this bearing has been heard so far."""
    gaps = np.sort(np.diff(life.clock["age_seconds"].to_numpy()))
    if len(gaps) == 0:
        return np.inf
    habit = 1.5 * gaps[-HABIT] if len(gaps) >= HABIT else 0
    return float(max(LEAST_SECONDS, USUAL_INTERVALS * gaps[len(gaps) // 2], habit))


def after_silence(state: BearingState, seconds: float, allowed: float) -> BearingState:
    """The state, `seconds` after its newest snapshot. Silence changes its status, and never its severity."""
    if state.life != "running" or seconds <= allowed or (state.status == "bad_data" and state.health is None):
        return state
    silence = f"Nothing has come since {when(state.time, state.snapshot)}, and over {duration(allowed)} is unusual."
    stale = replace(
        state, status="stale", reason=f"{silence} {state.reason}" if state.severity in ("watch", "alarm") else silence
    )
    return replace(stale, advice=advise(stale))
