import subprocess
import sys
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bearing_core.domain.errors import Unsupported
from bearing_core.domain.life import Rejection
from bearing_core.rul.plan import Plan, plan_networks
from bearing_core.store.codec import decode, encode
from tests.bearing_core.rul.fleet import QUICK, QUICK_PAPER, fleet, head, history


def plan(histories, settings=QUICK, protocol="auto"):
    return plan_networks(histories, settings, protocol=protocol, seed=0)


def test_auto_follows_the_split_only_if_a_failed_life_is_marked_test():
    assert plan(fleet(5, tested=1)).protocol == "split"
    assert plan(fleet(5, tested=1), protocol="leave_one_out").protocol == "leave_one_out"
    assert plan([*fleet(5), history("young", life="running", split="test")]).protocol == "leave_one_out"


@pytest.mark.parametrize(
    ("histories", "protocol", "reason"),
    [
        ([], "auto", "needs 3 bearings .* found 0"),
        ([*fleet(2), history("silent", alarm=False), history("young", life="running")], "auto", "found 2"),
        (fleet(4, unit="one"), "auto", "found 1"),
        (fleet(4, tested=3), "auto", "needs 2 training bearings"),
        (fleet(4), "split", "marked split"),
    ],
)
def test_too_little_data_is_unsupported(histories, protocol, reason):
    with pytest.raises(Unsupported, match=reason):
        plan(histories, protocol=protocol)


def test_fixed_states_and_bad_data_take_no_part():
    bad = head(history("bad"), 2)
    bad = replace(bad, life=replace(bad.life, rejected=(Rejection(9, "9.csv", "empty"),) * 3))
    others = [history("bench", life="none"), bad, head(history("empty"), 0)]
    assert plan([*others, *fleet(4)]) == plan(fleet(4)[::-1])


ENTRIES = st.lists(
    st.fixed_dictionaries(
        {
            "unit": st.sampled_from("abcdefgh"),
            "life": st.sampled_from(["failed", "failed", "failed", "running"]),
            "alarm": st.sampled_from([True, True, True, False]),
            "split": st.sampled_from([None, None, "train", "train", "test"]),
            "condition": st.sampled_from([None, "light", "heavy"]),
        }
    ),
    max_size=8,
)


@given(ENTRIES, st.sampled_from([QUICK, QUICK_PAPER]), st.sampled_from(["auto", "leave_one_out"]))
def test_no_network_is_judged_on_a_unit_that_it_saw(entries, settings, protocol):
    histories = [*fleet(3), *(history(f"e{index}", **entry) for index, entry in enumerate(entries))]
    bearings = {h.life.bearing.id: h.life.bearing for h in histories}
    made = plan(histories, settings, protocol)
    jobs = {job.name: job for job in made.jobs}

    def check(fold):
        assert not {bearings[name].unit for name in fold.training} & {bearings[name].unit for name in fold.held_out}
        for networks in (fold.networks, *fold.rivals.values()):
            assert networks
            assert all(set(jobs[name].bearings) <= set(fold.training) for name in networks.values())
        for inner in fold.validation:
            assert {*inner.training, *inner.held_out} == set(fold.training)
            check(inner)

    for fold in (*made.folds, made.final):
        check(fold)
        validated = {name for inner in fold.validation for name in inner.held_out}
        assert validated >= {name for name in fold.training if bearings[name].life == "failed"}
    assert all(bearings[name].life == "failed" for job in made.jobs for name in job.bearings)
    if made.protocol == "split":
        assert all(bearings[name].split != "test" for name in made.final.training)
    assert decode(Plan, encode(made)) == made


def test_job_counts():
    assert len(plan(fleet(15, tested=9)).jobs) == 4
    assert len(plan(fleet(15)).jobs) == 49
    large = plan(fleet(150))
    assert len(large.jobs) <= 84
    assert sorted(name for fold in large.folds for name in fold.held_out) == list(large.final.training)


def test_the_paper_trains_each_condition_apart():
    made = plan(fleet(6, conditions=3, waveforms=True), QUICK_PAPER)
    assert all(len({int(name[1]) % 3 for name in job.bearings}) == 1 for job in made.jobs)
    assert list(made.folds[0].rivals) == ["RNN", "LSTM", "BiLSTM", "EEMD-BiLSTM"]
    assert len(made.jobs) == 6 * 4 + 3


def test_a_trend_table_has_no_denoised_rival():
    assert list(plan(fleet(4), QUICK_PAPER).folds[0].rivals) == ["RNN", "LSTM", "BiLSTM"]


def test_plans_and_results_load_without_torch():
    script = "import sys, bearing_core.rul.plan, bearing_core.rul.evaluation; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
