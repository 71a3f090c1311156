"""S3, and a Dask cluster that the run did not start."""

import os
import sys
import time
from pathlib import Path

import pytest

from bearing_core.operations.shares import LARGE_FLEET
from tests.bearing_core.health.lives import steps
from tests.exports import Export
from tests.harness import SNAPSHOTS, Process, bearing, options, refused, same_results, start, wait_until
from tests.servers import ask, dask_cluster, free_ports

DATA = "s3://plant/hall"


@pytest.fixture(scope="module")
def uploaded(s3, fleet):
    s3.files.pipe({f"plant/hall/{path.relative_to(fleet)}": path.read_bytes() for path in fleet.rglob("*.*")})


def test_a_run_on_s3_and_a_cluster_rides_out_an_outage_and_matches_a_local_one(
    s3, uploaded, trained, prefect_env, tmp_path
):
    env = prefect_env | s3.env
    with dask_cluster(tmp_path, env=s3.env) as scheduler:
        where = ("--store", "s3://plant/store", "--scheduler", scheduler)
        with start("run", DATA, *where, "--json", *options(), env=env) as run:
            wait_until(lambda: len(s3.files.find("plant/store/cache")) > 20)
            s3.stop()
            time.sleep(5)
            s3.start()
            summary = run.json()
    assert same_results(summary) == same_results(trained.summary)
    assert summary["snapshots"] == {"computed": SNAPSHOTS, "reused": 0, "rejected": 0}
    assert summary["run_id"] in bearing("predict", DATA, "--store", "s3://plant/store", env=env).out

    stored = s3.files.cat(s3.files.find("plant/store/runs"))
    shown = [
        run.out,
        run.err,
        stored,
        ask(env, "logs/filter"),
        ask(env, "artifacts/filter"),
        ask(env, "flow_runs/filter"),
    ]
    assert os.environ["AWS_SECRET_ACCESS_KEY"] not in str(shown)


def test_a_large_fleet_is_monitored_on_the_workers(tmp_path, prefect_env):
    quiet = dict.fromkeys((f"b{number}" for number in range(LARGE_FLEET)), steps((1, 80)))
    entries = [{"id": name, "machine": f"m{number // 50}"} for number, name in enumerate(quiet)]
    export = Export(tmp_path, {"bearing": [*entries, {"id": "pump"}]}, pump=steps((1, 60), (3, 20)), **quiet)
    with dask_cluster(tmp_path, env={}) as scheduler:
        call = f"monitor({str(export.folder)!r}, {str(export.store)!r}, scheduler={scheduler!r})"
        code = f"import json; from flows.monitor import monitor; print(json.dumps({call}))"
        with Process(sys.executable, "-c", code, env=prefect_env) as flow:
            summary = flow.json()
        judging = {"task_runs": {"name": {"like_": "judge_share"}, "state": {"type": {"any_": ["COMPLETED"]}}}}
        wait_until(lambda: len(ask(prefect_env, "task_runs/filter", judging)) >= 2, seconds=60)
    assert (len(summary["bearings"]), summary["bearings"]["pump"]["severity"]) == (LARGE_FLEET + 1, "alarm")
    assert [event["kind"] for event in summary["events"] if event["bearing"] == "pump"] == ["alarm"]
    assert "pump" in Path(summary["page"]).read_text("utf-8")


def test_a_long_outage_is_a_clear_failure(s3, uploaded, prefect_env):
    # Fewer attempts stand in for minutes of waiting.
    env = prefect_env | s3.env | {"AWS_MAX_ATTEMPTS": "2"}
    with start("run", DATA, "--store", "s3://plant/cut", "--json", *options(), env=env) as run:
        wait_until(lambda: s3.files.find("plant/cut/cache"))
        s3.stop()
        try:
            run.finish(status=1)
        finally:
            s3.start()
    assert (run.out, "Traceback" in run.err) == ("", False)
    assert "S3 did not answer" in run.err
    assert not s3.files.find("plant/cut/runs")


def test_what_a_worker_cannot_reach_is_refused_with_the_fix(s3, uploaded, prefect_env, tmp_path):
    nowhere = {"AWS_ENDPOINT_URL": f"http://127.0.0.1:{free_ports(1)[0]}", "AWS_MAX_ATTEMPTS": "1"}
    with dask_cluster(tmp_path, env=nowhere, workers=1) as scheduler:
        message = refused(
            "run", DATA, "--store", tmp_path / "store", "--scheduler", scheduler, env=prefect_env | s3.env
        )
    assert "the same AWS_ENDPOINT_URL" in message
    assert not (tmp_path / "store/cache").exists()
