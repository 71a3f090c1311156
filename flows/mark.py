"""Marking a bearing, as a form in the Prefect UI."""

from typing import Any, Literal

from prefect import flow, get_run_logger

from bearing_core.domain.bearing import Fault
from bearing_core.operations import marking
from flows.parameters import Data, StoreUri


@flow(persist_result=False)
def mark(
    bearing: str,
    what: Literal["seen", "normal", "replaced", "failed"] = "seen",
    at: str = "",
    fault: Fault | None = None,
    note: str = "",
    *,
    data: Data,
    store: StoreUri,
) -> dict[str, Any]:
    """Say something of a bearing. It takes effect in the monitor's next cycle.

    Args:
        bearing: Its id, as on the fleet page.
        what: `seen` acknowledges its severity, and `normal` accepts its level as the baseline. `replaced` and
            `failed` begin a new life.
        at: A time such as 2027-03-01T08:00, or a snapshot's number. By default, its newest snapshot.
        fault: What was found on the old bearing.
        note: Anything else, for the log.
    """
    event = marking.mark(data, store, bearing, what, at=at or None, fault=fault, note=note or None)
    get_run_logger().info("%s: %s", event.bearing, event.text)
    return event.summary()
