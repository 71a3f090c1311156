"""Grids of settings: their points, and the leaderboard that ranks them."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd
import tomli_w

from bearing_core.domain.errors import InputError
from bearing_core.settings import Settings, flatten

MAX_POINTS = 10_000
POINTS = "cache/points"


@dataclass(frozen=True)
class Point:
    """One combination of values, with its settings or with what is wrong with it."""

    values: dict[str, Any]
    settings: Settings | None
    error: str | None = None


@dataclass(frozen=True)
class Score:
    """A point's out-of-fold scores on training bearings, or why it has none."""

    log_time_error: float | None = None
    diagnosis_accuracy: float | None = None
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


def rank(points: Sequence[Point], scores: Sequence[Score]) -> list[dict[str, Any]]:
    """Rows of the leaderboard, best first: by log time error, then by diagnosis accuracy; failures last."""

    def order(position: int) -> tuple[bool, float, float]:
        score = scores[position]
        time_error = math.inf if score.log_time_error is None else score.log_time_error
        return score.error is not None, time_error, -(score.diagnosis_accuracy or 0)

    return [
        {"rank": place, "point": position, "values": points[position].values, **vars(scores[position])}
        for place, position in enumerate(sorted(range(len(points)), key=order), 1)
    ]


def leaderboard_csv(rows: Sequence[Mapping[str, Any]]) -> bytes:
    """The leaderboard for a spreadsheet, in which no text is taken for a formula."""

    def as_text(cell: object) -> object:
        return f"'{cell}" if isinstance(cell, str) and cell.startswith(("=", "+", "-", "@", "\t", "\r")) else cell

    table = pd.DataFrame([{"rank": row["rank"], **row["values"], **row} for row in rows]).drop(columns="values")
    return table.map(as_text).to_csv(index=False).encode()


def settings_toml(settings: Settings) -> bytes:
    """A file that `--config` takes."""
    return tomli_w.dumps(settings.model_dump(mode="json", exclude_none=True)).encode()
