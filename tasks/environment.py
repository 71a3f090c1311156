"""The environment that keeps Prefect and Dask from calling out or listening in public."""

import os
from urllib.parse import unquote, urlsplit

PRIVATE = {
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_TELEMETRY_ENABLE_RESOURCE_METRICS": "false",
    "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
    "PREFECT_WORKER_WEBSERVER_HOST": "127.0.0.1",
}
# For a Prefect server that keeps running.
LASTING_SERVER = {
    # In memory, a restart would lose the leases and keep their slots taken.
    "PREFECT_SERVER_CONCURRENCY_LEASE_STORAGE": "prefect.server.concurrency.lease_storage.filesystem",
    "PREFECT_SERVER_SERVICES_DB_VACUUM_ENABLED": "events,flow_runs",
    "PREFECT_SERVER_SERVICES_DB_VACUUM_RETENTION_PERIOD": str(30 * 86400),
}
LOOPBACK = "127.0.0.1"
API_URL, CLIENT_LOGIN, SERVER_LOGIN = "PREFECT_API_URL", "PREFECT_API_AUTH_STRING", "PREFECT_SERVER_API_AUTH_STRING"


def keep_private() -> None:
    """Call before Prefect is imported. What the user has set stands."""
    for name, value in PRIVATE.items():
        os.environ.setdefault(name, value)
    # A company's proxy cannot reach this machine's own servers.
    direct = os.environ.get("no_proxy") or os.environ.get("NO_PROXY", "")
    if LOOPBACK not in direct and direct != "*":
        os.environ["no_proxy"] = f"{direct},{LOOPBACK}".lstrip(",")
    # Prefect logs its URL for every run. It sends a login from its own variable in the same header, and hides that.
    url = urlsplit(os.environ.get(API_URL, ""))
    login, _, host = url.netloc.rpartition("@")
    if login:
        os.environ.update({API_URL: url._replace(netloc=host).geturl(), CLIENT_LOGIN: unquote(login)})
