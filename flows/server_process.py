"""The process behind `flows.server`: serves Prefect on an inherited socket until its standard input closes."""

import os
import shutil
import socket
import sys
import threading

from tasks.collector import collect_rarely
from tasks.environment import LASTING_SERVER


def main(descriptor: int, *, service: bool) -> None:
    """A service has the UI and the scheduler, and keeps its folder. A server for one run has none of these."""
    home = os.environ["PREFECT_HOME"]
    os.environ.update(
        PREFECT_SERVER_UI_ENABLED=str(service),
        PREFECT_SERVER_UI_STATIC_DIRECTORY=f"{home}/ui",
        PREFECT_SERVER_UI_API_URL="/api",
        PREFECT_API_BLOCKS_REGISTER_ON_START=str(service),
    )
    if service:
        os.environ.update(LASTING_SERVER | os.environ)

    def leave_with_parent() -> None:
        os.read(sys.stdin.fileno(), 1)
        if not service:
            shutil.rmtree(home, ignore_errors=True)
        os._exit(0)

    threading.Thread(target=leave_with_parent, daemon=True).start()

    import uvicorn
    from prefect.server.api.server import create_app

    from flows.sqlite import with_patient_forms

    app = create_app(final=True, webserver_only=not service, ephemeral=not service)
    config = uvicorn.Config(with_patient_forms(app), log_level="warning", ws_ping_timeout=None)
    uvicorn.Server(config).run(sockets=[socket.socket(fileno=descriptor)])


if __name__ == "__main__":
    collect_rarely()
    main(int(sys.argv[1]), service=sys.argv[2] == "service")
