"""The model that a site's own failures make."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bearing_core.domain.life import History
from bearing_core.rul.answers import QUANTILES, answer_table, with_interval
from bearing_core.rul.inputs import trend_inputs
from bearing_core.rul.kinds import kind_of
from bearing_core.rul.lifetime import Weibull
from bearing_core.rul.network import Network, serving
from bearing_core.rul.regression import Regression
from bearing_core.rul.settings import RulSettings
from bearing_core.rul.timeline import Timeline


@dataclass(frozen=True)
class RulModel:
    """Fitted parameters only: it holds no training data."""

    settings: RulSettings
    fleet: Weibull
    fleet_by_condition: dict[str, Weibull]
    regression: Regression
    networks: dict[str, Network]
    """By operating condition, or one named "" for all."""
    network_weight: float
    """The networks' share of the blend."""
    log_interval: tuple[float, float]
    """The 10% and 90% points of log(true / predicted time left), on lives left out in turn."""

    def predict(self, history: History, *, past_episodes: bool = True) -> pd.DataFrame:
        """An `answer_table`, each row from that snapshot and those before it.

        `rul_basis` is `degradation` within an episode, and else `fleet_life`. Without `past_episodes`, those that
        have ended are passed over.
        """
        timeline = Timeline.of(history, self.settings)
        rows = timeline.rows_in_episodes(past=past_episodes)
        seconds = with_interval(self._log_seconds(timeline, rows) if len(rows) else np.empty(0), self.log_interval)
        fraction = kind_of(self.settings).fraction(timeline, rows, seconds)
        fleet = self.fleet_by_condition.get(history.life.bearing.condition or "", self.fleet)
        by_age = fleet.seconds_left(timeline.ages, QUANTILES)
        return answer_table(timeline, rows, seconds, fraction, "degradation", by_age)

    def _log_seconds(self, timeline: Timeline, rows: np.ndarray) -> np.ndarray:
        learnt = network_log_seconds(self.networks, timeline, rows, self.settings) if self.network_weight else 0
        return blend(self.regression.log_seconds(trend_inputs(timeline)[rows]), learnt, self.network_weight)


def network_log_seconds(
    networks: Mapping[str, Network], timeline: Timeline, rows: np.ndarray, settings: RulSettings
) -> np.ndarray:
    return np.mean([network.log_seconds(timeline, rows) for network in serving(networks, timeline, settings)], axis=0)


def blend(regression: np.ndarray, network: np.ndarray | float, network_weight: float) -> np.ndarray:
    return (1 - network_weight) * regression + network_weight * network
