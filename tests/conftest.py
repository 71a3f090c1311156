import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("quick")

os.environ.update(
    AWS_ACCESS_KEY_ID="test-key",
    AWS_SECRET_ACCESS_KEY="test-secret-never-shown",
    AWS_ENDPOINT_URL="http://127.0.0.1:9",
    AWS_EC2_METADATA_DISABLED="true",
)


@pytest.fixture(scope="session")
def real_data():
    """The folder of public recordings. Tests that use it get the `real_data` marker."""
    if "BEARING_DATA" not in os.environ:
        pytest.skip("set BEARING_DATA to the folder of public recordings")
    return Path(os.environ["BEARING_DATA"])


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "real_data" in item.fixturenames:
            item.add_marker(pytest.mark.real_data)
