"""One recording of one bearing, and what pages show of it."""

from dataclasses import dataclass, field

import numpy as np


@dataclass(frozen=True)
class Snapshot:
    """Waveforms that were taken together, and how the machine ran at the time."""

    channels: dict[str, np.ndarray]
    """Acceleration in g by the channel's name, the main one first. A dead channel is all zeros."""
    sample_rate: float
    time: str | None = None
    """ISO 8601, where it is known."""
    rpm: float | None = None
    """The speed that was logged with this snapshot, not the nameplate's."""
    load: dict[str, float] = field(default_factory=dict)
    """Other operating conditions, by name."""
    tacho: np.ndarray | None = None
    """A tachometer's pulses, sampled as the channels are."""

    @property
    def main(self) -> np.ndarray:
        return next(iter(self.channels.values()))


@dataclass(frozen=True)
class Exhibit:
    """What is kept of a snapshot for pages to draw."""

    sample_rate: float
    waveform_g: np.ndarray
    """The start of the main channel."""
    velocity_hz: np.ndarray
    velocity_mm_s: np.ndarray
    """The RMS in each bin."""
    envelope_hz: np.ndarray
    envelope_g: np.ndarray
    floor_g: np.ndarray
    fault_hz: dict[str, float]
    """By element, where speed and geometry are known."""
    shaft_hz: float | None
    measured_hz: float | None
    """Where the strongest fault line lies, if one shows."""


@dataclass(frozen=True)
class Denoising:
    """One segment's IMFs, and what paper A's rule makes of them."""

    sample_rate: float
    imfs: np.ndarray
    k_rho: np.ndarray
    kept: tuple[int, ...]
    waveforms: np.ndarray
    """(2, points): as recorded, and denoised."""
    spectra: np.ndarray
