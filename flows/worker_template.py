"""The process that a command's local workers are forked from, so that the libraries load once, and early."""

import multiprocessing.forkserver
import os
import sys
from contextlib import suppress

# One process a core, so each library gets one thread. Dask's own malloc setting slows NumPy's temporaries.
WORKER_ENVIRONMENT = {
    **dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"), "1"),
    "MALLOC_TRIM_THRESHOLD_": str(2**27),
    "MALLOC_MMAP_THRESHOLD_": str(2**25),
}


def start_template() -> None:
    """Call once Prefect's variables are set, and before Dask is imported. Workers keep this moment's environment.

    Only on Linux: macOS's own libraries do not survive a fork. Early builds of Python 3.11 let any local user
    reach the template's socket (CVE-2022-42919).
    """
    if sys.platform != "linux" or sys.version_info < (3, 11, 1):
        return
    # The safe path keeps a user's own `flows` or `tasks` from shadowing ours.
    os.environ.update(WORKER_ENVIRONMENT, PYTHONSAFEPATH="1")
    multiprocessing.set_forkserver_preload(["flows.worker_libraries"])
    with suppress(OSError):  # the temporary folder's path may be too long for a socket
        multiprocessing.forkserver.ensure_running()
        os.environ["DASK_DISTRIBUTED__WORKER__MULTIPROCESSING_METHOD"] = "forkserver"
