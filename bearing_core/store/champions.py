"""Champions. Each promotion is a new numbered record, created only if absent, so a race has one winner."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import UTC, datetime

from pydantic import TypeAdapter, ValidationError

from bearing_core.domain.errors import Damaged
from bearing_core.store.layout import Store, slug
from bearing_core.store.runs import Summary


@dataclass(frozen=True)
class Champion:
    """The record of one promotion."""

    number: int
    dataset: str
    simulated: bool
    run_id: str
    reason: str
    time: str


def champion_of(store: Store, dataset: str, *, simulated: bool) -> Champion | None:
    """The record in force. Simulated data has champions of its own, whatever its name."""
    return _newest(_records(store, dataset, simulated))


def former_champions(store: Store, current: Champion) -> Iterator[Champion]:
    """The records before `current`, newest first, less any that are gone or damaged."""
    folder = _records(store, current.dataset, current.simulated)
    for number in range(current.number - 1, 0, -1):
        with suppress(FileNotFoundError, TypeError, Damaged):
            yield Champion(**folder.read_json(f"{number:06}.json"))


def champions(store: Store) -> list[Champion]:
    """The record in force for every dataset."""
    folder = store.at("champions")
    return [champion for name in folder.names() if (champion := _newest(folder.at(name)))]


def succeed(store: Store, current: Champion | None, summary: Summary, reason: str) -> Champion | None:
    """Write the record after `current`, unless another run has written it first."""
    number, now = current.number + 1 if current else 1, datetime.now(UTC).isoformat(timespec="seconds")
    record = Champion(number, summary["dataset"], summary["simulated"], summary["run_id"], reason, now)
    folder, name = _records(store, record.dataset, record.simulated), f"{number:06}.json"
    try:
        folder.write_json(name, asdict(record), exclusive=True)
    except FileExistsError:
        # A repeated request, or a task that runs again after a crash, meets its own record.
        return record if folder.read_json(name).get("run_id") == record.run_id else None
    return record


def _records(store: Store, dataset: str, simulated: bool) -> Store:
    return store.at(f"champions/{slug(dataset, simulated)}")


def _newest(folder: Store) -> Champion | None:
    names = [name for name in folder.names() if name.removesuffix(".json").isdigit()]
    if not names:
        return None
    with suppress(Damaged, ValidationError):
        record = TypeAdapter(Champion).validate_python(folder.read_json(names[-1]))
        # With a wrong number, every promotion would try to write a record that exists.
        place = f"/{slug(record.dataset, record.simulated)}/{record.number:06}.json"
        if folder.at(names[-1]).uri.endswith(place):
            return record
    raise Damaged(f"{folder.uri}/{names[-1]} is damaged: delete it to return to the champion before it")
