"""The keys of `dataset.toml`."""

from collections import Counter
from dataclasses import dataclass
from datetime import date, datetime
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BeforeValidator, Field, StrictInt, StrictStr, model_validator

from bearing_core import filesystem
from bearing_core.domain.bearing import (
    AmplitudeUnit,
    Bearing,
    Fault,
    FaultOrders,
    Geometry,
    IsoClass,
    LifeKind,
    Limit,
    Sensor,
    Split,
)
from bearing_core.domain.designations import refuse_designation
from bearing_core.domain.errors import InputError
from bearing_core.domain.strict import Strict, parse_toml, validate
from bearing_core.recordings.limits import MAX_DESCRIPTION_BYTES, MAX_POINTS, MIN_POINTS
from bearing_core.recordings.names import legible

DESCRIPTION_NAME = "dataset.toml"
UNIT_SPELLINGS = {"m/s²": "m/s2", "m/s^2": "m/s2"}


def _keyword(value: Any) -> Any:
    return UNIT_SPELLINGS.get(word := value.strip().lower(), word) if isinstance(value, str) else value


def _text(value: Any) -> Any:
    return str(value).strip() if type(value) in (int, str) else value


def _list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _channel(value: Any) -> Any:
    if (type(value) is int and value >= 0) or (isinstance(value, str) and value.strip()):
        return value
    raise ValueError("must be a column number from 0, or a name")


def _bound(value: Any) -> Any:
    """A snapshot number, a date or a time, whether or not it is in quotes."""
    if type(value) is int or isinstance(value, date):
        return value
    text = str(value).strip()
    try:
        if text.isdecimal():
            return int(text)
        return date.fromisoformat(text) if len(text) <= len("2024-03-01") else datetime.fromisoformat(text)
    except ValueError:
        raise ValueError("must be a snapshot number, or a time such as 2024-03-01T08:00:00") from None


def _zone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ValueError('must be an IANA name, such as "Europe/Berlin" or "UTC"') from None
    return name


def _codec(name: str) -> str:
    try:
        "".encode(name)
    except (LookupError, ValueError):
        raise ValueError('must be a text encoding, such as "cp1252" or "utf-16"') from None
    return name


def _rising(pair: tuple[float, float]) -> tuple[float, float]:
    if pair[0] > pair[1]:
        raise ValueError("must be two numbers, the lower first")
    return pair


Name = Annotated[str, Field(min_length=1, max_length=200, pattern=r"^[^\x00-\x1f]*$"), BeforeValidator(_text)]
Names = Annotated[tuple[Annotated[str, Field(min_length=1)], ...], BeforeValidator(_list)]
Labels = Annotated[tuple[Name, ...], BeforeValidator(_list)]
ChannelKey = Annotated[StrictInt | StrictStr, BeforeValidator(_channel)]
ChannelKeys = Annotated[tuple[ChannelKey, ...], BeforeValidator(_list)]
Bound = Annotated[StrictInt | Annotated[datetime, Field(strict=True)] | date, BeforeValidator(_bound)]
Rpm = Annotated[float, Field(gt=0, le=1e6)]
TREND_KEYS = ("columns", "level_columns", "velocity_columns")
LAYOUT_KEYS = ("order_column", "bearing_column", "quantity_column", "value_column", "quality_column", "sheet")


class Defaults(Strict):
    """The keys that the top level sets for every bearing, and that each bearing may override."""

    files: Names = ()
    sample_rate: float | None = Field(default=None, ge=1, le=1e8)
    amplitude_unit: Annotated[AmplitudeUnit, BeforeValidator(_keyword)] | None = None
    scale: float = Field(default=1, ge=1e-12, le=1e6)
    points: int | None = Field(default=None, ge=MIN_POINTS, le=MAX_POINTS)
    channel: ChannelKey | None = None
    level_channels: ChannelKeys = ()
    tacho_channel: ChannelKey | None = None
    pulses_per_turn: float = Field(default=1, gt=0, le=1e5)
    conditions_table: Names = ()

    table: Names = ()
    sheet: Name | None = None
    order_column: ChannelKeys = ()
    bearing_column: Labels = ()
    quantity_column: Name | None = None
    value_column: Name | None = None
    quality_column: Name | None = None
    good_quality: Labels = ()
    missing_values: Annotated[tuple[float, ...], BeforeValidator(_list)] = ()
    decimal_mark: Literal[".", ","] | None = None
    columns: Names = ()
    level_columns: Names = ()
    velocity_columns: Names = ()

    encoding: Annotated[str, AfterValidator(_codec)] | None = None
    interval_seconds: float | None = Field(default=None, gt=0, le=1e9)
    day_first: bool | None = None
    timezone: Annotated[str, AfterValidator(_zone)] | None = None

    machine: Name | None = None
    geometry: Annotated[Geometry | None, BeforeValidator(refuse_designation)] = None
    fault_orders: FaultOrders | None = None
    rpm: Rpm | None = None
    rpm_range: Annotated[tuple[Rpm, Rpm], AfterValidator(_rising)] | None = None
    speed_column: ChannelKey | None = None
    speed_scale: float = Field(default=1, gt=0, le=1e6)
    load_columns: ChannelKeys = ()
    standstill_below: float | None = Field(default=None, ge=0)
    iso_class: Annotated[IsoClass, BeforeValidator(_keyword)] | None = None
    limits: dict[str, Annotated[tuple[float, float], AfterValidator(_rising)]] = Field(default_factory=dict)

    condition: Name | None = None
    life: Annotated[LifeKind, BeforeValidator(_keyword)] = "running"
    fault: Annotated[Fault, BeforeValidator(_keyword)] | None = None
    split: Annotated[Split, BeforeValidator(_keyword)] | None = None
    unit: Name | None = None
    initial_age_seconds: float | None = Field(default=None, ge=0, le=1e11)
    since: Bound | None = None
    until: Bound | None = None

    @model_validator(mode="after")
    def _names_faults_one_way(self) -> Self:
        if self.geometry and self.fault_orders:
            raise ValueError("it has both geometry and fault_orders; keep one")
        return self


class BearingEntry(Defaults):
    """One `[[bearing]]`."""

    id: Name
    table_id: Labels = ()

    def to_bearing(self, sensor: Sensor | None) -> Bearing:
        return Bearing(
            self.id,
            self.unit or self.id,
            self.life,
            self.fault,
            self.split,
            self.condition,
            self.rpm,
            self.geometry,
            sensor,
            machine=self.machine,
            standstill_below=self.standstill_below,
            iso_class=self.iso_class,
            limits=tuple(Limit(name, *pair) for name, pair in self.limits.items()),
            fault_orders=self.fault_orders,
            rpm_range=self.rpm_range,
            pulses_per_turn=self.pulses_per_turn,
        )


class Description(Defaults):
    """A whole `dataset.toml`."""

    name: Name | None = None
    simulated: bool = False
    bearing: tuple[BearingEntry, ...] = ()

    @property
    def has_trends(self) -> bool:
        return any(keys.table for keys in (self, *self.bearing))

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        entries: list[Defaults] = [self.with_defaults(entry) for entry in self.bearing]
        has_trends = self.has_trends
        for keys in entries or [self]:
            if has_trends and (keys.files or keys.conditions_table):
                other = "files" if keys.files else "conditions_table"
                raise ValueError(f"it has both `table` and `{other}`; describe trends and waveforms separately")
            if has_trends and not keys.table:
                raise ValueError("some bearings have a `table` and some have none")
            for key in () if keys.table else TREND_KEYS if keys.conditions_table else TREND_KEYS + LAYOUT_KEYS:
                if getattr(keys, key):
                    raise ValueError(f"{key} needs `table`, the trend table's file")
            if (keys.table or keys.conditions_table) and not keys.order_column:
                raise ValueError("a table needs order_column, the column of times or snapshot numbers")
            if bool(keys.quantity_column) != bool(keys.value_column):
                raise ValueError("a long table needs both quantity_column and value_column")
            if keys.conditions_table and keys.speed_column is None and not keys.load_columns:
                raise ValueError("conditions_table needs speed_column or load_columns")
        if not has_trends and not self.bearing:
            raise ValueError("it needs a [[bearing]] with id and files, or a `table` of trends")
        return self

    def with_defaults(self, entry: BearingEntry) -> BearingEntry:
        """`entry`, with the top level's value for each key that it leaves out."""
        inherited = set(Defaults.model_fields) - entry.model_fields_set
        # A bearing's own answer to a question replaces the top level's answer of the other kind.
        for pair in ({"geometry", "fault_orders"}, {"rpm", "rpm_range"}):
            if pair & entry.model_fields_set:
                inherited -= pair
        values = {key: getattr(self, key) for key in inherited}
        return entry.model_copy(update=values | {"limits": self.limits | entry.limits})


@dataclass(frozen=True)
class DescriptionFile:
    """A description and where it lies."""

    uri: str
    keys: Description

    @property
    def folder(self) -> str:
        return self.uri.rpartition("/")[0]

    @property
    def name(self) -> str:
        return self.keys.name or legible(self.folder.rpartition("/")[2]) or "dataset"

    @property
    def entries(self) -> list[BearingEntry]:
        return [self.keys.with_defaults(entry) for entry in self.keys.bearing]


def read_description(uri: str) -> DescriptionFile:
    """Read and check a description. Raises FileNotFoundError if it is not there."""
    content = filesystem.read(uri, limit=MAX_DESCRIPTION_BYTES + 1)
    if len(content) > MAX_DESCRIPTION_BYTES:
        raise InputError(f"{uri} is past the limit of {MAX_DESCRIPTION_BYTES:,} bytes for a description")
    values = parse_toml(content, source=uri)
    entries = values.get("bearing", [])
    if not isinstance(entries, list):
        raise InputError(f"{uri}: write [[bearing]], with double brackets, above each bearing")
    shared = values.get("geometry")
    for entry in entries:
        if isinstance(shared, dict) and isinstance(entry, dict) and isinstance(entry.get("geometry"), dict):
            entry["geometry"] = shared | entry["geometry"]
    return DescriptionFile(uri, validate(Description, values, source=uri))


def check_entries(entries: list[BearingEntry], source: str) -> None:
    """Raise InputError if two entries share an id, or a split separates one physical bearing."""
    for bearing_id, count in Counter(entry.id for entry in entries).items():
        if count > 1:
            raise InputError(f"{source}: {count} bearings have the id {bearing_id!r}; give each its own")
    splits: dict[str, Split] = {}
    for entry in entries:
        unit = entry.unit or entry.id
        if entry.split and splits.setdefault(unit, entry.split) != entry.split:
            raise InputError(f"{source}: unit {unit!r} is in both train and test; keep it on one side")
