"""The parts of a Plotly chart, as plain JSON. Lines differ in dash or marker as well as in colour."""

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


def marker(x: object, label: str = "", *, colour: str = RED, dash: str = "dash") -> Chart:
    """A vertical line, with its label along it."""
    text = {
        "text": label,
        "textposition": "end",
        "textangle": -90,
        "xanchor": "right",
        "yanchor": "top",
        "font": {"size": 11},
    }
    span = {"x0": x, "x1": x, "y0": 0, "y1": 1, "yref": "paper"}
    return {
        "type": "line",
        **span,
        "line": {"color": colour, "dash": dash, "width": 1},
        "label": text,
        "layer": "below",
    }


def values(numbers: ArrayLike, digits: int = 4) -> list[Any]:
    """Short numbers with None for NaN, or text as it is."""
    array = np.asarray(numbers)
    if array.dtype.kind != "f":
        return array.tolist()
    return [float(f"{value:.{digits}g}") if np.isfinite(value) else None for value in array.tolist()]


def spread_rows(count: int, *, keep: int | None = None) -> np.ndarray:
    """Rows to draw: evenly spread over the whole, and again from `keep` on, where the action is."""
    spans = [(0, count - 1), *([] if keep is None else [(keep, count - 1)])]
    return np.unique([np.linspace(*span, MOST_POINTS // 2).round() for span in spans]).astype(int)


def peaks(x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A long spectrum thinned to its highest point in each short stretch, so that no line is lost."""
    stretches = np.array_split(np.arange(len(y)), min(len(y), MOST_POINTS))
    rows = [stretch[y[stretch].argmax()] for stretch in stretches]
    return x[rows].round(2), y[rows]
