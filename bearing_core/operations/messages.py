"""Notices as text that reads well by itself."""

from collections import Counter
from typing import NamedTuple

from bearing_core.domain.event import Event
from bearing_core.monitoring.advice import by_urgency, standing
from bearing_core.operations.cycle import CycleResult
from bearing_core.operations.serving import page_link
from bearing_core.report import plant, wording

HEADLINES = {
    "watch": "is at watch",
    "alarm": "is in ALARM",
    "worse": "is getting worse",
    "recovered": "has recovered",
    "stale": "has gone silent",
    "horizon": "may fail soon",
    "bad_data": "has bad data",
}
DIGEST_LINES = 50


class Message(NamedTuple):
    id: str
    title: str
    body: str
    event: Event | None = None


def notice_message(event: Event, result: CycleResult) -> Message:
    tile = result.board.tiles.get(event.bearing)
    headline = HEADLINES.get(event.kind) or f"has a fault: {event.fault}"
    lines = [
        f"{event.bearing} {headline}.",
        event.text,
        f"What to do: {event.state.get('advice')}",
        page_link(result.store, result.pages.at(tile.page if tile else plant.FLEET_PAGE).uri),
    ]
    return Message(event.id, f"{result.data.name}: {event.bearing} {headline}", "\n\n".join(lines), event)


def digest_message(result: CycleResult) -> Message:
    """The count of each standing, the bearings that need attention, and the last day's events."""
    states, events = result.states, result.since_yesterday
    counts = ", ".join(f"{count} {phrase}" for phrase, count in plant.headline(Counter(map(standing, states.values()))))
    urgent = [name for name in by_urgency(states) if standing(states[name]) in plant.NEEDS_ATTENTION]
    parts = [
        [f"{counts}."],
        [f"{name}: {wording.status(states[name])}. {states[name].advice}" for name in urgent[:DIGEST_LINES]],
        ["Since yesterday:", *(f"{e.bearing}: {e.kind}" for e in events[:DIGEST_LINES])]
        if events
        else ["Nothing has changed since yesterday."],
        [page_link(result.store, result.pages.at(plant.FLEET_PAGE).uri)],
    ]
    body = "\n\n".join("\n".join(lines) for lines in parts if lines)
    return Message(f"digest-{result.time:%Y-%m-%d}", f"{result.data.name}: daily digest", body)


def unread_message(result: CycleResult) -> Message:
    """At most one a day, since its id is the date."""
    link = page_link(result.store, result.pages.at(plant.FLEET_PAGE).uri)
    advice = "What to do: check the export. Until it can be read, its bearings can raise no alarm. The rest go on."
    body = "\n\n".join([*result.unread[:DIGEST_LINES], advice, link])
    return Message(f"unread-{result.time:%Y-%m-%d}", f"{result.data.name}: a table cannot be read", body)


def trial_message(dataset: str) -> Message:
    return Message(
        "test", f"{dataset}: test notice", f"This is a test. Notices about the bearings of {dataset} will come here."
    )
