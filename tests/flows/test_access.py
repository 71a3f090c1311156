"""Who can reach a run's servers, and what is said when a run cannot reach someone else's."""

import asyncio
import os
import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest
from prefect.settings.models.api import APISettings

from bearing_core.domain.errors import InputError
from flows.server import prefect_api, why_unusable
from tasks.environment import CLIENT_LOGIN, keep_private
from tests.harness import bearing, options, refused, start, wait_until
from tests.servers import assert_closed_to_strangers, dask_cluster, free_ports, joined, program


def test_no_port_of_a_run_takes_work_from_a_stranger(fleet, tmp_path):
    with start("run", fleet, "--store", tmp_path, "--workers", 1, *options({"eemd.trials": 1000})) as run:
        wait_until(lambda: list(tmp_path.glob("cache/*")))
        ports = assert_closed_to_strangers(run)
        assert len(ports) >= 4  # Prefect, the scheduler, a nanny and its worker
        assert asyncio.run(joined(ports)) == []
        assert run.popen.poll() is None


def test_a_scheduler_without_the_package_is_named_and_a_password_is_not(fleet, tmp_path, prefect_env):
    (tmp_path / "bearing_core.py").write_text("raise ModuleNotFoundError('bearing_core')")
    url = prefect_env["PREFECT_API_URL"].replace("//", "//admin:hunter2@")
    env = prefect_env | {"PREFECT_API_URL": url, "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "INFO"}
    with dask_cluster(tmp_path, env={}, workers=1, scheduler_env={"PYTHONPATH": str(tmp_path)}) as scheduler:
        wait_until(lambda: asyncio.run(joined([scheduler.rpartition(":")[2]])))  # an open one lets anyone in
        said = bearing("run", fleet, "--store", tmp_path / "s", "--scheduler", scheduler, env=env, status=2).err
    assert "on the Dask scheduler" in said.splitlines()[-1]
    assert "View at http://127.0.0.1" in said
    assert "hunter2" not in said


@pytest.mark.parametrize(("scheme", "must_encrypt"), [("tls", False), ("tcp", True)])
def test_an_address_that_does_not_fit_dasks_key_is_named(scheme, must_encrypt, fleet, tmp_path, prefect_env):
    where = ("--store", tmp_path, "--scheduler", f"{scheme}://127.0.0.1:{free_ports(1)[0]}")
    env = prefect_env | {"DASK_DISTRIBUTED__COMM__REQUIRE_ENCRYPTION": str(must_encrypt)}
    assert "a tls:// address goes with its key" in refused("run", fleet, *where, env=env)


def test_windows_is_sent_to_wsl_before_any_server_starts(monkeypatch):
    monkeypatch.delenv("PREFECT_API_URL", raising=False)
    # Only this module's view, since pathlib would take the name at its word.
    monkeypatch.setattr("flows.server.os", SimpleNamespace(name="nt", environ=os.environ))
    with pytest.raises(InputError, match="on Windows, install under WSL"), prefect_api():
        pass


def test_a_login_moves_out_of_the_url(monkeypatch):
    monkeypatch.setenv("PREFECT_API_URL", "https://admin:p%40ss@prefect.test:4200/api")
    monkeypatch.setenv(CLIENT_LOGIN, "")
    keep_private()
    assert (os.environ["PREFECT_API_URL"], os.environ[CLIENT_LOGIN]) == ("https://prefect.test:4200/api", "admin:p@ss")


class Gate(BaseHTTPRequestHandler):
    def do_GET(self):
        is_known = self.headers.get("Authorization") == "Basic YTpi"  # a:b
        self.send_response(200 if is_known or self.path == "/api/health" else 401)
        self.end_headers()


def test_the_check_of_a_server_follows_prefects_settings_for_tls_and_the_login(tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=plant -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([program("openssl"), *request.split(), "-keyout", key, "-out", certificate], check=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    with HTTPServer(("127.0.0.1", 0), Gate) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()

        def problem(**settings):
            api = APISettings(url=f"https://127.0.0.1:{server.server_address[1]}/api", **settings)
            return why_unusable(api, seconds=20, if_silent="")

        assert "is not trusted" in problem(auth_string="a:b")
        assert problem(auth_string="a:b", ssl_cert_file=str(certificate)) is None
        assert problem(auth_string="a:b", tls_insecure_skip_verify=True) is None
        assert CLIENT_LOGIN in problem(auth_string="a:wrong", tls_insecure_skip_verify=True)
        server.shutdown()
