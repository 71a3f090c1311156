"""The Dask cluster that a flow runs on: local worker processes, or a scheduler that is checked first."""

import logging
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pkgutil import resolve_name
from typing import Any

import dask
import distributed
from dask.system import CPU_COUNT
from distributed.system import MEMORY_LIMIT
from prefect import Task
from prefect.settings import get_current_settings
from prefect_dask import DaskTaskRunner
from prefect_dask.task_runners import PrefectDaskFuture

from bearing_core import __version__
from bearing_core.domain.errors import BearingError, InputError
from flows.progress import Progress
from flows.reach import what_is_out_of_reach
from flows.worker_template import WORKER_ENVIRONMENT
from tasks.environment import LOOPBACK

WORKER_BYTES = 1.5e9
CONNECT_SECONDS, FIRST_WORKER_SECONDS = 10, 120
LOCAL_CONFIG = {
    "distributed.nanny.pre-spawn-environ": WORKER_ENVIRONMENT,
    "distributed.worker.profile.enabled": False,
    "distributed.admin.system-monitor.gil.enabled": False,
    # Dask always opens these HTTP ports, and they ask for no credential.
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
}

Future = PrefectDaskFuture[Any]


class Cluster:
    """Submits Prefect tasks to Dask, and waits for them."""

    def __init__(self, runner: DaskTaskRunner, progress: Progress) -> None:
        self._runner, self._progress = runner, progress

    @property
    def threads(self) -> int:
        """How many tasks can run at once."""
        return max(1, sum(self._runner.client.nthreads().values()))

    def submit(self, task: Task[Any, Any], *, after: Sequence[Future] = (), **parameters: Any) -> Future:
        return self._runner.submit(task, parameters, wait_for=after)

    def gather(self, stage: str, futures: Sequence[Future], weights: Sequence[float] | None = None) -> list[Any]:
        """The results, in order. The first task to fail raises its error at once."""
        positions = {future.wrapped_future: position for position, future in enumerate(futures)}
        weights = weights or [1] * len(futures)
        with self._progress.stage(stage, total=sum(weights)) as advance:
            for finished in distributed.as_completed(positions, loop=self._runner.client.loop):
                _result(futures[positions[finished]])
                advance(weights[positions[finished]])
        return [future.result() for future in futures]


@contextmanager
def open_cluster(
    progress: Progress, *, workers: int | None, scheduler: str | None, needs: Sequence[str]
) -> Iterator[Cluster]:
    """Attach to `scheduler`, whose workers must be able to read the files `needs`, or start local workers."""
    with ExitStack() as stack:
        address, options = scheduler, dict[str, Any](timeout=CONNECT_SECONDS)
        if not scheduler:
            local = stack.enter_context(_local_cluster(workers))
            address, options["security"] = local.scheduler_address, local.security
        runner = stack.enter_context(DaskTaskRunner(address=address, client_kwargs=options))
        if scheduler:
            _check_workers(runner, scheduler, needs)
        yield Cluster(runner, progress)


@contextmanager
def _local_cluster(workers: int | None) -> Iterator[distributed.LocalCluster]:
    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # `silence_logs` misses Prefect's handler
    with (
        dask.config.set(LOCAL_CONFIG),
        # Workers import from this folder, and Dask's own has a name that another user could take first.
        tempfile.TemporaryDirectory(prefix="bearing-dask-", ignore_cleanup_errors=True) as scratch,
        distributed.LocalCluster(
            n_workers=workers or max(1, min(CPU_COUNT, int(MEMORY_LIMIT / WORKER_BYTES))),
            threads_per_worker=1,  # two trainings in one process would not be reproducible
            host=LOOPBACK,
            security=True,  # a new TLS key, which only these processes hold
            local_directory=scratch,
            dashboard_address=f"{LOOPBACK}:0",
            scheduler_kwargs={"dashboard": False},
            memory_limit=0,
            preload=["flows.local_worker"],
            silence_logs=logging.CRITICAL,
        ) as cluster,
    ):
        yield cluster


def _check_workers(runner: DaskTaskRunner, scheduler: str, needs: Sequence[str]) -> None:
    try:
        client = runner.client
    except (OSError, ValueError):
        raise InputError(f"no Dask scheduler answers at {scheduler}: give its address, like tcp://host:8786") from None
    except (TypeError, RuntimeError):  # how Dask refuses tls:// with no key, and tcp:// where it must encrypt
        raise InputError(
            f"{scheduler} does not fit Dask's settings here: a tls:// address goes with its key in "
            "DASK_DISTRIBUTED__COMM__TLS__CA_FILE and DASK_DISTRIBUTED__COMM__TLS__CLIENT__CERT, and tcp:// with none"
        ) from None
    try:
        client.run_on_scheduler(resolve_name, "bearing_core:__version__")
    except ImportError:
        raise InputError(f"install bearing-flows {__version__} on the Dask scheduler at {scheduler} too") from None
    try:
        client.wait_for_workers(1, timeout=FIRST_WORKER_SECONDS)
    except TimeoutError:
        raise InputError(f"the Dask scheduler at {scheduler} has no workers: start `dask worker {scheduler}`") from None
    try:
        problems = client.run(what_is_out_of_reach, needs, get_current_settings().api, __version__)
    except ImportError:
        raise InputError(f"install bearing-flows {__version__} on the workers of {scheduler}") from None
    for worker, problem in problems.items():
        if problem:
            raise InputError(f"the Dask worker at {worker} {problem}")


def _result(future: Future) -> Any:
    try:
        return future.result()
    except distributed.KilledWorker:
        raise BearingError(
            "workers keep dying on one task, most likely for lack of memory: use fewer --workers"
        ) from None
