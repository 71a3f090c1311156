"""Judging new snapshots with the champion, and announcing what is new."""

from dataclasses import asdict
from typing import Annotated, Any
from uuid import NAMESPACE_URL, uuid5

from prefect import flow, get_run_logger
from prefect.events import Event
from prefect.events.clients import get_events_client
from prefect.runtime import flow_run
from prefect.utilities.asyncutils import run_coro_as_sync
from pydantic import Field

from bearing_core.monitoring.notices import Notice, new_notices, notice_folder, record_notice
from bearing_core.recordings.discovery import open_dataset
from bearing_core.store.champions import champion_of
from bearing_core.store.layout import Store, open_store, slug
from bearing_core.store.runs import new_run_id, scratch_space
from flows import artifacts
from flows.cluster import open_cluster
from flows.parameters import Data, Scheduler, StoreUri, Workers
from flows.progress import Progress
from flows.stages import files_to_reach, run_features
from tasks.fleet import Fleet


@flow(persist_result=False)
def monitor(
    data: Data,
    store: StoreUri,
    horizon_hours: Annotated[float | None, Field(gt=0)] = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> dict[str, Any]:
    """Judge each bearing with the champion. Emits `bearing.alarm`, `.horizon` and `.bad_data`, each once.

    Args:
        horizon_hours: Announce a bearing when the lower bound of its time left falls under this.
    """
    from bearing_core.monitoring.prediction import judge_fleet, plan_for
    from bearing_core.store.models import read_model

    dataset, opened = open_dataset(data), open_store(store, create=True)
    champion = champion_of(opened, dataset.name, simulated=dataset.simulated)
    if champion is None:
        get_run_logger().info("There is no champion yet: `retrain` makes the first.")
        return {"model": None, "bearings": {}, "events": []}
    model = read_model(opened, champion.run_id)
    plans = plan_for(model, dataset)
    if scheduler:  # without one, a few new snapshots take less time than starting workers would
        fleet = Fleet(opened.uri, new_run_id(), len(plans))
        with (
            scratch_space(opened, fleet.run_id),
            open_cluster(Progress(), workers=None, scheduler=scheduler, needs=files_to_reach(opened, plans)) as cluster,
        ):
            run_features(cluster, fleet, plans)
    outlooks = judge_fleet(opened, model, plans, workers=workers)
    states = {name: outlook.state for name, outlook in outlooks.items()}

    folder = notice_folder(opened, dataset.name)
    notices = new_notices(folder, states, horizon_seconds=horizon_hours and 3600 * horizon_hours)
    for notice in notices:
        # Sent first: a crash in between repeats an event under the same id, where the other order would lose it.
        run_coro_as_sync(_send(_event(notice, folder, dataset.name)))
        record_notice(folder, notice)
    get_run_logger().info("Model %s judged %d bearing(s): %d new event(s).", model.run_id, len(states), len(notices))
    artifacts.publish_fleet(dataset.name, states)
    return {
        "model": model.run_id,
        "bearings": {name: asdict(state) for name, state in states.items()},
        "events": [(n.kind, n.bearing) for n in notices],
    }


def _event(notice: Notice, folder: Store, dataset: str) -> Event:
    resource = {
        "prefect.resource.id": f"bearing.{slug(dataset)}.{slug(notice.bearing)}",
        "prefect.resource.name": notice.bearing,
        "bearing.dataset": dataset,
    }
    run = {"prefect.resource.id": f"prefect.flow-run.{flow_run.id}", "prefect.resource.role": "flow-run"}
    return Event.model_validate(
        {
            "id": uuid5(NAMESPACE_URL, f"{folder.at(notice.file).uri}#{notice.state.snapshot}#{notice.state.time}"),
            "event": f"bearing.{notice.kind}",
            "resource": resource,
            "related": [run],
            "payload": {"dataset": dataset, "bearing": notice.bearing, **asdict(notice.state)},
        }
    )


async def _send(event: Event) -> None:
    """Unlike `emit_event`, this waits until the server has the event."""
    async with get_events_client(checkpoint_every=1) as client:
        await client.emit(event)
