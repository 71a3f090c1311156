"""Judging new snapshots, and announcing what has changed."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Annotated, Any
from uuid import NAMESPACE_URL, uuid5

from filelock import FileLock, Timeout
from prefect import flow, get_run_logger
from prefect.events import Event
from prefect.events.clients import get_events_client
from prefect.runtime import deployment, flow_run
from prefect.settings import get_current_settings
from prefect.states import Cancelled, State
from prefect.utilities.asyncutils import run_coro_as_sync
from pydantic import Field

from bearing_core.lives.measuring import unarchived
from bearing_core.lives.plans import LifePlan
from bearing_core.operations.cycle import run_cycle
from bearing_core.operations.messages import Message
from bearing_core.operations.monitor import announce, fail_on_problems, time_of_day
from bearing_core.operations.receivers import Receiver, configured_receivers
from bearing_core.operations.shares import JudgedShare, Share, for_threads
from bearing_core.store.layout import MARKER, Store, open_store, slug
from bearing_core.store.runs import new_run_id, scratch_space
from flows import artifacts
from flows.cluster import open_cluster
from flows.parameters import DEPLOYED_STORE, Data, Scheduler, StoreUri, Workers
from flows.progress import Progress
from flows.stages import files_to_reach, run_features
from tasks.fleet import Fleet
from tasks.monitoring import judge_share


@flow(persist_result=False)
def monitor(
    data: Data,
    store: StoreUri,
    horizon_hours: Annotated[float | None, Field(gt=0)] = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    digest: str | None = None,
) -> dict[str, Any] | State[Any]:
    """Judge what is new, write the pages, and announce each change once: as a `bearing.*` event, and to BEARING_NOTIFY.

    Args:
        horizon_hours: Announce a bearing when the lower bound of its time left falls under this.
        digest: Also send a daily digest, from this time in UTC, such as 07:00.
    """
    receivers, digest_at = configured_receivers(), time_of_day(digest)
    decomposer = partial(_decompose_on, scheduler) if scheduler else None
    if deployment.id and store != os.environ.get(DEPLOYED_STORE):
        open_store(store)  # one that is not there was mistyped in the form, or its disk has gone
    with _turn() as is_ours:
        if not is_ours:
            return Cancelled(name="Skipped", message="The cycle before it is still running.")
        spreader = partial(_judge_on, workers, scheduler)
        result = run_cycle(
            data, store, horizon_hours=horizon_hours, workers=workers, decomposer=decomposer, spreader=spreader
        )
        prefect = Receiver("prefect", "the Prefect server", partial(_emit, result.data.name), is_for_people=False)
        summary = announce(result, [prefect, *receivers], digest_at=digest_at)
    get_run_logger().info("Judged %d bearing(s): %d new event(s).", len(result.states), len(result.events))
    artifacts.publish_fleet(result.data.name, result.states)
    artifacts.publish_link(result.data.name, "fleet-page", "Fleet page", result.store, summary["page"])
    fail_on_problems(summary)
    return summary


def watchdog_receiver(data: str) -> Receiver:
    """Turns what a watchdog says into a `bearing.monitor_stopped` or `bearing.monitor_resumed` event."""

    def emit(message: Message) -> None:
        event = {
            "event": f"bearing.{message.id}",
            "resource": {"prefect.resource.id": f"bearing.monitor.{slug(data)}"},
            "payload": {"title": message.title, "message": message.body},
        }
        run_coro_as_sync(_send(Event.model_validate(event)))

    return Receiver("prefect", "the Prefect server", emit)


@contextmanager
def _turn() -> Iterator[bool]:
    """Whether no other cycle of this deployment runs on this machine. The lock cannot outlive its process.

    Cycles may overlap without harm. This only keeps them from piling up behind a slow one.
    """
    with ExitStack() as stack:
        try:
            if deployment.id:
                stack.enter_context(FileLock(get_current_settings().home / f"{deployment.id}.lock", timeout=0))
        except Timeout:
            yield False
        else:
            yield True


def _judge_on(workers: int | None, scheduler: str | None, shares: Sequence[Share]) -> list[JudgedShare]:
    needs = [Store(shares[0].store).at(MARKER).uri, shares[0].description]
    with open_cluster(Progress(), workers=workers, scheduler=scheduler, needs=needs) as cluster:
        futures = [cluster.submit(judge_share, share=share) for share in for_threads(shares, cluster.threads)]
        return cluster.gather("judging", futures)


def _decompose_on(scheduler: str, store: Store, plans: Sequence[LifePlan]) -> None:
    """Only for bearings that are new: a few new snapshots take less time than reaching the workers would."""
    if plans := unarchived(store, plans):
        fleet = Fleet(store.uri, new_run_id(), len(plans))
        with (
            scratch_space(store, fleet.run_id),
            open_cluster(Progress(), workers=None, scheduler=scheduler, needs=files_to_reach(store, plans)) as cluster,
        ):
            run_features(cluster, fleet, plans)


def _emit(dataset: str, message: Message) -> None:
    assert message.event is not None
    bearing = message.event.bearing
    event = {
        "id": uuid5(NAMESPACE_URL, message.id),
        "event": f"bearing.{message.event.kind}",
        "resource": {
            "prefect.resource.id": f"bearing.{slug(dataset)}.{slug(bearing)}",
            "prefect.resource.name": bearing,
            "bearing.dataset": dataset,
        },
        "related": [{"prefect.resource.id": f"prefect.flow-run.{flow_run.id}", "prefect.resource.role": "flow-run"}],
        "payload": {
            "dataset": dataset,
            "bearing": bearing,
            "title": message.title,
            "message": message.body,
            **message.event.state,
        },
    }
    run_coro_as_sync(_send(Event.model_validate(event)))


async def _send(event: Event) -> None:
    """Unlike `emit_event`, this waits until the server has the event."""
    async with get_events_client(checkpoint_every=1) as client:
        await client.emit(event)
