"""Commands that run a flow to its end."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

from typer import Option

from bearing_cli.options import (
    DEFAULT_STORE,
    Config,
    Data,
    Json,
    Overrides,
    Preset,
    Scheduler,
    StoreUri,
    Workers,
)
from bearing_cli.output import print_json, print_run, print_table
from bearing_core.report.wording import SIMULATED, leaderboard_rows

if TYPE_CHECKING:
    from bearing_core.settings import Settings

DEMO_FOLDER = "bearing-demo"
SHOWN_POINTS = 10


def demo(
    store: StoreUri = DEFAULT_STORE,
    config: Config = None,
    preset: Preset = "default",
    overrides: Overrides = None,
    workers: Workers = None,
    as_json: Json = False,
) -> None:
    """Simulate a small plant and 15 finished lives in ./bearing-demo, run everything, and say where the report is."""
    from bearing_core.operations.cycle import run_cycle
    from bearing_core.operations.monitor import announce
    from bearing_core.settings import load_settings
    from bearing_core.simulation.rig import simulate

    load_settings(preset=preset, config=config, overrides=overrides or ())
    print(f"Simulating a plant and 15 finished lives in ./{DEMO_FOLDER}", file=sys.stderr)
    simulate(DEMO_FOLDER, plant=True)
    run(DEMO_FOLDER, store, config, preset, overrides, workers, None, as_json)
    page = announce(run_cycle(DEMO_FOLDER, store, workers=workers), [], digest_at=None)["page"]
    print(f"Fleet page: {page}", file=sys.stderr if as_json else sys.stdout)


def run(
    data: Data,
    store: StoreUri = DEFAULT_STORE,
    config: Config = None,
    preset: Preset = "default",
    overrides: Overrides = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    as_json: Json = False,
) -> None:
    """Features, health, remaining life and diagnosis; then the report and the promotion."""
    from bearing_core.settings import load_settings

    settings = load_settings(preset=preset, config=config, overrides=overrides or ())
    data, store = check_inputs(data, store, settings, scheduler)
    with _quiet_prefect(scheduler) as wait_for_server:
        from flows.retrain import retrain

        wait_for_server()
        summary = retrain(data, store, settings, workers=workers, scheduler=scheduler)
    (print_json if as_json else print_run)(summary)


def grid(
    data: Data,
    grid_file: Annotated[str, Option("--grid", metavar="FILE", help="TOML: a list of values for each setting.")],
    store: StoreUri = DEFAULT_STORE,
    config: Config = None,
    preset: Preset = "default",
    overrides: Overrides = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    as_json: Json = False,
) -> None:
    """Score every combination of settings on training bearings. Run it again to resume."""
    from bearing_core import filesystem
    from bearing_core.retraining.grid import expand_grid
    from bearing_core.settings import load_settings, read_toml

    settings = load_settings(preset=preset, config=config, overrides=overrides or ())
    expand_grid(read_toml(grid_file), settings)
    data, store = check_inputs(data, store, settings, scheduler)
    with _quiet_prefect(scheduler) as wait_for_server:
        from flows.grid import search_grid

        wait_for_server()
        summary = search_grid(data, store, filesystem.absolute(grid_file), settings, workers, scheduler)
    if as_json:
        print_json(summary)
        return
    rows = summary["leaderboard"]
    print_table(
        leaderboard_rows(rows[:SHOWN_POINTS] + [row for row in rows[SHOWN_POINTS:] if row["error"]][:SHOWN_POINTS])
    )
    if summary["simulated"]:
        print(SIMULATED)
    print("Points: " + ", ".join(f"{count} {kind}" for kind, count in summary["points"].items()))
    print(f"Leaderboard and plot: {summary['plot']}\nBest settings, for --config: {summary['best_config']}")


def check_inputs(data: str, store: str, settings: "Settings", scheduler: str | None) -> tuple[str, str]:
    """Refuse what is wrong before any server starts. Returns both locations, made absolute."""
    from bearing_core import filesystem
    from bearing_core.lives.plans import choose_recipe
    from bearing_core.monitoring.fleet import open_fleet
    from bearing_core.store.layout import open_store

    choose_recipe(open_fleet(data, store, check=True), settings)
    if settings.eemd.device == "cuda" and not scheduler:
        from bearing_core.signals.cuda import require_gpu

        require_gpu()
    return filesystem.absolute(data), open_store(store, create=True).uri


@contextmanager
def _quiet_prefect(scheduler: str | None) -> Iterator[Callable[[], str]]:
    """A Prefect API whose logs go to the server, not to a terminal that has a progress bar."""
    from flows.server import flush_records, prefect_api
    from flows.worker_template import start_template

    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
    with prefect_api() as wait:
        if not scheduler:
            start_template()
        try:
            yield wait
        finally:
            flush_records()
