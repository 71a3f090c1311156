"""The handle by which tasks find each other's results, and what they all share."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from prefect import task
from prefect.cache_policies import NO_CACHE

from bearing_core.domain.life import History
from bearing_core.lives.plans import LifePlan
from bearing_core.store.layout import Store
from bearing_core.store.trained import keep_trained

# The store is the record of what is done, so Prefect keeps no results.
step = task(cache_policy=NO_CACHE, persist_result=False)


@dataclass(frozen=True)
class Assessed:
    """A bearing's history, and where its features came from."""

    history: History
    computed: int
    fingerprint: str


@dataclass(frozen=True)
class Planned:
    """What a stage has to train, or why it is left out."""

    jobs: dict[int, str] = field(default_factory=dict)
    """By number, the name in the cache of each result that is not there yet."""
    skipped: str | None = None

    @property
    def outcome(self) -> str:
        return "done" if self.skipped is None else f"skipped: {self.skipped}"


@dataclass(frozen=True)
class Fleet:
    """A run's bearings in the store. Tasks name a bearing by its position."""

    store_uri: str
    run_id: str
    size: int
    features_key: str = "run"
    """In a grid, the points whose features agree share this, and those whose health agrees the next."""
    health_key: str = "run"

    @property
    def store(self) -> Store:
        return Store(self.store_uri)

    @property
    def plans(self) -> Store:
        return self.store.at(f"work/{self.run_id}/{self.features_key}")

    @property
    def scratch(self) -> Store:
        return self.plans.at(self.health_key)

    def save_plan(self, bearing: int, plan: LifePlan) -> None:
        self.plans.save(f"plan-{bearing}", plan)

    def plan(self, bearing: int) -> LifePlan:
        return self.plans.load(f"plan-{bearing}", LifePlan)

    def reuse(self, label: str, kind: type, names: Sequence[str]) -> dict[int, str]:
        """Hand on those of these results that the cache has, as `label-<number>`. Returns the rest."""
        lacking = {}
        for number, name in enumerate(names):
            if result := self.store.recall(name, kind):
                self.scratch.save(f"{label}-{number}", result)
            else:
                lacking[number] = name
        return lacking

    def keep(self, label: str, result: object, name: str) -> None:
        self.scratch.save(label, result)
        keep_trained(self.store, name, result)

    def histories(self) -> list[History]:
        return [assessed.history for assessed in assessments(self)]


@lru_cache(maxsize=1)
def assessments(fleet: Fleet) -> list[Assessed]:
    """Read once by each worker, since every network needs them."""
    return [fleet.scratch.load(f"health-{bearing}", Assessed) for bearing in range(fleet.size)]
