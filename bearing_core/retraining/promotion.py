"""Whether a new model replaces the champion."""

from dataclasses import dataclass
from statistics import fmean

from bearing_core.domain.errors import InputError
from bearing_core.store.champions import Champion, champion_of, succeed
from bearing_core.store.layout import Store
from bearing_core.store.models import read_model
from bearing_core.store.runs import Summary, read_summary


@dataclass(frozen=True)
class Decision:
    promoted: bool
    reason: str


def decide(challenger: Summary, champion: Summary | None, *, tolerance: float) -> Decision:
    """Whether a run should replace the champion, judged on out-of-fold scores and never on test bearings."""
    if champion is None:
        return Decision(True, "the dataset's first model")
    rival = f"the champion {champion['run_id']}"
    lost = [name for name, state in champion["stages"].items() if state == "done" != challenger["stages"][name]]
    if lost:
        return Decision(False, f"it lacks a stage that {rival} has: {', '.join(lost)}")
    old, new = champion["out_of_fold"], challenger["out_of_fold"]
    if not old and champion["bearings"].keys() & challenger["bearings"].keys():
        return Decision(True, f"it has every stage of {rival}, which has no out-of-fold score to beat")
    common = sorted(old.keys() & new.keys())
    if not common:
        return Decision(False, f"it has no scored bearing in common with {rival}, and waits for `bearing promote`")
    before, after = (fmean(scores[name] for name in common) for scores in (old, new))
    promoted = after <= before + tolerance
    return Decision(
        promoted,
        f"its out-of-fold log time error on {len(common)} common bearings is {after:.3f}, against {before:.3f} "
        f"for {rival}: {'within' if promoted else 'worse beyond'} the tolerance of {tolerance:g}",
    )


def challenge(store: Store, summary: Summary, champion: Champion | None, *, tolerance: float) -> Decision:
    """Promote a run if it earns it. `champion` is the one in force when the run began."""
    if champion is not None and not _is_whole(store, champion.run_id):
        decision = Decision(True, f"the champion {champion.run_id} is missing or damaged")
    else:
        rival = read_summary(store, champion.run_id) if champion else None
        decision = decide(summary, rival, tolerance=tolerance)
    if decision.promoted and not succeed(store, champion, summary, decision.reason):
        return Decision(False, "another model was promoted while this one trained; `bearing promote` overrides that")
    return decision


def promote(store: Store, run_id: str) -> Champion:
    """Make any finished run its dataset's champion: this also rolls back."""
    summary = read_summary(store, run_id)
    read_model(store, run_id)
    while True:
        current = champion_of(store, summary["dataset"], simulated=summary["simulated"])
        if record := succeed(store, current, summary, "promoted with `bearing promote`"):
            return record


def _is_whole(store: Store, run_id: str) -> bool:
    try:
        read_model(store, run_id)
        read_summary(store, run_id)
    except InputError:
        return False
    return True
