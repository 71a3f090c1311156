"""The environment that keeps Prefect and Dask from calling out or listening in public."""

import os

PRIVATE = {
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_TELEMETRY_ENABLE_RESOURCE_METRICS": "false",
    "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
    "PREFECT_WORKER_WEBSERVER_HOST": "127.0.0.1",
}
LOOPBACK = "127.0.0.1"


def keep_private() -> None:
    """Call before Prefect is imported. What the user has set stands."""
    for name, value in PRIVATE.items():
        os.environ.setdefault(name, value)
    # A company's proxy cannot reach this machine's own servers.
    direct = os.environ.get("no_proxy") or os.environ.get("NO_PROXY", "")
    if LOOPBACK not in direct and direct != "*":
        os.environ["no_proxy"] = f"{direct},{LOOPBACK}".lstrip(",")
