"""What the monitor should announce, and the record of what it already has."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from bearing_core.store.layout import Store, slug

if TYPE_CHECKING:
    from bearing_core.state import Outlook


@dataclass(frozen=True)
class Notice:
    """One thing to tell about one bearing, once."""

    kind: str
    """`alarm` or `horizon`."""
    bearing: str
    key: str
    state: dict[str, Any]


def notice_folder(store: Store, dataset: str) -> Store:
    return store.at(f"notices/{slug(dataset)}")


def new_notices(folder: Store, outlooks: "Mapping[str, Outlook]", *, horizon_seconds: float | None) -> Iterator[Notice]:
    """Notices not yet recorded."""
    told = set(folder.names())
    for name, outlook in outlooks.items():
        state, low = outlook.state, outlook.state["rul_low_seconds"]
        if state["life"] != "running":
            continue  # nothing can be done about a life that has ended
        # Its first snapshot tells a bearing from one that it replaced under the same id.
        first = outlook.history.life.clock.head(1).drop(columns="age_seconds").to_numpy().tolist()
        due = {
            "alarm": state["alarm_snapshot"] is not None,
            "horizon": horizon_seconds is not None and low is not None and low < horizon_seconds,
        }
        for kind in filter(due.get, due):
            key = slug(name, first, kind, horizon_seconds if kind == "horizon" else None)
            if f"{key}.json" not in told:
                yield Notice(kind, name, key, state)


def record_notice(folder: Store, notice: Notice) -> None:
    folder.write_json(f"{notice.key}.json", {"kind": notice.kind, "bearing": notice.bearing, **notice.state})
