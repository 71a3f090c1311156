"""What can be set about the health index and the alarm."""

from typing import Literal

from pydantic import Field

from bearing_core.domain.strict import Strict


class HealthSettings(Strict):
    """The health index and the alarm."""

    baseline: Literal["growing", "fixed"] = "growing"
    """Healthy data: the whole life before the alarm, or its first 1,000 segments (32 snapshots at most)."""
    rule: Literal["level", "chart"] = "level"
    """`level`: the level must rise, and the control chart can alarm sooner. `chart`: the chart alone."""
    rise: float = Field(1.2, ge=1.02, le=10)
    """The level over its baseline that alarms by itself. A new or noisy bearing is allowed more."""
    persistence: int = Field(4, ge=1, le=1000)
    """Abnormal snapshots in a row that confirm the alarm."""
    standstill_g: float = Field(0.005, ge=0, le=10)
    """A waveform whose RMS is at most this, in g, was taken with the machine stopped."""
    states: int = Field(3, ge=1, le=16)
    """Hidden states of the baseline's HMM."""
    gaussians: int = Field(2, ge=1, le=16)
    """Gaussians in each state."""


PAPER: dict[str, object] = {"baseline": "fixed", "rule": "chart", "persistence": 1}
