"""The stages that the flows share: features, then health."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from bearing_core.lives.measuring import pending_blocks
from bearing_core.lives.plans import LifePlan
from bearing_core.settings import Settings
from bearing_core.store.layout import MARKER, Store
from flows.cluster import Cluster, Future
from tasks.features import extract_features
from tasks.fleet import Fleet
from tasks.health import assess_health

# Prefect submits tasks one by one, at some 40 ms each, so a task is a batch of blocks. There are enough
# for each worker to get many, which keeps the idle tail short.
BATCHES_PER_THREAD, MOST_BATCHES = 32, 2048
WRITERS = 8


def files_to_reach(store: Store, plans: Sequence[LifePlan]) -> list[str]:
    """A file of the store and one of the data, which every worker must be able to read."""
    recordings = (file.uri for plan in plans for block in plan.blocks for file in block.files if file.size)
    return [store.at(MARKER).uri, *filter(None, [next(recordings, None)])]


def run_features(cluster: Cluster, fleet: Fleet, plans: Sequence[LifePlan]) -> None:
    """Hand the plans to the workers, and bring every block that the cache lacks into it."""
    with ThreadPoolExecutor(WRITERS) as pool:
        list(pool.map(fleet.save_plan, range(len(plans)), plans))
    pending = pending_blocks(fleet.store, plans)
    points = np.array([plans[bearing].blocks[block].points for bearing, block in pending])
    batches = cut_batches(points, most=min(BATCHES_PER_THREAD * cluster.threads, MOST_BATCHES))
    futures = [cluster.submit(extract_features, fleet=fleet, blocks=pending[batch]) for batch in batches]
    cluster.gather("features", futures, [float(points[batch].sum()) for batch in batches])


def submit_health(cluster: Cluster, fleet: Fleet, settings: Settings) -> list[Future]:
    """A life takes a second at most, so each worker gets only a few tasks."""
    batches = deal(fleet.size, most=min(2 * cluster.threads, MOST_BATCHES))
    return [cluster.submit(assess_health, fleet=fleet, bearings=batch, settings=settings) for batch in batches]


def deal(count: int, *, most: int) -> list[list[int]]:
    """The numbers under `count`, dealt into at most `most` batches. Neighbours cost alike, so they are parted."""
    return [list(range(first, count, most)) for first in range(min(count, most))]


def cut_batches(sizes: np.ndarray, *, most: int) -> list[slice]:
    """At most `most` runs of consecutive items, of about equal total size."""
    batch_of = (np.cumsum(sizes) - sizes / 2) * most // max(sizes.sum(), 1)
    _, starts, counts = np.unique(batch_of, return_index=True, return_counts=True)
    return [slice(start, start + count) for start, count in zip(starts, counts, strict=True)]
