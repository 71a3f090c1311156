"""The feature cache, in two levels. All of it can be computed again.

A snapshot's entry is named by its main waveform, and holds a measurement for each key that an extractor has had.
So a recording is decomposed once, wherever it moves and however its description is corrected. A block gathers
consecutive files and is named by their listing, so an unchanged life is read back without opening a recording.
"""

from dataclasses import dataclass

import numpy as np

BLOCKS, ENTRIES, EXHIBITS = "cache/blocks-2", "cache/measurements", "cache/exhibits"


@dataclass(frozen=True)
class Measurement:
    """What one extractor gave for one snapshot."""

    values: np.ndarray
    computed_by: str
    """A run's id."""


@dataclass(frozen=True)
class Entry:
    """One snapshot's measurements, by their extractors' keys."""

    measurements: dict[str, Measurement]


@dataclass(frozen=True)
class Block:
    """Consecutive files. Apart from its first two fields, it describes only those that could be read."""

    problems: tuple[str, ...]
    """For every file, why it cannot be used; empty if it can."""
    is_passing: tuple[bool, ...]
    """For every file, whether that may be otherwise next time."""
    decomposed_by: tuple[str, ...]
    points: tuple[int, ...]
    conditions: tuple[dict[str, float], ...]
    """`rpm` and each load, where they are logged."""
    values: dict[str, np.ndarray]
    """By extractor, the rows of all its measurements."""
    rows: dict[str, tuple[int, ...]]
    """By extractor, how many of those each file has."""


def entry_name(key: str) -> str:
    return f"{ENTRIES}/{key[:2]}/{key}.npz"
