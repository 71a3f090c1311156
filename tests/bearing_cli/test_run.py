import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

from tests.harness import (
    LIVES,
    ONSET,
    QUICK,
    SNAPSHOTS,
    bearing,
    bearing_json,
    describe,
    options,
    refused,
    same_results,
    write_snapshot,
)


def test_a_run_does_all_three_stages_and_stores_them(trained):
    summary = trained.summary
    assert summary["stages"] == {"health": "done", "rul": "done", "diagnosis": "done"}
    assert summary["snapshots"] == {"computed": SNAPSHOTS, "reused": 0, "rejected": 0}
    assert (summary["promoted"], summary["diagnosis"]["base_learners"]) == (True, 30)
    assert summary["rul"]["rmse"] < summary["rul"]["baselines"]["constant"]["rmse"]
    for name, fault, _, _ in LIVES:
        assert ONSET < summary["bearings"][name]["watch_snapshot"] <= ONSET + 8
        assert summary["bearings"][name]["fault"] == fault
    assert json.loads((trained.folder / "summary.json").read_text()) == summary
    assert len(pd.read_parquet(trained.folder / "health.parquet")) == SNAPSHOTS
    held_out = set(pd.read_parquet(trained.folder / "rul.parquet")["bearing"])
    assert held_out == {name for name, _, split, _ in LIVES if split == "test"}
    assert {path.suffix for path in (trained.folder / "model").iterdir()} == {".json", ".safetensors"}
    assert [path.name for path in trained.store.parent.iterdir()] == [trained.store.name]
    assert not list((trained.store / "work").iterdir())


def test_one_worker_gives_what_two_do(trained, fleet, tmp_path, prefect_env):
    summary = bearing_json("run", fleet, "--store", tmp_path, "--workers", 1, *options(), env=prefect_env)
    assert same_results(summary) == same_results(trained.summary)
    tables = [pd.read_parquet(Path(run["uri"], "health.parquet")) for run in (summary, trained.summary)]
    pd.testing.assert_frame_equal(*tables, check_exact=True)


def test_a_second_run_decomposes_and_trains_nothing_and_can_be_rolled_back(trained, fleet, store, prefect_env):
    before = _trained_files(store)
    printed = bearing("run", fleet, "--store", store, *options(), env=prefect_env).out
    assert _trained_files(store) == before
    assert f"0 computed, {SNAPSHOTS} reused" in printed
    assert all(name in printed for name, *_ in LIVES)
    second, first = bearing_json("runs", "--store", store)["runs"]
    assert (second["champion"], first["champion"], first["run_id"]) == (True, False, trained.summary["run_id"])
    again = json.loads((store / f"runs/{second['run_id']}/summary.json").read_text())
    assert same_results(again) == same_results(trained.summary)
    bearing("promote", first["run_id"], "--store", store)
    assert bearing_json("predict", fleet, "--store", store)["model"] == first["run_id"]
    assert "champion" in bearing("runs", "--store", store).out


def test_only_what_a_changed_training_bearing_has_a_part_in_is_trained_again(fleet, store, tmp_path, prefect_env):
    data = shutil.copytree(fleet, tmp_path / "data")
    write_snapshot(data / "0/44.npy", severity=3.3, seed=1)
    before = _trained_files(store)
    reusing = bearing_json("run", data, "--store", store, *options(), env=prefect_env)
    after = _trained_files(store)
    assert len(after) == len(before) > len(after.items() & before.items()) > 0
    shutil.rmtree(store / "cache/trained")
    afresh = bearing_json("run", data, "--store", store, *options(), env=prefect_env)
    assert same_results(reusing) == same_results(afresh)


def _trained_files(store):
    return {path: path.stat().st_mtime_ns for path in store.glob("cache/trained/*/*")}


def test_a_changed_test_bearing_changes_no_fitted_parameter(trained, fleet, store, tmp_path, prefect_env):
    data = shutil.copytree(fleet, tmp_path / "data")
    for number in range(20, 49):
        write_snapshot(data / f"4/{number}.npy", fault="inner", severity=number / 9, seed=number)
    (data / "5/3.npy").write_bytes(b"")
    shutil.rmtree(store / "cache/trained")  # or the old networks would be reused, and prove nothing
    summary = bearing_json("run", data, "--store", store, *options(), env=prefect_env)
    assert summary["snapshots"] == {"computed": 29, "reused": SNAPSHOTS - 30, "rejected": 1}
    assert "3.npy: it is empty" in Path(summary["report"]).read_text("utf-8")
    assert summary["out_of_fold"] == trained.summary["out_of_fold"]
    old, new = (Path(run["uri"], "model") for run in (trained.summary, summary))
    assert (old / "weights.safetensors").read_bytes() == (new / "weights.safetensors").read_bytes()
    old, new = (json.loads((folder / "model.json").read_text()) for folder in (old, new))
    assert (old["rul"], old["stack"]) == (new["rul"], new["stack"])


def test_unsupported_stages_are_skipped_and_simulated_models_stay_apart(fleet, tmp_path, prefect_env):
    data = shutil.copytree(fleet / "0", tmp_path / "data")
    bearings = [{"id": "pump", "files": "*.npy"}, {"id": "new", "files": "none/*.npy"}]
    where = ("--store", tmp_path / "store")
    summary = bearing_json("run", describe(data, bearings, simulated=True), *where, *options(), env=prefect_env)
    assert summary["stages"]["diagnosis"] == "skipped: no bearing has a fault label"
    assert summary["stages"]["rul"].startswith("skipped: ")
    assert [(each["status"], each["fault"]) for each in summary["bearings"].values()] == [
        ("alarm", "outer"),
        ("bad_data", None),
    ]
    assert "Simulated data" in Path(summary["report"]).read_text("utf-8")
    assert "never serves real data" in refused("predict", describe(data, bearings), *where)


def test_the_paper_preset_runs_both_experiments(fleet, tmp_path, prefect_env):
    quick = options(QUICK | {"rul.steps": 2, "diagnosis.repeats": 2})
    out = bearing("run", fleet, "--store", tmp_path, "--preset", "paper", *quick, env=prefect_env).out
    (folder,) = tmp_path.glob("runs/*")
    summary = json.loads((folder / "summary.json").read_text("utf-8"))
    assert set(summary["rul"]["comparison"]) == {"RNN", "LSTM", "BiLSTM", "EEMD-BiLSTM"}
    assert summary["diagnosis"]["repeats"] == 2
    assert ("Paper A's Table 4" in out, "Paper B's Table 6" in out, len(list(folder.glob("tables/*")))) == (1, 1, 6)
    lives, faults = (pd.read_csv(folder / f"tables/paper-{paper}.csv", index_col=0) for paper in "ab")
    assert lives.loc["Mean", "RNN RMSE"] == pytest.approx(summary["rul"]["comparison"]["RNN"]["rmse"], abs=1e-3)
    assert faults.loc["Stack", "F1"] == pytest.approx(100 * summary["diagnosis"]["f1"], abs=0.01)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "nowhere"], "does not exist"),
        (["run", "DATA", "--set", "eemd.trails=3"], "did you mean 'trials'"),
        (["run", "DATA", "--preset", "best"], "preset"),
        (["run", "DATA", "--config", "none.toml"], "none.toml"),
        (["run", "DATA", "--set", "features.sample_rate=99999"], "missing band"),
        (["run", "DATA", "--store", "/dev/null/store"], "as a store"),
        (["grid", "DATA", "--grid", "none.toml"], "none.toml"),
        (["serve", "DATA", "--cron", "nightly"], "cron"),
        (["deploy", "DATA"], "PREFECT_API_URL"),
        (["predict", "DATA"], "no store"),
        (["diagnose", "DATA", "--sample-rate", "1", "--rpm", "1", "--geometry", "8,1,4"], "not a file"),
        (["diagnose", "x.csv", "--sample-rate", "1", "--rpm", "1", "--geometry", "8,9,4"], "smaller"),
        (["predict", "DATA", "--report", "1.csv"], ".html"),
    ],
)
def test_wrong_input_gets_one_message_before_any_work(fleet, tmp_path, arguments, message):
    error = refused(*(fleet if argument == "DATA" else argument for argument in arguments), cwd=tmp_path)
    assert message in error
    assert error.count("\n") == 1
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("run_id", "message"), [("../..", "not a run id"), ("20200101-000000-abcdef", "no finished")])
def test_promoting_what_is_no_run_is_refused(trained, run_id, message):
    assert message in refused("promote", run_id, "--store", trained.store)


def test_inspect_describes_data_or_drafts_its_description(fleet, tmp_path):
    assert bearing_json("inspect", fleet)["snapshots"] == SNAPSHOTS
    assert "outer-a" in bearing("inspect", fleet).out
    data = shutil.copytree(fleet / "0", tmp_path / "data/pump").parent
    draft, saved = bearing("inspect", data).out, data / "dataset.toml"
    assert not saved.exists()
    assert bearing("inspect", data, "--save").out == ""
    assert saved.read_text("utf-8") == draft
    assert "sample_rate" in refused("run", data, cwd=tmp_path)
    edited = describe(data, [{"id": "mine", "files": "pump/*.npy"}]).joinpath("dataset.toml").read_bytes()
    assert "mine" in bearing("inspect", data, "--save").out
    assert saved.read_bytes() == edited
