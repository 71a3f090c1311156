"""What a dataset is, once its description or layout has been resolved."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, Self

import pandas as pd
from pydantic import Field, model_validator

from bearing_core.schema import Strict

Fault = Literal["normal", "inner", "outer", "ball", "cage", "mixed"]
LifeKind = Literal["failed", "running", "none"]
Split = Literal["train", "test"]
AmplitudeUnit = Literal["g", "m/s2"]
Channel = int | str


class Geometry(Strict):
    """A bearing's dimensions. Both diameters are in the same unit."""

    balls: int = Field(ge=3, le=1000)
    ball_diameter: float = Field(gt=0)
    pitch_diameter: float = Field(gt=0)
    contact_angle: float = Field(0, ge=0, le=90)
    """Degrees."""

    @model_validator(mode="after")
    def _balls_fit(self) -> Self:
        if self.ball_diameter >= self.pitch_diameter:
            raise ValueError("ball_diameter must be smaller than pitch_diameter")
        return self


@dataclass(frozen=True)
class Sensor:
    """How to turn a bearing's files into waveforms."""

    sample_rate: float
    channels: tuple[Channel | None, ...] = (None,)
    """The main channel first. Others only add a level. None is the first vibration channel."""
    amplitude_unit: AmplitudeUnit = "g"
    points: int | None = None
    """The length of a whole snapshot, where it is known. A shorter one is cut short."""
    scale: float = 1.0
    """What a 1 in the file is in `amplitude_unit`, for volts, counts and WAV's full scale."""
    calibrated: bool = True
    """False where the values are not known to be in `amplitude_unit`: a WAV with no `scale`."""


@dataclass(frozen=True)
class Bearing:
    """One entry of a dataset."""

    id: str
    unit: str
    """Entries of one physical bearing share this. A split never separates them."""
    life: LifeKind = "running"
    fault: Fault | None = None
    split: Split | None = None
    condition: str | None = None
    rpm: float | None = None
    geometry: Geometry | None = None
    sensor: Sensor | None = None
    """None for a trend table."""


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


@dataclass(frozen=True)
class Rejection:
    """A snapshot that was set aside."""

    snapshot: int
    source: str
    reason: str


@dataclass(frozen=True)
class Trend:
    """One bearing's rows of a trend table, in order."""

    clock: pd.DataFrame
    """`snapshot`, `age_seconds` and, where it is known, `time`."""
    values: pd.DataFrame
    """The feature columns, all finite."""
    rejected: tuple[Rejection, ...] = ()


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
    level_columns: tuple[str, ...] = ()
    """The trend columns that rise with damage, the main one first."""
    simulated: bool = False
    published: str | None = None
    """The public data set whose layout was recognised: XJTU-SY, PRONOSTIA or IMS."""
    complete: bool = False
    """Whether every file of that public data set is here."""
    notes: tuple[str, ...] = ()
    """What a user should know: gaps, ignored files, lives that stop early."""
