import subprocess

import pytest

from tests.infra.files import ROOT, read_yaml
from tests.servers import program

WORKFLOW = ROOT / ".github" / "workflows" / "ci.yml"


def test_the_workflow_runs_the_checks_with_a_read_only_token():
    workflow = read_yaml(WORKFLOW)
    (job,) = workflow["jobs"].values()
    assert workflow["permissions"] == {"contents": "read"}
    assert "permissions" not in job
    assert {"run": "bash .ci/run"} in job["steps"]


@pytest.mark.servers
def test_actionlint_accepts_the_workflow():
    result = subprocess.run([program("actionlint"), WORKFLOW], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
