"""Decide which bearings each network is trained on, and which ones it is judged on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from bearing_core.domain.errors import Unsupported
from bearing_core.domain.life import History
from bearing_core.learning.splits import training_bearings
from bearing_core.rul.network import condition_of
from bearing_core.rul.settings import Cell, RulSettings
from bearing_core.rul.timeline import Timeline, timelines

Protocol = Literal["auto", "split", "leave_one_out"]

MOST_FOLDS = 20
"""A larger fleet is left out in this many groups, so that its cost stays linear."""
VALIDATION_FOLDS = 3
CELL_NAMES: dict[Cell, str] = {"rnn": "RNN", "lstm": "LSTM", "gru": "GRU", "bilstm": "BiLSTM"}
RIVALS: tuple[Cell, ...] = ("rnn", "lstm", "bilstm")


@dataclass(frozen=True)
class NetworkJob:
    """One network to train."""

    name: str
    bearings: tuple[str, ...]
    """The only histories that training reads."""
    cell: Cell
    denoise: bool
    seed: int


@dataclass(frozen=True)
class Fold:
    """Bearings to fit on, bearings to judge on, and the names of the jobs in between."""

    training: tuple[str, ...]
    held_out: tuple[str, ...]
    networks: dict[str, str]
    """By operating condition; see `condition_of`."""
    validation: tuple["Fold", ...] = ()
    """Folds within `training`, which set the blend and the interval."""
    rivals: dict[str, dict[str, str]] = field(default_factory=dict)
    """`networks` of each method in paper A's comparison."""


@dataclass(frozen=True)
class Plan:
    """Every training of a run. Folds that need the same network share its job."""

    protocol: Literal["split", "leave_one_out"]
    jobs: tuple[NetworkJob, ...]
    folds: tuple[Fold, ...]
    final: Fold
    """The model that is stored."""


def plan_networks(
    histories: Sequence[History],
    settings: RulSettings,
    *,
    protocol: Protocol,
    seed: int,
) -> Plan:
    """Plan a run, or raise Unsupported if too few lives have failed.

    `auto` follows the dataset's split if a failed life is marked `test`, and else leaves one out.
    """
    lives = timelines(histories, settings)
    allowed = training_bearings((history.life.bearing for history in histories), resplit=protocol == "leave_one_out")
    training = tuple(sorted(allowed & lives.keys()))
    tested = _without(list(lives), training)
    has_split = any(lives[name].failed for name in tested)
    planner = _Planner(lives, settings, seed)

    if protocol == "split" or (protocol == "auto" and has_split):
        if not has_split:
            raise Unsupported('no failed life is marked split = "test"')
        _require(lives, training, 2, "training bearings")
        fold = planner.fold(training, tested)
        return Plan("split", tuple(planner.jobs.values()), (fold,), fold)

    _require(lives, training, 3, "bearings")
    folds = tuple(
        planner.fold(_without(training, group), group, pool=training)
        for group in unit_groups(lives, training, MOST_FOLDS)
    )
    final = planner.fold(training, ())
    return Plan("leave_one_out", tuple(planner.jobs.values()), folds, final)


def unit_groups(
    lives: Mapping[str, Timeline], names: Sequence[str], count: int, *, first: Sequence[str] = ()
) -> list[tuple[str, ...]]:
    """Deal the failed units of `names` into at most `count` groups, spreading `first` and each condition."""
    bearings = [lives[name].life.bearing for name in names]
    failed = sorted((b.id not in first, b.condition or "", b.unit) for b in bearings if lives[b.id].failed)
    units = list(dict.fromkeys(unit for *_, unit in failed))
    groups = [set(units[start::count]) for start in range(min(count, len(units)))]
    return [tuple(b.id for b in bearings if b.unit in group) for group in groups]


class _Planner:
    def __init__(self, lives: Mapping[str, Timeline], settings: RulSettings, seed: int) -> None:
        self.lives = lives
        self.settings = settings
        self.seed = seed
        self.has_waveforms = any(life.life.long_segments is not None for life in lives.values())
        self.method = (settings.cell, settings.denoise and self.has_waveforms)
        self.jobs: dict[tuple[tuple[str, ...], Cell, bool], NetworkJob] = {}

    def fold(self, training: tuple[str, ...], held_out: tuple[str, ...], *, pool: Sequence[str] = ()) -> Fold:
        """`pool` is dealt into validation groups. Folds with one pool share a third of those networks."""
        groups = unit_groups(self.lives, pool or training, VALIDATION_FOLDS)
        if not all(self._degraded(_without(training, group)) for group in groups):
            groups = unit_groups(self.lives, training, VALIDATION_FOLDS, first=self._degraded(training))
        validation = []
        for group in groups:
            rest = _without(training, group)
            if judged := _without(training, rest):
                validation.append(Fold(rest, judged, self._networks(rest, judged, *self.method)))

        rivals = {}
        if self.settings.compare and held_out:
            for cell, denoise in dict.fromkeys([*((cell, False) for cell in RIVALS), self.method]):
                label = "EEMD-" * denoise + CELL_NAMES[cell]
                rivals[label] = self._networks(training, held_out, cell, denoise)
        # Without a pool this is the stored model, which must serve every condition.
        networks = self._networks(training, held_out if pool else training, *self.method)
        return Fold(training, held_out, networks, tuple(validation), rivals)

    def _networks(self, training: Sequence[str], served: Sequence[str], cell: Cell, denoise: bool) -> dict[str, str]:
        by_condition: dict[str, list[str]] = {}
        for name in self._degraded(training):
            by_condition.setdefault(condition_of(self.lives[name], self.settings), []).append(name)
        needed = {condition_of(self.lives[name], self.settings) for name in served}
        if not needed <= by_condition.keys():  # an unseen condition is served by all of them
            needed = set(by_condition)
        return {condition: self._job(tuple(by_condition[condition]), cell, denoise) for condition in sorted(needed)}

    def _job(self, bearings: tuple[str, ...], cell: Cell, denoise: bool) -> str:
        job = NetworkJob(f"{cell}-{len(self.jobs) + 1}", bearings, cell, denoise, self.seed)
        return self.jobs.setdefault((bearings, cell, denoise), job).name

    def _degraded(self, names: Sequence[str]) -> list[str]:
        return [name for name in names if self.lives[name].degraded]


def _without(names: Sequence[str], others: Sequence[str]) -> tuple[str, ...]:
    return tuple(sorted(set(names) - set(others)))


def _require(lives: Mapping[str, Timeline], names: Sequence[str], least: int, what: str) -> None:
    found = len({lives[name].life.bearing.unit for name in names if lives[name].degraded})
    if found < least:
        raise Unsupported(f"needs {least} {what} that ran to failure after `watch`, and found {found}")
