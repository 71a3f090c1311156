"""The verdict on one recording, from what a user says of it. `bearing diagnose` goes through here too."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import BeforeValidator, Field, model_validator

from bearing_core.diagnosis.verdict import Verdict, judge_recording
from bearing_core.domain.bearing import Bearing, FaultOrders, Geometry, Sensor
from bearing_core.domain.designations import refuse_designation
from bearing_core.domain.errors import InputError
from bearing_core.domain.snapshot import Snapshot
from bearing_core.domain.strict import Strict, validate
from bearing_core.extractors.envelope import measure_snapshot

MOST_AXES = 64
Rpm = Annotated[float, Field(ge=0.01, le=1e7)]


class Facts(Strict):
    """What is said of a recording, under the names of `dataset.toml`."""

    sample_rate: float | None = Field(None, ge=1, le=1e9)
    rpm: Rpm | None = None
    rpm_range: tuple[Rpm, Rpm] | None = None
    geometry: Annotated[Geometry | None, BeforeValidator(refuse_designation)] = None
    fault_orders: FaultOrders | None = None
    pulses_per_turn: float = Field(1, ge=1e-3, le=1e6)

    @model_validator(mode="after")
    def _agree(self) -> Self:
        if self.geometry and self.fault_orders:
            raise ValueError("give the geometry or the fault orders, not both")
        if self.rpm_range and self.rpm_range[0] >= self.rpm_range[1]:
            raise ValueError("the rpm range must rise, like 900 to 1800")
        return self

    def bearing(self, name: str, snapshot: Snapshot, *, unit_stated: bool = False) -> Bearing:
        """The bearing that these facts describe."""
        sensor = Sensor(snapshot.sample_rate, tuple(snapshot.channels), unit_stated=unit_stated)
        given = {key: value for key, value in self if key != "sample_rate"}
        return Bearing(name, name, life="none", sensor=sensor, **given)


def diagnose(
    signal: ArrayLike | Mapping[str, ArrayLike],
    *,
    sample_rate: float,
    rpm: float | None = None,
    rpm_range: tuple[float, float] | None = None,
    geometry: Geometry | Mapping[str, float] | None = None,
    fault_orders: FaultOrders | Mapping[str, float] | None = None,
    tacho: ArrayLike | None = None,
    pulses_per_turn: float = 1,
) -> Verdict:
    """Name the fault in one recording of acceleration, from the lines in its envelope spectra |FFT(|x + iH(x)|)|.

    `signal` is (n,), several axes as (axes, n) or (n, axes), or a dict or DataFrame of them by name. The speed comes
    from `tacho`, a pulse channel (n,); else from the spectrum, within `rpm_range` or around the stated `rpm`.
    With neither `geometry` nor `fault_orders`, damage is reported but no element is named.
    The method follows Randall and Antoni, Mech. Syst. Signal Process. 25(2), 2011; see docs/methods/diagnosis.md.

    >>> t = np.arange(24_000) / 12_000
    >>> impacts = np.exp(-900 * (t % (1 / 104))) * np.sin(2 * np.pi * 3000 * t)
    >>> signal = impacts + 0.1 * np.sin(2 * np.pi * 29 * t) + np.random.default_rng(0).normal(0, 0.1, len(t))
    >>> orders = {"bpfo": 3.585, "bpfi": 5.415, "bsf": 2.357, "ftf": 0.398}
    >>> verdict = diagnose(signal, sample_rate=12_000, rpm_range=(1200, 2400), fault_orders=orders)
    >>> verdict.fault, round(verdict.shaft_hz), verdict.shaft_source
    ('outer', 29, 'spectrum')
    """
    given = {"rpm": rpm, "rpm_range": rpm_range, "geometry": geometry, "fault_orders": fault_orders}
    facts = validate(Facts, given | {"sample_rate": sample_rate, "pulses_per_turn": pulses_per_turn}, source="diagnose")
    if facts.sample_rate is None:
        raise InputError("diagnose needs the sample_rate")
    if facts.rpm is None and facts.rpm_range is None and tacho is None:
        raise InputError("diagnose needs the shaft's speed: give rpm, rpm_range or tacho")
    channels = _channels(signal)
    pulses = None if tacho is None else _numbers(tacho, "tacho")
    waveforms = [*channels.values(), *([] if pulses is None else [pulses])]
    if len({each.shape for each in waveforms}) != 1 or waveforms[0].ndim != 1:
        raise InputError("diagnose needs axes, and a tacho if any, that are all one row of the same length")
    snapshot = Snapshot(channels, facts.sample_rate, tacho=pulses)
    return diagnose_snapshot(snapshot, facts.bearing("signal", snapshot))


def diagnose_snapshot(snapshot: Snapshot, bearing: Bearing) -> Verdict:
    """The verdict on every axis of one snapshot."""
    return judge_recording(measure_snapshot(snapshot, bearing), tuple(snapshot.channels))


def _channels(signal: Any) -> dict[str, np.ndarray]:
    if isinstance(signal, Mapping) or hasattr(signal, "columns"):
        return {str(name): _numbers(signal[name], f"axis {name}") for name in signal}
    values = _numbers(signal, "signal")
    if values.ndim == 1:
        return {"main channel": values}
    if values.ndim != 2 or min(values.shape) > MOST_AXES:
        raise InputError(f"signal must be (n,) or up to {MOST_AXES} axes as (axes, n), not {values.shape}")
    return {f"channel {axis}": row for axis, row in enumerate(values if len(values) <= len(values.T) else values.T)}


def _numbers(values: Any, name: str) -> np.ndarray:
    try:
        array = np.asarray(values)
        numbers = array if array.dtype == np.float32 else array.astype(float, casting="same_kind")
    except (TypeError, ValueError):
        raise InputError(f"{name} must be an array of real numbers") from None
    if numbers.size == 0 or not np.isfinite(numbers).all():
        raise InputError(f"{name} is empty, or holds NaN or infinity")
    return numbers
