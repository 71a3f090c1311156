"""The handle by which tasks find each other's results, and what they all share."""

from dataclasses import dataclass
from functools import lru_cache

from prefect import task
from prefect.cache_policies import NO_CACHE

from bearing_core.domain.life import History
from bearing_core.lives.plans import LifePlan
from bearing_core.store.layout import Store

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
    """How many jobs a stage has, or why it has none."""

    jobs: int = 0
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

    def histories(self) -> list[History]:
        return [assessed.history for assessed in assessments(self)]


@lru_cache(maxsize=1)
def assessments(fleet: Fleet) -> list[Assessed]:
    """Read once by each worker, since every network needs them."""
    return [fleet.scratch.load(f"health-{bearing}", Assessed) for bearing in range(fleet.size)]
