"""Who can reach a run's servers, and what is said when a run cannot reach someone else's."""

import asyncio
import os
import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import distributed
from prefect.settings.models.api import APISettings

from flows.server import why_unusable
from tasks.environment import CLIENT_LOGIN, keep_private
from tests.harness import bearing, options, start, wait_until
from tests.servers import assert_closed_to_strangers, dask_cluster, program


def test_no_port_of_a_run_takes_work_from_a_stranger(fleet, tmp_path):
    with start("run", fleet, "--store", tmp_path, "--workers", 1, *options({"eemd.trials": 1000})) as run:
        wait_until(lambda: list(tmp_path.glob("cache/*")))
        ports = assert_closed_to_strangers(run)
        assert len(ports) >= 4  # Prefect, the scheduler, a nanny and its worker
        assert asyncio.run(joined(ports)) == []
        assert run.popen.poll() is None


async def joined(ports):
    """The addresses that complete Dask's handshake with no key, or with one of our own making."""
    own_key = distributed.Security.temporary().get_connection_args("client")
    own_key["ssl_context"].verify_mode = ssl.CERT_NONE

    async def joins(address, **how):
        try:
            (await asyncio.wait_for(distributed.comm.connect(address, timeout=2, **how), 3)).abort()
        except Exception:
            return None
        return address

    tries = [joins(f"tcp://127.0.0.1:{port}") for port in ports]
    tries += [joins(f"tls://127.0.0.1:{port}", **own_key) for port in ports]
    return list(filter(None, await asyncio.gather(*tries)))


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
