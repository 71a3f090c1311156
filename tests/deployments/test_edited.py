"""The watchdog of `serve` expects what is saved in the UI."""

import sys

import pytest

from tests.harness import Process, bearing
from tests.servers import ask

ASK = """
import json, sys
from datetime import UTC, datetime
from itertools import islice
from deployments.edited import edited_monitor
from deployments.service import Service
service = Service("unused", "unused", None, "0 2 * * *", "*/10 * * * *", None, None, None, None, "edited")
watched = edited_monitor(service)
assert watched == edited_monitor(service)
starts = islice(watched.schedule.starts_after(datetime(2030, 1, 7, 0, 1, tzinfo=UTC)), 4)
print(json.dumps([watched.data, watched.store.uri, [f"{start.astimezone(UTC):%H:%M}" for start in starts]]))
"""


@pytest.fixture
def deployed(tmp_path, prefect_env):
    """By name, the ids of deployments that leave the shared server again."""
    where = (tmp_path / "a", "--store", tmp_path / "store")
    bearing("deploy", *where, "--pool", "edited", "--name", "edited", env=prefect_env)
    ours = ask(prefect_env, "deployments/filter", {"deployments": {"name": {"like_": "-edited"}}})
    yield {each["name"]: each["id"] for each in ours}
    for each in ours:
        ask(prefect_env, f"deployments/{each['id']}", method="DELETE")


def test_edited_schedules_and_data_are_followed_and_a_pause_is_a_stop(deployed, tmp_path, prefect_env):
    def expected():
        with Process(sys.executable, "-c", ASK, env=prefect_env, cwd=tmp_path) as process:
            return process.json()

    store, path = str(tmp_path / "store"), f"deployments/{deployed['monitor-edited']}"
    schedules = [
        {"schedule": {"interval": 7200, "anchor_date": "2030-01-01T00:00:00Z"}, "active": True},
        {"schedule": {"cron": "30 4 * * *", "timezone": "Europe/Berlin"}, "active": True},
    ]
    ask(prefect_env, path, {"parameters": {"data": "b", "store": store}, "schedules": schedules}, "PATCH")
    assert expected() == [str(tmp_path / "b"), store, ["02:00", "03:30", "04:00", "06:00"]]
    ask(prefect_env, path, {"schedules": [each | {"active": False} for each in schedules]}, "PATCH")
    assert expected()[2] == ["00:10", "00:20", "00:30", "00:40"]
