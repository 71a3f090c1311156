"""The examples, run as their first lines say."""

import shutil
import sys
from pathlib import Path

import pandas as pd
import pytest

from tests.harness import Process, bearing, bearing_json, describe, options, refused

EXAMPLES = Path(__file__).parents[1] / "examples"
PLUGINS = {"BEARING_PLUGINS": str(EXAMPLES / "plugins.py")}


def test_recordings_become_a_table_a_plot_and_a_verdict(fleet, tmp_path):
    data = describe(shutil.copytree(fleet / "0", tmp_path / "data"), [{"id": "pump", "files": "*.npy"}])
    with Process(sys.executable, EXAMPLES / "explore.py", data, cwd=tmp_path) as example:
        out = example.finish().out
    assert "imf1_sample_entropy" in out
    assert "pump: alarm, outer." in out
    assert '"name":"alarm"' in (tmp_path / "life.html").read_text("utf-8")


def test_plugins_run_in_a_grid_on_two_workers(fleet, store, prefect_env):
    arguments = ("--grid", EXAMPLES / "grid.toml", "--workers", 2, "--store", store, *options())
    out = bearing("grid", fleet, *arguments, env=prefect_env | PLUGINS).out
    assert "8 trained" in out
    assert sum("teager" in line and "conv" in line and "±" in line for line in out.splitlines()) == 1
    (board,) = map(pd.read_csv, store.glob("grids/*/leaderboard.csv"))
    assert board["network_rmse"].nunique() == 4  # both plug-ins change what is learnt


def test_a_model_predicts_only_where_its_plugins_are(trained, fleet, store, prefect_env, tmp_path):
    chosen = options({"features.extra": '["teager"]', "rul.network": "conv"})
    run = bearing_json("run", fleet, "--store", store, "--workers", 2, *options(), *chosen, env=prefect_env | PLUGINS)
    assert (run["snapshots"]["computed"], run["rul"]["network_weight"]) == (0, 1)
    predict = ("predict", fleet, "--store", store, "--model", run["run_id"])
    predicted = bearing_json(*predict, env=PLUGINS)["bearings"]
    for name, state in run["bearings"].items():
        assert predicted[name]["rul_seconds"] == pytest.approx(state["rul_seconds"])
    assert "there is no feature 'teager' here" in refused(*predict)
    (tmp_path / "edited.py").write_text((EXAMPLES / "plugins.py").read_text().replace("tanh", "relu"))
    assert "the network 'conv'" in refused(*predict, env={"BEARING_PLUGINS": str(tmp_path / "edited.py")})

    both = ("compare", trained.summary["run_id"], run["run_id"], "--store", store)
    lines = bearing(*both, "--format", "csv").out.splitlines()
    assert {"rul.network,small,conv", f"RMSE,{trained.summary['rul']['rmse']},{run['rul']['rmse']}"} < set(lines)
    assert not any(line.startswith("rul.cell") for line in lines)
