from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bearing_core.domain.life import History
from bearing_core.rul.fitting import train_network
from bearing_core.rul.model import RulModel
from bearing_core.rul.plan import NetworkJob
from bearing_core.store.codec import decode, encode
from tests.bearing_core.health.lives import health_table
from tests.bearing_core.rul.fleet import QUICK, fleet, head, history, run, with_level

TIMES = ["rul_low_seconds", "rul_seconds", "rul_high_seconds"]
NEW = history("new", 40, 30, life="running", condition="unseen")


def blended(lives):
    """With both members, whatever validation would grant."""
    job = NetworkJob("all", tuple(h.life.bearing.id for h in lives), "bilstm", False, 0)
    return replace(run(lives).model, networks={"": train_network(job, lives, QUICK)}, network_weight=0.5)


@pytest.fixture(scope="module")
def model():
    return decode(RulModel, encode(blended(fleet(5, tested=1))))


def assert_usable(predicted):
    times = predicted[TIMES].to_numpy()
    assert np.isfinite(times).all()
    assert (times > 0).all()
    assert (np.diff(times) >= 0).all()
    assert predicted["life_fraction"].dropna().between(0, 1).all()


def test_the_basis_changes_at_the_alarm(model):
    predicted = model.predict(NEW)
    assert predicted["rul_basis"].tolist() == ["fleet_life"] * 40 + ["degradation"] * 30
    assert predicted["life_fraction"].isna().tolist() == [True] * 40 + [False] * 30
    assert predicted["life_fraction"][40] == 1
    assert predicted["life_fraction"].iloc[-1] < 0.2
    assert_usable(predicted)


@given(st.integers(0, 70))
def test_cutting_a_life_short_changes_no_earlier_row(model, rows):
    life = with_level(NEW, [20, 50, 51], 0.0, status="stopped")
    pd.testing.assert_frame_equal(
        model.predict(head(life, rows)), model.predict(life)[:rows], rtol=1e-10, check_dtype=False
    )


def test_an_episode_that_ended_is_answered_as_it_was_then(model):
    alarmed = np.isin(np.arange(70) // 10, [4, 6])
    life = History(NEW.life, NEW.health.assign(**health_table(alarmed, np.where(alarmed, "alarm", "healthy"))))
    whole = model.predict(life)
    pd.testing.assert_frame_equal(model.predict(head(life, 50)), whole[:50], rtol=1e-10)
    assert (whole["life_fraction"][[40, 60]].tolist(), whole["rul_basis"][55]) == ([1, 1], "fleet_life")
    pd.testing.assert_frame_equal(model.predict(life, past_episodes=False)[50:], whole[50:], rtol=1e-10)


def test_whether_it_failed_later_changes_nothing(model):
    assert model.predict(history("new", life="failed")).equals(model.predict(NEW))


def test_the_sensors_gain_changes_nothing(model):
    louder = replace(NEW.life, levels=NEW.life.levels * 981, features=NEW.life.features * [981, 981, 1, 1])
    pd.testing.assert_frame_equal(model.predict(History(louder, NEW.health)), model.predict(NEW), rtol=1e-9)


def test_a_stopped_machine_is_not_read_as_a_quiet_one(model):
    held = with_level(NEW, [55, 56], 0.0, status="stopped")
    assert model.predict(held).equals(model.predict(with_level(NEW, [55, 56], 1e4, status="stopped")))
    assert model.predict(held)["rul_seconds"][56] == pytest.approx(model.predict(held)["rul_seconds"][54])


def test_a_spike_is_forgotten(model):
    spiked, calm = model.predict(with_level(NEW, [44], 500.0)), model.predict(NEW)
    assert spiked["rul_seconds"][44] < calm["rul_seconds"][44]
    assert spiked["rul_seconds"][60:].to_numpy() == pytest.approx(calm["rul_seconds"][60:].to_numpy(), rel=0.3)


@pytest.mark.parametrize(
    "life",
    [
        history("ancient", ages=1e10 + 60.0 * np.arange(70)),
        history("uneven", ages=np.cumsum(np.random.default_rng(0).lognormal(3, 3, 70))),
        history("repeated times", ages=np.repeat([0.0, 5.0], [60, 10])),
        history("alarmed from the start", 0, 5),
        with_level(NEW, slice(0, 40), 0.0),
        with_level(NEW, slice(0, 70), -20.0),
        with_level(NEW, slice(45, 70), 1e30),
        with_level(NEW, slice(0, 10), 0.0, status="stopped"),
    ],
)
def test_odd_lives_get_usable_times(model, life):
    assert_usable(model.predict(life))


def test_a_missing_column_only_loses_its_say(model):
    narrow = History(replace(NEW.life, features=NEW.life.features.drop(columns="peak")), NEW.health)
    assert_usable(model.predict(narrow))


def test_the_model_does_not_grow_with_its_training_data(model):
    long = [history(f"b{index}", 3000 + index, 2000, split="test" if index else "train") for index in range(2)]
    long += [history(f"c{index}", 1000 + index, 4000) for index in range(2)]
    assert len(encode(blended(long))) == pytest.approx(len(encode(model)), rel=0.01)
