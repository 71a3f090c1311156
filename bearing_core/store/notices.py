"""What the monitor should announce, and the record of what it already has."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from bearing_core import storage
from bearing_core.store.layout import Store, slug


@dataclass(frozen=True)
class Notice:
    """One thing to tell about one bearing, once."""

    kind: str
    """`alarm` or `horizon`."""
    bearing: str
    file: str
    state: dict[str, Any]


def notice_folder(store: Store, dataset: str) -> Store:
    return store.at(f"notices/{slug(dataset)}")


def new_notices(folder: Store, states: Mapping[str, dict[str, Any]], *, horizon_seconds: float | None) -> list[Notice]:
    """Notices not yet recorded. The record of one that no longer holds, as after a replacement, is removed."""
    told, notices = set(folder.names()), []
    for name, state in states.items():
        if state["life"] != "running":
            continue  # nothing can be done about a life that has ended
        alarmed, low = state["alarm_snapshot"] is not None, state["rul_low_seconds"]
        # By kind: whether it is due, and whether it is plainly over.
        checks = {"alarm": (alarmed, state["status"] == "healthy")}
        if horizon_seconds is not None and low is not None:
            checks["horizon"] = (low < horizon_seconds, not alarmed and low > 2 * horizon_seconds)
        for kind, (is_due, is_over) in checks.items():
            file = f"{slug(name, kind, horizon_seconds if kind == 'horizon' else None)}.json"
            if is_due and file not in told:
                notices.append(Notice(kind, name, file, state))
            elif is_over and file in told:
                storage.remove(folder.at(file).uri)
    return notices


def record_notice(folder: Store, notice: Notice) -> None:
    folder.write_json(notice.file, {"kind": notice.kind, "bearing": notice.bearing, **notice.state})
