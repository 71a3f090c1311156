import asyncio
import json
import re
import subprocess

import pytest
import typer

from bearing_cli.main import app
from bearing_core import __version__
from tasks.environment import LASTING_SERVER
from tests.harness import BIN, Process, wait_until
from tests.infra.files import INFRA, SECRET_NAME, read_yaml
from tests.servers import free_ports, joined, program

SERVICES = read_yaml(INFRA / "compose.yaml")["services"]
SECRETS = ("POSTGRES_PASSWORD", "PREFECT_PASSWORD", "S3_ACCESS_KEY", "S3_SECRET_KEY")
FILLED = {name: f"dummy-{name}" for name in (*SECRETS, "TORCH_CPU_INDEX")}
OUR_IMAGE = f"bearing-flows:{__version__}"
KEY_FOLDER = SERVICES["dask-key"]["working_dir"]
each_service = pytest.mark.parametrize("service", SERVICES.values(), ids=list(SERVICES))


@pytest.fixture
def compose_config():
    def run(environment):
        command = [program("docker-compose"), "--file", INFRA / "compose.yaml", "--env-file", INFRA / ".env.example"]
        return subprocess.run([*command, "config", "--format=json"], env=environment, capture_output=True, text=True)

    return run


def test_only_the_ui_the_pages_and_s3_are_published_and_only_on_loopback():
    published = {name: service["ports"] for name, service in SERVICES.items() if "ports" in service}
    assert published.keys() == {"prefect", "pages", "s3"}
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


def test_the_prefect_server_keeps_its_leases_and_drops_old_runs_as_that_of_serve_does():
    server = SERVICES["prefect"]
    assert LASTING_SERVER.items() <= server["environment"].items()
    assert server["environment"]["PREFECT_HOME"].startswith(server["volumes"][0].partition(":")[2] + "/")


def test_dask_workers_have_one_thread():
    assert " --nthreads 1 " in SERVICES["dask-worker"]["command"]


def test_only_those_who_use_dask_hold_its_key():
    tls = SERVICES["dask-scheduler"]["environment"]
    users = {"dask-scheduler", "dask-worker", "prefect-worker"}
    for name, service in SERVICES.items():
        assert (tls.items() <= service.get("environment", {}).items()) == (name in users)
        assert (f"dask-key:{KEY_FOLDER}:ro" in service.get("volumes", [])) == (name in users)
    assert " --scheduler tls://dask-scheduler:8786 " in SERVICES["deploy"]["command"]


def test_dask_started_by_these_commands_works_only_for_the_key_that_is_made_once(tmp_path):
    def make_key():
        program("openssl")
        subprocess.run(SERVICES["dask-key"]["command"], cwd=tmp_path, check=True)
        return (tmp_path / "dask.pem").read_text()

    def started(name, *more):
        """On loopback, with ports and a folder of the test's own."""
        text = re.sub(r"0\.0\.0\.0|dask-scheduler", "127.0.0.1", SERVICES[name]["command"])
        _, *arguments = re.sub(r":878[78]", ":0", text).replace("8786", str(port)).split()
        return Process(BIN / "dask", *arguments, *more, env=env, cwd=tmp_path, log=tmp_path / f"{name}.log")

    assert make_key() == make_key()
    (port, worker_port), log = free_ports(2), tmp_path / "dask-worker.log"
    tls = SERVICES["dask-scheduler"]["environment"]
    env = {name: value.replace(KEY_FOLDER, str(tmp_path)) for name, value in tls.items()}
    work = f"import distributed; print(distributed.Client('tls://127.0.0.1:{port}').submit(abs, -7).result(120))"
    with started("dask-scheduler"), started("dask-worker", "--worker-port", worker_port):
        wait_until(lambda: f"Registered to: tls://127.0.0.1:{port}" in " ".join(log.read_text().split()))
        with Process(BIN / "python", "-c", work, env=env) as client:
            assert client.finish().out == "7\n"
        assert f"tls://127.0.0.1:{worker_port}" in log.read_text()
        assert asyncio.run(joined([port, worker_port])) == []


@pytest.mark.servers
def test_compose_accepts_the_file_and_bearing_accepts_its_commands(compose_config):
    result = compose_config(FILLED | {"DEPLOY_OPTIONS": "--cron '0 4 * * 0'", "BEARING_NOTIFY": "json://plant.test"})
    assert (result.returncode, result.stderr) == (0, "")
    services = json.loads(result.stdout)["services"]
    options, pages = (
        typer.main.get_command(app).commands[name].make_context(name, services[name]["command"][2:]).params
        for name in ("deploy", "pages")
    )
    assert (options["cron"], options["monitor_cron"]) == ("0 4 * * 0", "*/10 * * * *")
    assert all(options[name] == pages[name] for name in ("data", "store", "monitor_cron"))
    for name in ("pages", "prefect-worker"):
        assert services[name]["environment"]["BEARING_NOTIFY"] == "json://plant.test"
    assert f"--pool {options['pool']} " in SERVICES["prefect-worker"]["command"]


@pytest.mark.servers
@pytest.mark.parametrize("missing", SECRETS)
def test_compose_refuses_to_start_without_a_secret_and_the_example_gives_none(compose_config, missing):
    result = compose_config({name: value for name, value in FILLED.items() if name != missing})
    assert result.returncode != 0
    assert f"required variable {missing} is missing" in result.stderr
