"""What the log comes to: each bearing's marks, and the notices that still stand."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from bearing_core.domain.event import MARKS, Event
from bearing_core.store.layout import Store, if_writable, slug
from bearing_core.store.log import append_batch, batch_numbers, log_folder, read_batch

RECENT_EVENTS = 20
# What is over once a bearing has recovered.
OF_AN_EPISODE = ("watch", "alarm", "worse", "fault")


@dataclass
class Account:
    """One bearing's part of the log."""

    marks: list[Event] = field(default_factory=list)
    standing: list[Event] = field(default_factory=list)
    """The newest notice of each kind, and of each fault, since the last mark that cleared them."""
    recent: list[Event] = field(default_factory=list)

    def add(self, event: Event) -> None:
        self.recent = [*self.recent[1 - RECENT_EVENTS :], event.model_copy(update={"state": {}})]
        if event.kind in MARKS:
            self.marks.append(event)
            self.standing = self.standing if event.kind == "seen" else []
        elif event.kind == "recovered":
            self.standing = [each for each in self.standing if each.kind not in OF_AN_EPISODE]
        else:
            others = (
                each
                for each in self.standing
                if each.kind != event.kind or (each.kind == "fault" and each.fault != event.fault)
            )
            self.standing = [*others, event]


@dataclass
class Tally:
    """The accounts up to one batch. It is cached, so that a cycle reads only the batches after it."""

    number: int = 0
    last_time: str = ""
    accounts: dict[str, Account] = field(default_factory=dict)


class Ledger:
    """One dataset's log."""

    def __init__(self, store: Store, dataset: str, simulated: bool) -> None:
        self.folder, self._cache = log_folder(store, dataset, simulated), store.at("cache/ledgers")
        self._name = f"{slug(dataset, simulated)}.npz"
        tally, numbers = self._cache.recall(self._name, Tally), batch_numbers(self.folder)
        is_ours = (
            tally and tally.number in numbers and _last_time(read_batch(self.folder, tally.number)) == tally.last_time
        )
        self._tally = tally if tally and is_ours else Tally()
        self._saved = self._tally.number
        self._read(numbers)

    @property
    def number(self) -> int:
        return self._tally.number

    @property
    def accounts(self) -> dict[str, Account]:
        return self._tally.accounts

    def account(self, bearing: str) -> Account:
        return self.accounts.get(bearing) or Account()

    def events(self, *, after: int = 0) -> list[Event]:
        """Oldest first, from the batches after this one."""
        numbers = batch_numbers(self.folder) if after < self.number else []
        return [
            event for number in numbers if after < number <= self.number for event in read_batch(self.folder, number)
        ]

    def append(self, compose: Callable[[], Sequence[Event]]) -> list[Event]:
        """Log what `compose` gives. If another writer was quicker, it is asked again in the light of that."""
        while events := compose():
            if logged := append_batch(self.folder, self.number + 1, events):
                self._add(self.number + 1, logged)
                return logged
            self._read(batch_numbers(self.folder))
        return []

    def save(self) -> None:
        if self._saved != self.number:
            with if_writable():
                self._cache.save(self._name, self._tally)

    def _read(self, numbers: Sequence[int]) -> None:
        for number in numbers:
            if number > self.number:
                self._add(number, read_batch(self.folder, number))

    def _add(self, number: int, events: Sequence[Event]) -> None:
        self._tally.number, self._tally.last_time = number, _last_time(events)
        for event in events:
            self.accounts.setdefault(event.bearing, Account()).add(event)


def _last_time(events: Sequence[Event]) -> str:
    return events[-1].time if events else ""
