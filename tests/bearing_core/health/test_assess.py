"""The fold: nothing looks ahead, and how a life is cut into calls changes nothing."""

from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bearing_core.domain.life import History
from bearing_core.health.assess import HealthState, accept, new_state, update
from bearing_core.health.settings import PAPER, HealthSettings
from bearing_core.store import codec
from tests.bearing_core.health.lives import DEFAULT, assessed, noisy, steps, table_life, waveform_life

AS_PAPER = HealthSettings(**PAPER)
LEVELS = st.lists(
    st.tuples(st.sampled_from([-3, 0, 1e-3, 0.1, 1, 1, 1.3, 3, 40]), st.integers(1, 60)), min_size=1, max_size=8
)


def in_parts(life, health, cuts):
    """The state goes through storage between the parts."""
    state, tables = new_state(life, health), []
    for start, stop in pairwise([0, *sorted(int(share * len(life)) for share in cuts), len(life)]):
        state, table = update(codec.decode(HealthState, codec.encode(state)), life.between(start, stop), health, seed=0)
        tables.append(table)
    return state, pd.concat(tables, ignore_index=True)


@settings(max_examples=60)
@given(
    LEVELS,
    st.sampled_from([0, 0.05]),
    st.lists(st.floats(0, 1), max_size=4),
    st.sampled_from([DEFAULT, AS_PAPER]),
    st.sampled_from(["table", "driven", "waveform"]),
)
def test_any_cuts_give_the_table_and_the_state_of_one_pass(parts, noise, cuts, health, kind):
    levels = noisy(steps(*parts), noise=noise)
    rpm = np.random.default_rng(0).choice([0, 900, 950, 1800, np.nan], len(levels))
    life = {
        "table": table_life({"rms": levels}),
        "driven": table_life({"rms": levels, "kurtosis": levels[::-1]}, conditions={"rpm": rpm, "load": rpm[::-1]}),
        "waveform": waveform_life(np.abs(levels), outer=2 * np.abs(levels) + 1),
    }[kind]
    (whole, expected), (state, table) = in_parts(life, health, []), in_parts(life, health, cuts)
    pd.testing.assert_frame_equal(table, expected, check_exact=True)
    assert (state.causes, state.raised_by, state.memory.values.tobytes()) == (
        whole.causes,
        whole.raised_by,
        whole.memory.values.tobytes(),
    )
    assert table["health"][table["severity"].notna()].between(0, 1).all()
    assert (table["relative_level"] > 0).all()


def test_a_long_life_in_parts_is_the_same_and_its_state_stays_small():
    life = waveform_life(noisy(np.append(np.ones(1500), np.geomspace(1, 4, 60))))
    state, table = in_parts(life, DEFAULT, [0.01, 0.33, 0.34, 0.9, 0.98])
    pd.testing.assert_frame_equal(table, assessed(life).health, check_exact=True)
    assert len(codec.encode(state)) < 400_000 < life.imf_segments.values.nbytes


@pytest.mark.parametrize("health", [DEFAULT, AS_PAPER])
@pytest.mark.parametrize("snapshots", [0, 1, 6])
def test_too_little_history_is_learning(snapshots, health):
    table = assessed(waveform_life(noisy([1, 1, 1.1, 1, 4, 9])).between(0, snapshots), health).health
    assert table["status"].tolist() == ["learning"] * snapshots
    assert table[["health", "severity"]].isna().all(axis=None)


@pytest.mark.parametrize(("segments", "baseline"), [(8, 32), (100, 10)])
def test_the_papers_chart_has_a_fixed_baseline_and_no_gate(segments, baseline):
    life = waveform_life(noisy(np.ones(60)), segments=segments, change=steps((0, 45), (3, 15)))
    table = assessed(life, AS_PAPER).health
    assert table["status"].tolist() == ["learning"] * baseline + ["healthy"] * (45 - baseline) + ["alarm"] * 15
    assert table["lower_limit"].nunique() == 1
    assert table["health"][45] < table["lower_limit"][45]


def test_the_papers_chart_holds_new_healthy_rows_after_a_short_baseline():
    values = np.random.default_rng(0).normal(10, 1, (5, 72, 20))
    lives = [table_life(pd.DataFrame(each).add_prefix("x")) for each in values]
    tables = pd.concat(assessed(life, AS_PAPER).health[32:] for life in lives)
    assert tables["health_fused"].between(tables["lower_limit"], tables["upper_limit"]).mean() > 0.9


@pytest.mark.parametrize("level", [1.5, 3])
def test_an_accepted_level_is_the_new_baseline(level):
    life = waveform_life(noisy(steps((1, 60), (level, 70), (3 * level, 10))))
    state, before = update(new_state(life, DEFAULT), life.between(0, 80), DEFAULT, seed=0)
    after = update(accept(state), life.between(80, 140), DEFAULT, seed=0)[1]
    assert before["severity"].iloc[-1] != "ok"
    assert (set(after["severity"][:50]), after["severity"].iloc[-1]) == ({"ok"}, "alarm")


def test_a_history_survives_storage():
    history = assessed(waveform_life(noisy(steps((1, 30), (4, 9)))))
    pd.testing.assert_frame_equal(codec.decode(History, codec.encode(history)).health, history.health)
