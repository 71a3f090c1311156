"""The features that a run trains on, as one table."""

import os
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import asdict
from tempfile import TemporaryDirectory
from typing import Any, Literal

import numpy as np
import pandas as pd

from bearing_core.domain.errors import InputError
from bearing_core.domain.life import Life, Segments
from bearing_core.extractors.envelope import SHAFT_SOURCES
from bearing_core.extractors.settings import LONG_POINTS
from bearing_core.lives.loading import load_life
from bearing_core.lives.measuring import decompose
from bearing_core.lives.plans import LifePlan, choose_recipe, plan_lives
from bearing_core.recordings.dataset import Dataset
from bearing_core.recordings.discovery import open_dataset
from bearing_core.retraining.results import with_timestamps
from bearing_core.settings import Settings
from bearing_core.signals.fault_frequencies import ELEMENTS
from bearing_core.store.layout import open_store
from bearing_core.store.runs import new_run_id

Location = str | os.PathLike[str]

LINES = [f"{element}_{quantity}" for element in ELEMENTS for quantity in ("hz", "ratio")]


def features(
    dataset: Dataset | Location,
    *,
    per: Literal["snapshot", "segment"] = "snapshot",
    store: Location | None = None,
    settings: Settings | Mapping[str, Any] | None = None,
    workers: int | None = None,
) -> pd.DataFrame:
    """Every feature of every usable snapshot, after `bearing`, `snapshot`, `age_seconds` and, if known, `time`.

    A snapshot's row has its speed and loads, each channel's levels, the fault lines, any plug-ins, and the means over
    its segments of paper A's features (`denoised_*`, `raw_*`) and of paper B's (`imf1_*` to `imf4_*`). A trend table
    gives its own columns. docs/methods/features.md has the formulas and the papers.

    With `per="segment"` a row is one of paper B's segments, of 1,024 points. Paper A's features are then those of the
    `long_segment`, of 4,096 points, in which it starts. Both count from 1 in each snapshot.

    A `store` lends and keeps its cache. `settings` are changes such as `{"eemd.trials": 20}`. The snapshots that were
    set aside are in `.attrs["rejected"]`.

    >>> table = features(dataset, settings={"eemd.trials": 4})
    >>> table.query("bearing == 'pump'")[["snapshot", "raw_rms", "imf2_sample_entropy"]].shape
    (3, 3)
    """
    if per not in ("snapshot", "segment"):
        raise InputError(f"per must be 'snapshot' or 'segment', not {per!r}")
    dataset = dataset if isinstance(dataset, Dataset) else open_dataset(dataset)
    recipe = choose_recipe(dataset, settings if isinstance(settings, Settings) else Settings().changed(settings or {}))
    if recipe is None and per == "segment":
        raise InputError(f"{dataset.name} is a trend table, which has no segments")
    plans, run_id = plan_lives(dataset, recipe), new_run_id()
    tables, rejected = [], []
    with ExitStack() as stack:
        opened = open_store(os.fspath(store or stack.enter_context(TemporaryDirectory())), create=True)
        decompose(opened, plans, run_id=run_id, workers=workers)
        for plan in plans:
            life = load_life(opened, plan, run_id=run_id).life
            rejected += [{"bearing": life.bearing.id, **asdict(each)} for each in life.rejected]
            if len(life):
                tables.append(_by_snapshot(life) if per == "snapshot" else _by_segment(life, plan))
    if not tables:
        example = f", such as {rejected[0]['source']}: {rejected[0]['reason']}" if rejected else ""
        raise InputError(f"{dataset.name} has no usable snapshot; {len(rejected):,} were set aside{example}")
    table = with_timestamps(pd.concat(tables, ignore_index=True))
    table.attrs["rejected"] = rejected
    return table


def _by_snapshot(life: Life) -> pd.DataFrame:
    parts = [pd.DataFrame({"bearing": life.bearing.id}, life.clock.index), life.clock, life.conditions, life.features]
    if life.evidence is not None:
        source = life.evidence["shaft_source"].map(dict(enumerate(SHAFT_SOURCES))).astype("str")
        parts += [life.evidence["shaft_hz"], source, life.evidence[LINES]]
    if life.imf_segments is not None:
        parts.append(_table(life.imf_segments).astype(float).groupby(life.imf_segments.rows).mean())
    table = pd.concat(parts, axis=1)
    return table.loc[:, ~table.columns.duplicated()]  # a table's speed may be a feature as well


def _by_segment(life: Life, plan: LifePlan) -> pd.DataFrame:
    short, long = life.imf_segments, life.long_segments
    assert short is not None and long is not None and plan.recipe is not None
    position = _positions(short)
    place = pd.DataFrame({"segment": position + 1, "long_segment": position * plan.recipe.hop // LONG_POINTS + 1})
    # A snapshot's last few points may fill a short segment, and no long one.
    holding = pd.MultiIndex.from_arrays([short.rows, place["long_segment"]])
    longer = _table(long).set_index([long.rows, _positions(long) + 1]).reindex(holding).reset_index(drop=True)
    shared = _by_snapshot(life).drop(columns=[*short.names, *long.names]).iloc[short.rows].reset_index(drop=True)
    return pd.concat([shared.iloc[:, :2], place, shared.iloc[:, 2:], longer, _table(short)], axis=1)


def _table(segments: Segments) -> pd.DataFrame:
    return pd.DataFrame(segments.values, columns=segments.names)


def _positions(segments: Segments) -> np.ndarray:
    """Each segment's place in its snapshot, from 0."""
    return np.arange(len(segments.rows)) - np.searchsorted(segments.rows, segments.rows)
