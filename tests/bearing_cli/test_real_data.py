"""Default settings on the public recordings, through the command."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

from benchmarks.accuracy.lives import CACHE
from tests.harness import bearing_json, refused


@pytest.fixture
def run(real_data, tmp_path, prefect_env):
    return lambda name, *more: bearing_json("run", real_data / name, "--store", tmp_path / "s", *more, env=prefect_env)


def check_left_out_scores(scores, rmse):
    assert (scores["protocol"], scores["missed_alarms"]) == ("leave_one_out", 0)
    assert scores["rmse"] <= rmse
    assert 0.7 <= scores["coverage"] <= 0.9
    assert scores["interval_score"] < scores["baselines"]["time_only"]["interval_score"]


def test_raw_xjtu_sy(run):
    state = run("xjtu-sy")["bearings"]["Bearing1_3"]
    assert 58 <= state["watch_snapshot"] <= 65 < state["alarm_snapshot"] <= 80
    assert (state["fault"], state["health"] < 0.5) == ("outer", True)


def test_xjtu_sy_trends(run, real_data, tmp_path):
    summary = run("xjtu-sy-trends")
    assert (summary["rul"]["protocol"], summary["rul"]["rmse"] <= 0.21) == ("split", True)
    check_left_out_scores(run("xjtu-sy-trends", "--set", "evaluation.protocol=leave_one_out")["rul"], 0.19)

    other = shutil.copytree(real_data / "xjtu-sy-trends", tmp_path / "other")
    pd.read_csv(other / "trends.csv").drop(columns="h_peak").to_csv(other / "trends.csv", index=False)
    assert "needs the columns h_peak," in refused("predict", other, "--store", tmp_path / "s")


def test_pronostia(real_data, prefect_env):
    # In the store of `make accuracy`, so that these features are computed once for all tests.
    summary = bearing_json("run", real_data / "pronostia", "--store", CACHE, env=prefect_env)
    assert {state["severity"] for state in summary["bearings"].values()} == {"alarm"}
    check_left_out_scores(summary["rul"], 0.21)
    assert Path(summary["report"]).stat().st_size < 15e6


def test_cwru(run):
    summary = run("cwru")
    assert summary["diagnosis"]["base_learners"] == 30
    for name, state in summary["bearings"].items():
        label = name.partition("-")[0]
        allowed = {"ball": {"uncertain", "normal"}}.get(label, {"uncertain"} if "014" in name else set())
        assert state["fault"] in {label, *allowed}, name


@pytest.mark.parametrize(
    ("file", "rate", "rpm", "geometry", "fault"),
    [
        ("xjtu-sy/35Hz12kN/Bearing1_1/91.csv", 25600, 2100, "8,7.92,34.55", "outer"),
        ("xjtu-sy/40Hz10kN/Bearing3_1/2538.csv", 25600, 2400, "8,7.92,34.55,0", "outer"),
        ("cwru/97.mat", 48000, 1797, "9,7.94,39.04", "normal"),
        ("cwru/209.mat", 12000, 1797, "9,7.94,39.04", "inner"),
    ],
)
def test_diagnose(real_data, file, rate, rpm, geometry, fault):
    channel = "*_DE_time" if file.endswith(".mat") else 0
    facts = ("--sample-rate", rate, "--rpm", rpm, "--geometry", geometry, "--channel", channel)
    verdict = bearing_json("diagnose", real_data / file, *facts)
    assert (verdict["fault"], list(verdict["evidence"])) == (fault, ["outer", "inner", "ball", "cage"])
