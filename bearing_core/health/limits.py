"""Absolute limits: ISO 20816-3's zones of velocity, and a user's own on any column."""

from dataclasses import replace

import numpy as np

from bearing_core.domain.bearing import Bearing, IsoClass, Limit
from bearing_core.domain.errors import InputError
from bearing_core.domain.life import Life
from bearing_core.extractors.levels import QUANTITIES, column_name

# The boundaries A/B, B/C and C/D, in mm/s RMS. Zone C is `watch`, and D is `alarm`.
ZONES: dict[IsoClass, tuple[float, float, float]] = {
    "medium-rigid": (1.4, 2.8, 4.5),
    "medium-flexible": (2.3, 4.5, 7.1),
    "large-rigid": (2.3, 4.5, 7.1),
    "large-flexible": (3.5, 7.1, 11.0),
}
MOST_LENIENT: IsoClass = "large-flexible"


def iso_zone(velocity_mm_s: float, iso_class: IsoClass) -> str:
    return "ABCD"[np.searchsorted(ZONES[iso_class], velocity_mm_s, side="right")]


def limits_of(life: Life) -> tuple[Limit, ...]:
    """The limits on columns of `life.features`. A user's own replace those of the standard."""
    standard = ZONES[life.bearing.iso_class or MOST_LENIENT][1:]
    limits = {name: Limit(name, *standard) for name in life.velocity_columns}
    return tuple((limits | {limit.name: limit for limit in own_limits(life.bearing)}).values())


def own_limits(bearing: Bearing) -> list[Limit]:
    """A bearing's `limits`. On waveforms, a bare quantity means that of every channel."""
    if bearing.sensor is None:
        return list(bearing.limits)
    limits = []
    for limit in bearing.limits:
        names = [
            column_name(quantity, channel)
            for quantity in QUANTITIES
            for channel in bearing.sensor.names
            if limit.name.casefold() in (quantity, column_name(quantity, channel).casefold())
        ]
        if not names:
            raise InputError(
                f"{bearing.id}: limits names {limit.name!r}, but a waveform has {', '.join(QUANTITIES)}; "
                f"for one channel, write {column_name('velocity', bearing.sensor.names[0])!r}"
            )
        limits += [replace(limit, name=name) for name in names]
    return limits


def excess(life: Life, limits: tuple[Limit, ...]) -> np.ndarray:
    """(snapshots, limits): 0 at the watch limit and 1 at the alarm limit, whichever way they run. −inf for no value."""
    columns = [np.full(len(life), -np.inf)][: not limits]
    for limit in limits:
        span = limit.alarm - limit.watch or np.finfo(float).eps * abs(limit.alarm) or np.finfo(float).eps
        columns.append(np.nan_to_num((life.features[limit.name].to_numpy(float) - limit.watch) / span, nan=-np.inf))
    return np.column_stack(columns)
