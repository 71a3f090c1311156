"""Writing what a person says of a bearing into the log."""

from datetime import UTC, datetime
from typing import get_args
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from bearing_core.domain.bearing import Fault, Span
from bearing_core.domain.durations import when
from bearing_core.domain.errors import InputError
from bearing_core.domain.event import MARKS, Event
from bearing_core.domain.spelling import did_you_mean
from bearing_core.lives.plans import LifePlan, choose_recipe, plan_lives
from bearing_core.lives.rows import file_keys
from bearing_core.monitoring.fleet import open_fleet, with_absent
from bearing_core.monitoring.ledger import Ledger
from bearing_core.settings import Settings
from bearing_core.store.histories import Archive
from bearing_core.store.layout import Store, open_store

MEANINGS = {
    "seen": "Its severity has been seen",
    "normal": "Its level is accepted as the baseline",
    "replaced": "It was replaced before it failed",
    "failed": "It failed, and was replaced",
}
LONGEST_NOTE = 2000
# A time with no zone may be this far ahead of UTC.
AHEAD_MICROSECONDS = 14 * 3600 * 10**6


def mark(
    data: str,
    store: str,
    bearing: str,
    what: str,
    *,
    at: str | None = None,
    fault: str | None = None,
    note: str | None = None,
) -> Event:
    """Log a mark, at a time or snapshot number or else at the bearing's newest snapshot."""
    what, fault = what.strip().lower(), fault and fault.strip().lower()
    if what not in MARKS:
        raise InputError(f"a bearing can be marked {', '.join(MARKS)}, not {what!r}")
    if fault and (fault not in get_args(Fault) or what not in ("replaced", "failed")):
        raise InputError(f"a fault is one of {', '.join(get_args(Fault))}, and goes with `replaced` or `failed`")
    if len(note or "") > LONGEST_NOTE:
        raise InputError(f"the note is past the limit of {LONGEST_NOTE:,} characters")
    dataset, opened = open_fleet(data, store), open_store(store)
    dataset = with_absent(opened, dataset)
    plans = {plan.bearing.id: plan for plan in plan_lives(dataset, choose_recipe(dataset, Settings()))}
    require_bearing(bearing, list(plans))
    snapshot, time, moment = _place(opened, plans[bearing], what, at)
    text = f"{MEANINGS[what]}{f' ({fault})' if fault else ''}, as of {when(time, snapshot)}."
    event = Event(
        time=datetime.now(UTC).isoformat(timespec="microseconds"),
        kind=what,
        bearing=bearing,
        text=text,
        snapshot=snapshot,
        snapshot_time=time,
        moment=moment,
        fault=fault or None,
        note=note or None,
    )
    return Ledger(open_store(store, create=True), dataset.name, dataset.simulated).append(lambda: [event])[0]


def require_bearing(name: str, known: list[str]) -> None:
    if name not in known:
        hint = did_you_mean(name, known, otherwise="`bearing inspect` lists them")
        raise InputError(f"there is no bearing {name!r}; {hint}")


def _place(store: Store, plan: LifePlan, what: str, at: str | None) -> tuple[int | None, str | None, int]:
    """The mark's snapshot or time, and its moment."""
    newest, is_zoned = _newest(store, plan)
    if newest <= Span.LEAST_TIME:
        if at is not None and not at.strip().isdecimal():
            raise InputError(f"{plan.bearing.id}'s snapshots have no times, so --at takes a snapshot's number")
        given = newest if at is None else int(at)
        if given > newest + 1:
            raise InputError(f"{plan.bearing.id}'s newest snapshot is number {newest}, so --at cannot be {given}")
    else:
        given = newest if at is None else _moment(at, plan.bearing.span.timezone)
        if given > max(newest, datetime.now(UTC).timestamp() * 1e6 + AHEAD_MICROSECONDS):
            raise InputError(f"--at {at} is in the future")
    # A snapshot at the very time of a replacement is the new bearing's; at that of a failure, the old one's.
    moment = given - (at is not None and what == "replaced") if what in ("replaced", "failed") else min(given, newest)
    if newest <= Span.LEAST_TIME:
        return given, None, moment
    return None, np.datetime_as_string(np.datetime64(given, "us"), "s") + "+00:00" * is_zoned, moment


def _newest(store: Store, plan: LifePlan) -> tuple[int, bool]:
    """The newest snapshot's moment, present or else archived, and whether times have a zone."""
    if plan.trend is None:
        rows = pd.DataFrame({"key": file_keys(plan.files), "time": [file.time for file in plan.files]})
    else:
        rows = plan.trend.clock.assign(key=plan.trend.keys)
    if rows.empty and (archived := Archive(store.at(plan.archive)).read("rows", np.inf)) is not None:
        rows = archived
    if rows.empty:
        raise InputError(f"{plan.bearing.id} has no snapshot yet, so there is nothing to mark")
    last = rows.iloc[-1]
    return int(last["key"] if last["key"] > Span.LEAST_TIME else last.get("snapshot", last["key"])), str(
        last.get("time")
    ).endswith("+00:00")


def _moment(text: str, zone: str | None) -> int:
    try:
        time = datetime.fromisoformat(text.strip())
    except ValueError:
        raise InputError(f"--at takes a time such as 2027-03-01T08:00, not {text!r}") from None
    return round((time if time.tzinfo else time.replace(tzinfo=ZoneInfo(zone) if zone else UTC)).timestamp() * 1e6)
