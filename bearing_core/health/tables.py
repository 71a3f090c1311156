"""Health and severity of a plain DataFrame."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from bearing_core.domain.bearing import Bearing
from bearing_core.domain.errors import InputError
from bearing_core.domain.life import Life
from bearing_core.health.assess import assess
from bearing_core.health.settings import HealthSettings


def assess_table(
    table: pd.DataFrame,
    *,
    level_columns: str | Sequence[str],
    speed_column: str | None = None,
    load_columns: Sequence[str] = (),
    standstill_below: float | None = None,
    settings: HealthSettings | None = None,
) -> pd.DataFrame:
    """`health`, `severity`, `status` and the other columns of `health.parquet`, for one bearing's rows, oldest first.

    Each level is compared with the median of earlier rows at a like speed (rpm) and load: `watch` is 1.2 times that
    and 3σ, and `alarm` 2 times and 5σ, four rows running. Columns named like kurtosis or crest factor count too. No
    row depends on a later one. docs/methods/health.md has the whole method.

    >>> table = pd.DataFrame({"rms": [1.0, 1.02, 0.99] * 10 + [4, 9, 15]})
    >>> assess_table(table, level_columns=["rms"])["severity"].iloc[-1]
    'alarm'
    """
    levels = [level_columns] if isinstance(level_columns, str) else list(level_columns)
    conditions = {"rpm": speed_column} if speed_column else {}
    conditions |= {f"load: {name}": name for name in load_columns}
    numbers = table.select_dtypes("number").astype(float).replace([np.inf, -np.inf], np.nan).reset_index(drop=True)
    if not levels or not numbers.columns.is_unique:
        raise InputError("give at least one of level_columns, in a table whose columns have different names")
    if missing := [name for name in (*levels, *conditions.values()) if name not in numbers]:
        raise InputError(f"the table has no numeric column {missing[0]!r}; it has {', '.join(map(str, numbers))}")
    life = Life(
        Bearing("table", "table", standstill_below=standstill_below),
        pd.DataFrame({"snapshot": numbers.index + 1, "age_seconds": numbers.index.astype(float)}),
        numbers[levels].rename(columns=str),
        numbers.rename(columns=str),
        conditions=pd.DataFrame({name: numbers[column] for name, column in conditions.items()}),
    )
    health = assess(life, settings or HealthSettings(), seed=0).health
    return health.astype({"severity": "str", "status": "str"}).set_axis(table.index)
