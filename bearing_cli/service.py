"""Commands that operate the system: runs, champions, schedules and work pools."""

import os
import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from bearing_cli.options import (
    DEFAULT_STORE,
    Config,
    Data,
    Digest,
    Horizon,
    Json,
    Overrides,
    Preset,
    Scheduler,
    StoreUri,
    Workers,
)
from bearing_cli.output import print_json, print_table
from bearing_cli.training import check_inputs
from bearing_core.domain.errors import InputError
from bearing_core.report.wording import NOTHING, number, percent

NIGHTLY, EVERY_TEN_MINUTES = "0 2 * * *", "*/10 * * * *"
LISTED = ("run_id", "dataset", "simulated", "promoted", "promotion_reason", "stages", "out_of_fold", "uri")

Cron = Annotated[str, Option(metavar="EXPR", help="When to retrain, in UTC.")]
MonitorCron = Annotated[str, Option(metavar="EXPR", help="When to judge new snapshots.")]
Name = Annotated[str | None, Option(help="A suffix for the deployments' names, for several datasets on one server.")]


def runs(store: StoreUri = DEFAULT_STORE, as_json: Json = False) -> None:
    """List the runs with their scores, newest first."""
    from statistics import fmean

    from bearing_core.report.comparison import describe_settings
    from bearing_core.store.champions import champions
    from bearing_core.store.layout import open_store
    from bearing_core.store.runs import damaged_runs, finished_runs

    opened = open_store(store)
    reigning = champions(opened)
    listed: list[dict[str, Any]] = [
        {name: value for name, value in summary.items() if name in LISTED}
        | {
            "champion": any(champion.run_id == summary["run_id"] for champion in reigning),
            "out_of_fold_error": fmean(summary["out_of_fold"].values()) if summary["out_of_fold"] else None,
            "protocol": (summary["rul"] or {}).get("protocol"),
            "changes": describe_settings(summary["settings"]),
            "rmse": (summary["rul"] or {}).get("rmse"),
            "accuracy": (summary["diagnosis"] or {}).get("accuracy"),
        }
        for summary in finished_runs(opened)
    ]
    if len(listed) < len(opened.at("runs").names()):
        for problem in damaged_runs(opened):
            print(f"Left out: {problem}", file=sys.stderr)
    if as_json:
        print_json({"runs": listed, "champions": reigning})
        return
    print_table(
        [
            {
                "Run": run["run_id"],
                "Dataset": run["dataset"] + (" (simulated)" if run["simulated"] else ""),
                "Role": "champion" if run["champion"] else "",
                "Settings": run["changes"],
                "Protocol": run["protocol"] or NOTHING,
                "Out-of-fold error": number(run["out_of_fold_error"]),
                "RMSE": number(run["rmse"]),
                "Diagnosis": percent(run["accuracy"]),
                "Decision": f"{'promoted' if run['promoted'] else 'not promoted'}: {run['promotion_reason']}",
            }
            for run in listed
        ]
    )
    if not listed:
        print(f"{opened.uri} has no finished run.")


def promote(
    run_id: Annotated[str, Argument(help="A run from `bearing runs`.", metavar="ID")],
    store: StoreUri = DEFAULT_STORE,
    as_json: Json = False,
) -> None:
    """Make a run its dataset's champion, or roll back to it."""
    from bearing_core.retraining import promotion
    from bearing_core.store.layout import open_store

    champion = promotion.promote(open_store(store), run_id)
    if as_json:
        print_json(champion)
    else:
        print(f"Run {champion.run_id} is the champion for {champion.dataset}.")


def serve(
    data: Data,
    cron: Cron = NIGHTLY,
    monitor_cron: MonitorCron = EVERY_TEN_MINUTES,
    horizon_hours: Horizon = None,
    digest: Digest = None,
    port: Annotated[int, Option(min=1, max=65535, help="The Prefect UI's port, on loopback.")] = 4200,
    pages_port: Annotated[
        int | None, Option(min=1, max=65535, help="The pages' port. By default, the next after --port.")
    ] = None,
    name: Name = None,
    store: StoreUri = DEFAULT_STORE,
    config: Config = None,
    preset: Preset = "default",
    overrides: Overrides = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Serve the flows and the pages, with a Prefect server and UI unless PREFECT_API_URL names one."""
    from bearing_core import filesystem
    from bearing_core.operations.receivers import configured_receivers
    from bearing_core.operations.watchdog import Cron, Watched, watching
    from bearing_core.settings import load_settings
    from bearing_core.store.layout import Store
    from deployments.pages import pages_beside
    from deployments.service import Service
    from flows.credentials import LOGIN_FILE, chosen_login
    from flows.server import prefect_api, without_credentials

    settings = load_settings(preset=preset, config=config, overrides=overrides or ())
    data, store = filesystem.absolute(data), filesystem.absolute(store)
    service = Service(data, store, settings, cron, monitor_cron, horizon_hours, digest, workers, scheduler, name)
    check_inputs(data, store, settings, scheduler)
    home = _home(store)
    login = f"the value of {variable}" if (variable := chosen_login()) else f"the text in {home / LOGIN_FILE}"
    how = (
        ""
        if os.environ.get("PREFECT_API_URL")
        else f"\nLog in with {login}. Prefect's own commands take it in PREFECT_API_AUTH_STRING."
    )
    with (
        pages_beside(store, home, port=pages_port, otherwise=port + 1) as pages,
        prefect_api(home=home, port=port) as wait_for_server,
    ):
        from deployments import serving
        from deployments.edited import edited_monitor
        from flows.monitor import watchdog_receiver

        address = without_credentials(wait_for_server()).rstrip("/").removesuffix("/api")
        print(f"Serving retrain ({cron}), monitor ({monitor_cron}), mark and grid. Ctrl-C stops.", file=sys.stderr)
        print(f"Prefect UI: {address}{how}\nFleet page: {pages}", flush=True)
        watched, receivers = Watched(Store(store), data, Cron(monitor_cron)), configured_receivers()
        with watching(watched, [*receivers, watchdog_receiver(data)], edited=lambda: edited_monitor(service)):
            serving.serve(service)


def pages(
    data: Data,
    monitor_cron: Annotated[
        str, Option(metavar="EXPR", help="The schedule that the monitor should keep.")
    ] = EVERY_TEN_MINUTES,
    host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, Option(min=1, max=65535, help="The port to listen on.")] = 4201,
    store: StoreUri = DEFAULT_STORE,
) -> None:
    """Serve the pages, and give notice if the monitor stops. For a work pool or cron: `serve` does both itself."""
    import threading

    from bearing_core import filesystem
    from bearing_core.operations.receivers import configured_receivers
    from bearing_core.operations.serving import serve_pages
    from bearing_core.operations.watchdog import Cron, Watched, watching
    from bearing_core.store.layout import Store
    from deployments.pages import pages_key
    from deployments.service import check_cron

    check_cron(monitor_cron)
    # Neither is opened, since that they cannot be is something to give notice of.
    watched = Watched(Store(filesystem.absolute(store)), filesystem.absolute(data), Cron(monitor_cron))
    key, held = pages_key(_home(watched.store.uri))
    with serve_pages(watched.store, key, host=host, port=port), watching(watched, configured_receivers()):
        print(f"Fleet page: http://{host}:{port}/?key=KEY, where KEY is {held}", flush=True)
        threading.Event().wait()


def deploy(
    data: Data,
    pool: Annotated[str, Option(help="The process work pool. It is created if need be.")] = "bearing",
    cron: Cron = NIGHTLY,
    monitor_cron: MonitorCron = EVERY_TEN_MINUTES,
    horizon_hours: Horizon = None,
    digest: Digest = None,
    name: Name = None,
    store: StoreUri = DEFAULT_STORE,
    config: Config = None,
    preset: Preset = "default",
    overrides: Overrides = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Register the flows with a work pool of the server at PREFECT_API_URL."""
    from bearing_core import filesystem
    from bearing_core.settings import load_settings
    from deployments.service import Service
    from flows.server import prefect_api

    if not os.environ.get("PREFECT_API_URL"):
        raise InputError("set PREFECT_API_URL to the server that has the work pool, or use `bearing serve`")
    settings = load_settings(preset=preset, config=config, overrides=overrides or ())
    # The data is not opened: it may be uploaded later, or be visible only to the pool's workers.
    data, store = filesystem.absolute(data), filesystem.absolute(store)
    service = Service(data, store, settings, cron, monitor_cron, horizon_hours, digest, workers, scheduler, name)
    with prefect_api() as wait_for_server:
        from deployments import work_pool

        wait_for_server()
        print(f"Deployed to the pool {pool}: {', '.join(work_pool.deploy(service, pool))}")


def _home(store: str) -> Path:
    """Where the servers of a store keep their keys and history."""
    from bearing_core import filesystem
    from bearing_core.store.layout import slug

    return Path.home() / ".bearing-flows" / slug(store) if filesystem.is_remote(store) else Path(store, "prefect")
