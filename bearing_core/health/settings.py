"""What can be set about the health index and the alarm."""

from typing import Literal

from pydantic import Field

from bearing_core.domain.strict import Strict

# Both papers take a life's first snapshots as healthy.
EARLY_SNAPSHOTS = 32


class HealthSettings(Strict):
    """The severities and the papers' health index."""

    rise: float = Field(1.2, ge=1.02, le=10)
    """An indicator over its baseline that means `watch`. A noisy or just started machine is allowed more."""
    alarm_rise: float = Field(2.0, ge=1.02, le=100)
    """A level over its baseline that means `alarm`. It is never taken as lower than `rise`."""
    persistence: int = Field(4, ge=1, le=1000)
    """Snapshots in a row that confirm a severity. Every other count of the detector is a multiple of it."""
    standstill_g: float = Field(0.005, ge=0, le=10)
    """With no speed and no `standstill_below`, a waveform of at most this RMS, in g, is from a stopped machine."""
    rule: Literal["level", "chart"] = "level"
    """`level`: every indicator against its baseline. `chart`: paper B's control chart alone."""
    baseline: Literal["growing", "fixed"] = "growing"
    """What the index learns from: all healthy snapshots, or the first 1,000 segments (32 snapshots at most)."""
    states: int = Field(3, ge=1, le=16)
    """Hidden states of the index's HMM."""
    gaussians: int = Field(2, ge=1, le=16)
    """Gaussians in each state."""


PAPER: dict[str, object] = {"baseline": "fixed", "rule": "chart", "persistence": 1}
