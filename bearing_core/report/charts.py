"""The parts of a Plotly chart, as plain JSON. Lines differ in dash or marker as well as in colour."""

import math
from collections.abc import Sequence
from html import escape
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

Chart = dict[str, Any]

# Okabe and Ito's colours, which readers with colour blindness can tell apart.
BLUE, ORANGE, GREEN, RED, PURPLE, GREY, BLACK = (
    "#0072b2",
    "#e69f00",
    "#009e73",
    "#d55e00",
    "#cc79a7",
    "#7a828a",
    "#1c2126",
)
MOST_POINTS = 600


def chart(title: str, traces: Sequence[Chart], *, x: str, y: str, note: str = "", **layout: Any) -> Chart:
    """A chart with titled axes. `layout` adds Plotly's own keys, with `xaxis` and `yaxis` merged in."""
    for axis, label in (("xaxis", x), ("yaxis", y)):
        layout[axis] = {"title": {"text": escape(label)}, **layout.get(axis, {})}
    return {"title": title, "note": note, "plot": {"data": list(traces), "layout": layout}}


def line(
    name: str,
    x: ArrayLike,
    y: ArrayLike,
    colour: str,
    *,
    dash: str = "solid",
    width: float = 1.5,
    **more: Any,
) -> Chart:
    style = {"color": colour, "dash": dash, "width": width}
    return {"name": escape(name), "x": values(x, 9), "y": values(y), "mode": "lines", "line": style, **more}


def points(name: str, x: ArrayLike, y: ArrayLike, colour: str, symbol: str, **more: Any) -> Chart:
    marker = {"color": colour, "symbol": symbol, "size": 7}
    return {
        "name": escape(name),
        "x": values(x, 9),
        "y": values(y),
        "mode": "markers",
        "marker": marker,
        **more,
    }


def band(name: str, x: ArrayLike, low: ArrayLike, high: ArrayLike, colour: str) -> list[Chart]:
    return [
        line(name, x, low, colour, width=0, showlegend=False),
        line(name, x, high, colour, width=0, fill="tonexty", fillcolor=colour + "30"),
    ]


def marker(x: object, label: str = "", *, colour: str = RED, dash: str = "dash", is_low: bool = False) -> Chart:
    """A vertical line, with its label along it."""
    text = {
        "text": label,
        "textposition": "start" if is_low else "end",
        "textangle": -90,
        "xanchor": "left" if is_low else "right",
        "yanchor": "bottom",
        "font": {"size": 11, "color": BLACK},
    }
    span = {"x0": x, "x1": x, "y0": 0, "y1": 1, "yref": "paper"}
    return {
        "type": "line",
        **span,
        "line": {"color": colour, "dash": dash, "width": 1.5},
        "label": text,
    }


def values(numbers: ArrayLike, digits: int = 4) -> list[Any]:
    """Short numbers with None for NaN, or text as it is."""
    array = np.asarray(numbers)
    if array.dtype.kind != "f":
        return array.tolist()
    form = f"%.{digits}g"
    return [float(form % value) if math.isfinite(value) else None for value in array.tolist()]


def extreme_rows(series: Sequence[ArrayLike], *, stretches: int = MOST_POINTS // 4, keep: ArrayLike = ()) -> np.ndarray:
    """Rows to draw: both ends, `keep`, and the highest and lowest of each series in each of some equal stretches."""
    table = np.array(series, float)
    count = table.shape[1]
    if count <= MOST_POINTS:
        return np.arange(count)
    width = -(-count // stretches)
    blocks = np.pad(table, ((0, 0), (0, -count % width)), "edge").reshape(len(table), -1, width)
    starts = np.arange(blocks.shape[1]) * width
    found = [starts + np.nan_to_num(sign * blocks, nan=-np.inf).argmax(axis=2) for sign in (1, -1)]
    return np.unique(np.concatenate([[0, count - 1], *map(np.ravel, found), keep]).astype(int).clip(0, count - 1))


def thinned(x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A long waveform or spectrum with no peak lost."""
    rows = extreme_rows([y], stretches=MOST_POINTS // 2)
    return x[rows].round(3), y[rows]


def log_axis(*series: ArrayLike) -> Chart:
    """An axis that spans the positive values with several labelled ticks: linear over a short range."""
    values = np.concatenate([np.ravel(each) for each in series]).astype(float)
    values = values[np.isfinite(values)]
    if len(values) == 0 or values.min() <= 0 or values.max() < 10 * values.min():
        return {"type": "linear"}
    low, high = np.log10([values.min(), values.max()])
    steps = (1, 2, 5) if high - low < 3 else (1,)
    ticks = [step * 10.0**power for power in range(int(np.floor(low)), int(high) + 2) for step in steps]
    return {"type": "log", "tickvals": ticks, "ticktext": [f"{tick:g}" for tick in ticks]}
