import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from bearing_core.domain.bearing import Limit
from bearing_core.monitoring.outlook import judge
from bearing_core.rul.public import fit_public, shipped
from tests.bearing_core.health.lives import assessed, noisy, table_life
from tests.bearing_core.rul.fleet import fleet, head, history, run

LIVES = fleet(9)
RIGS = {"a": LIVES[:3], "b": LIVES[3:6], "c": LIVES[6:]}


def wearing(rows, seconds=1e6):
    """Healthy for 60% of its life, then rising eightfold."""
    share = np.arange(1, rows + 1) / rows
    life = table_life({"rms": noisy(np.interp(share, [0.6, 1], [1, 8]), noise=0.01)})
    return assessed(replace(life, clock=life.clock.assign(age_seconds=seconds * share)))


def test_with_no_model_it_answers_within_an_episode_and_says_where_it_learnt():
    whole = wearing(200)
    assert judge(whole.until(whole.watch_row), None).state.rul_basis is None
    outlook = judge(whole.until(150), None)
    state = outlook.state
    assert (state.rul_basis, "learnt on test rigs" in state.advice) == ("public_lives", True)
    assert state.rul_low_seconds < 250_000 < state.rul_high_seconds
    assert outlook.time_left[: whole.watch_row].isna().all(axis=None)
    pd.testing.assert_frame_equal(outlook.time_left, judge(whole, None).time_left[:150])


def test_a_bearing_that_was_never_seen_healthy_has_no_known_age_and_gets_no_answer():
    state = judge(assessed(table_life({"rms": noisy([9] * 50)}, limits=(Limit("rms", 2, 4),))), None).state
    assert (state.severity, state.rul_seconds) == ("alarm", None)


def test_it_has_no_unit_of_time():
    slow, fast = (shipped().predict(wearing(200, seconds))["rul_seconds"] for seconds in (1e7, 1e4))
    assert slow.dropna().to_numpy() == pytest.approx(1000 * fast.dropna().to_numpy())


def test_dense_sampling_neither_collapses_it_at_watch_nor_moves_it_later():
    dense, sparse = (shipped().predict(wearing(rows))["rul_seconds"].to_numpy() for rows in (3000, 300))
    assert 0.5 < dense[np.isfinite(dense)][0] / 400_000 < 5
    assert dense[9::10][220:] == pytest.approx(sparse[220:], rel=1 / 3)


def test_a_life_that_it_has_seen_gets_the_fit_without_its_rig(monkeypatch):
    model, life = fit_public(RIGS), LIVES[0].life
    renamed = replace(life, bearing=replace(life.bearing, id="pump"), levels=981 * life.levels)
    assert model.prior_for([renamed, history("new", 77).life]) is model.rigs["a"].without
    assert model.prior_for([head(LIVES[4], 12).life]) is model.rigs["b"].without
    assert model.prior_for([history("new", 77).life]) is model.whole
    assert model.prior_for([life, LIVES[4].life]) is None

    other = fit_public(RIGS | {"a": [history("x", 300, 9), history("y", 20, 90)]})
    assert other.rigs["a"].without == model.rigs["a"].without
    assert other.whole != model.whole

    monkeypatch.setattr("bearing_core.rul.evaluation.shipped", lambda: model)
    seen = run(RIGS["a"]).scores
    monkeypatch.setattr("bearing_core.rul.evaluation.shipped", lambda: replace(other, whole=model.rigs["a"].without))
    assert run(RIGS["a"]).scores == seen
    monkeypatch.setattr("bearing_core.rul.evaluation.shipped", lambda: model)
    assert "public" not in run(LIVES[:4]).scores["baselines"]


def test_it_needs_no_training_library():
    script = (
        "import sys, bearing_core.rul.public; assert 'sklearn' not in sys.modules;"
        "from bearing_core.monitoring.outlook import judge;"
        "from tests.bearing_core.health.lives import assessed, noisy, steps, table_life;"
        "assert judge(assessed(table_life({'rms': noisy(steps((1, 60), (3, 20)))})), None).state.rul_seconds;"
        "assert not {'torch', 'lightning'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
