"""A bearing's features over time: what health, remaining life and diagnosis work on."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from bearing_core.domain.bearing import Bearing

ENOUGH_SNAPSHOTS, SILENT_SNAPSHOTS = 30, 5


@dataclass(frozen=True)
class Rejection:
    """A snapshot that was set aside."""

    snapshot: int
    source: str
    reason: str


@dataclass(frozen=True)
class Segments:
    """Features of every segment of a life, oldest first."""

    names: tuple[str, ...]
    values: np.ndarray
    """(segments, features), float32 and finite."""
    rows: np.ndarray
    """(segments,): the row of the life that each segment was cut from."""


@dataclass(frozen=True)
class Life:
    """The good snapshots of one bearing, oldest first. Every table has one row for each; there may be none."""

    bearing: Bearing
    clock: pd.DataFrame
    """`snapshot`, `age_seconds` and, where it is known, `time`."""
    levels: pd.DataFrame
    """What rises with damage, the main one first. For waveforms, each channel's mean-removed RMS in g."""
    features: pd.DataFrame
    """A trend table's columns, or each snapshot's mean of `long_segments`."""
    long_segments: Segments | None = None
    """Segments of 4,096 points: 13 features named `denoised_*`, and the same 13 named `raw_*`."""
    imf_segments: Segments | None = None
    """Segments of 1,024 points: 19 features of each of four IMFs, named `imf1_*` to `imf4_*`."""
    evidence: pd.DataFrame | None = None
    """Envelope evidence of each waveform."""
    rejected: tuple[Rejection, ...] = ()
    conditions: pd.DataFrame = field(default_factory=pd.DataFrame)
    """`rpm`, then each load, as far as they are logged. NaN where a snapshot has none."""
    velocity_columns: tuple[str, ...] = ()
    """Those of `features` that are RMS velocity in mm/s."""

    def __len__(self) -> int:
        return len(self.clock)

    @property
    def has_enough_data(self) -> bool:
        """Whether its good snapshots outnumber the bad, or are many anyway."""
        return len(self) >= max(min(len(self.rejected), ENOUGH_SNAPSHOTS), 1)

    @property
    def has_gone_silent(self) -> bool:
        """Whether nothing but bad snapshots has come for a while, as from a dead sensor."""
        good = self.clock["snapshot"].to_numpy()
        since = sum(rejection.snapshot > good[-1] for rejection in self.rejected)
        # A table may have several rows of other columns between two of the main level.
        usual = sum(good[0] < rejection.snapshot < good[-1] for rejection in self.rejected) / len(good)
        return since >= SILENT_SNAPSHOTS * (1 + usual)


@dataclass(frozen=True)
class History:
    """A life with its health assessed."""

    life: Life
    health: pd.DataFrame
    """One row a snapshot: `health`, `health_hmm`, `health_mahalanobis`, `lower_limit`, `upper_limit`,
    `relative_level`, `alarm` (true from the snapshot that confirms it) and `status`."""

    @property
    def watch_row(self) -> int | None:
        """The row that confirms the present episode."""
        return self.alarm_row

    @property
    def alarm_row(self) -> int | None:
        """The row that confirms the alarm."""
        alarmed = np.flatnonzero(self.health["alarm"])
        return int(alarmed[0]) if len(alarmed) else None

    @property
    def status(self) -> str:
        """The status at the newest snapshot."""
        if not self.life.has_enough_data or self.life.has_gone_silent:
            return "bad_data"
        return self.health["status"].iloc[-1]
