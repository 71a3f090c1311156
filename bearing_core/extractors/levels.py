"""How loud each channel is."""

from typing import Any

import numpy as np

from bearing_core.domain.bearing import Bearing
from bearing_core.domain.snapshot import Snapshot
from bearing_core.extractors.extractor import Extractor
from bearing_core.extractors.settings import Recipe


def measure_levels(channels: list[np.ndarray]) -> np.ndarray:
    """Each channel's mean-removed RMS in g."""
    return np.array([[channel.std(dtype=np.float64)] for channel in channels])


def _arguments(snapshot: Snapshot, _bearing: Bearing, _recipe: Recipe) -> dict[str, Any]:
    return {"channels": list(snapshot.channels.values())}


LEVELS = Extractor("levels", 1, ("rms",), _arguments, measure_levels)
