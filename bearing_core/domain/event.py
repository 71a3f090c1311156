"""An entry of the log: something that the monitor noticed, or that a person said."""

from typing import Any

from pydantic import BaseModel, ConfigDict

MARKS = ("seen", "normal", "replaced", "failed")


class Event(BaseModel):
    """These fields are also the log's stored form."""

    model_config = ConfigDict(frozen=True)

    id: str = ""
    """Its batch in the log, and its place there."""
    time: str
    """When it was noticed or said, in UTC."""
    kind: str
    bearing: str
    text: str
    snapshot: int | None = None
    snapshot_time: str | None = None
    moment: int | None = None
    """Where it lies among the bearing's snapshots: see `Life.moments`."""
    severity: str | None = None
    fault: str | None = None
    relative_level: float | None = None
    note: str | None = None
    imported: bool = False
    """Whether it was announced by a release that kept no log."""
    state: dict[str, Any] = {}
    """The bearing's state at the time."""

    def summary(self) -> dict[str, Any]:
        """What `--json` shows of it."""
        return self.model_dump(exclude={"moment", "state"})
