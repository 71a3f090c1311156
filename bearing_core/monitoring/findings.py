"""A model's view of a fleet: all that a summary or a report is made from."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace

from bearing_core.diagnosis.stack.results import DiagnosisResult
from bearing_core.domain.snapshot import Denoising, Exhibit
from bearing_core.domain.state import BearingState
from bearing_core.lives.exhibits import load_denoising, load_exhibits
from bearing_core.lives.plans import LifePlan
from bearing_core.monitoring.advice import by_urgency
from bearing_core.monitoring.outlook import Outlook
from bearing_core.recordings.dataset import DataFacts
from bearing_core.rul.evaluation import RulResult
from bearing_core.store.layout import Store
from bearing_core.store.models import Model
from bearing_core.store.runs import FleetSummary

LISTED_REJECTIONS = 1000
# The fleet table lists every bearing. Charts for more than this many would make the page slow.
CHARTED_BEARINGS = 100


@dataclass(frozen=True)
class Findings:
    """The fields from `stages` to `seconds` come only from a training run."""

    data: DataFacts
    model: Model
    outlooks: dict[str, Outlook]
    stages: dict[str, str] | None = None
    """By stage, `done` or `skipped: <reason>`."""
    rul: RulResult | None = None
    diagnosis: DiagnosisResult | None = None
    seconds: dict[str, float] | None = None
    exhibits: dict[str, dict[str, Exhibit]] = field(default_factory=dict)
    """For each bearing that gets charts, most urgent first: its recordings, by label."""
    denoising: tuple[str, Denoising] | None = None
    """The method at work: a bearing, and the denoising of its newest recording."""

    @property
    def states(self) -> dict[str, BearingState]:
        return {name: outlook.state for name, outlook in self.outlooks.items()}


def with_exhibits(findings: Findings, store: Store, plans: Sequence[LifePlan]) -> Findings:
    """The findings with all that a report draws of the recordings."""
    by_name, exhibits, denoising = {plan.bearing.id: plan for plan in plans}, {}, None
    for name in by_urgency(findings.states)[:CHARTED_BEARINGS]:
        outlook = findings.outlooks[name]
        exhibits[name] = load_exhibits(store, by_name[name], outlook.history, outlook.state.fault)
        if findings.stages and not denoising:
            shown = load_denoising(store, by_name[name], outlook.history)
            denoising = (name, shown) if shown else None
    return replace(findings, exhibits=exhibits, denoising=denoising)


def summarise_fleet(findings: Findings) -> FleetSummary:
    """What `bearing predict --json` prints, and a run's summary holds."""
    rejected = [
        {"bearing": name, **asdict(rejection)}
        for name, outlook in findings.outlooks.items()
        for rejection in outlook.history.life.rejected
    ]
    return {
        "dataset": findings.data.name,
        "simulated": findings.data.simulated,
        "bearings": {name: asdict(state) for name, state in findings.states.items()},
        "rejected": rejected[:LISTED_REJECTIONS],
        "notes": list(findings.data.notes),
    }
