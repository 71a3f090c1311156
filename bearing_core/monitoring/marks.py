"""How what people have said shapes the lives, and the states."""

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from bearing_core.domain.bearing import Fault, LifeKind
from bearing_core.domain.durations import when
from bearing_core.domain.event import Event
from bearing_core.extractors.settings import Recipe
from bearing_core.lives.plans import LifePlan, Marks, plan_lives
from bearing_core.monitoring.advice import advise
from bearing_core.monitoring.ledger import Ledger
from bearing_core.monitoring.outlook import Outlook
from bearing_core.recordings.dataset import Dataset
from bearing_core.store.layout import Store


def plan_fleet(
    store: Store, dataset: Dataset, recipe: Recipe | None, *, ended: bool = False, ledger: Ledger | None = None
) -> list[LifePlan]:
    """A plan for each bearing's present life and, with `ended`, for each life that a mark has ended."""
    ledger, plans = ledger or Ledger(store, dataset.name, dataset.simulated), plan_lives(dataset, recipe)
    return [
        life for plan in plans for life in _lives(plan, ledger.account(plan.bearing.id).marks)[0 if ended else -1 :]
    ]


def _lives(plan: LifePlan, marks: Sequence[Event]) -> list[LifePlan]:
    """Oldest first. Of two marks that end a life at one moment, the later corrects the earlier."""
    endings = {mark.moment: mark for mark in marks if mark.kind in ("replaced", "failed") and mark.moment is not None}
    seen = max((mark.moment for mark in marks if mark.kind == "seen" and mark.moment is not None), default=None)
    lives, after = [], None
    for until in [*sorted(endings), None]:
        normal = [mark.moment for mark in marks if mark.kind == "normal" and mark.moment is not None]
        normal = [
            moment for moment in normal if (after is None or moment > after) and (until is None or moment <= until)
        ]
        bearing = plan.bearing
        if until is not None:
            mark = endings[until]
            name = f"{bearing.id} until {when(mark.snapshot_time, mark.snapshot)}"
            life: LifeKind = "failed" if mark.kind == "failed" else "removed"
            bearing = replace(bearing, id=name, unit=name, life=life, fault=cast(Fault | None, mark.fault))
        lives.append(replace(plan, bearing=bearing, marks=Marks(after, until, tuple(sorted(normal)), seen)))
        after = until
    return lives


def with_marks(outlook: Outlook, marks: Marks) -> Outlook:
    """Whether its severity has been seen, and that a replacement with no snapshot yet is no fault of the sensor."""
    history, state = outlook.history, outlook.state
    raised = history.watch_row if history.alarm_row is None else history.alarm_row
    if marks.seen is not None and raised is not None:
        state = replace(state, acknowledged=bool(marks.seen >= history.life.moments[raised]))
    if marks.after is not None and not state.snapshots and not state.rejected:
        state = replace(state, status="learning", reason="It has been replaced, and has no snapshot yet.")
        state = replace(state, advice=advise(state), fault_reason="")
    return replace(outlook, state=state)
