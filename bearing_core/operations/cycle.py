"""One cycle of the monitor: judge what is new, log what has changed, and write the pages."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from bearing_core import filesystem
from bearing_core.domain.errors import InputError
from bearing_core.domain.event import Event
from bearing_core.domain.state import BearingState
from bearing_core.monitoring.board import Board, board_name
from bearing_core.monitoring.fleet import open_fleet, with_absent
from bearing_core.monitoring.ledger import Ledger
from bearing_core.operations.judging import Decomposer, Judge
from bearing_core.operations.pulse import record_pulse
from bearing_core.operations.shares import Spreader, cut_fleet, join_shares, judge_share
from bearing_core.recordings.dataset import DataFacts
from bearing_core.report import plant
from bearing_core.store.layout import Store, open_store, pages_folder


@dataclass(frozen=True)
class CycleResult:
    """The fleet after a cycle, and what was new in it."""

    store: Store
    data: DataFacts
    model: str | None
    time: datetime
    board: Board
    ledger: Ledger
    events: list[Event]
    location: str
    """The data, as it was given."""
    unread: list[str]
    """What is said of each table that could not be read."""

    @property
    def states(self) -> dict[str, BearingState]:
        return {name: tile.state for name, tile in self.board.tiles.items()}

    @property
    def pages(self) -> Store:
        return pages_folder(self.store, self.data.name, self.data.simulated)

    @property
    def since_yesterday(self) -> list[Event]:
        """The last day's events and marks, bearing by bearing."""
        recent = (event for name in self.board.tiles for event in self.ledger.account(name).recent)
        return [event for event in recent if datetime.fromisoformat(event.time) > self.time - timedelta(days=1)]


def run_cycle(
    data: str,
    store: str,
    *,
    horizon_hours: float | None = None,
    workers: int | None = None,
    decomposer: Decomposer | None = None,
    spreader: Spreader | None = None,
    now: datetime | None = None,
) -> CycleResult:
    """Every step can be repeated, so a cycle that dies, or meets another, leaves nothing wrong behind.

    A large fleet is judged in shares: by `spreader`, or else one after another. In a small one, `decomposer` takes
    the place of threads. The bearings of a table that cannot be read keep their stored rows; if none can be, that
    is an error.
    """
    now, location = now or datetime.now(UTC), filesystem.absolute(data)
    if shares := cut_fleet(location, filesystem.absolute(store), now, horizon_hours):
        opened = open_store(store, create=True)
        results = spreader(shares) if spreader else [judge_share(share, workers=workers) for share in shares]
        judged = join_shares(opened, results)
        ledger = Ledger(opened, judged.data.name, judged.data.simulated)
    else:
        dataset = open_fleet(data, store, check=True, partly=True)
        if dataset.unread and not dataset.bearings:
            raise InputError(dataset.unread[0])
        opened = open_store(store, create=True)
        judge = Judge(opened, with_absent(opened, dataset, keep=True), now, horizon_hours)
        judged, ledger = judge.run(workers=workers, decomposer=decomposer), judge.ledger
    board = Board(judged.tiles, now.timestamp(), ledger.number)
    ledger.save()
    opened.save(board_name(judged.data.name, judged.data.simulated), board)
    unread = [f"Nothing new is judged from {reason.rstrip('.')}." for reason in judged.unread]
    return CycleResult(opened, judged.data, judged.model, now, board, ledger, judged.events, location, unread)


def write_fleet_page(result: CycleResult, problems: Sequence[str]) -> None:
    """It comes last, so that it can say which notices could not be sent."""
    changes = result.since_yesterday
    reports = {
        f"{kind}/{name}"
        for kind in ("runs", "grids")
        for name in result.store.at(kind).names()[-plant.LINKED_REPORTS :]
    }
    pulse = record_pulse(result.store, result.location, result.data.name, result.data.simulated)
    page = plant.render_fleet(
        result.data, result.board, changes, result.model, sorted(reports, reverse=True), problems, pulse.overdue_at
    )
    filesystem.write(result.pages.at(plant.FLEET_PAGE).uri, page)
