"""Bringing each notice to each receiver once, through outages, restarts and cycles that overlap.

`notices/<dataset>/<receiver>/outbox.json` says how far into the log a receiver has been served, and what it still
lacks. A message is claimed before it is sent, by creating a file that then stays as its receipt.
"""

import secrets
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, time, timedelta
from itertools import count

from pydantic import BaseModel, Field, ValidationError

from bearing_core import filesystem
from bearing_core.domain.errors import Damaged, StorageError
from bearing_core.domain.event import MARKS, Event
from bearing_core.monitoring.notices import still_holds
from bearing_core.operations.cycle import CycleResult
from bearing_core.operations.messages import Message, digest_message, notice_message, unread_message
from bearing_core.operations.receivers import Receiver
from bearing_core.store import format_1
from bearing_core.store.layout import Store, notices_folder
from bearing_core.store.log import batch_numbers

OUTBOX = "outbox.json"
# A claim this old that never became a receipt is from a cycle that died.
ABANDONED_AFTER = timedelta(minutes=5)


class Outbox(BaseModel):
    """The stored form."""

    series: str = Field(default_factory=lambda: secrets.token_hex(4))
    """Part of each message's id, since Prefect drops an event whose id it has seen."""
    served: int = 0
    pending: list[Event] = []


def deliver(result: CycleResult, receivers: Sequence[Receiver], *, digest_at: time | None = None) -> list[str]:
    """Send what each receiver lacks. Returns what went wrong; those messages are tried again in the next cycle."""
    problems = []
    for receiver in receivers:
        notices = notices_folder(result.store, result.data.name)
        folder = notices.at(receiver.key + "-simulated" * result.data.simulated)
        outbox = _read_outbox(folder, result) or _start_outbox(folder, notices, result)
        logged = [
            event
            for event in result.ledger.events(after=outbox.served)
            if event.kind not in MARKS and not event.imported
        ]
        messages = [notice_message(event, result) for event in (*outbox.pending, *logged)]
        if receiver.is_for_people and result.unread:
            messages.append(unread_message(result))
        if receiver.is_for_people and digest_at is not None and result.time.time() >= digest_at:
            messages.append(digest_message(result))
        unsent, error = _send_all(messages, folder, receiver, outbox.series)
        pending = [message.event for message in unsent if message.event]
        updated = Outbox(series=outbox.series, served=max(result.ledger.number, outbox.served), pending=pending)
        if updated != outbox:
            folder.write_json(OUTBOX, updated)
        if error:
            problems.append(
                f"{len(unsent)} notice(s) could not be sent to {receiver.label}: {error}. The next cycle tries again."
            )
    return problems


def _read_outbox(folder: Store, result: CycleResult) -> Outbox | None:
    try:
        outbox = Outbox.model_validate(folder.read_json(OUTBOX))
    except FileNotFoundError:
        return None
    except (Damaged, ValidationError):
        outbox = None
    # It is of no use if it is damaged, or of a log that has since been deleted.
    ahead = outbox is not None and outbox.served > result.ledger.number
    if outbox is None or (ahead and outbox.served not in batch_numbers(result.ledger.folder)):
        filesystem.remove(folder.uri)
        return None
    return outbox


def _start_outbox(folder: Store, notices: Store, result: CycleResult) -> Outbox:
    """A new receiver is told what is new in this cycle and what is still in force, and not the whole past."""
    told = bool(format_1.old_notices(notices))
    standing = [
        event
        for name, state in result.states.items()
        for event in result.ledger.account(name).standing
        if state.life == "running" and still_holds(event, state) and not (event.imported and told)
    ]
    pending = {event.id: event for event in (*standing, *result.events)}
    outbox = Outbox(served=result.ledger.number, pending=list(pending.values()))
    try:
        folder.write_json(OUTBOX, outbox, exclusive=True)
    except FileExistsError:
        return Outbox.model_validate(folder.read_json(OUTBOX))
    return outbox


def _send_all(
    messages: list[Message], folder: Store, receiver: Receiver, series: str
) -> tuple[list[Message], str | None]:
    """Those that may not have arrived, and why. After a failure the rest wait, so that they keep their order."""
    unsent = []
    for position, message in enumerate(messages):
        claim = _claim(folder, message.id)
        if isinstance(claim, bool):
            unsent += [message] * (not claim)
            continue
        try:
            receiver.send(message._replace(id=f"{series}-{message.id}"))
        except StorageError:
            raise
        except Exception as error:
            filesystem.remove(folder.at(claim).uri)
            return [*unsent, *messages[position:]], str(error) or type(error).__name__
        folder.write_json(claim, {"time": datetime.now(UTC), "sent": True})
    return unsent, None


def _claim(folder: Store, message_id: str) -> str | bool:
    """The name of our claim; or True if the message has been sent, and False if another cycle is sending it."""
    for attempt in count(1):
        name = f"{message_id}.{attempt}.json"
        try:
            folder.write_json(name, {"time": datetime.now(UTC), "sent": False}, exclusive=True)
            return name
        except FileExistsError:
            with suppress(Damaged, KeyError):
                try:
                    other = folder.read_json(name)
                except FileNotFoundError:  # it has just failed there
                    return False
                if other["sent"] or datetime.now(UTC) - datetime.fromisoformat(other["time"]) < ABANDONED_AFTER:
                    return bool(other["sent"])
    raise AssertionError
