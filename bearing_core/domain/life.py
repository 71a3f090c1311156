"""A bearing's features over time: what health, remaining life and diagnosis work on."""

from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from bearing_core.domain.bearing import Bearing

ENOUGH_SNAPSHOTS, SILENT_SNAPSHOTS = 30, 5
SEVERITIES = ("ok", "watch", "alarm")
STATUSES = ("learning", "healthy", "watch", "alarm", "stopped", "bad_data")
SEVERITY, STATUS = pd.CategoricalDtype(SEVERITIES, ordered=True), pd.CategoricalDtype(STATUSES)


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

    def between(self, start: int, stop: int) -> "Segments":
        first, last = np.searchsorted(self.rows, (start, stop))
        return Segments(self.names, self.values[first:last], self.rows[first:last] - start)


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
    extra_columns: tuple[str, ...] = ()
    """Those of `features` that plug-ins measured. NaN where one had no answer."""

    def __len__(self) -> int:
        return len(self.clock)

    @cached_property
    def moments(self) -> np.ndarray:
        """What orders and identifies the snapshots: microseconds since 1970, or else their numbers."""
        if "time" not in self.clock:
            return self.clock["snapshot"].to_numpy(np.int64)
        return microseconds(self.clock["time"])

    def between(self, start: int, stop: int) -> "Life":
        """These rows of every table, counted from 0 again."""

        def cut(part: Any) -> Any:
            if isinstance(part, pd.DataFrame):
                return part.iloc[start:stop].reset_index(drop=True)
            return part.between(start, stop) if isinstance(part, Segments) else part

        return Life(**{each.name: cut(getattr(self, each.name)) for each in fields(self)})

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
    """One row a snapshot, with the columns of `health.parquet`: see docs/methods/health.md."""
    causes: str = ""
    """What is over its threshold at the newest running snapshot."""
    raised_by: str = ""
    """What was, when the severity last rose."""

    def until(self, stop: int) -> "History":
        """The life and its health before this row."""
        return self if stop >= len(self.life) else History(self.life.between(0, stop), self.health.iloc[:stop])

    @property
    def severities(self) -> np.ndarray:
        """Positions in SEVERITIES, or −1 while learning."""
        return self.health["severity"].array.codes

    @cached_property
    def running(self) -> np.ndarray:
        """The rows at which the machine ran and the main sensor worked."""
        return np.flatnonzero(self.health["status"].array.codes < STATUSES.index("stopped"))

    @property
    def episodes(self) -> list[tuple[int, int]]:
        """The first row of each stretch at `watch` or `alarm`, and the row after its last."""
        return _stretches(self.severities >= SEVERITIES.index("watch"))

    @cached_property
    def watch_row(self) -> int | None:
        """The row that confirms the present episode."""
        return next((start for start, stop in self.episodes[-1:] if stop == len(self.health)), None)

    @cached_property
    def alarm_row(self) -> int | None:
        """The row that confirms the alarm in force."""
        alarms = _stretches(self.health["alarm"].to_numpy())
        return next((start for start, stop in alarms[-1:] if stop == len(self.health)), None)

    @property
    def status(self) -> str:
        """The status at the newest snapshot."""
        if not self.life.has_enough_data or self.life.has_gone_silent:
            return "bad_data"
        return self.health["status"].iloc[-1]


def _stretches(holds: np.ndarray) -> list[tuple[int, int]]:
    edges = np.flatnonzero(np.diff(holds, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def microseconds(times: pd.Series) -> np.ndarray:
    """ISO 8601 times, which are in UTC if they name a zone, as whole microseconds since 1970."""
    naive = times.astype("str").str.removesuffix("+00:00").astype("timestamp[us][pyarrow]")
    return naive.to_numpy("datetime64[us]").view(np.int64)
