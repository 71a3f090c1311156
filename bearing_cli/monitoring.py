"""Commands that watch a fleet in service, with no server."""

import sys
from typing import Annotated

from typer import Argument, Option

from bearing_cli.options import DEFAULT_STORE, Data, Digest, Horizon, Json, StoreUri, Workers
from bearing_cli.output import print_fleet, print_json, print_lines, print_table
from bearing_core.domain.durations import when
from bearing_core.domain.errors import BearingError, InputError

BearingId = Annotated[str, Argument(help="The bearing's id.", metavar="BEARING")]


def monitor(
    data: Data,
    store: StoreUri = DEFAULT_STORE,
    horizon_hours: Horizon = None,
    digest: Digest = None,
    test_notice: Annotated[
        bool, Option("--test-notice", help="Only send a test to each URL in BEARING_NOTIFY.")
    ] = False,
    workers: Workers = None,
    as_json: Json = False,
) -> None:
    """One cycle: judge what is new, log and send what has changed, and write the fleet page. Needs no model."""
    from bearing_core.operations.cycle import run_cycle
    from bearing_core.operations.monitor import announce, fail_on_problems, time_of_day
    from bearing_core.operations.receivers import configured_receivers
    from bearing_core.store.layout import is_store, similar_store

    if horizon_hours is not None and not horizon_hours > 0:
        raise InputError("--horizon-hours must be above zero")
    receivers, digest_at = configured_receivers(), time_of_day(digest)
    if test_notice:
        return _send_test(data, store, as_json)
    is_new = not is_store(store)
    result = run_cycle(data, store, horizon_hours=horizon_hours, workers=workers)
    if is_new:
        hint = similar_store(result.store.uri) or "."
        print(f"Began a new store at {result.store.uri}, with no history, marks or model{hint}", file=sys.stderr)
    summary = announce(result, receivers, digest_at=digest_at)
    if as_json:
        print_json(summary)
    else:
        print_fleet(summary | {"rejected": []})
        print_lines([f"{e['bearing']}: {e['kind']}. {e['text']}" for e in summary["events"]] or ["Nothing is new."])
        print(f"Fleet page: {summary['page']}")
    fail_on_problems(summary)
    return None


def _send_test(data: str, store: str, as_json: bool) -> None:
    from bearing_core.monitoring.fleet import open_fleet
    from bearing_core.operations.messages import trial_message
    from bearing_core.operations.receivers import VARIABLE, configured_receivers

    if not (receivers := configured_receivers()):
        raise InputError(f"{VARIABLE} is not set: give it one or more Apprise URLs, such as mailto://… or json://…")
    message, sent, failed = trial_message(open_fleet(data, store).name), [], []
    for receiver in receivers:
        try:
            receiver.send(message)
            sent.append(receiver.label)
        except BearingError as error:
            failed.append(f"the test could not be sent to {receiver.label}: {error}")
    if as_json:
        print_json({"sent": sent, "undelivered": failed})
    else:
        print_lines(f"Sent a test to {label}." for label in sent)
    if failed:
        raise BearingError("; ".join(failed))


def mark(
    data: Data,
    bearing: BearingId,
    what: Annotated[str, Argument(help="seen, normal, replaced or failed.", metavar="WHAT")],
    at: Annotated[
        str | None, Option(metavar="TIME", help="A time, or a snapshot's number. By default, its newest snapshot.")
    ] = None,
    fault: Annotated[
        str | None, Option(metavar="F", help="What was found: inner, outer, ball, cage, mixed or normal.")
    ] = None,
    note: Annotated[str | None, Option(metavar="TEXT", help="Anything else, for the log.")] = None,
    store: StoreUri = DEFAULT_STORE,
    as_json: Json = False,
) -> None:
    """Acknowledge a severity (seen), accept a level (normal), or begin a new life (replaced, failed)."""
    from bearing_core.operations import marking

    event = marking.mark(data, store, bearing, what, at=at, fault=fault, note=note)
    if as_json:
        print_json(event.summary())
    else:
        print(f"{event.bearing}: {event.text}")


def log(
    data: Data,
    bearing: Annotated[str | None, Argument(help="Only this bearing's.", metavar="[BEARING]")] = None,
    store: StoreUri = DEFAULT_STORE,
    as_json: Json = False,
) -> None:
    """Events and marks, oldest first."""
    from bearing_core.monitoring.fleet import open_fleet
    from bearing_core.monitoring.ledger import Ledger
    from bearing_core.operations.marking import require_bearing
    from bearing_core.store.layout import open_store

    dataset = open_fleet(data, store)
    ledger = Ledger(open_store(store), dataset.name, dataset.simulated)
    if bearing is not None:
        require_bearing(bearing, [*ledger.accounts, *(each.id for each in dataset.bearings)])
    events = [event for event in ledger.events() if bearing in (None, event.bearing)]
    if as_json:
        print_json({"events": [event.summary() for event in events]})
    elif events:
        print_table(
            [
                {"Logged": when(e.time, None), "Bearing": e.bearing, "What": e.kind, "Text": f"{e.text} {e.note or ''}"}
                for e in events
            ]
        )
    else:
        print("The log is empty.")
