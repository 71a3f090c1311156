"""Time left outside an episode, from how long the fleet's bearings last."""

from dataclasses import dataclass

import numpy as np

USUAL_SHAPE, SHAPE_SPREAD = 10 / 9, 0.5
"""A log-normal prior about the classical Weibull slope of ball bearings. Without it, a few lives
that happen to be alike would claim that all are."""
SHAPE_BOUNDS = (0.2, 20.0)
FLEET_FAILURES = 2
"""For one operating condition, the whole fleet counts as this many failures."""


@dataclass(frozen=True)
class Weibull:
    """Lives whose share still running at age t is exp(−(t/scale)^shape)."""

    shape: float
    scale_seconds: float
    failures: float
    """How many failures the scale rests on."""

    def seconds_left(self, ages: np.ndarray, quantiles: np.ndarray) -> np.ndarray:
        """Quantiles of the time left to a bearing that has reached each age. (n,), (q,) -> (n, q).

        The scale is itself uncertain. Averaged over its posterior, survival is (1 + u/r)^−r, with
        u = (t/scale)^shape and r failures. That tends to the Weibull as r grows, and does not condemn
        a bearing for outliving a small fleet.
        """
        used = (np.maximum(ages, 0)[:, None] / self.scale_seconds) ** self.shape
        more = (self.failures + used) * np.expm1(-np.log1p(-quantiles) / self.failures)
        return self.scale_seconds * ((used + more) ** (1 / self.shape) - used ** (1 / self.shape))

    def given(self, ages: np.ndarray, failed: np.ndarray) -> "Weibull":
        """That of a part of this fleet, whose load or speed may make its lives longer or shorter."""
        failures = FLEET_FAILURES + int(failed.sum())
        used = FLEET_FAILURES + ((np.maximum(ages, 0) / self.scale_seconds) ** self.shape).sum()
        return Weibull(self.shape, float(self.scale_seconds * (used / failures) ** (1 / self.shape)), failures)


def fit_weibull(ages: np.ndarray, failed: np.ndarray) -> Weibull:
    """The most probable fit to each bearing's last age in seconds. Those not `failed` are censored there."""
    from scipy.optimize import minimize_scalar

    longest, failures = ages.max(), int(failed.sum())
    relative = np.maximum(ages, 0) / longest
    log_failure_ages = np.log(relative[failed]).sum()

    def cost(shape: float) -> float:
        # At a given shape the best scale is known in closed form.
        log_likelihood = failures * np.log(shape / (relative**shape).sum()) + shape * log_failure_ages
        return (np.log(shape / USUAL_SHAPE) / SHAPE_SPREAD) ** 2 / 2 - log_likelihood

    shape = float(minimize_scalar(cost, bounds=SHAPE_BOUNDS, method="bounded").x)
    return Weibull(shape, float(longest * ((relative**shape).sum() / failures) ** (1 / shape)), failures)
