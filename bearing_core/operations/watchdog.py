"""Telling of a monitor that no longer finishes. This needs neither Prefect nor the data, which may be the cause."""

import logging
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import islice
from typing import Protocol

from cronsim import CronSim

from bearing_core import filesystem
from bearing_core.domain.durations import when
from bearing_core.domain.errors import BearingError
from bearing_core.operations.messages import Message
from bearing_core.operations.pulse import MISSED_CYCLES, Pulse, read_pulse
from bearing_core.operations.receivers import Receiver
from bearing_core.report import plant
from bearing_core.store.layout import Store, pages_folder

LOOK_SECONDS = 20
STOPPED, RESUMED = "monitor_stopped", "monitor_resumed"
logger = logging.getLogger(__name__)


class Schedule(Protocol):
    def starts_after(self, moment: datetime) -> Iterable[datetime]:
        """In order, and more than MISSED_CYCLES unless it ends sooner."""


@dataclass(frozen=True)
class Cron:
    expression: str

    def starts_after(self, moment: datetime) -> Iterable[datetime]:
        return CronSim(self.expression, moment)


@dataclass(frozen=True)
class Watched:
    """What a monitor is meant to do."""

    store: Store
    data: str
    schedule: Schedule


class Watchdog:
    """Tells each receiver once that the monitor has stopped, and once that it has resumed.

    It keeps what it has said in memory, since the store too may be the cause.
    """

    def __init__(self, watched: Watched, receivers: Sequence[Receiver], start: datetime) -> None:
        self._watched, self._receivers, self._start = watched, receivers, start
        self._pulse: Pulse | None = None
        self._warned: set[str] = set()

    def follow(self, watched: Watched, now: datetime) -> None:
        """Cycles are counted afresh from a change, since those before it were not due."""
        if watched != self._watched:
            self._watched, self._start = watched, now

    def look(self, now: datetime) -> None:
        with suppress(BearingError, OSError):
            self._pulse = read_pulse(self._watched.store, self._watched.data) or self._pulse
        finished = datetime.fromtimestamp(self._pulse.times[-1], UTC) if self._pulse else None
        starts = self._watched.schedule.starts_after(max(finished or self._start, self._start))
        is_stopped = any(now >= start for start in islice(starts, MISSED_CYCLES, MISSED_CYCLES + 1))
        if is_stopped:
            self._warn_on_page()
        for receiver in self._receivers:
            if (receiver.key in self._warned) != is_stopped:
                try:
                    receiver.send(self._message(is_stopped, finished))
                except Exception:  # the next look tries again
                    logger.warning("A notice about the monitor could not be sent to %s.", receiver.label)
                else:
                    self._warned ^= {receiver.key}

    def _warn_on_page(self) -> None:
        if self._pulse:
            uri = pages_folder(self._watched.store, self._pulse.dataset, self._pulse.simulated).at(plant.FLEET_PAGE).uri
            with suppress(BearingError, OSError):
                if (warned := plant.as_overdue(page := filesystem.read(uri))) != page:
                    filesystem.write(uri, warned)

    def _message(self, is_stopped: bool, finished: datetime | None) -> Message:
        name = self._pulse.dataset if self._pulse else self._watched.data
        last = f"The last one finished at {when(finished.isoformat(), None)}." if finished else "None has finished yet."
        if not is_stopped:
            return Message(RESUMED, f"{name}: the monitor is running again", f"Cycles finish again. {last}")
        return Message(
            STOPPED,
            f"{name}: the monitor has stopped",
            f"{MISSED_CYCLES} cycles in a row have not finished. {last} Until one does, no alarm can be raised.\n\n"
            "What to do: see whether Prefect and its worker are up, and how the newest `monitor` run ended.",
        )


@contextmanager
def watching(
    watched: Watched, receivers: Sequence[Receiver], *, edited: Callable[[], Watched] | None = None
) -> Iterator[None]:
    """Keep a watchdog looking, from a thread. `edited` gives what the monitor is meant to do by now."""
    watchdog, done = Watchdog(watched, receivers, datetime.now(UTC)), threading.Event()

    def keep_looking() -> None:
        while not done.wait(LOOK_SECONDS):
            if edited:
                with suppress(Exception):  # whoever knows may be down, which is when the watch matters most
                    watchdog.follow(edited(), datetime.now(UTC))
            watchdog.look(datetime.now(UTC))

    threading.Thread(target=keep_looking, daemon=True).start()
    try:
        yield
    finally:
        done.set()
