from dataclasses import replace

import numpy as np
import pytest

from bearing_core.diagnosis.stack.examples import ENVELOPE_NAMES, FIRST_ENVELOPE_NAMES, cut_inputs, label_examples
from bearing_core.diagnosis.stack.folds import FOLDS
from bearing_core.diagnosis.stack.settings import PAPER, DiagnosisSettings
from bearing_core.domain.errors import Unsupported
from bearing_core.store.codec import digest
from tests.bearing_core.diagnosis.builders import NAMES, SETTINGS, fleet, marked_life, plan, recording


def spans(life, **options):
    """The first and last snapshot that each class's inputs draw on."""
    index = label_examples(life, SETTINGS, overlap=0, **options).inputs.index
    return {label: (own["start"].min() // 4, (own["stop"].max() - 1) // 4) for label, own in index.groupby("label")}


def points(index, overlap):
    """Every hop of signal that these inputs use."""
    return {(row.bearing, hop) for row in index.itertuples() for hop in range(row.start, row.start + 10 + overlap)}


def rig():
    faults = [recording(f"{fault}-{n}", fault) for fault in ("inner", "outer") for n in range(2)]
    return [recording("normal", "normal"), *faults]


@pytest.mark.parametrize(
    ("life", "expected"),
    [
        (marked_life("b", "outer"), {"normal": (0, 7), "outer": (16, 23)}),
        (marked_life("b", "outer", stopped=(22, 23)), {"normal": (0, 7), "outer": (16, 21)}),
        (marked_life("b", None), {"normal": (0, 7)}),
        (marked_life("b", "outer", alarm=None), {"normal": (0, 11)}),
        (marked_life("b", None, alarm=None, life="running"), {"normal": (0, 23)}),
        (marked_life("b", None, alarm=None, life="running", status="learning"), {}),
        (marked_life("b", "outer", alarm=None, life="running"), {}),
        (recording("b", "ball"), {"ball": (0, 59)}),
        (recording("b", None), {}),
    ],
)
def test_which_snapshots_get_which_label(life, expected):
    assert spans(life) == expected


def test_examples_are_the_lifes_own_segments_and_few_however_long_it_is():
    life = marked_life("b", "outer", snapshots=3000, alarm=2000, lines=40)
    examples = label_examples(life, SETTINGS, overlap=0)
    assert examples.inputs.values.shape == (2 * SETTINGS.inputs_per_class, 10, len(NAMES) + 4)
    np.testing.assert_array_equal(examples.inputs.values[-1, :, :-4], life.life.imf_segments.values[-10:])
    assert examples.inputs.values[[0, -1], 0, -4:].tolist() == [[0, 0, 0, 0], [1, 0, 0, 0]]


def test_the_datasets_split_is_kept_and_folds_leave_out_whole_bearings():
    trial = plan(fleet())
    train = trial.train.index
    assert set(trial.test.index["unit"]) == {"inner-3", "outer-3"}
    assert train["unit"].nunique() == 6
    assert train.groupby("label").size().to_dict() == {"normal": 40, "inner": 40, "outer": 40}
    assert trial.whole_bearings
    for fold in range(FOLDS):
        scored, fitted = (
            set(train[rows][["label", "unit"]].itertuples(False)) for rows in (trial.fold == fold, trial.fitted[fold])
        )
        assert {label for label, _ in scored} == {label for label, _ in fitted} == set(trial.classes)
        assert not scored & fitted


@pytest.mark.parametrize("overlap", [0, 3])
def test_a_lone_bearing_is_split_in_time_and_no_part_shares_a_point(overlap):
    trial = plan(rig(), DiagnosisSettings(), overlap=overlap)
    train, test = trial.train.index, trial.test.index
    assert set(train["unit"]) & set(test["unit"]) == {"normal"}
    assert any("normal has one physical bearing" in note for note in trial.notes)
    assert not trial.whole_bearings
    assert not points(train, overlap) & points(test, overlap)
    for fold in range(FOLDS):
        assert not points(train[trial.fold == fold], overlap) & points(train[trial.fitted[fold]], overlap)


def test_entries_of_one_unit_stay_together_and_repeats_hold_out_other_units():
    faults = [
        recording(f"{fault}-{unit}-{load}", fault, unit=f"{fault}-{unit}")
        for fault in ("normal", "inner", "outer")
        for unit in range(3)
        for load in range(2)
    ]
    trials = [plan(faults, repeat=repeat) for repeat in range(4)]
    for trial in trials:
        assert trial.test.index["bearing"].nunique() == 6
        assert not set(trial.train.index["unit"]) & set(trial.test.index["unit"])
    assert len({frozenset(trial.test.index["unit"]) for trial in trials}) > 1


def test_the_paper_trains_on_one_bearing_of_each_race_with_its_own_features():
    trial = plan([*fleet(snapshots=40), marked_life("cage", "cage")], DiagnosisSettings(**PAPER))
    faulty = trial.train.index[trial.train.index["label"] != "normal"]
    assert faulty.groupby("label")["unit"].nunique().to_dict() == {"inner": 1, "outer": 1}
    assert not set(trial.names) & set(ENVELOPE_NAMES)


def test_fisher_finds_the_marks_and_each_fold_is_scaled_by_what_it_fits():
    trial = plan(fleet())
    assert set(list(trial.fisher)[:2]) == {"inner_mark", "outer_mark"}
    for selection, fitted in zip(trial.selections, trial.fitted, strict=True):
        column = trial.train.values[fitted][..., trial.names.index(selection.names[0])]
        assert (selection.centre[0], selection.spread[0]) == pytest.approx((column.mean(), column.std()), rel=1e-4)


def without_waveforms(life):
    return replace(life, life=replace(life.life, imf_segments=None, evidence=None))


@pytest.mark.parametrize(
    ("lives", "reason"),
    [
        ([marked_life("a", None), marked_life("b", None)], "^no bearing has a fault label$"),
        ([without_waveforms(life) for life in fleet()], "no waveforms"),
        (fleet(snapshots=2, alarm=1), "ten consecutive segments"),
        (fleet()[:4], "only for normal and inner"),
        (fleet(alarm=None), "only for normal$"),
        (rig()[1:], "only for inner and outer"),
    ],
)
def test_too_little_data_is_refused_with_the_reason(lives, reason):
    with pytest.raises(Unsupported, match=reason):
        plan(lives)


@pytest.mark.parametrize("split", ["dataset", "random"])
def test_a_running_test_bearing_changes_nothing_that_is_fitted(split):
    def fitted(*others):
        lives = [marked_life(f"{n}", fault, snapshots=60, alarm=30) for n, fault in enumerate(4 * ["inner", "outer"])]
        trial = plan([*lives, *others], SETTINGS.model_copy(update={"split": split}))
        return digest(trial.train, trial.fitted, trial.selections, trial.seed)

    running = (marked_life("a pump", "inner", life="running", split="test", alarm=alarm) for alarm in (None, 8))
    assert {fitted(life) for life in running} == {fitted()}


def test_only_new_stacks_discount_lines_that_come_with_no_impacts():
    life = marked_life("b", "outer", lines=10).life
    smooth = replace(life, evidence=life.evidence.assign(kurtosis=3.0))

    def lead(life, names):
        return cut_inputs(life, np.array([80]), envelope=names)[1][0, 0, -4]

    assert (lead(life, ENVELOPE_NAMES), lead(smooth, ENVELOPE_NAMES), lead(smooth, FIRST_ENVELOPE_NAMES)) == (1, 0, 1)
