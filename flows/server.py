"""A Prefect server on loopback that ends with the process that started it, however that ends."""

import os
import socket
import ssl
import subprocess
import sys
import tempfile
from base64 import b64encode
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from bearing_core.domain.errors import BearingError, InputError
from flows.credentials import private_folder, server_login
from tasks.environment import CLIENT_LOGIN, LOOPBACK, SERVER_LOGIN

if TYPE_CHECKING:
    from prefect.settings.models.api import APISettings

START_SECONDS = 180


@contextmanager
def prefect_api(*, home: Path | None = None, port: int = 0) -> Iterator[Callable[[], str]]:
    """Make PREFECT_API_URL name a server: the user's own, or else a new one. Enter before importing Prefect.

    Yields a function that waits until the server answers and returns its URL, so that the caller can
    load Prefect meanwhile. With `home`, a new server keeps its history there, and has its UI and scheduler.
    """
    if os.environ.get("PREFECT_API_URL"):
        yield lambda: _wait_for(seconds=15)
        return
    if os.name == "nt":
        raise InputError("the built-in Prefect server needs Linux or macOS: on Windows, install under WSL")
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise InputError(
            f"cannot listen on port {port} ({os.strerror(error.errno or 0)}): choose another with --port"
        ) from None
    url = f"http://{LOOPBACK}:{listener.getsockname()[1]}/api"
    folder = private_folder(home or Path(tempfile.mkdtemp(prefix="bearing-prefect-")))
    login = server_login(folder)
    os.environ.update({CLIENT_LOGIN: login}, PREFECT_API_URL=url, PREFECT_HOME=str(folder))
    log = folder / "server.log"
    with listener, log.open("wb") as output:
        # -P and the working folder keep a user's own `flows` or `tasks` from shadowing ours.
        command = [
            sys.executable,
            "-P",
            "-m",
            "flows.server_process",
            str(listener.fileno()),
            "service" if home else "once",
        ]
        server = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
            cwd=folder,
            env={**os.environ, SERVER_LOGIN: login},
            pass_fds=[listener.fileno()],
            start_new_session=True,  # Ctrl-C must not stop it before the flow has reported its end
        )

    def wait() -> str:
        try:
            return _wait_for(seconds=START_SECONDS)
        except InputError:
            raise BearingError(
                f"the Prefect server did not start:\n{log.read_text(errors='replace')[-2000:]}"
            ) from None

    try:
        with server:  # leaving closes its standard input, which tells it to go
            yield wait
    finally:
        del os.environ["PREFECT_API_URL"]


def flush_records() -> None:
    """Send the logs and events that are queued. At exit, Prefect would retry them on a server that has gone."""
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker

    for queue in (APILogWorker, EventsWorker):
        queue.drain_all(timeout=10)


def without_credentials(url: str) -> str:
    """A URL that is safe to show."""
    parts = urlsplit(url)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2], query="").geturl()


def why_unusable(api: "APISettings", *, seconds: float, if_silent: str) -> str | None:
    """What keeps Prefect's client from using the server, with these settings for TLS and the login; and the fix."""
    import httpx

    url = api.url or ""
    name = f"PREFECT_API_URL ({without_credentials(url)})"
    try:
        verify = not api.tls_insecure_skip_verify and (
            ssl.create_default_context(cafile=api.ssl_cert_file) if api.ssl_cert_file else True
        )
    except OSError:
        return f"PREFECT_API_SSL_CERT_FILE ({api.ssl_cert_file}) is not a file of certificates"
    try:
        with httpx.Client(base_url=url, timeout=seconds, verify=verify) as client:
            # A gateway before it may want more than we send, and is left to Prefect's client.
            if (status := client.get("/health").status_code) in (401, 403):
                return None
            login = api.auth_string and b64encode(api.auth_string.get_secret_value().encode()).decode()
            headers = {"Authorization": f"Basic {login}"} if login else {}
            if status == 200 and not api.key and client.get("/hello", headers=headers).status_code == 401:
                return f"the Prefect server at {name} refuses the login: set {CLIENT_LOGIN} to its user:password"
            if status == 200:
                return None
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            return f"the certificate of {name} is not trusted: name its authority's file in PREFECT_API_SSL_CERT_FILE"
    return f"no Prefect server answers at {name}: {if_silent}"


def _wait_for(*, seconds: float) -> str:
    from prefect.settings import get_current_settings

    api = get_current_settings().api
    # Our own server's socket already listens, so one request waits out its start.
    advice = "start it, correct the URL (it ends in /api), or unset it to use a local one"
    if problem := why_unusable(api, seconds=seconds, if_silent=advice):
        raise InputError(problem)
    return api.url or ""
