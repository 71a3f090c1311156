"""A whole turn of the monitor, as the command and the flow both take it."""

from collections.abc import Sequence
from dataclasses import asdict
from datetime import time
from typing import Any

from bearing_core.domain.errors import BearingError, InputError
from bearing_core.operations.cycle import CycleResult, write_fleet_page
from bearing_core.operations.delivery import deliver
from bearing_core.operations.receivers import Receiver
from bearing_core.report import plant


def announce(result: CycleResult, receivers: Sequence[Receiver], *, digest_at: time | None) -> dict[str, Any]:
    """Send the notices and write the fleet page. Returns what `bearing monitor --json` prints."""
    problems = deliver(result, receivers, digest_at=digest_at)
    write_fleet_page(result, [*result.unread, *problems])
    return {
        "dataset": result.data.name,
        "simulated": result.data.simulated,
        "model": result.model,
        "time": result.time.isoformat(timespec="seconds"),
        "bearings": {name: asdict(state) for name, state in result.states.items()},
        "events": [event.summary() for event in result.events],
        "unread": result.unread,
        "undelivered": problems,
        "notes": list(result.data.notes),
        "page": result.pages.at(plant.FLEET_PAGE).uri,
    }


def fail_on_problems(summary: dict[str, Any]) -> None:
    """Last of all, so that a table or a receiver that fails holds up no other."""
    if problems := [*summary["unread"], *summary["undelivered"]]:
        raise BearingError(" ".join(problems))


def time_of_day(text: str | None) -> time | None:
    try:
        return None if not text else time.fromisoformat(text.strip().zfill(5)).replace(tzinfo=None)
    except ValueError:
        raise InputError(f"the digest takes a time of day in UTC, such as 07:00, not {text!r}") from None
