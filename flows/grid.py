"""A grid of settings over the cluster."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from prefect import flow

from bearing_core import filesystem
from bearing_core.domain.errors import InputError
from bearing_core.domain.strict import parse_toml
from bearing_core.lives.plans import LifePlan, choose_recipe
from bearing_core.monitoring.fleet import open_fleet, with_absent
from bearing_core.monitoring.marks import plan_fleet
from bearing_core.recordings.dataset import Dataset
from bearing_core.report.leaderboard import render_leaderboard
from bearing_core.retraining.grid import (
    POINTS,
    Point,
    Score,
    expand_grid,
    leaderboard_csv,
    point_rows,
    rank,
    settings_toml,
)
from bearing_core.rul.kinds import network_revision
from bearing_core.settings import Settings, flatten, read_toml
from bearing_core.store.codec import digest, to_json
from bearing_core.store.layout import open_store
from bearing_core.store.runs import inputs_key, new_run_id, scratch_space
from flows import artifacts
from flows.cluster import Cluster, open_cluster
from flows.parameters import DEFAULT_SETTINGS, Data, Scheduler, StoreUri, Workers, located
from flows.progress import Progress
from flows.stages import files_to_reach, run_features, submit_health
from tasks.fleet import Fleet
from tasks.grid import count_computed, score_point


@dataclass(frozen=True)
class Job:
    """A point that has no stored score."""

    fleet: Fleet
    settings: Settings
    key: str


@flow(name="grid", persist_result=False)
def search_grid(
    data: Data,
    store: StoreUri,
    grid: str = "",
    settings: Settings = DEFAULT_SETTINGS,
    workers: Workers = None,
    scheduler: Scheduler = None,
    values: str = "",
) -> dict[str, Any]:
    """Score every combination of settings on training bearings, and rank them. Finished points are reused.

    Args:
        grid: The path or s3:// URI of a TOML file of such lines.
        values: A line for each setting to vary, like: rul.hidden = [4, 8]
        settings: The settings that the grid does not vary.
    """
    progress, run_id = Progress(), new_run_id()
    axes = flatten(read_toml(located(grid)) if grid else {}) | flatten(parse_toml(values.encode(), source="values"))
    points = expand_grid(axes, settings)
    with_diagnosis = any(key.startswith("diagnosis.") for key in points[0].values)
    dataset = open_fleet(data, store, check=True)
    results = open_store(store, create=True)
    scores, jobs, plans = _plan(points, with_absent(results, dataset), Fleet(results.uri, run_id, 0), with_diagnosis)
    reused, computed = sum(score.error is None for score in scores.values()), 0
    if jobs:
        needs = files_to_reach(results, next(iter(plans.values())))
        with (
            scratch_space(results, run_id),
            open_cluster(progress, workers=workers, scheduler=scheduler, needs=needs) as cluster,
        ):
            trained, computed = _train(cluster, jobs, plans, with_diagnosis)
        scores |= trained

    each_point = point_rows(points, [scores[position] for position in range(len(points))])
    rows = rank(each_point)
    best, folder = points[rows[0]["point"]].settings, results.at(f"grids/{run_id}")
    if rows[0]["error"] or best is None:
        raise InputError(f"every point of the grid failed, the first with: {rows[0]['error']}")
    failed = sum(row["error"] is not None for row in each_point)
    summary = {
        "grid_id": run_id,
        "uri": folder.uri,
        "dataset": dataset.name,
        "simulated": dataset.simulated,
        "snapshots": {"computed": computed},
        "points": {
            "total": len(points),
            "trained": len(points) - reused - failed,
            "reused": reused,
            "failed": failed,
        },
        "best": rows[0]["values"],
        "best_config": f"{folder.uri}/best.toml",
        "plot": f"{folder.uri}/leaderboard.html",
        "leaderboard": rows,
    }
    files = {"leaderboard.csv": leaderboard_csv(rows), "leaderboard.html": render_leaderboard(summary)}
    files["points.csv"] = leaderboard_csv(each_point)
    filesystem.write_folder(folder.uri, files | {"best.toml": settings_toml(best), "summary.json": to_json(summary)})
    artifacts.publish_grid(results, summary)
    return summary


def _plan(
    points: list[Point], dataset: Dataset, fleet: Fleet, with_diagnosis: bool
) -> tuple[dict[int, Score], dict[int, Job], dict[str, list[LifePlan]]]:
    """By point, the scores that are known and the jobs for the rest; and the lives of each recipe."""
    scores, jobs, plans, data_keys = {}, {}, {}, {}
    finished = fleet.store.at(POINTS)
    stored = set(finished.names())
    for position, point in enumerate(points):
        if point.settings is None:
            scores[position] = Score(error=point.error)
            continue
        try:
            recipe = choose_recipe(dataset, point.settings)
        except InputError as error:
            scores[position] = Score(error=str(error))
            continue
        features_key = digest(recipe)
        if features_key not in plans:
            plans[features_key] = plan_fleet(fleet.store, dataset, recipe, ended=True)
            data_keys[features_key] = digest(plans[features_key])
        key = inputs_key(data_keys[features_key], point.settings, network_revision(point.settings.rul), with_diagnosis)
        if key in stored and (score := finished.recall(key, Score)):
            scores[position] = score
            continue
        shared = replace(
            fleet,
            size=len(plans[features_key]),
            features_key=features_key,
            health_key=digest(point.settings.health, point.settings.seed),
        )
        jobs[position] = Job(shared, point.settings, key)
    return scores, jobs, plans


def _train(
    cluster: Cluster, jobs: Mapping[int, Job], plans: Mapping[str, list[LifePlan]], with_diagnosis: bool
) -> tuple[dict[int, Score], int]:
    """The jobs' scores, and how many snapshots were decomposed. Features and health are made once each."""
    by_recipe = {job.fleet.features_key: job.fleet for job in jobs.values()}
    scores: dict[int, Score] = {}
    for features_key, fleet in list(by_recipe.items()):
        try:
            run_features(cluster, fleet, plans[features_key])
        except InputError as error:
            del by_recipe[features_key]
            scores |= {n: Score(error=str(error)) for n, job in jobs.items() if job.fleet.features_key == features_key}
    ready = {position: job for position, job in jobs.items() if position not in scores}
    by_health = {job.fleet: job.settings for job in ready.values()}
    cluster.gather("health", [future for shared in by_health.items() for future in submit_health(cluster, *shared)])
    computed = sum(cluster.submit(count_computed, fleet=fleet).result() for fleet in by_recipe.values())
    futures = [cluster.submit(score_point, **vars(job), with_diagnosis=with_diagnosis) for job in ready.values()]
    return scores | dict(zip(ready, cluster.gather("points", futures), strict=True)), computed
