"""What a run survives, with real processes."""

import os
import signal
import time
from contextlib import suppress

import psutil

from tests.harness import QUICK, SNAPSHOTS, bearing_json, options, same_results, start, wait_until

# Other features than the trained store has, and slow enough to be interrupted.
SLOWER = options(QUICK | {"eemd.trials": 60})


def entries(store, since=0):
    """How many snapshots have been measured. A snapshot's entry is written again when it gains other features."""
    return sum(path.stat().st_mtime > since for path in (store / "cache/measurements").rglob("*.npz"))


def test_a_killed_worker_or_template_changes_nothing(trained, fleet, tmp_path, prefect_env):
    with start("run", fleet, "--store", tmp_path, "--workers", 2, "--json", *options(), env=prefect_env) as run:
        wait_until(lambda: entries(tmp_path) > 20)
        (template,) = [child for child in psutil.Process(run.popen.pid).children() if child.children()]
        template.children()[0].kill()
        wait_until(lambda: entries(tmp_path) > 100)
        wait_until(lambda: len(template.children()) == 2)
        workers = template.children()
        template.kill()
        wait_until(lambda: list(tmp_path.glob("work/*/*/*/network-*")))
        with suppress(psutil.NoSuchProcess):
            workers[0].kill()
        summary = run.json()
        wait_until(lambda: not run.family(), seconds=10)
    assert same_results(summary) == same_results(trained.summary)
    assert summary["snapshots"]["computed"] == SNAPSHOTS


def test_an_interrupted_run_leaves_no_trace_but_its_cache(trained, fleet, store, prefect_env):
    ctrl_c, kill_9 = (lambda pid: os.killpg(pid, signal.SIGINT)), (lambda pid: os.kill(pid, signal.SIGKILL))
    began = time.time()
    for interrupt in (ctrl_c, kill_9):
        enough = entries(store, began) + 20
        with start("run", fleet, "--store", store, *SLOWER) as run:
            wait_until(lambda: entries(store, began) > enough)  # noqa: B023
            interrupt(run.popen.pid)
            wait_until(lambda: not run.family(), seconds=60)
            assert run.popen.wait() != 0
            assert "Traceback" not in run.popen.stderr.read()
        assert [path.name for path in (store / "runs").iterdir()] == [trained.summary["run_id"]]
        assert bearing_json("runs", "--store", store)["runs"][0]["champion"]
    cached = entries(store, began)
    summary = bearing_json("run", fleet, "--store", store, *SLOWER, env=prefect_env)
    assert summary["snapshots"] == {"computed": SNAPSHOTS - cached, "reused": cached, "rejected": 0}


def test_two_runs_at_once_corrupt_nothing_and_one_wins(trained, fleet, tmp_path):
    command = ("run", fleet, "--store", tmp_path, "--workers", 1, "--json", *options())
    with start(*command) as first, start(*command) as second:
        summaries = [first.json(), second.json()]
    assert [same_results(summary) for summary in summaries] == [same_results(trained.summary)] * 2
    (winner,) = [summary["run_id"] for summary in summaries if summary["promoted"]]
    assert bearing_json("predict", fleet, "--store", tmp_path)["model"] == winner
