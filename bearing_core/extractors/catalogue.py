"""Every extractor by name, and the way to add one."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from bearing_core.domain.bearing import Bearing
from bearing_core.domain.errors import InputError
from bearing_core.domain.plugins import Registry, revision_of
from bearing_core.domain.snapshot import Snapshot
from bearing_core.extractors.denoised import DENOISED
from bearing_core.extractors.envelope import ENVELOPE
from bearing_core.extractors.extractor import Extractor
from bearing_core.extractors.imfs import IMFS
from bearing_core.extractors.levels import LEVELS
from bearing_core.extractors.segments import resample
from bearing_core.extractors.settings import Recipe

Function = Callable[[np.ndarray, float], Any]

FEATURES: Registry[Extractor] = Registry("feature")
ALWAYS = (LEVELS, ENVELOPE, DENOISED, IMFS)
for _extractor in ALWAYS:
    FEATURES.add(_extractor.name, _extractor, module="bearing_core")
# What else a table of features has a column for.
OTHER_COLUMNS = ("bearing", "snapshot", "age_seconds", "time", "rpm", "segment", "long_segment")


def feature(
    function: Function | None = None, *, name: str | None = None, columns: Sequence[str] = (), version: int = 1
) -> Any:
    """Make `function(signal, sample_rate)` a feature that `features.extra` can name. It is a decorator.

    `signal` is one snapshot's main channel in g, at the run's rate. The result is one number, or one for each of
    `columns`; NaN means that there is no answer. An edit of the function measures it again, and so does a new
    `version`, which is for when something that it calls has changed.

    >>> @feature
    ... def mean_step(signal, sample_rate):
    ...     return np.abs(np.diff(signal)).mean()
    >>> FEATURES.get("mean_step").columns
    ('mean_step',)
    """
    if function is None:
        return partial(feature, name=name, columns=columns, version=version)
    name, revision = name or function.__name__, revision_of(function, version)
    names = (columns,) if isinstance(columns, str) else tuple(columns) or (name,)
    extractor = Extractor(name, revision, names, _main_channel, partial(_measure, function, name, len(names)))
    FEATURES.add(name, extractor, module=function.__module__, revision=revision)
    return function


def revisions(names: Sequence[str]) -> tuple[tuple[str, str], ...]:
    """`Recipe.extra` for these plug-in features. Raises InputError if one is absent, or repeats a column's name."""
    chosen = sorted(set(names) - {each.name for each in ALWAYS})
    taken = {*OTHER_COLUMNS, *ENVELOPE.columns, *DENOISED.columns, *IMFS.columns}
    counts = Counter([*taken, *(column for name in chosen for column in FEATURES.get(name).columns)])
    if repeated := [column for column, count in counts.items() if count > 1 or column.startswith("envelope_")]:
        raise InputError(f"features.extra: the column name '{repeated[0]}' is taken; give the plug-in's another")
    return tuple((name, FEATURES.revision(name)) for name in chosen)


def extras_of(recipe: Recipe) -> tuple[Extractor, ...]:
    """Raises InputError if this process lacks one of the recipe's plug-ins, or has another revision of it."""
    return tuple(FEATURES.get(name, revision) for name, revision in recipe.extra)


def extractors_for(recipe: Recipe) -> tuple[Extractor, ...]:
    return (*ALWAYS, *extras_of(recipe))


def _main_channel(snapshot: Snapshot, _bearing: Bearing, recipe: Recipe) -> dict[str, Any]:
    return {"signal": snapshot.main, "from_hz": float(snapshot.sample_rate), "to_hz": recipe.sample_rate}


def _measure(function: Function, name: str, count: int, signal: np.ndarray, from_hz: float, to_hz: float) -> np.ndarray:
    """A plug-in gets a copy, and its failure is never taken for a bad snapshot, which would be set aside."""
    try:
        result = function(np.array(resample(signal, from_hz, to_hz), np.float64), to_hz)
    except Exception as error:
        raise InputError(f"the feature '{name}' failed: {type(error).__name__}: {error}") from error
    values = np.asarray(result)
    if values.dtype.kind not in "fiub" or values.size != count:
        raise InputError(f"the feature '{name}' must return {count} real number(s), one a column, not {result!r:.60}")
    values = values.astype(np.float64).reshape(1, count)
    return np.where(np.abs(values) <= np.finfo(np.float32).max, values, np.nan)
