"""A bearing's features over time: what health, remaining life and diagnosis work on."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from bearing_core.recordings.dataset import Bearing, Rejection


@dataclass(frozen=True)
class Segments:
    """Features of every segment of a life, oldest first."""

    names: tuple[str, ...]
    values: np.ndarray
    """(segments, features), float32 and finite."""
    rows: np.ndarray
    """(segments,): the row of the life that each segment was cut from."""

    def head(self, rows: int) -> "Segments":
        """The segments of the first `rows` snapshots."""
        end = np.searchsorted(self.rows, rows)
        return Segments(self.names, self.values[:end], self.rows[:end])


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

    def __len__(self) -> int:
        return len(self.clock)

    def head(self, rows: int) -> "Life":
        """This life as it stood after its first `rows` good snapshots."""
        return replace(
            self,
            clock=self.clock.iloc[:rows],
            levels=self.levels.iloc[:rows],
            features=self.features.iloc[:rows],
            long_segments=self.long_segments and self.long_segments.head(rows),
            imf_segments=self.imf_segments and self.imf_segments.head(rows),
            evidence=None if self.evidence is None else self.evidence.iloc[:rows],
        )


@dataclass(frozen=True)
class History:
    """A life with its health assessed."""

    life: Life
    health: pd.DataFrame
    """One row a snapshot: `health`, `health_hmm`, `health_mahalanobis`, `lower_limit`, `upper_limit`,
    `relative_level`, `alarm` (true from the snapshot that confirms it) and `status`."""

    @property
    def alarm_row(self) -> int | None:
        """The row that confirms the alarm."""
        alarmed = np.flatnonzero(self.health["alarm"])
        return int(alarmed[0]) if len(alarmed) else None

    @property
    def status(self) -> str:
        """The status at the newest snapshot."""
        rejected = len(self.life.rejected)
        return "bad_data" if len(self.life) == 0 or rejected > len(self.life) else self.health["status"].iloc[-1]
