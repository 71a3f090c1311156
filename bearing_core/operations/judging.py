"""Judging what is new in a fleet or a share of it, logging what has changed, and writing the machines' pages."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property

import pandas as pd

from bearing_core import filesystem
from bearing_core.domain.bearing import Bearing
from bearing_core.domain.errors import InputError, Refused
from bearing_core.domain.event import Event
from bearing_core.domain.life import History, Life, Rejection
from bearing_core.extractors.settings import ALGORITHM_VERSION
from bearing_core.health.assess import assess
from bearing_core.lives.exhibits import load_exhibits
from bearing_core.lives.following import follow_life
from bearing_core.lives.measuring import decompose, thread_count
from bearing_core.lives.plans import LifePlan, choose_recipe
from bearing_core.monitoring.board import Tile, read_board
from bearing_core.monitoring.ledger import Ledger
from bearing_core.monitoring.marks import plan_fleet, with_marks
from bearing_core.monitoring.notices import imported_notices, new_notices
from bearing_core.monitoring.outlook import Outlook, judge_together
from bearing_core.monitoring.silence import after_silence, allowed_silence
from bearing_core.recordings.dataset import DataFacts, Dataset
from bearing_core.report import plant
from bearing_core.settings import Settings
from bearing_core.store import format_1
from bearing_core.store.champions import champion_of
from bearing_core.store.layout import Store, notices_folder, pages_folder, slug
from bearing_core.store.models import read_model
from bearing_core.store.runs import inputs_key, new_run_id

# Judged and logged together. Only so many histories are in memory at a time.
MACHINES_AT_ONCE = 32

Decomposer = Callable[[Store, Sequence[LifePlan]], None]
"""Brings the blocks of bearings that are seen for the first time into the cache."""


@dataclass(frozen=True)
class Judged:
    """What a cycle has made of some bearings."""

    data: DataFacts
    model: str | None
    tiles: dict[str, Tile]
    events: list[Event]
    unread: tuple[str, ...]


def machine_of(bearing: Bearing) -> tuple[str, bool]:
    """A bearing with no `machine` is one by itself."""
    return bearing.machine or bearing.id, bearing.machine is None


@dataclass(frozen=True)
class _Machine:
    """Bearings that are judged together and share a page."""

    name: str
    page: str
    plans: list[LifePlan]
    inputs: str


class Judge:
    """One cycle's work on the bearings of `dataset`, or `only` some. Others may be at work on the same log."""

    def __init__(
        self,
        store: Store,
        dataset: Dataset,
        now: datetime,
        horizon_hours: float | None,
        *,
        only: Callable[[Bearing], bool] | None = None,
    ) -> None:
        champion = champion_of(store, dataset.name, simulated=dataset.simulated)
        self.model = model = read_model(store, champion.run_id) if champion else None
        if model:
            model.require_plugins()
        self.store, self.data, self.now, self.run_id = store, DataFacts.of(dataset), now, new_run_id()
        self.time, self.horizon_seconds = now.isoformat(timespec="microseconds"), horizon_hours and 3600 * horizon_hours
        self.settings = model.settings if model else Settings()
        recipe = choose_recipe(dataset, Settings())
        if recipe and model and model.recipe and model.recipe.version <= ALGORITHM_VERSION:
            recipe = model.recipe.on_any_device()
        self.ledger = Ledger(store, dataset.name, dataset.simulated)
        ours = replace(dataset, bearings=tuple(filter(only, dataset.bearings)))
        self.plans = plan_fleet(store, ours, recipe, ledger=self.ledger)
        board = read_board(store, dataset.name, dataset.simulated)
        self.tiles = dict(board.tiles) if board.logged <= self.ledger.number else {}
        self.pages = pages_folder(store, dataset.name, dataset.simulated)
        self.events: list[Event] = []
        self.unread = dataset.unread

    def run(self, *, workers: int | None, decomposer: Decomposer | None = None) -> Judged:
        due = self._due_machines()
        plans = [plan for machine in due for plan in machine.plans]
        if decomposer:
            decomposer(self.store, plans)
        else:
            decompose(self.store, plans, run_id=self.run_id, workers=workers)
        # Threads help the kernels and S3, but only get in each other's way on a local table.
        waits = filesystem.is_remote(self.store.uri) or any(plan.recipe for plan in plans)
        with ThreadPoolExecutor(thread_count(workers) if waits else 1) as pool:
            for start in range(0, len(due), MACHINES_AT_ONCE):
                self._advance(due[start : start + MACHINES_AT_ONCE], pool)
        tiles = {plan.bearing.id: self.tiles[plan.bearing.id] for plan in self.plans}
        return Judged(self.data, self.model.run_id if self.model else None, tiles, self.events, self.unread)

    def _due_machines(self) -> list[_Machine]:
        """Those with anything new, or with no page, or with a bearing whose silence has just become too long."""
        members, written = defaultdict(list), set(self.pages.names())
        for plan in self.plans:
            members[machine_of(plan.bearing)].append(plan)
        if plant.SCRIPT not in written:
            filesystem.write(self.pages.at(plant.SCRIPT).uri, plant.script())
        due = []
        for key, plans in members.items():
            logged = [[event.id for event in self.ledger.account(plan.bearing.id).marks] for plan in plans]
            inputs = inputs_key(plans, logged, self.model and self.model.run_id, self.horizon_seconds)
            machine = _Machine(key[0], f"{slug(*key)}.html", plans, inputs)
            if machine.page not in written or not all(self._is_current(plan.bearing.id, inputs) for plan in plans):
                due.append(machine)
        return due

    def _is_current(self, name: str, inputs: str) -> bool:
        tile = self.tiles.get(name)
        if tile is None or tile.inputs != inputs or (tile.state.status == "bad_data" and tile.state.rejected):
            return False  # a file that could not be opened may be readable now
        is_stale = after_silence(tile.state, self.now.timestamp() - tile.heard, tile.allowed_silence) is not tile.state
        return is_stale == (tile.state.status == "stale")

    def _advance(self, machines: Sequence[_Machine], pool: ThreadPoolExecutor) -> None:
        unseen = {plan.bearing.id for machine in machines for plan in machine.plans} - self.tiles.keys()
        judged = list(pool.map(self._judge, machines))
        outlooks = {name: outlook for each in judged for name, outlook in each.items()}
        self.ledger.append(lambda: self._imported({name: outlooks[name] for name in unseen}))
        self.events += self.ledger.append(
            lambda: [
                event
                for name, outlook in outlooks.items()
                for event in new_notices(
                    outlook, self.ledger.account(name), time=self.time, horizon_seconds=self.horizon_seconds
                )
            ]
        )
        list(pool.map(self._write_page, machines, judged))

    def _imported(self, outlooks: dict[str, Outlook]) -> list[Event]:
        """A bearing's notices of format 1 enter the log the first time that it is judged."""
        return [
            event
            for name in sorted(outlooks)
            if not self.ledger.account(name).recent
            for event in imported_notices(outlooks[name], self._old_notices.get(name, ()), self.time)
        ]

    @cached_property
    def _old_notices(self) -> dict[str, list[str]]:
        return format_1.old_notices(notices_folder(self.store, self.data.name))

    def _judge(self, machine: _Machine) -> dict[str, Outlook]:
        outlooks = judge_together([self._follow(plan) for plan in machine.plans], self.settings.health, self.model)
        for plan in machine.plans:
            name = plan.bearing.id
            outlook, before = with_marks(outlooks[name], plan.marks), self.tiles.get(name)
            life, state = outlook.history.life, outlook.state
            heard = self.now.timestamp()
            if state.time:
                heard = life.moments[-1] / 1e6
            elif before and (before.state.snapshot, before.state.rejected) == (state.snapshot, state.rejected):
                heard = before.heard
            allowed = allowed_silence(life)
            outlooks[name] = replace(outlook, state=after_silence(state, self.now.timestamp() - heard, allowed))
            self.tiles[name] = Tile(machine.inputs, outlooks[name].state, machine.page, float(heard), allowed)
        return outlooks

    def _follow(self, plan: LifePlan) -> History:
        try:
            return follow_life(self.store, plan, self.settings, run_id=self.run_id, keep=True)
        except Refused:
            raise
        except InputError as error:  # it says why, and the rest go on
            clock, levels = pd.DataFrame({"snapshot": [], "age_seconds": []}), pd.DataFrame({"level": []})
            life = Life(
                replace(plan.bearing, sensor=None, limits=()),
                clock,
                levels,
                levels,
                rejected=(Rejection(0, "its history", str(error)),),
            )
            return assess(life, Settings().health, seed=0)

    def _write_page(self, machine: _Machine, outlooks: dict[str, Outlook]) -> None:
        exhibits = {
            plan.bearing.id: load_exhibits(
                self.store, plan, (each := outlooks[plan.bearing.id]).history, each.state.fault
            )
            for plan in machine.plans
        }
        events = {name: self.ledger.account(name).recent for name in outlooks}
        page = plant.render_machine(self.data, machine.name, outlooks, exhibits, events)
        filesystem.write(self.pages.at(machine.page).uri, page)
