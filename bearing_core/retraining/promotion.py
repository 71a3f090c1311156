"""Whether a new model replaces the champion."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from statistics import fmean

from bearing_core.domain.errors import InputError, Refused
from bearing_core.settings import PromotionSettings
from bearing_core.store.champions import Champion, champion_of, former_champions, succeed
from bearing_core.store.layout import Store
from bearing_core.store.models import read_model
from bearing_core.store.runs import Summary, read_summary

BY_HAND = "promoted with `bearing promote`"


@dataclass(frozen=True)
class Decision:
    promoted: bool
    reason: str


def decide(
    challenger: Summary, champion: Summary | None, settings: PromotionSettings, *, former: Sequence[Summary] = ()
) -> Decision:
    """Whether a run should replace the champion, judged on out-of-fold scores and never on test bearings.

    It must also match each of the `former` champions that it can be compared with, or small losses would add up.
    """
    if champion is None:
        return Decision(True, "the dataset's first model")
    rival = f"the champion {champion['run_id']}"
    lost = [name for name, state in champion["stages"].items() if state == "done" != challenger["stages"].get(name)]
    if lost:
        return Decision(False, f"it lacks a stage that {rival} has: {', '.join(lost)}")
    if unlike := _difference(challenger, champion):
        return Decision(False, f"it cannot be compared with {rival}, since {unlike}; it waits for `bearing promote`")

    rivals = {rival: champion} | {f"the former champion {each['run_id']}": each for each in former}
    compared = [
        decision
        for name, each in rivals.items()
        for decision in (
            _compare_time_left(challenger, each, name, settings.tolerance),
            _compare_diagnosis(challenger, each, name, settings.diagnosis_tolerance),
        )
        if decision
    ]
    if refusal := next((decision for decision in compared if not decision.promoted), None):
        return refusal
    reasons = [decision.reason for decision in compared if rival in decision.reason]
    return Decision(
        True, "; ".join(reasons) or f"it has every stage of {rival}, which has no out-of-fold score to beat"
    )


def _difference(challenger: Summary, champion: Summary) -> str | None:
    """What keeps the two runs' scores from meaning the same, if anything."""
    if not challenger["out_of_fold" if champion["out_of_fold"] else "bearings"].keys() & (
        champion["out_of_fold"] or champion["bearings"]
    ):
        return "they have no scored bearing in common"
    if _protocol(champion) not in (None, _protocol(challenger)):
        return f"its protocol is {_protocol(challenger)} and not {_protocol(champion)}"
    if _split(champion) not in (None, _split(challenger)):
        return f"its diagnosis.split is {_split(challenger)} and not {_split(champion)}"
    if unknown := sorted(_classes(champion) - _classes(challenger)):
        return f"its classifier does not know {', '.join(unknown)}"
    return None


def _compare_time_left(challenger: Summary, other: Summary, name: str, tolerance: float) -> Decision | None:
    old, new = other["out_of_fold"], challenger["out_of_fold"]
    common = sorted(old.keys() & new.keys())
    if not common or _protocol(other) != _protocol(challenger):
        return None
    before, after = (fmean(scores[bearing] for bearing in common) for scores in (old, new))
    score = f"log time error on {len(common)} common bearings"
    return _within(after - before, tolerance, f"{score} is {after:.3f}, against {before:.3f} for {name}")


def _compare_diagnosis(challenger: Summary, other: Summary, name: str, tolerance: float) -> Decision | None:
    old, new = other["diagnosis"], challenger["diagnosis"]
    # With one more class the task is harder, so the old accuracy is no bar.
    if not (old and new) or (_split(other), _classes(other)) != (_split(challenger), _classes(challenger)):
        return None
    before, after = old["out_of_fold_accuracy"], new["out_of_fold_accuracy"]
    return _within(before - after, tolerance, f"diagnosis accuracy is {after:.3f}, against {before:.3f} for {name}")


def _within(loss: float, tolerance: float, scores: str) -> Decision:
    verdict = "within" if loss <= tolerance else "worse beyond"
    return Decision(loss <= tolerance, f"its out-of-fold {scores}: {verdict} the tolerance of {tolerance:g}")


def _protocol(summary: Summary) -> str | None:
    return summary["rul"]["protocol"] if summary["rul"] else None


def _split(summary: Summary) -> str | None:
    return summary["settings"]["diagnosis"]["split"] if summary["diagnosis"] else None


def _classes(summary: Summary) -> set[str]:
    return set(summary["diagnosis"]["classes"]) if summary["diagnosis"] else set()


def challenge(store: Store, summary: Summary, champion: Champion | None, settings: PromotionSettings) -> Decision:
    """Promote a run if it earns it. `champion` is the one in force when the run began."""
    if champion is None:
        decision = decide(summary, None, settings)
    elif not _is_whole(store, champion.run_id):
        decision = Decision(True, f"the champion {champion.run_id} is missing or damaged")
    else:
        decision = decide(summary, read_summary(store, champion.run_id), settings, former=_former(store, champion))
    if decision.promoted and not succeed(store, champion, summary, decision.reason):
        return Decision(False, "another model was promoted while this one trained; `bearing promote` overrides that")
    return decision


def promote(store: Store, run_id: str) -> Champion:
    """Make any finished run its dataset's champion: this also rolls back."""
    summary = read_summary(store, run_id)
    read_model(store, run_id)
    while True:
        current = champion_of(store, summary["dataset"], simulated=summary["simulated"])
        if record := succeed(store, current, summary, BY_HAND):
            return record


def _former(store: Store, champion: Champion) -> list[Summary]:
    """Earlier champions' summaries, back to the last that a person chose: that choice sets a new bar."""
    summaries, later = [], champion
    for record in former_champions(store, champion):
        if later.reason == BY_HAND:
            break
        later = record
        with suppress(InputError):  # its run has been deleted
            summaries.append(read_summary(store, record.run_id))
    return summaries


def _is_whole(store: Store, run_id: str) -> bool:
    try:
        read_model(store, run_id)
        read_summary(store, run_id)
    except Refused:
        raise
    except InputError:
        return False
    return True
