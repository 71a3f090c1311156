"""What an extractor is."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from bearing_core.domain.bearing import Bearing
from bearing_core.domain.snapshot import Snapshot
from bearing_core.extractors.settings import Recipe


@dataclass(frozen=True)
class Extractor:
    """A function of one snapshot alone. Its name, version and arguments are its cache key."""

    name: str
    version: int | str
    """Raise it with any change to what comes out."""
    columns: tuple[str, ...]
    arguments: Callable[[Snapshot, Bearing, Recipe], dict[str, Any]]
    """Picks all that `measure` sees, so that nothing else can make it run again."""
    measure: Callable[..., np.ndarray]
    """(rows, columns), with a row for the snapshot, for each channel or for each segment."""

    def __call__(self, snapshot: Snapshot, bearing: Bearing, recipe: Recipe) -> np.ndarray:
        return self.measure(**self.arguments(snapshot, bearing, recipe))
