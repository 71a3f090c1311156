"""The fitted remaining-life model, and the one path by which anything is predicted."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from bearing_core.domain.life import History
from bearing_core.rul.curve import Curve
from bearing_core.rul.inputs import curve_inputs
from bearing_core.rul.lifetime import Weibull
from bearing_core.rul.network import Network
from bearing_core.rul.plan import condition_of
from bearing_core.rul.settings import RulSettings
from bearing_core.rul.timeline import Timeline

QUANTILES = np.array([0.1, 0.5, 0.9])
LOGIT_LIMIT = 6.0


@dataclass(frozen=True)
class RulModel:
    """Fitted parameters only: it holds no training data."""

    settings: RulSettings
    fleet: Weibull
    curve: Curve
    networks: dict[str, Network]
    """By operating condition, or one named "" for all."""
    network_weight: float
    """The networks' share of the blend."""
    log_errors: tuple[float, ...]
    """The 10%, 50% and 90% points of log(true / blended time left), on lives left out in turn."""

    def predict(self, history: History, *, past_episodes: bool = True) -> pd.DataFrame:
        """One row a snapshot, each from that snapshot and those before it.

        `life_fraction` is NaN outside an episode and 1 at its start. `rul_seconds` is the median time left, inside
        the 80% interval from `rul_low_seconds` to `rul_high_seconds`. `rul_basis` is `degradation` within an
        episode, and else `fleet_life`. Without `past_episodes`, those that have ended are passed over.
        """
        fraction = np.full(len(history.life), np.nan)
        seconds = self.fleet.seconds_left(history.life.clock["age_seconds"].to_numpy(float), QUANTILES)
        ended = history.episodes if past_episodes and self.settings.onset == "alarm" else []
        for stop in {*(stop for _, stop in ended), len(fraction)}:
            timeline = Timeline.of(history.until(stop), self.settings)
            if (onset := timeline.onset) is None:
                continue
            rows = np.arange(onset, stop)
            learnt = network_logits(self.networks, timeline, rows, self.settings) if self.network_weight else 0
            logits = blend(self.curve.logits(curve_inputs(timeline)), learnt, self.network_weight)
            fraction[rows] = expit(logits)
            fraction[onset] = 1
            # The odds of the fraction are time left over time gone.
            seconds[rows] = timeline.clock_seconds[:, None] * np.exp(logits[:, None] + self.log_errors)
        return pd.DataFrame(
            {
                "life_fraction": fraction,
                "rul_seconds": seconds[:, 1],
                "rul_low_seconds": seconds[:, 0],
                "rul_high_seconds": seconds[:, 2],
                "rul_basis": np.where(np.isnan(fraction), "fleet_life", "degradation"),
            },
            index=history.life.clock.index,
        )


def network_logits(
    networks: Mapping[str, Network], timeline: Timeline, rows: np.ndarray, settings: RulSettings
) -> np.ndarray:
    """The answer of the network for this life's condition, or the mean of all where it has none."""
    own = networks.get(condition_of(timeline, settings))
    return np.mean([network.logits(timeline, rows) for network in ([own] if own else networks.values())], axis=0)


def blend(curve: np.ndarray, network: np.ndarray | float, network_weight: float) -> np.ndarray:
    """The members' weighted mean logit, kept away from certainty."""
    return np.clip((1 - network_weight) * curve + network_weight * network, -LOGIT_LIMIT, LOGIT_LIMIT)
