"""The log of a dataset's events and marks. A batch is created only if absent, and is never changed."""

from collections.abc import Sequence

from pydantic import ValidationError

from bearing_core.domain.errors import Damaged
from bearing_core.domain.event import Event
from bearing_core.store.layout import Store, slug


def log_folder(store: Store, dataset: str, simulated: bool) -> Store:
    return store.at(f"logs/{slug(dataset, simulated)}")


def batch_numbers(folder: Store) -> list[int]:
    return sorted(int(name[:-5]) for name in folder.names() if name.endswith(".json") and name[:-5].isdecimal())


def read_batch(folder: Store, number: int) -> list[Event]:
    name = f"{number:08}.json"
    try:
        return [Event.model_validate(event) for event in folder.read_json(name)["events"]]
    except (KeyError, TypeError, ValidationError, Damaged):
        raise Damaged(f'{folder.uri}/{name} is damaged: restore it, or write {{"events": []}} into it') from None


def append_batch(folder: Store, number: int, events: Sequence[Event]) -> list[Event] | None:
    """The events with their ids, or None if another writer has taken this number."""
    numbered = [event.model_copy(update={"id": f"{number}-{place}"}) for place, event in enumerate(events, 1)]
    try:
        folder.write_json(f"{number:08}.json", {"events": numbered}, exclusive=True)
    except FileExistsError:
        # A repeated request meets its own batch.
        is_ours = [(e.time, e.text) for e in read_batch(folder, number)] == [(e.time, e.text) for e in numbered]
        return numbered if is_ours else None
    return numbered
