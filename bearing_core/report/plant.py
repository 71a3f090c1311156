"""The pages that each cycle of the monitor writes: one for the fleet, and one for each machine."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from importlib.metadata import version
from typing import TYPE_CHECKING

from bearing_core.domain.event import Event
from bearing_core.domain.snapshot import Exhibit
from bearing_core.monitoring.advice import by_urgency, standing
from bearing_core.monitoring.board import Board
from bearing_core.monitoring.outlook import Outlook
from bearing_core.report.bearings import describe_bearing
from bearing_core.report.rendering import plotly_js, render

if TYPE_CHECKING:
    from bearing_core.recordings.dataset import DataFacts

FLEET_PAGE = "index.html"
# Pages are rewritten at every cycle, so they share one copy of the 5 MB that draws their charts.
SCRIPT = f"plotly-{version('plotly')}.js"
LINKED_REPORTS = 10
NEEDS_ATTENTION = ("alarm", "watch", "fault", "bad_data", "stale")
PHRASES = {
    "alarm": "in alarm",
    "watch": "at watch",
    "fault": "with a fault line",
    "bad_data": "with bad data",
    "stale": "not heard from",
    "stopped": "stopped",
    "learning": "with too little history",
    "healthy": "healthy",
    "none": "recorded in one fixed state",
    "removed": "removed",
    "failed": "already failed",
}


def headline(counts: Mapping[str, int]) -> list[tuple[str, int]]:
    """How many bearings have each standing, in words, most urgent first."""
    return [(phrase, counts[kind]) for kind, phrase in PHRASES.items() if counts.get(kind)]


def render_fleet(
    data: "DataFacts",
    board: Board,
    changes: Sequence[Event],
    model: str | None,
    reports: Sequence[str],
    problems: Sequence[str],
    overdue_at: float,
) -> bytes:
    """`reports` are folders of the store, such as `runs/<id>`. From `overdue_at` on, the page says it is old."""
    now, states = datetime.fromtimestamp(board.time, UTC), {name: tile.state for name, tile in board.tiles.items()}
    return render(
        "plant.html",
        data=data,
        now=now.isoformat(),
        states=states,
        headline=headline(Counter(map(standing, states.values()))),
        links={name: tile.page for name, tile in board.tiles.items()},
        changes=sorted(changes, key=lambda event: event.time, reverse=True),
        model=model,
        reports=[each.split("/") for each in reports],
        problems=problems,
        overdue_at=overdue_at,
    )


def as_overdue(fleet_page: bytes) -> bytes:
    """The page with its warning shown, whatever the browser's clock says."""
    return fleet_page.replace(b'id="overdue" hidden', b'id="overdue"', 1)


def render_machine(
    data: "DataFacts",
    name: str,
    outlooks: Mapping[str, Outlook],
    exhibits: Mapping[str, Mapping[str, Exhibit]],
    events: Mapping[str, Sequence[Event]],
) -> bytes:
    """Its most urgent bearing comes first."""
    names = by_urgency({name: outlook.state for name, outlook in outlooks.items()})
    bearings = [describe_bearing(outlooks[each], exhibits[each], events=events[each]) for each in names]
    return render("machine.html", data=data, name=name, bearings=bearings, script=SCRIPT, fleet_page=FLEET_PAGE)


def render_index(fleets: Sequence[str]) -> bytes:
    """A store's fleets. With only one, the browser goes on to it."""
    return render("fleets.html", fleets=fleets, fleet_page=FLEET_PAGE)


def script() -> bytes:
    return plotly_js().encode()


def as_one_file(page: bytes) -> bytes:
    """A machine's page with the script inside, to attach to a work order."""
    return re.sub(
        rb'<script src="plotly-[^"]*"></script>', lambda _: b"<script>" + script() + b"</script>", page, count=1
    )
