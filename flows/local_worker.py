"""What Dask preloads into each local worker."""

import signal

from tasks.collector import collect_rarely


def dask_setup(_worker: object) -> None:
    """Ctrl-C reaches every process of the terminal. Only the driver should act on it, by closing the cluster."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    collect_rarely()
