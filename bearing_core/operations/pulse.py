"""When the monitor last finished a cycle on some data, for whoever watches the monitor."""

from dataclasses import dataclass
from datetime import UTC, datetime
from statistics import median

from bearing_core.store.layout import Store, slug

# So many cycles in a row may fail to finish before that is said.
MISSED_CYCLES = 3
KEPT_TIMES = 10
USUAL_SECONDS, LEAST_SECONDS = 600.0, 60.0


@dataclass(frozen=True)
class Pulse:
    """The stored form."""

    dataset: str
    simulated: bool
    times: tuple[float, ...]
    """When the newest cycles finished, oldest first. In seconds since 1970."""

    @property
    def overdue_at(self) -> float:
        """Going by the pace so far, since a cycle does not know what schedule started it."""
        gaps = [later - earlier for earlier, later in zip(self.times, self.times[1:], strict=False)]
        return self.times[-1] + (MISSED_CYCLES + 1) * max(median(gaps or [USUAL_SECONDS]), LEAST_SECONDS)


def read_pulse(store: Store, data: str) -> Pulse | None:
    """It is found by the data's location, since the data may be what cannot be opened."""
    return store.recall(_name(data), Pulse)


def record_pulse(store: Store, data: str, dataset: str, simulated: bool) -> Pulse:
    earlier = before.times[1 - KEPT_TIMES :] if (before := read_pulse(store, data)) else ()
    pulse = Pulse(dataset, simulated, (*earlier, datetime.now(UTC).timestamp()))
    store.save(_name(data), pulse)
    return pulse


def _name(data: str) -> str:
    return f"cache/pulses/{slug(data)}.npz"
