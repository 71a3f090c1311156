"""What the remaining-life stage hands to the rest of a run."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from bearing_core.rul.model import RulModel


@dataclass(frozen=True)
class RulResult:
    """The model to store, and how well its method did on bearings that it had not seen."""

    model: RulModel
    table: pd.DataFrame
    """`rul.parquet`: predicted and true values at every snapshot of the held-out bearings."""
    scores: dict[str, Any]
    """Ready for JSON. `protocol`, `missed_alarms`, the mean of each score of `score_life`, and:

    - `bearings`: the same scores by bearing;
    - `baselines`: `constant`, `time_only`, `curve` and `network`, each with its scores and its `bearings`;
    - `seeds`: `count`, the main scores' `spread` (standard deviation; None for one seed), and its `bearings`;
    - `network_weight`: the network's share of the stored model's blend;
    - `comparison`, if asked for: by method, `rmse`, `mae` and `bearings`.
    """
    out_of_fold: dict[str, float]
    """By failed training bearing, the log time error of a model fitted without it."""
    monotonicity: dict[str, float]
    """Each candidate feature's index on the stored model's training lives, best first."""
