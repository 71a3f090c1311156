"""The model that ships with the product: a regression fitted on public run-to-failure tests."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import xxhash
from pydantic import TypeAdapter

from bearing_core.domain.life import SEVERITIES, History, Life
from bearing_core.rul.answers import answer_table, expected_fraction, interval, with_interval
from bearing_core.rul.inputs import trend_inputs
from bearing_core.rul.regression import EARLY_POWER, ROWS_A_LIFE, Prior, Sample, fit_portable
from bearing_core.rul.settings import RulSettings
from bearing_core.rul.timeline import Timeline

FILE = Path(__file__).with_name("public.json")
BASIS = "public_lives"
FINGERPRINT_SNAPSHOTS = 12


@dataclass(frozen=True)
class Rig:
    """A source of public lives."""

    fingerprints: tuple[str, ...]
    without: Prior
    """Fitted on the other rigs alone."""


@dataclass(frozen=True)
class PublicModel:
    """Fitted parameters only: it holds no recording."""

    whole: Prior
    rigs: dict[str, Rig]

    def prior_for(self, lives: Iterable[Life]) -> Prior | None:
        """The fit that has seen none of `lives`, nor their rig. There is none for the public lives of two rigs."""
        marks = {mark for life in lives for mark in fingerprints(life)}
        seen = [rig.without for rig in self.rigs.values() if marks.intersection(rig.fingerprints)]
        return None if len(seen) > 1 else next(iter(seen), self.whole)

    def predict(self, history: History) -> pd.DataFrame | None:
        """The present episode's answers. None outside one, or for a bearing that was never seen healthy."""
        onset = history.watch_row
        if onset is None or SEVERITIES.index("ok") not in history.severities[:onset]:
            return None
        if (prior := self.prior_for([history.life])) is None:
            return None
        timeline = Timeline.of(history, RulSettings())
        rows = timeline.rows_in_episodes(past=False)
        seconds = seconds_left(prior, timeline)[rows]
        return answer_table(timeline, rows, seconds, expected_fraction(timeline, rows, seconds), BASIS, None)


def seconds_left(prior: Prior, timeline: Timeline) -> np.ndarray:
    """(snapshots, QUANTILES). Outside an episode, what it would say if one began there."""
    return with_interval(prior.regression.log_seconds(trend_inputs(timeline)), interval(prior.log_errors))


def fingerprints(life: Life) -> set[str]:
    """For each level, a hash of the order of its first values, which no name, gain or unit changes."""
    first = life.levels.iloc[:FINGERPRINT_SNAPSHOTS].to_numpy(float)
    orders = np.argsort(first, axis=0, kind="stable").T.astype(np.uint8)
    return (
        {xxhash.xxh3_64_hexdigest(order.tobytes()) for order in orders}
        if len(first) == FINGERPRINT_SNAPSHOTS
        else set()
    )


def fit_public(rigs: Mapping[str, Sequence[History]]) -> PublicModel:
    """From the failed lives of three rigs or more."""
    timelines = {rig: [Timeline.of(history, RulSettings()) for history in each] for rig, each in rigs.items()}
    fitted, judged = (
        {rig: [Sample.of(life, power=power) for life in each if life.degraded] for rig, each in timelines.items()}
        for power in (EARLY_POWER, 1)
    )

    def samples(*without: str) -> list[Sample]:
        return [sample for rig in sorted(rigs) if rig not in without for sample in fitted[rig]]

    def prior(*without: str) -> Prior:
        errors = []
        for rig in sorted(rigs.keys() - without):
            blind = fit_portable(samples(rig, *without))[0]
            errors += [sample.log_seconds - blind.log_seconds(sample.inputs) for sample in judged[rig]]
        regression, information = fit_portable(samples(*without))
        quantiles = np.quantile(errors, (np.arange(ROWS_A_LIFE) + 0.5) / ROWS_A_LIFE)
        return Prior(regression, tuple(map(tuple, information.tolist())), tuple(quantiles.tolist()))

    marks = {rig: {mark for history in each for mark in fingerprints(history.life)} for rig, each in rigs.items()}
    return PublicModel(prior(), {rig: Rig(tuple(sorted(marks[rig])), prior(rig)) for rig in sorted(rigs)})


@cache
def shipped() -> PublicModel:
    """What `make public-model` wrote."""
    return TypeAdapter(PublicModel).validate_json(FILE.read_bytes())
