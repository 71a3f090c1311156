import pytest

from bearing_core import InputError, open_dataset
from bearing_core.lives.loading import load_life
from bearing_core.lives.plans import choose_recipe, plan_lives
from bearing_core.monitoring.outlook import as_of_newest, judge_together
from bearing_core.settings import Settings
from bearing_core.simulation.rig import simulate
from bearing_core.store.layout import open_store
from tests.bearing_core.health.lives import DEFAULT, assessed


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo") / "data"
    simulate(folder, plant=True)
    return folder


def test_the_plant_has_a_bearing_in_each_state(demo, tmp_path):
    dataset, store = open_dataset(demo / "plant"), open_store(str(tmp_path), create=True)
    plans = plan_lives(dataset, choose_recipe(dataset, Settings().changed({"eemd.trials": 2})))
    histories = [assessed(load_life(store, plan, run_id="test").life) for plan in plans]
    states = {name: each.state for name, each in as_of_newest(judge_together(histories, DEFAULT, None)).items()}
    assert {name: (state.status, state.severity) for name, state in states.items()} == {
        "pump-1-drive-end": ("alarm", "alarm"),
        "pump-1-free-end": ("watch", "watch"),
        "conveyor-2": ("stopped", "alarm"),
        "fan-3": ("watch", "watch"),
        "fan-4": ("healthy", "ok"),
        "pump-5": ("bad_data", "ok"),
        "mixer-6": ("stale", "ok"),
        "pump-7": ("learning", None),
    }
    assert [states[name].fault for name in ("pump-1-drive-end", "conveyor-2")] == ["outer", "inner"]
    assert (states["pump-1-free-end"].heard_from, states["fan-4"].iso_zone) == ("pump-1-drive-end", "A")
    assert "rms (axial) at 1." in states["fan-3"].reason


def test_an_earlier_plant_is_replaced_but_nothing_else(demo):
    earlier = next(demo.glob("plant/fan-3/*.npy")).rename(demo / "plant/fan-3/20200101T0000Z.npy")
    simulate(demo, plant=True)
    assert not earlier.exists()
    (demo / "plant/fan-3/mine.npy").write_bytes(b"mine")
    with pytest.raises(InputError, match=r"mine\.npy is no part"):
        simulate(demo, plant=True)
