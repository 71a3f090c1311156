"""A bearing, and how it is recorded."""

import math
from dataclasses import dataclass
from typing import ClassVar, Literal, Self

from pydantic import Field, model_validator

from bearing_core.domain.strict import Strict

Fault = Literal["normal", "inner", "outer", "ball", "cage", "mixed"]


LifeKind = Literal["failed", "running", "removed", "none"]


Split = Literal["train", "test"]


AmplitudeUnit = Literal["g", "m/s2", "mm/s"]


IsoClass = Literal["large-rigid", "large-flexible", "medium-rigid", "medium-flexible"]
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


class FaultOrders(Strict):
    """Fault frequencies over the shaft's, as makers' catalogues give them."""

    bpfo: float = Field(gt=0, le=1000)
    bpfi: float = Field(gt=0, le=1000)
    bsf: float = Field(gt=0, le=1000)
    """The spin of a rolling element. A defect on it shows at twice this."""
    ftf: float = Field(gt=0, lt=1)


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
    unit_stated: bool = False
    """Whether the description or the file says what the unit is. Only then do limits in mm/s apply."""
    encoding: str | None = None
    """Of text files, where it is not UTF-8."""
    tacho_channel: Channel | None = None
    speed_channel: Channel | None = None
    """A channel or variable of each file. Its mean times `speed_scale` is rpm."""
    speed_scale: float = 1.0
    load_channels: tuple[Channel, ...] = ()

    @property
    def names(self) -> tuple[str, ...]:
        """What each of `channels` is called in results."""
        return tuple(
            name if isinstance(name, str) else "main channel" if name is None else f"channel {name}"
            for name in self.channels
        )


@dataclass(frozen=True)
class Limit:
    """The values of a column or an indicator that mean `watch` and `alarm`."""

    name: str
    watch: float
    alarm: float


@dataclass(frozen=True)
class Span:
    """Which snapshots belong to a life, and how its age is counted. Bounds are microseconds since 1970, or numbers."""

    LEAST_TIME: ClassVar[float] = 1e13
    """Above this, such a key is a time."""

    since: float = -math.inf
    until: float = math.inf
    interval_seconds: float | None = None
    initial_age_seconds: float = 0.0
    timezone: str | None = None
    """Of times that a user writes with no offset."""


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
    machine: str | None = None
    """Bearings that share this hear each other."""
    standstill_below: float | None = None
    """Where no speed is known, the machine is stopped while the main level is under this."""
    iso_class: IsoClass | None = None
    limits: tuple[Limit, ...] = ()
    fault_orders: FaultOrders | None = None
    """In place of `geometry`."""
    rpm_range: tuple[float, float] | None = None
    """Where no speed is logged, it is sought in each waveform between these."""
    pulses_per_turn: float = 1.0
    """Of the tachometer."""
    span: Span = Span()
