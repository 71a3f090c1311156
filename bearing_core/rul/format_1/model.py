"""A format 1 model: a blend of logits of the life fraction. Its time includes stops, as its training's did."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import expit

from bearing_core.domain.life import History
from bearing_core.rul.answers import QUANTILES, answer_table
from bearing_core.rul.format_1.inputs import feature_inputs, trend_inputs
from bearing_core.rul.kinds import consecutive
from bearing_core.rul.lifetime import Weibull
from bearing_core.rul.model import blend
from bearing_core.rul.network import Network, serving
from bearing_core.rul.settings import RulSettings
from bearing_core.rul.timeline import Timeline

LOGIT_LIMIT = 6.0


@dataclass(frozen=True)
class Curve:
    """logit(fraction left) = intercept + slopes · the leading inputs."""

    intercept: float
    slopes: tuple[float, ...]


@dataclass(frozen=True)
class FractionModel:
    settings: RulSettings
    fleet: Weibull
    curve: Curve
    networks: dict[str, Network]
    network_weight: float
    log_errors: tuple[float, ...]
    """The 10%, 50% and 90% points of log(true / blended time left)."""

    def predict(self, history: History, *, past_episodes: bool = False) -> pd.DataFrame:
        """As `RulModel.predict`, but it always passes over episodes that have ended."""
        ages = history.life.clock["age_seconds"].to_numpy(float)
        timeline = replace(Timeline.of(history, self.settings), ages=ages)
        rows, logits = timeline.rows_in_episodes(past=False), np.empty(0)
        if len(rows):
            trend = trend_inputs(timeline, history.health["relative_level"].to_numpy(float))
            curve = self.curve.intercept + trend[:, : len(self.curve.slopes)] @ np.array(self.curve.slopes)
            networks = serving(self.networks, timeline, self.settings)
            learnt = np.mean([_logits(network, timeline, trend, rows) for network in networks], axis=0)
            logits = np.clip(blend(curve, learnt, self.network_weight), -LOGIT_LIMIT, LOGIT_LIMIT)
        # The odds of the fraction are time left over time gone.
        seconds = timeline.clock_seconds(rows)[:, None] * np.exp(logits[:, None] + self.log_errors)
        by_age = self.fleet.seconds_left(ages, QUANTILES)
        return answer_table(timeline, rows, seconds, expit(logits), "degradation", by_age)


def _logits(network: Network, timeline: Timeline, trend: np.ndarray, rows: np.ndarray) -> np.ndarray:
    from bearing_core.rul.format_1.layers import SmallNetwork

    if network.settings.network == "paper":  # which has not changed
        return network.log_seconds(timeline, rows) - np.log(timeline.clock_seconds(rows))
    series = np.hstack([trend, feature_inputs(timeline, network.features)])
    reading = consecutive(series, rows, network.settings.window)
    return network.outputs(partial(SmallNetwork, network.settings, len(network.scale)), reading, rows).mean(axis=0)
