"""Grids of settings: their points, and the leaderboard that ranks them."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean, stdev
from typing import Any

import pandas as pd
import tomli_w

from bearing_core.domain.errors import InputError
from bearing_core.settings import Settings, flatten

MAX_POINTS = 10_000
POINTS = "cache/points"
RANKED_BY = ("log_time_error", "diagnosis_accuracy")
SEEDS = ("seed", "eemd.seed")


@dataclass(frozen=True)
class Point:
    """One combination of values, with its settings or with what is wrong with it."""

    values: dict[str, Any]
    settings: Settings | None
    error: str | None = None


@dataclass(frozen=True)
class Score:
    """A point's out-of-fold scores on training bearings, or why it has none."""

    values: dict[str, float | None] = field(default_factory=dict)
    error: str | None = None


def expand_grid(grid: Mapping[str, Any], base: Settings) -> list[Point]:
    """Every combination of the listed values. A wrong value fails only its points; all of them failing is an error."""
    axes = {key: values if isinstance(values, list) else [values] for key, values in flatten(grid).items()}
    if not axes or not all(axes.values()):
        raise InputError('a grid needs a list of values for each of its settings, such as "rul.hidden" = [8, 16]')
    if (size := math.prod(map(len, axes.values()))) > MAX_POINTS:
        raise InputError(f"the grid has {size:,} points, past the limit of {MAX_POINTS:,}")
    points = []
    for combination in itertools.product(*axes.values()):
        values = dict(zip(axes, combination, strict=True))
        try:
            points.append(Point(values, base.changed(values, source="grid")))
        except InputError as error:
            points.append(Point(values, None, str(error)))
    if all(point.error for point in points):
        raise InputError(points[0].error)
    return points


def point_rows(points: Sequence[Point], scores: Sequence[Score]) -> list[dict[str, Any]]:
    """One row a point, in the grid's order. Every row has every score's name."""
    names = dict.fromkeys([*RANKED_BY, *(name for score in scores for name in score.values)])
    return [
        {"point": position, "values": point.values, **names, **score.values, "error": score.error}
        for position, (point, score) in enumerate(zip(points, scores, strict=True))
    ]


def rank(rows: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """The leaderboard, best first: by log time error, then by diagnosis accuracy; failures last.

    Points that differ only in their seeds are one row, with each score's mean and `_std`. Its `point` is the first of
    them, and not the luckiest. One failed seed fails the row.
    """
    groups: dict[str, list[Mapping[str, Any]]] = {}
    for row in rows:
        groups.setdefault(repr(_without_seeds(row["values"])), []).append(row)

    def order(row: Mapping[str, Any]) -> tuple[bool, float, float]:
        time_error = math.inf if row["log_time_error"] is None else row["log_time_error"]
        return row["error"] is not None, time_error, -(row["diagnosis_accuracy"] or 0)

    return [{"rank": place, **row} for place, row in enumerate(sorted(map(_pool, groups.values()), key=order), 1)]


def _pool(rows: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    first = rows[0]
    pooled = {"point": first["point"], "values": _without_seeds(first["values"]), "seeds": len(rows)}
    for name in (name for name in first if name not in ("point", "values", "error")):
        values = [row[name] for row in rows]
        pooled[name] = None if None in values else fmean(values)
        if first["values"].keys() & SEEDS:
            pooled[f"{name}_std"] = None if None in values or len(values) < 2 else stdev(values)
    return pooled | {"error": next((row["error"] for row in rows if row["error"]), None)}


def _without_seeds(values: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if key not in SEEDS}


def leaderboard_csv(rows: Sequence[Mapping[str, Any]]) -> bytes:
    """The leaderboard, or the points, for a spreadsheet, in which no text is taken for a formula."""

    def as_text(cell: object) -> object:
        return f"'{cell}" if isinstance(cell, str) and cell.startswith(("=", "+", "-", "@", "\t", "\r")) else cell

    table = pd.DataFrame([dict([*row.items()][:1]) | row["values"] | dict(row) for row in rows]).drop(columns="values")
    return table.map(as_text).to_csv(index=False).encode()


def settings_toml(settings: Settings) -> bytes:
    """A file that `--config` takes."""
    return tomli_w.dumps(settings.model_dump(mode="json", exclude_none=True)).encode()
