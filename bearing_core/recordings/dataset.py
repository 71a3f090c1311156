"""What a dataset is, once its description or layout has been resolved."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from bearing_core.domain.bearing import Bearing
from bearing_core.domain.life import Rejection


class SnapshotFile(NamedTuple):
    """One recording, as a listing shows it."""

    snapshot: int
    uri: str
    size: int
    version: str
    """Changes whenever the file does."""
    age_seconds: float
    time: str | None
    """ISO 8601, where it is known."""
    conditions: tuple[tuple[str, float], ...] = ()
    """`rpm` and each load by name, where a table gives them."""


@dataclass(frozen=True)
class Trend:
    """One bearing's rows of a trend table, in order."""

    clock: pd.DataFrame
    """`snapshot`, `age_seconds` and, where it is known, `time`."""
    values: pd.DataFrame
    """The feature columns, all finite."""
    level_columns: tuple[str, ...]
    """Those that rise with damage, the main one first."""
    rejected: tuple[Rejection, ...] = ()
    conditions: pd.DataFrame = field(default_factory=pd.DataFrame)
    """`rpm`, then each load, as far as they are logged. NaN where a row has none."""
    velocity_columns: tuple[str, ...] = ()
    """Those that are RMS velocity in mm/s."""
    keys: np.ndarray = field(default_factory=lambda: np.empty(0))
    """What identifies each row in any export: its time in microseconds since 1970, or its number as written."""
    rejected_keys: np.ndarray = field(default_factory=lambda: np.empty(0))
    """The same for `rejected`; NaN for a row that has no place."""


@dataclass(frozen=True)
class Dataset:
    """Bearings, each with its files or its rows of a trend table."""

    name: str
    uri: str
    bearings: tuple[Bearing, ...]
    files: dict[str, tuple[SnapshotFile, ...]]
    """By bearing id, oldest first. Empty for a trend table."""
    trends: dict[str, Trend]
    """By bearing id. Empty for waveforms."""
    simulated: bool = False
    published: str | None = None
    """The public data set whose layout was recognised: XJTU-SY, PRONOSTIA or IMS."""
    complete: bool = False
    """Whether every file of that public data set is here."""
    notes: tuple[str, ...] = ()
    """What a user should know: gaps, ignored files, lives that stop early."""
    missing: tuple[str, ...] = ()
    """Where there must be snapshots, and are none. That is an error unless the monitor has archived them."""
    unread: tuple[str, ...] = ()
    """Why each table that was left out could not be read. Only the monitor goes on without one."""

    @property
    def is_tabular(self) -> bool:
        return bool(self.trends or self.unread)

    @property
    def level_columns(self) -> tuple[str, ...]:
        """The trend columns that rise with damage, of any bearing."""
        return tuple(dict.fromkeys(name for trend in self.trends.values() for name in trend.level_columns))


@dataclass(frozen=True)
class DataFacts:
    """What a dataset says about itself, without its listing."""

    name: str
    uri: str
    simulated: bool
    is_whole_xjtu_sy: bool
    notes: tuple[str, ...]

    @classmethod
    def of(cls, dataset: Dataset) -> "DataFacts":
        whole = dataset.published == "XJTU-SY" and dataset.complete and not dataset.simulated
        return cls(dataset.name, dataset.uri, dataset.simulated, whole, dataset.notes)
