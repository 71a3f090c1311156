"""From recordings to a model, a report and perhaps a new champion."""

from functools import partial

from prefect import flow, get_run_logger

from bearing_core.diagnosis.stack.trials import LEARNERS
from bearing_core.lives.plans import choose_recipe
from bearing_core.monitoring.fleet import open_fleet, with_absent
from bearing_core.monitoring.marks import plan_fleet
from bearing_core.recordings.dataset import DataFacts
from bearing_core.rul.kinds import network_revision
from bearing_core.settings import Settings
from bearing_core.store.champions import champion_of
from bearing_core.store.layout import Store, open_store
from bearing_core.store.runs import UNDECIDED, Summary, finished_runs, inputs_key, new_run_id, scratch_space
from flows import artifacts
from flows.cluster import Cluster, open_cluster
from flows.parameters import DEFAULT_SETTINGS, Data, Scheduler, StoreUri, Workers
from flows.progress import Progress
from flows.stages import deal, files_to_reach, run_features, submit_health
from tasks.diagnosis import fit_base_learners, plan_diagnosis, repeat_diagnosis, stack_learners
from tasks.fleet import Fleet
from tasks.publishing import promote_model, publish_run
from tasks.remaining_life import plan_remaining_life, score_remaining_life, train_network


@flow(persist_result=False)
def retrain(
    data: Data,
    store: StoreUri,
    settings: Settings = DEFAULT_SETTINGS,
    skip_unchanged: bool = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> Summary:
    """Features, health, remaining life and diagnosis; then the report and the promotion.

    Args:
        settings: Every setting of the run.
        skip_unchanged: Do nothing if the dataset's last run had the same data, settings and code.
    """
    progress = Progress()
    dataset = open_fleet(data, store, check=True)
    recipe, opened, facts = choose_recipe(dataset, settings), open_store(store, create=True), DataFacts.of(dataset)
    plans = plan_fleet(opened, with_absent(opened, dataset), recipe, ended=True)
    key = inputs_key(facts, plans, settings, network_revision(settings.rul))
    champion = champion_of(opened, facts.name, simulated=facts.simulated)
    if skip_unchanged and champion and (last := _last_run(opened, facts)) and last["inputs_key"] == key:
        get_run_logger().info("Data and settings are unchanged since run %s.", last["run_id"])
        artifacts.publish_unchanged(opened, last)
        return last

    fleet = Fleet(opened.uri, new_run_id(), len(plans))
    with (
        scratch_space(opened, fleet.run_id),
        open_cluster(progress, workers=workers, scheduler=scheduler, needs=files_to_reach(opened, plans)) as cluster,
    ):
        progress.lap("start")
        run_features(cluster, fleet, plans)
        cluster.gather("health", submit_health(cluster, fleet, settings))
        stages = {"health": "done", **_train_models(cluster, fleet, settings)}
        published = cluster.submit(
            publish_run,
            fleet=fleet,
            data=facts,
            settings=settings,
            stages=stages,
            seconds=progress.seconds,
            inputs_key=key,
        )
        cluster.gather("report", [published])
        summary = cluster.submit(promote_model, fleet=fleet, champion=champion, settings=settings.promotion).result()
    artifacts.publish_run(opened, summary)
    return summary


def _train_models(cluster: Cluster, fleet: Fleet, settings: Settings) -> dict[str, str]:
    """Run both branches at the same time, and return how each ended."""
    submit = partial(cluster.submit, fleet=fleet, settings=settings)
    rul, diagnosis = (future.result() for future in [submit(plan_remaining_life), submit(plan_diagnosis)])
    futures = [submit(train_network, network=network, name=name) for network, name in rul.jobs.items()]
    if not rul.skipped:
        futures += [submit(score_remaining_life, after=[*futures])]
    for repeat, name in reversed(diagnosis.jobs.items()):
        if repeat:
            futures += [submit(repeat_diagnosis, repeat=repeat, name=name)]
        else:  # its small tasks come last, and fill the gaps
            batches = deal(LEARNERS, most=cluster.threads)
            fitted = [cluster.submit(fit_base_learners, fleet=fleet, learners=batch) for batch in batches]
            futures += [*fitted, submit(stack_learners, name=name, after=fitted)]
    cluster.gather("models", futures)
    return {"rul": rul.outcome, "diagnosis": diagnosis.outcome}


def _last_run(store: Store, data: DataFacts) -> Summary | None:
    decided = (run for run in finished_runs(store) if run["promotion_reason"] != UNDECIDED)
    return next((run for run in decided if run["dataset"] == data.name), None)
