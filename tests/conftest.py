import os
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

from tasks.environment import keep_private
from tests import harness, servers

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("quick")

keep_private()
os.environ.pop("PREFECT_API_URL", None)
os.environ.update(
    AWS_ACCESS_KEY_ID="test-key",
    AWS_SECRET_ACCESS_KEY="test-secret-never-shown",
    AWS_ENDPOINT_URL="http://127.0.0.1:9",
    AWS_EC2_METADATA_DISABLED="true",
)
MARKED_FIXTURES = {"real_data": "real_data", "s3": "servers", "browser": "servers"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        for fixture in MARKED_FIXTURES.keys() & item.fixturenames:
            item.add_marker(MARKED_FIXTURES[fixture])


@pytest.fixture(scope="session")
def real_data():
    """The folder of public recordings."""
    if "BEARING_DATA" not in os.environ:
        pytest.skip("set BEARING_DATA to the folder of public recordings")
    return Path(os.environ["BEARING_DATA"])


@pytest.fixture(scope="session")
def fleet(tmp_path_factory):
    return harness.write_fleet(tmp_path_factory.mktemp("fleet é"))


@pytest.fixture(scope="session")
def trained(fleet, tmp_path_factory):
    """One run on the fleet, with its own server and two workers. Tests that change the store use `store`."""
    store = tmp_path_factory.mktemp("trained") / "store [1]"
    summary = harness.bearing_json("run", fleet, "--store", store, "--workers", 2, *harness.options())
    return SimpleNamespace(store=store, summary=summary, folder=Path(summary["uri"]))


@pytest.fixture
def store(trained, tmp_path):
    return shutil.copytree(trained.store, tmp_path / "store")


@pytest.fixture(scope="session")
def prefect_env(tmp_path_factory):
    """The environment of a running `prefect server`."""
    with servers.prefect_server(tmp_path_factory.mktemp("prefect")) as env:
        yield env


@pytest.fixture(scope="session")
def s3(tmp_path_factory):
    server = servers.S3(tmp_path_factory.mktemp("s3"))
    server.start()
    yield server
    server.stop()


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    path = servers.program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)
