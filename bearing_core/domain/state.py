"""What the product says of one bearing at its newest snapshot."""

from dataclasses import dataclass, field


@dataclass(frozen=True, kw_only=True)
class BearingState:
    """The fields of `bearing predict --json`, which docs/results.md explains. What is not known is None."""

    snapshots: int
    rejected: int
    life: str
    status: str
    severity: str | None = None
    reason: str = ""
    advice: str = ""
    acknowledged: bool = False
    machine: str | None = None
    snapshot: int | None = None
    age_seconds: float | None = None
    time: str | None = None
    health: float | None = None
    relative_level: float | None = None
    watch_snapshot: int | None = None
    watch_time: str | None = None
    alarm_snapshot: int | None = None
    alarm_time: str | None = None
    velocity_mm_s: float | None = None
    iso_zone: str | None = None
    heard_from: str | None = None
    fault: str | None = None
    fault_reason: str = ""
    evidence: dict[str, dict[str, float | None]] = field(default_factory=dict)
    fault_channel: str | None = None
    observation: str | None = None
    shaft_hz: float | None = None
    shaft_source: str | None = None
    stack_fault: str | None = None
    stack_probability: float | None = None
    life_fraction: float | None = None
    rul_seconds: float | None = None
    rul_low_seconds: float | None = None
    rul_high_seconds: float | None = None
    rul_basis: str | None = None
    limit_seconds: float | None = None
    limit_low_seconds: float | None = None
    limit_high_seconds: float | None = None
    limit_indicator: str | None = None
    limit_value: float | None = None
    act_by: str | None = None

    @property
    def is_faulty(self) -> bool:
        """Whether an element has been named."""
        return self.fault not in (None, "normal", "uncertain")
