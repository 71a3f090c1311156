"""Importing this loads what a run's tasks need. Only the workers' template does."""

import gc
import signal
from importlib import import_module

from tasks.collector import collect_rarely

MODULES = (
    "distributed.nanny",
    "prefect.task_engine",
    "prefect_dask",
    "flows.retrain",
    "bearing_core.health.assess",
    "bearing_core.rul.fitting",
    "bearing_core.rul.evaluation",
    "bearing_core.diagnosis.stack.stacking",
)

collect_rarely()
signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the driver's to act on
for name in MODULES:
    import_module(name)
gc.freeze()  # or each worker's collector would write to, and so copy, every page
