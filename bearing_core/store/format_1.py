"""What a store of format 1 holds in another form than today's."""

import json
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePosixPath

import numpy as np
import xxhash

from bearing_core.domain.bearing import Bearing
from bearing_core.domain.errors import Damaged
from bearing_core.extractors.settings import Recipe
from bearing_core.store.codec import digest, to_parts
from bearing_core.store.layout import Store

SENSOR_FIELDS = ("sample_rate", "channels", "amplitude_unit", "points", "scale", "calibrated")


@dataclass(frozen=True)
class Decomposition:
    """The costly part of a cache entry."""

    computed_by: str
    levels: np.ndarray
    long_segments: np.ndarray
    imf_segments: np.ndarray


def has_old_cache(store: Store) -> bool:
    return "snapshots" in store.at("cache").names()


def recall_decomposition(
    store: Store, content: bytes, uri: str, bearing: Bearing, recipe: Recipe
) -> Decomposition | None:
    """The entry that was keyed by a file's bytes and all of its bearing's description."""
    sensor = {name: getattr(bearing.sensor, name) for name in SENSOR_FIELDS}
    described = recipe.on_any_device().model_dump(mode="json", exclude={"extra"})
    reading = to_parts((described, sensor, bearing.rpm, bearing.geometry))[0]
    suffix = PurePosixPath(uri).suffix.lower()
    key = digest(digest(json.loads(reading, parse_int=float)), xxhash.xxh3_128_hexdigest(content), suffix)
    return store.recall(f"cache/snapshots/{key[:2]}/{key}.npz", Decomposition)


def old_notices(folder: Store) -> dict[str, list[str]]:
    """By bearing, the kinds of event that were announced."""
    records = defaultdict(list)
    for name in folder.names():
        if name.endswith(".json"):
            with suppress(Damaged, KeyError):
                record = folder.read_json(name)
                records[record["bearing"]].append(record["kind"])
    return records
