"""The labelled lives, loaded as the product loads them."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from bearing_core import open_dataset
from bearing_core.domain.life import Life, microseconds
from bearing_core.lives.loading import load_life
from bearing_core.lives.plans import choose_recipe, plan_lives
from bearing_core.settings import Settings
from bearing_core.store.layout import open_store
from benchmarks.accuracy.onsets import HEALTHY_UNTIL

CACHE = Path(__file__).parents[2] / "build/accuracy"
DEFAULT = Settings()


@dataclass(frozen=True)
class Labelled:
    """A life, and the row before which an alarm is false."""

    rig: str
    life: Life
    onset: int

    @property
    def failed(self) -> bool:
        return self.life.bearing.life == "failed"


def load_lives(folder: Path, settings: Settings = DEFAULT) -> dict[str, Life]:
    dataset, store = open_dataset(folder), open_store(str(CACHE), create=True)
    plans = plan_lives(dataset, choose_recipe(dataset, settings))
    with ThreadPoolExecutor(4) as pool:
        return {
            life.bearing.id: life
            for life in pool.map(lambda plan: load_life(store, plan, run_id="accuracy").life, plans)
        }


def labelled_lives(data: Path, rigs: Iterable[str] = HEALTHY_UNTIL, settings: Settings = DEFAULT) -> list[Labelled]:
    lives = {rig: load_lives(data / rig, settings) for rig in rigs}
    return [
        Labelled(rig, lives[rig][name], _row_of(lives[rig][name], until))
        for rig in lives
        for name, until in HEALTHY_UNTIL[rig].items()
    ]


def _row_of(life: Life, until: int | str | None) -> int:
    if until is None:
        return len(life)
    return int(np.searchsorted(life.moments, until if isinstance(until, int) else microseconds(pd.Series([until]))[0]))


def print_table(title: str, table: pd.DataFrame) -> None:
    rows = [[table.index.name or "", *table.columns], ["---"] * (1 + table.shape[1]), *table.itertuples()]
    print(f"\n{title}\n", *(f"| {' | '.join(map(str, row))} |" for row in rows), sep="\n")
