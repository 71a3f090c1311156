"""A Prefect server on loopback that ends with the process that started it, however that ends."""

import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from bearing_core.domain.errors import BearingError, InputError
from tasks.environment import LOOPBACK

START_SECONDS = 180


@contextmanager
def prefect_api(*, home: Path | None = None, port: int = 0) -> Iterator[Callable[[], str]]:
    """Make PREFECT_API_URL name a server: the user's own, or else a new one. Enter before importing Prefect.

    Yields a function that waits until the server answers and returns its URL, so that the caller can
    load Prefect meanwhile. With `home`, a new server keeps its history there, and has its UI and scheduler.
    """
    if given := os.environ.get("PREFECT_API_URL", ""):
        yield lambda: _wait_for(given, seconds=15)
        return
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise InputError(
            f"cannot listen on port {port} ({os.strerror(error.errno or 0)}): choose another with --port"
        ) from None
    url = f"http://{LOOPBACK}:{listener.getsockname()[1]}/api"
    folder = home or Path(tempfile.mkdtemp(prefix="bearing-prefect-"))
    folder.mkdir(parents=True, exist_ok=True)
    os.environ.update(PREFECT_API_URL=url, PREFECT_HOME=str(folder))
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
            pass_fds=[listener.fileno()],
            start_new_session=True,  # Ctrl-C must not stop it before the flow has reported its end
        )

    def wait() -> str:
        try:
            return _wait_for(url, seconds=START_SECONDS)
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


def answers(url: str, seconds: float) -> bool:
    """Whether a Prefect API is at `url`. Its health check needs no key, but a gateway before it may."""
    import httpx

    try:
        return httpx.get(f"{url.rstrip('/')}/health", timeout=seconds).status_code in (200, 401, 403)
    except (httpx.HTTPError, httpx.InvalidURL):
        return False


def _wait_for(url: str, *, seconds: float) -> str:
    # Our own server's socket already listens, so one request waits out its start.
    if not answers(url, seconds):
        raise InputError(
            f"no Prefect server answers at PREFECT_API_URL ({without_credentials(url)}): "
            "start it, correct the URL (it ends in /api), or unset it to use a local one"
        )
    return url
