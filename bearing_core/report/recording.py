"""The report of `bearing diagnose`: one recording."""

import numpy as np

from bearing_core.diagnosis.verdict import Verdict
from bearing_core.recordings.dataset import Bearing
from bearing_core.report.rendering import render
from bearing_core.report.signal_charts import envelope_chart


def render_recording(signal: np.ndarray, bearing: Bearing, verdict: Verdict) -> bytes:
    """The verdict, its evidence and the envelope spectrum that it was read from."""
    charts = envelope_chart({"Recording": signal}, bearing, verdict.fault)
    return render("recording.html", bearing=bearing, verdict=verdict, points=len(signal), charts=charts)
