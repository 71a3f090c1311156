"""What the monitor should announce, and the record of what it already has."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass

from bearing_core import filesystem
from bearing_core.domain.state import BearingState
from bearing_core.store.layout import Store, slug


@dataclass(frozen=True)
class Notice:
    """One thing to tell about one bearing, once."""

    kind: str
    """`alarm`, `horizon` or `bad_data`."""
    bearing: str
    file: str
    state: BearingState


def notice_folder(store: Store, dataset: str) -> Store:
    return store.at(f"notices/{slug(dataset)}")


def new_notices(folder: Store, states: Mapping[str, BearingState], *, horizon_seconds: float | None) -> list[Notice]:
    """Notices not yet recorded. The record of one that no longer holds, as after a replacement, is removed."""
    told, notices = set(folder.names()), []
    for name, state in states.items():
        if state.life != "running":
            continue  # nothing can be done about a life that has ended
        alarmed, low = state.alarm_snapshot is not None, state.rul_low_seconds
        is_blind = state.status == "bad_data"
        # Each check: its kind, what tells its record apart, whether it is due, and whether it is plainly over.
        checks: list[tuple[str, object, bool, bool]] = [
            ("alarm", None, alarmed, state.status == "healthy"),
            ("bad_data", None, is_blind and state.rejected > 0, not is_blind),
        ]
        if horizon_seconds is not None and low is not None:
            # A bound from the fleet's lifetimes must not use up the notice of one from the bearing's own wear.
            is_near, is_far = low < horizon_seconds, low > 2 * horizon_seconds
            checks.append(("horizon", (horizon_seconds, "age"), is_near and not alarmed, is_far and not alarmed))
            checks.append(("horizon", (horizon_seconds, "wear"), is_near and alarmed, not alarmed))
        for kind, detail, is_due, is_over in checks:
            file = f"{slug(name, kind, detail)}.json"
            if is_due and file not in told:
                notices.append(Notice(kind, name, file, state))
            elif is_over and file in told:
                filesystem.remove(folder.at(file).uri)
    return notices


def record_notice(folder: Store, notice: Notice) -> None:
    folder.write_json(notice.file, {"kind": notice.kind, "bearing": notice.bearing, **asdict(notice.state)})
