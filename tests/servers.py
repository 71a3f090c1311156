"""Real servers on loopback: SeaweedFS, `prefect server`, and a Dask scheduler with its workers."""

import asyncio
import itertools
import json
import os
import shutil
import socket
import ssl
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import distributed
import httpx
import psutil
import pytest
import s3fs

from tasks.environment import CLIENT_LOGIN
from tests.harness import BIN, Process, wait_until

# Each test process has its own stretch. Every second one is left for the pages beside `serve`.
PORTS = itertools.count(20_000 + 1000 * int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw")), 2)


def program(*names):
    """A program that the tests need. CI installs it, and may not skip."""
    found = next(filter(None, map(shutil.which, names)), None)
    if found is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{names[0]} is not on the PATH")
    return found


def free_ports(count):
    """From under the range that the system hands out, so that no other connection takes one before its server."""
    ports = []
    while len(ports) < count:
        with suppress(OSError), socket.create_server(("127.0.0.1", port := next(PORTS))):
            ports.append(port)
    return ports


def responds(url):
    try:
        return httpx.get(url, timeout=2).status_code < 500
    except httpx.HTTPError:
        return False


class S3:
    """SeaweedFS with one bucket, which the key `reader` may only read. It can be restarted on the same data."""

    def __init__(self, folder):
        self.folder, self.ports = folder, free_ports(8)
        self.url = f"http://127.0.0.1:{self.ports[0]}"
        self.env = {"AWS_ENDPOINT_URL": self.url}
        keys = {"accessKey": os.environ["AWS_ACCESS_KEY_ID"], "secretKey": os.environ["AWS_SECRET_ACCESS_KEY"]}
        identity = {"name": "tests", "credentials": [keys], "actions": ["Admin", "Read", "Write", "List"]}
        reader = {"name": "reader", "credentials": [keys | {"accessKey": "reader"}], "actions": ["Read", "List"]}
        (folder / "identities.json").write_text(json.dumps({"identities": [identity, reader]}))
        self.files = s3fs.S3FileSystem(endpoint_url=self.url, use_listings_cache=False)

    def start(self):
        names = [f"{part}.port{kind}" for part in ("s3", "master", "volume", "filer") for kind in ("", ".grpc")]
        self.process = Process(
            program("weed"),
            *"server -ip=127.0.0.1 -ip.bind=127.0.0.1 -master.telemetry=false -master.peers=none".split(),  # noqa: SIM905
            *("-master.volumeSizeLimitMB=64", "-volume.max=100", "-volume.preStopSeconds=0", "-s3.port.iceberg=0"),
            *("-s3", f"-s3.config={self.folder}/identities.json", f"-dir={self.folder}"),
            *(f"-{name}={port}" for name, port in zip(names, self.ports, strict=True)),
            log=self.folder / "weed.log",
            cwd=self.folder,
        )
        wait_until(lambda: responds(self.url))
        self.files.makedirs("plant", exist_ok=True)
        self.files.pipe_file("plant/ready", b"ready" * 1000)

    def stop(self):
        self.process.__exit__()


@contextmanager
def prefect_server(folder, port=None, settings=None):
    """Yields the environment that points a client at it. It ends with `kill -9`."""
    port = port or free_ports(1)[0]
    env = {"PREFECT_HOME": str(folder), "PREFECT_API_URL": f"http://127.0.0.1:{port}/api"}
    command = (BIN / "prefect", "server", "start", "--host", "127.0.0.1", "--port", port, "--no-ui")
    with Process(*command, env=env | (settings or {}), cwd=folder, log=folder / "server.log"):
        wait_until(lambda: responds(f"{env['PREFECT_API_URL']}/health"))
        yield env


@contextmanager
def dask_cluster(folder, *, env, workers=2, prefix=(), scheduler_env=None):
    """Yields the scheduler's address. `prefix` is a command that the workers are run under."""
    (port,) = free_ports(1)
    address = f"tcp://127.0.0.1:{port}"
    local = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
    worker = (*prefix, BIN / "dask", "worker", address, *local, "--nworkers", workers, "--nthreads", 1)
    with (
        Process(
            BIN / "dask",
            "scheduler",
            *local,
            "--port",
            port,
            env=scheduler_env,
            cwd=folder,
            log=folder / "scheduler.log",
        ),
        Process(*worker, env=env, cwd=folder, log=folder / "worker.log"),
    ):
        yield address


def request(env, path, body=None, method="POST"):
    login = tuple(env[CLIENT_LOGIN].split(":", 1)) if CLIENT_LOGIN in env else None
    return httpx.request(method, f"{env['PREFECT_API_URL']}/{path}", json=body or {}, auth=login, timeout=60)


def ask(env, path, body=None, method="POST"):
    """A query of Prefect's REST API.

    A stock server, which has no login here, answers 503 while SQLite is locked, and is asked again. Ours must not.
    """
    for _ in range(1 if CLIENT_LOGIN in env else 20):
        if (answer := request(env, path, body, method)).status_code != 503:
            break
        time.sleep(0.2)
    return json.loads(answer.raise_for_status().text or "null")


@contextmanager
def scripted_s3(*answers):
    """Gives these (status, code) answers in turn, for what SeaweedFS never says. Yields its URL."""
    remaining = list(answers)

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def answer(self):
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            status, code = remaining.pop(0)
            body = f"<Error><Code>{code}</Code><Message>scripted</Message></Error>".encode() if code else b""
            self.send_response(status)
            self.send_header("Content-Length", str(len(body)))
            self.send_header("Connection", "close")
            self.end_headers()
            self.wfile.write(body)

        do_GET = do_PUT = answer

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_address[1]}"
        server.shutdown()
    assert not remaining


def assert_closed_to_strangers(process):
    """Each port of its family is on loopback, and without a credential shows nothing of Prefect, Dask or the pages."""
    listening = set()
    for member in process.family():
        with suppress(psutil.Error):
            listening |= {each.laddr for each in member.net_connections() if each.status == "LISTEN"}
    assert {address.ip for address in listening} == {"127.0.0.1"}
    with httpx.Client(timeout=10) as client:
        for _, port in listening:
            for path in ("api/admin/settings", "json/identity.json", "metrics", "pages/hall/index.html"):
                with suppress(httpx.TransportError):  # it does not speak plain HTTP
                    answer = client.get(f"http://127.0.0.1:{port}/{path}")
                    assert answer.status_code in (401, 404), (port, path)
    return [address.port for address in listening]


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
