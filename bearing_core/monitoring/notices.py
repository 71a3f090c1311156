"""Which changes are worth a notice. Each is told once."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict

import numpy as np

from bearing_core.domain.durations import duration
from bearing_core.domain.event import Event
from bearing_core.domain.life import SILENT_SNAPSHOTS
from bearing_core.domain.state import BearingState
from bearing_core.monitoring.ledger import Account
from bearing_core.monitoring.outlook import Outlook

WORSE = 2.0


def new_notices(outlook: Outlook, account: Account, *, time: str, horizon_seconds: float | None) -> list[Event]:
    """What `account` does not hold yet. `time` is when the data was listed: a later word on the bearing stands."""
    if outlook.state.life != "running" or any(event.time > time for event in account.recent):
        return []
    return [notice(outlook, kind, text, time) for kind, text in _changes(outlook, account.standing, horizon_seconds)]


def notice(outlook: Outlook, kind: str, text: str, time: str) -> Event:
    state, moments = outlook.state, outlook.history.life.moments
    return Event(
        time=time,
        kind=kind,
        bearing=outlook.history.life.bearing.id,
        text=text,
        snapshot=state.snapshot,
        snapshot_time=state.time,
        moment=int(moments[-1]) if len(moments) else None,
        severity=state.severity,
        fault=state.fault,
        relative_level=state.relative_level,
        state=asdict(state),
    )


def imported_notices(outlook: Outlook, old: Sequence[str], time: str) -> list[Event]:
    """A format 1 store's records of what it announced, as notices that cover all that is in force now."""
    events, text = [], "Announced before the upgrade."
    for announced in dict.fromkeys(old) if outlook.state.life == "running" else ():
        kinds = [announced]
        if announced == "alarm":  # it told of today's `watch`, and of the fault
            kinds = ["alarm" if outlook.state.severity == "alarm" else "watch", *["fault"] * outlook.state.is_faulty]
        events += [notice(outlook, kind, text, time).model_copy(update={"imported": True}) for kind in kinds]
    return events


def still_holds(event: Event, state: BearingState) -> bool:
    """Whether a standing notice is worth sending to a receiver that has not had it."""
    if event.kind in ("watch", "alarm"):
        return state.severity == event.kind
    if event.kind in ("stale", "bad_data"):
        return state.status == event.kind
    return state.fault == event.fault if event.kind == "fault" else event.severity == state.severity


def _changes(outlook: Outlook, standing: Sequence[Event], horizon_seconds: float | None) -> Iterator[tuple[str, str]]:
    history, state = outlook.history, outlook.state

    def told(*kinds: str, since: int | None = None) -> list[Event]:
        """The standing notices of these kinds; with `since`, those given at that row or later."""
        found = [event for event in standing if event.kind in kinds]
        least = history.life.moments[since] if found and since is not None else None
        return [event for event in found if least is None or (event.moment is not None and event.moment >= least)]

    if state.severity == "alarm" and not told("alarm", since=history.alarm_row):
        yield "alarm", state.reason
    elif state.severity == "watch" and not told("watch", "alarm", since=history.watch_row):
        yield "watch", state.reason
    elif state.severity == "ok" and told("watch", "alarm"):
        yield "recovered", "It is back at its baseline, or has stayed flat for so long that this is its baseline."
    elif state.severity in ("watch", "alarm") and state.relative_level and not state.heard_from:
        last = told("watch", "alarm", "worse")[-1].relative_level or 1
        if state.relative_level >= WORSE * last:
            yield (
                "worse",
                f"Its level is {state.relative_level / last:.1f} times that of the last notice. {state.reason}",
            )

    if state.is_faulty and state.fault not in [event.fault for event in told("fault")]:
        yield "fault", state.fault_reason
    low = state.rul_low_seconds
    # A bound from the fleet's lifetimes must not use up the notice of one from the bearing's own wear.
    if horizon_seconds and low is not None and low < horizon_seconds and not told("horizon", since=history.watch_row):
        yield "horizon", f"It may have as little as {duration(low)} left. {state.reason}"
    if state.status == "stale" and not told("stale", since=-1):
        yield "stale", state.reason
    last_good = next(iter(history.running[-1:].tolist()), None)
    if state.status == "bad_data" and _is_lastingly_bad(outlook) and not told("bad_data", since=last_good):
        yield "bad_data", state.reason


def _is_lastingly_bad(outlook: Outlook) -> bool:
    """One zero is not worth a notice, nor is a bearing that is waiting for its first file."""
    history = outlook.history
    if not history.life.has_enough_data or history.life.has_gone_silent:
        return bool(history.life.rejected)
    return bool(np.all(history.health["status"].iloc[-SILENT_SNAPSHOTS:] == "bad_data"))
