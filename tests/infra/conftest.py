import os
import shutil

import pytest


@pytest.fixture(scope="session")
def program():
    """Finds a program on the PATH. Without it the test is skipped, except in CI, where it fails."""

    def find(name):
        if path := shutil.which(name):
            return path
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        return give_up(f"{name} is not on the PATH: .ci/run installs it")

    return find
