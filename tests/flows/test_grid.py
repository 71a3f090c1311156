from pathlib import Path

import pandas as pd

from bearing_core.settings import load_settings
from tests.harness import SNAPSHOTS, bearing_json, options, start, wait_until

GRID = """
seed = [0, 1]
"health.rise" = [1.2, 1.3]
[rul]
cell = ["bilstm", "lstm", "rnn"]
hidden = [2, 4, 8, 16]
"""


def test_a_killed_grid_computes_features_once_and_trains_only_the_missing_points(trained, fleet, tmp_path, prefect_env):
    (tmp_path / "grid.toml").write_text(GRID)
    store = tmp_path / "store"
    command = ("grid", fleet, "--grid", tmp_path / "grid.toml", "--store", store, *options())

    def finished():
        return {path: path.stat().st_mtime_ns for path in store.glob("cache/points/[!.]*")}

    with start(*command, env=prefect_env) as first:
        wait_until(lambda: len(finished()) >= 24)
        first.popen.kill()
        wait_until(lambda: not first.family())
    before = finished()
    assert len(list(store.glob("work/*/*/*/health-0"))) == 4
    summary = bearing_json(*command, env=prefect_env)

    assert summary["points"] == {"total": 48, "trained": 48 - len(before), "reused": len(before), "failed": 0}
    assert before.items() < finished().items()
    assert (summary["snapshots"]["computed"], len(list(store.glob("cache/measurements/*/*.npz")))) == (0, SNAPSHOTS)
    board = pd.read_csv(Path(summary["uri"], "leaderboard.csv"))
    assert board["log_time_error"].is_monotonic_increasing
    assert load_settings(config=summary["best_config"]).rul.hidden == board["rul.hidden"][0]
    # A grid ranks on the very score that promotion uses.
    points = pd.read_csv(Path(summary["uri"], "points.csv"))
    assert (len(board), len(points), board["rmse_std"].max() > 0) == (24, 48, True)
    own = points.set_index(["seed", "health.rise", "rul.cell", "rul.hidden"])["log_time_error"][0, 1.2, "bilstm", 8]
    assert abs(own - pd.Series(trained.summary["out_of_fold"]).mean()) < 1e-12


def test_a_failed_point_is_a_row_with_its_error(fleet, store, tmp_path, prefect_env):
    (tmp_path / "grid.toml").write_text('"health.standstill_g" = [-1, 0, 10]\n"diagnosis.selected_features" = [8]')
    summary = bearing_json(
        "grid", fleet, "--grid", tmp_path / "grid.toml", "--store", store, *options(), env=prefect_env
    )
    best, invalid, never_runs = summary["leaderboard"]
    assert (best["values"]["health.standstill_g"], best["error"], best["diagnosis_accuracy"] > 0.5) == (0, None, True)
    assert "greater than or equal to 0" in invalid["error"]
    assert "no score to rank by" in never_runs["error"]
