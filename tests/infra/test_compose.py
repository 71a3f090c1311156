import json
import re
import subprocess

import pytest
import typer

from bearing_cli.main import app
from bearing_core import __version__
from tests.infra.files import INFRA, SECRET_NAME, read_yaml
from tests.servers import program

SERVICES = read_yaml(INFRA / "compose.yaml")["services"]
SECRETS = ("POSTGRES_PASSWORD", "PREFECT_PASSWORD", "S3_ACCESS_KEY", "S3_SECRET_KEY")
FILLED = {name: f"dummy-{name}" for name in (*SECRETS, "TORCH_CPU_INDEX")}
OUR_IMAGE = f"bearing-flows:{__version__}"
each_service = pytest.mark.parametrize("service", SERVICES.values(), ids=list(SERVICES))


@pytest.fixture
def compose_config():
    def run(environment):
        command = [program("docker-compose"), "--file", INFRA / "compose.yaml", "--env-file", INFRA / ".env.example"]
        return subprocess.run([*command, "config", "--format=json"], env=environment, capture_output=True, text=True)

    return run


def test_only_the_ui_and_s3_are_published_and_only_on_loopback():
    published = {name: service["ports"] for name, service in SERVICES.items() if "ports" in service}
    assert published.keys() == {"prefect", "s3"}
    assert all(port.startswith("127.0.0.1:") for ports in published.values() for port in ports)
    assert not any("network_mode" in service for service in SERVICES.values())


def test_secrets_come_from_the_environment_with_no_default():
    settings = [pair for service in SERVICES.values() for pair in service.get("environment", {}).items()]
    required = [
        re.fullmatch(r"(?:admin:)?\$\{(\w+):\?[^}]*\}", value) for name, value in settings if SECRET_NAME.search(name)
    ]
    assert {match and match[1] for match in required} == set(SECRETS)


@each_service
def test_no_service_has_privileges(service):
    assert service["cap_drop"] == ["ALL"]
    if service["image"] != OUR_IMAGE or "user" in service:
        assert service["user"].partition(":")[0] not in ("root", "0")


@each_service
def test_images_are_ours_and_never_pulled_or_else_pinned(service):
    if service["image"].startswith("bearing-flows"):
        assert (service["image"], service["pull_policy"]) == (OUR_IMAGE, "never")
    else:
        assert re.search(r":\d+\.\d+", service["image"])


@each_service
def test_a_service_is_checked_and_restarted_or_else_awaited(service):
    if service["restart"] == "unless-stopped":
        assert service["healthcheck"]["test"]
    else:
        awaited = [
            SERVICES[name]
            for other in SERVICES.values()
            for name, need in other.get("depends_on", {}).items()
            if need["condition"] == "service_completed_successfully"
        ]
        assert service in awaited


def test_seaweedfs_reports_to_nobody_and_keeps_its_keyless_servers_inside():
    assert {"-master.telemetry=false", "-ip.bind=127.0.0.1"} <= set(SERVICES["s3"]["command"].split())


def test_dask_workers_have_one_thread():
    assert " --nthreads 1 " in SERVICES["dask-worker"]["command"]


@pytest.mark.servers
def test_compose_accepts_the_file_and_bearing_accepts_its_command(compose_config):
    result = compose_config(FILLED | {"DEPLOY_OPTIONS": "--cron '0 4 * * 0'"})
    assert (result.returncode, result.stderr) == (0, "")
    _, name, *arguments = json.loads(result.stdout)["services"]["deploy"]["command"]
    options = typer.main.get_command(app).commands[name].make_context(name, arguments).params
    assert options["cron"] == "0 4 * * 0"
    assert f"--pool {options['pool']} " in SERVICES["prefect-worker"]["command"]


@pytest.mark.servers
@pytest.mark.parametrize("missing", SECRETS)
def test_compose_refuses_to_start_without_a_secret_and_the_example_gives_none(compose_config, missing):
    result = compose_config({name: value for name, value in FILLED.items() if name != missing})
    assert result.returncode != 0
    assert f"required variable {missing} is missing" in result.stderr
