"""The keys of `dataset.toml`."""

from collections import Counter
from dataclasses import dataclass
from datetime import date, datetime
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, StrictInt, StrictStr, model_validator

from bearing_core import filesystem
from bearing_core.domain.bearing import AmplitudeUnit, Bearing, Fault, Geometry, LifeKind, Sensor, Split
from bearing_core.domain.errors import InputError
from bearing_core.domain.strict import Strict, parse_toml, validate
from bearing_core.recordings.limits import MAX_DESCRIPTION_BYTES, MAX_POINTS, MIN_POINTS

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


Name = Annotated[str, Field(min_length=1, max_length=200, pattern=r"^[^\x00-\x1f]*$"), BeforeValidator(_text)]
Names = Annotated[tuple[Annotated[str, Field(min_length=1)], ...], BeforeValidator(_list)]
ChannelKey = Annotated[StrictInt | StrictStr, BeforeValidator(_channel)]
Bound = Annotated[StrictInt | Annotated[datetime, Field(strict=True)] | date, BeforeValidator(_bound)]


class Defaults(Strict):
    """The keys that the top level sets for every bearing, and that each bearing may override."""

    files: Names = ()
    sample_rate: float | None = Field(default=None, ge=1, le=1e8)
    amplitude_unit: Annotated[AmplitudeUnit, BeforeValidator(_keyword)] = "g"
    scale: float = Field(default=1, ge=1e-12, le=1e6)
    points: int | None = Field(default=None, ge=MIN_POINTS, le=MAX_POINTS)
    channel: ChannelKey | None = None
    level_channels: Annotated[tuple[ChannelKey, ...], BeforeValidator(_list)] = ()
    interval_seconds: float | None = Field(default=None, gt=0, le=1e9)
    day_first: bool | None = None
    geometry: Geometry | None = None
    rpm: float | None = Field(default=None, gt=0, le=1e6)
    condition: Name | None = None
    life: Annotated[LifeKind, BeforeValidator(_keyword)] = "running"
    fault: Annotated[Fault, BeforeValidator(_keyword)] | None = None
    split: Annotated[Split, BeforeValidator(_keyword)] | None = None
    unit: Name | None = None
    initial_age_seconds: float | None = Field(default=None, ge=0, le=1e11)
    since: Bound | None = None
    until: Bound | None = None


class BearingEntry(Defaults):
    """One `[[bearing]]`."""

    id: Name
    table_id: Name | None = None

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
        )


class Description(Defaults):
    """A whole `dataset.toml`."""

    name: Name | None = None
    simulated: bool = False
    table: str | None = Field(default=None, min_length=1)
    encoding: str = "utf-8-sig"
    bearing_column: Name | None = None
    order_column: Name | None = None
    columns: Names = ()
    level_columns: Names = ()
    bearing: tuple[BearingEntry, ...] = ()

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        if self.table is None:
            for key in ("bearing_column", "order_column", "columns", "level_columns", "encoding"):
                if key in self.model_fields_set:
                    raise ValueError(f"{key} needs `table`, the trend table's file")
            if not self.bearing:
                raise ValueError("it needs a [[bearing]] with id and files, or a `table` of trends")
        elif self.order_column is None:
            raise ValueError("a table needs order_column, the column of times or snapshot numbers")
        elif self.files or any(entry.files for entry in self.bearing):
            raise ValueError("it has both `table` and `files`; describe trends and waveforms separately")
        return self

    def with_defaults(self, entry: BearingEntry) -> BearingEntry:
        """`entry`, with the top level's value for each key that it leaves out."""
        inherited = set(Defaults.model_fields) - entry.model_fields_set
        return entry.model_copy(update={key: getattr(self, key) for key in inherited})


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
        return self.keys.name or self.folder.rpartition("/")[2] or "dataset"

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
