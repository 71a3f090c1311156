"""The fleet's health as one small SVG, for the Prefect UI."""

from collections.abc import Mapping

import numpy as np

from bearing_core.monitoring.advice import by_urgency
from bearing_core.monitoring.outlook import Outlook
from bearing_core.report.charts import extreme_rows
from bearing_core.report.rendering import render
from bearing_core.report.wording import status

SHOWN_BEARINGS, SHOWN_POINTS = 6, 120


def health_picture(outlooks: Mapping[str, Outlook]) -> bytes:
    """The most urgent bearings' health over their lives. Positions are shares of a panel, from its top left."""
    panels = []
    for name in by_urgency({name: outlook.state for name, outlook in outlooks.items()})[:SHOWN_BEARINGS]:
        history = outlooks[name].history
        health = history.health["health"].to_numpy(float)
        last, known = max(len(health) - 1, 1), np.flatnonzero(np.isfinite(health))
        rows = np.intersect1d(known, extreme_rows([health], stretches=SHOWN_POINTS // 2)) if len(known) else known
        panels.append(
            {
                "name": "".join(filter(str.isprintable, name)),
                "status": status(outlooks[name].state),
                "points": " ".join(f"{row / last:.3f},{1 - health[row]:.3f}" for row in rows),
                "alarm": None if history.alarm_row is None else history.alarm_row / last,
            }
        )
    return render("health.svg", panels=panels)
