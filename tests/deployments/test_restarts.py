"""`bearing serve` and a work pool, killed and started again."""

import os
import signal
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import numpy as np
import pytest
from filelock import FileLock
from prefect.client.orchestration import SyncPrefectClient
from prefect.states import Scheduled

from deployments.heartbeat import watch_heartbeats
from tasks.environment import CLIENT_LOGIN, LASTING_SERVER
from tests.exports import Export
from tests.harness import BIN, Process, bearing, start, wait_until
from tests.servers import ask, assert_closed_to_strangers, free_ports, prefect_server, request

NEVER = ("--cron", "0 0 29 2 *", "--monitor-cron", "0 0 29 2 *")
LATER = {"type": "SCHEDULED", "state_details": {"scheduled_time": "2999-01-01T00:00:00Z"}}
PENDING = {"type": "PENDING"}
QUICK_POLLS = {"PREFECT_RUNNER_POLL_FREQUENCY": "1"}


def deployment(env, name):
    return ask(env, f"deployments/name/{name}/{name}", method="GET")


def create(env, name, **parameters):
    return ask(env, f"deployments/{deployment(env, name)['id']}/create_flow_run", {"parameters": parameters})["id"]


def launch(env, name, state=None, **parameters):
    """As `prefect deployment run` does. A stock server on SQLite needs its client to repeat a write that met a lock."""
    with SyncPrefectClient(env["PREFECT_API_URL"], auth_string=env.get(CLIENT_LOGIN)) as client:
        run = client.create_flow_run_from_deployment(deployment(env, name)["id"], parameters=parameters, state=state)
    return run.id


def abandoned(env, name, state):
    """A run that is brought to a state as a worker would, and that no process carries on."""
    run = launch(env, name, Scheduled(scheduled_time=datetime(2999, 1, 1, tzinfo=UTC)))
    ask(env, f"flow_runs/{run}/set_state", {"state": state, "force": state != PENDING})
    return run


def state_of(env, run):
    return ask(env, f"flow_runs/{run}", method="GET")["state"]


def reach(env, run, *types):
    types = types or ("COMPLETED", "FAILED", "CRASHED", "CANCELLED")
    return wait_until(lambda: (state := state_of(env, run))["type"] in types and state)


@contextmanager
def serving(folder, port, *options):
    log, key = folder / "serve.log", folder / "store/prefect/login.key"
    command = ("serve", "hall", "--store", "store", "--port", port, *NEVER, *options)
    with start(*command, cwd=folder, log=log, env=QUICK_POLLS) as process:
        wait_until(lambda: "Log in with" in log.read_text())
        yield SimpleNamespace(
            process=process,
            log=log,
            key=key,
            env={"PREFECT_API_URL": f"http://127.0.0.1:{port}/api", CLIENT_LOGIN: key.read_text()},
        )


@pytest.fixture(scope="module")
def restarted(tmp_path_factory):
    """It was killed just as a cycle and a retraining began, with values saved in its forms."""
    folder, (port,) = tmp_path_factory.mktemp("restarts"), free_ports(1)
    Export(folder, pump=np.ones(60))
    with serving(folder, port) as first:
        env = first.env
        wait_until(lambda: len(ask(env, "deployments/filter")) == 4)
        monitor = deployment(env, "monitor")
        saved = {"parameters": monitor["parameters"] | {"horizon_hours": 12, "workers": 2}}
        # Releases that gave the monitor a slot have left it with one.
        ask(env, f"deployments/{monitor['id']}", saved | {"concurrency_limit": 1}, "PATCH")
        grid = deployment(env, "grid")
        grid["parameters"]["settings"]["rul"]["steps"] = 77
        ask(env, f"deployments/{grid['id']}", {"parameters": grid["parameters"]}, "PATCH")
        dead = [create(env, "monitor"), abandoned(env, "retrain", PENDING)]
        reach(env, dead[0], "PENDING", "RUNNING")
        assert deployment(env, "retrain")["global_concurrency_limit"]["active_slots"] == 1
    with serving(folder, port, "--workers", 1, "--set", "rul.hidden=5") as second:
        second.folder, second.dead = folder, dead
        second.cycle = reach(env, create(env, "monitor", data="hall", store="store"))
        yield second


def test_monitoring_resumes_and_the_dead_runs_hold_nothing(restarted):
    env = restarted.env
    assert restarted.cycle["type"] == "COMPLETED", restarted.cycle["message"]
    assert [state_of(env, run)["type"] for run in restarted.dead] == ["CRASHED"] * 2
    assert deployment(env, "retrain")["global_concurrency_limit"]["active_slots"] == 0
    assert deployment(env, "monitor")["global_concurrency_limit"] is None


def test_the_server_drops_runs_after_thirty_days(restarted):
    vacuum = ask(restarted.env, "admin/settings", method="GET")["server"]["services"]["db_vacuum"]
    assert ("flow_runs" in vacuum["enabled"], vacuum["retention_period"]) == (True, "P30D")


def test_relative_paths_start_where_serve_did(restarted):
    assert list(restarted.folder.glob("store/pages/*/index.html"))


def test_a_saved_value_stays_unless_the_command_line_has_changed_it(restarted):
    parameters = deployment(restarted.env, "monitor")["parameters"]
    assert (parameters["horizon_hours"], parameters["workers"]) == (12, 1)
    settings = deployment(restarted.env, "grid")["parameters"]["settings"]
    assert (settings["rul"]["steps"], settings["rul"]["hidden"]) == (77, 5)


def test_a_mistyped_store_fails_and_a_cycle_does_not_wait_for_the_last(restarted):
    env, folder = restarted.env, restarted.folder
    with FileLock(folder / f"store/prefect/{deployment(env, 'monitor')['id']}.lock"):
        mistyped, skipped = [reach(env, run) for run in (create(env, "monitor", store="stoer"), create(env, "monitor"))]
    assert f"Did you mean {folder}/store?" in mistyped["message"]
    assert not (folder / "stoer").exists()
    assert skipped["name"] == "Skipped"


def test_what_the_ui_changes_is_accepted_at_once_while_others_write(restarted):
    env, body = restarted.env, {"parameters": {"bearing": "pump"}, "state": LATER}
    path = f"deployments/{deployment(env, 'mark')['id']}/create_flow_run"

    def submit_and_delete(_):
        return request(env, f"flow_runs/{ask(env, path, body)['id']}", method="DELETE").status_code

    with ThreadPoolExecutor(6) as pool:
        assert set(pool.map(submit_and_delete, range(24))) == {204}


@pytest.mark.parametrize("name", ["retrain", "grid"])
def test_a_setting_that_has_no_box_in_the_form_is_still_taken_and_checked(restarted, name):
    def submit(settings):
        path = f"deployments/{deployment(restarted.env, name)['id']}/create_flow_run"
        return request(restarted.env, path, {"parameters": {"settings": settings}, "state": LATER})

    assert submit({"eemd": {"trials": 5}}).json()["parameters"]["settings"] == {"eemd": {"trials": 5}}
    for wrong, said in (({"emd": {}}, "'emd'"), ({"rul": {"hiden": 4}}, "'hiden'"), ({"rul": {"steps": 0}}, "minimum")):
        assert said in submit(wrong).json()["detail"]


def test_only_the_owner_can_read_the_login_which_every_port_asks_for(restarted):
    assert_closed_to_strangers(restarted.process)
    assert request({**restarted.env, CLIENT_LOGIN: "admin:guess"}, "deployments/filter").status_code == 401
    assert [path.stat().st_mode & 0o077 for path in (restarted.key, restarted.key.parent)] == [0, 0]
    assert str(restarted.key) in restarted.log.read_text()
    assert restarted.key.read_text() not in restarted.log.read_text()


def test_ctrl_c_leaves_no_run_under_way(restarted):
    run = create(restarted.env, "monitor")
    reach(restarted.env, run, "PENDING", "RUNNING")
    os.killpg(restarted.process.popen.pid, signal.SIGINT)
    wait_until(lambda: not restarted.process.family(), seconds=60)
    with closing(sqlite3.connect(restarted.key.parent / "prefect.db")) as database:
        states = {state for (state,) in database.execute("select state_type from flow_run")}
    assert "CRASHED" in states
    assert not states & {"PENDING", "RUNNING"}


def test_a_pool_outlives_a_server_that_is_killed_while_runs_are_pending(tmp_path):
    export, (port,) = Export(tmp_path, pump=np.ones(60)), free_ports(1)
    settings = LASTING_SERVER | {"PREFECT_SERVER_EVENTS_PROACTIVE_GRANULARITY": "PT1S"}
    with prefect_server(tmp_path, port, settings) as env:
        bearing("deploy", *export.where, *NEVER, env=env, cwd=tmp_path)
        abandoned(env, "monitor", PENDING)
        abandoned(env, "retrain", PENDING)
    with prefect_server(tmp_path, port, settings) as env:
        limit = deployment(env, "retrain")["global_concurrency_limit"]
        assert limit["active_slots"] == 1
        assert len(list(tmp_path.glob("concurrency_leases/*-*.json"))) == 1  # so it expires, and frees the slot
        with SyncPrefectClient(env["PREFECT_API_URL"]) as client:
            watch_heartbeats(client, timedelta(seconds=10))
        time.sleep(1)
        silent, missed = abandoned(env, "grid", PENDING), abandoned(env, "monitor", LATER | {"name": "Late"})
        assert [reach(env, run)["type"] for run in (silent, missed)] == ["CRASHED", "CANCELLED"]

        with SyncPrefectClient(env["PREFECT_API_URL"]) as client:
            watch_heartbeats(client)
        worker = (BIN / "prefect", "worker", "start", "--pool", "bearing", "--run-once")
        cycle = launch(env, "monitor", data="hall")
        with Process(*worker, env=env, log=tmp_path / "worker.log"):
            assert reach(env, cycle)["type"] == "COMPLETED"
    assert list(export.store.glob("pages/*/index.html"))
