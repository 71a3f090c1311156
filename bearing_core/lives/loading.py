"""From a bearing's record to its life."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from bearing_core.domain.bearing import Span
from bearing_core.domain.life import Life, Rejection, Segments
from bearing_core.extractors.catalogue import extras_of
from bearing_core.extractors.denoised import DENOISED
from bearing_core.extractors.envelope import ENVELOPE
from bearing_core.extractors.extractor import Extractor
from bearing_core.extractors.imfs import IMFS
from bearing_core.extractors.levels import LEVELS, column_name
from bearing_core.lives.plans import LifePlan
from bearing_core.lives.records import Record
from bearing_core.lives.rows import CONDITION, EVIDENCE, VALUE
from bearing_core.store.codec import digest
from bearing_core.store.layout import Store

# A snapshot is cut short if it has under this share of the points that the few before it had.
WHOLE_SHARE, COMPARED_WITH = 0.9, 9


@dataclass(frozen=True)
class LoadedLife:
    """A life, and where its features came from."""

    life: Life
    computed: int
    """How many of its snapshots this run decomposed."""
    fingerprint: str
    """Of its content and its description, wherever the files lie."""


def load_life(store: Store, plan: LifePlan, *, run_id: str) -> LoadedLife:
    """A whole life, with its bad snapshots set aside."""
    record = Record(store, plan, run_id=run_id)
    life, good = life_of(record)
    computed = int((good["decomposed_by"] == run_id).sum()) if "decomposed_by" in good else 0
    fingerprint = digest(plan.bearing, life.clock, life.features, life.conditions)
    return LoadedLife(with_segments(life, record, good, 0), computed, fingerprint)


def life_of(record: Record) -> tuple[Life, pd.DataFrame]:
    """The life without its segments, and the rows of the record that are its snapshots."""
    plan, rows = record.plan, _within_marks(_flag_cut_short(record.rows, record.plan), record.plan)
    is_good = (rows["problem"] == "").to_numpy()
    good = rows if is_good.all() else rows[is_good].reset_index(drop=True)
    rejected = tuple(
        Rejection(*row) for row in rows.loc[~is_good, ["snapshot", "source", "problem"]].itertuples(index=False)
    )

    def columns(prefix: str, names: list[str]) -> pd.DataFrame:
        found = {name: good.get(prefix + name, np.nan) for name in names}
        return pd.DataFrame(found, good.index, dtype=float, copy=False)

    def archived(prefix: str) -> list[str]:
        return [name.removeprefix(prefix) for name in good if name.startswith(prefix)]

    extra = tuple(name for each in extras_of(plan.recipe) for name in each.columns) if plan.recipe else ()
    if (trend := plan.trend) is not None:
        levels, velocities, evidence = list(trend.level_columns), trend.velocity_columns, None
        names = list(dict.fromkeys([*(trend.values if len(trend.clock) else archived(VALUE)), *trend.values, *levels]))
        conditions = list(trend.conditions) if len(trend.clock) else archived(CONDITION)
        rejected += tuple(each for key, each in zip(trend.rejected_keys, trend.rejected, strict=True) if np.isnan(key))
    else:
        sensor = plan.bearing.sensor
        assert sensor is not None
        levels = [column_name("rms", channel) for channel in sensor.names]
        velocities = tuple(column_name("velocity", channel) for channel in sensor.names if sensor.unit_stated)
        names = [
            *DENOISED.columns,
            *(column_name(each, channel) for channel in sensor.names for each in LEVELS.columns),
            *extra,
        ]
        conditions, evidence = sorted(archived(CONDITION)), columns(EVIDENCE, list(ENVELOPE.columns))
    is_timed = "time" in good and good["time"].notna().any()
    life = Life(
        plan.bearing,
        clock=good[["snapshot", "age_seconds", *["time"] * bool(is_timed)]],
        levels=columns(VALUE, levels),
        features=columns(VALUE, names),
        evidence=evidence,
        rejected=rejected,
        conditions=columns(CONDITION, conditions),
        velocity_columns=velocities,
        extra_columns=extra,
    )
    return life, good


def with_segments(life: Life, record: Record, good: pd.DataFrame, start: int) -> Life:
    """The life with the segments of its rows from `start` on. They are most of its size."""
    if life.bearing.sensor is None:
        return life
    keys = good["key"].to_numpy()

    def segments(extractor: Extractor) -> Segments:
        table = record.segments(extractor, keys[start] if start < len(keys) else np.inf)
        is_ours = table["key"].isin(keys)
        table = table if is_ours.all() else table[is_ours]
        values = np.ascontiguousarray(table[list(extractor.columns)].to_numpy(np.float32))
        return Segments(extractor.columns, values, np.searchsorted(keys, table["key"].to_numpy()))

    return replace(life, long_segments=segments(DENOISED), imf_segments=segments(IMFS))


def _flag_cut_short(rows: pd.DataFrame, plan: LifePlan) -> pd.DataFrame:
    # Test recordings are not a series, and may have any lengths.
    if "points" not in rows or plan.bearing.life == "none":
        return rows
    points = rows["points"].dropna()
    usual = points.rolling(COMPARED_WITH, min_periods=1).quantile(0.5, "lower").shift()
    problems = rows["problem"].copy()
    for row in points.index[points < WHOLE_SHARE * usual]:
        problems[row] = f"cut short: {points[row]:,.0f} points, after files of {usual[row]:,.0f}"
    return rows.assign(problem=problems)


def _within_marks(rows: pd.DataFrame, plan: LifePlan) -> pd.DataFrame:
    """The rows of this life. A replacement's age counts from its first."""
    after, until = plan.marks.after, plan.marks.until
    if after is None and until is None:
        return rows
    moments = rows["key"].where(rows["key"] > Span.LEAST_TIME, rows["snapshot"])
    rows = rows[(moments > (-np.inf if after is None else after)) & (moments <= (np.inf if until is None else until))]
    rows = rows.reset_index(drop=True)
    return rows if after is None else rows.assign(age_seconds=rows["age_seconds"] - rows["age_seconds"].min())
