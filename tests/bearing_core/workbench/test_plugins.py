import sys

import numpy as np
import pytest

from bearing_core import InputError, feature, features, load_waveform
from bearing_core.diagnosis.stack.examples import cut_inputs
from bearing_core.lives import measuring
from bearing_core.lives.loading import load_life
from bearing_core.lives.plans import choose_recipe, plan_lives
from bearing_core.recordings.discovery import open_dataset
from bearing_core.settings import Settings
from bearing_core.store.layout import open_store

PLUGIN = """
import bearing_core

@bearing_core.feature
def top(signal, sample_rate):
    return {}
"""


def measured(data, *names):
    return features(data, store=data.parent / "store", settings={"eemd.trials": 2, "features.extra": names})


def test_an_edited_function_is_measured_again_and_nothing_else_is(data, monkeypatch):
    measured(data)
    monkeypatch.delattr(sys.modules["bearing_core.signals.eemd"], "eemd")

    @feature(columns=["low", "rate"])
    def ends(signal, sample_rate):
        lowest, signal[:] = signal.min(), 0
        return lowest, sample_rate

    first = measured(data, "ends").iloc[0]
    assert first[["low", "rate"]].tolist() == [load_waveform(data, "pump", 1).min(), 8192]

    @feature(columns=["low", "rate"])
    def ends(signal, sample_rate):  # noqa: F811
        return 7, np.inf

    np.testing.assert_array_equal(measured(data, "ends")[["low", "rate"]].iloc[0], [7, np.nan])
    monkeypatch.delattr(measuring, "read_snapshot")
    assert (measured(data, "ends")["low"] == 7).all()


def test_the_classifier_is_offered_the_feature(data):
    feature(lambda signal, _: signal.max(), name="highest")
    dataset, settings = open_dataset(data), Settings().changed({"eemd.trials": 2, "features.extra": ["highest"]})
    plan = plan_lives(dataset, choose_recipe(dataset, settings))[0]
    life = load_life(open_store(str(data.parent / "store"), create=True), plan, run_id="run").life
    names, values = cut_inputs(life, np.array([0]), envelope=())
    highest = [load_waveform(data, "pump", number).max() for number in (1, 2, 3)]
    assert values[0, :, names.index("highest")].tolist() == np.repeat(highest, 4)[:10].tolist()


@pytest.mark.parametrize("way", ["module", "file", "entry point"])
def test_a_plugin_is_found_where_the_operator_puts_it(data, tmp_path, monkeypatch, way):
    module = f"plugin_by_{way[0]}"
    (tmp_path / f"{module}.py").write_text(PLUGIN.format(3))
    monkeypatch.syspath_prepend(tmp_path)
    for name in (module, "top"):
        with pytest.raises(InputError, match=f"no feature '{name}' here.*BEARING_PLUGINS"):
            measured(data, name)
    assert module not in sys.modules
    if way == "entry point":
        (tmp_path / "lab-1.dist-info").mkdir()
        (tmp_path / "lab-1.dist-info/METADATA").write_text("Name: lab\nVersion: 1")
        (tmp_path / "lab-1.dist-info/entry_points.txt").write_text(f"[bearing_flows.plugins]\nlab = {module}")
    listed = {"module": f"json, {module}", "file": f"{tmp_path}/{module}.py", "entry point": ","}
    monkeypatch.setenv("BEARING_PLUGINS", listed[way])
    assert (measured(data, "top")["top"] == 3).all()


@pytest.mark.parametrize(
    ("code", "message"),
    [
        (PLUGIN.format("1 / 0"), "'top' failed: ZeroDivisionError"),
        (PLUGIN.format("signal"), "must return 1 real"),
        (PLUGIN.format("None"), "must return 1 real"),
        (PLUGIN.format("("), "cannot import the plug-in .*SyntaxError"),
        (PLUGIN.format(1).replace("def top", "def imfs"), "bearing_core has one of that name"),
        (PLUGIN.format(1).replace(".feature", ".feature(columns=['raw_rms'])"), "'raw_rms' is taken"),
    ],
)
def test_a_broken_plugin_is_named(data, tmp_path, monkeypatch, code, message):
    (tmp_path / "broken.py").write_text(code)
    monkeypatch.setenv("BEARING_PLUGINS", str(tmp_path / "broken.py"))
    with pytest.raises(InputError, match=message):
        measured(data, "top")


def test_a_setting_cannot_name_a_module():
    with pytest.raises(InputError, match="pattern"):
        Settings().changed({"features.extra": ["os:system"]})
