"""What a run stores of its findings: the model, the summary and the tables."""

import platform
from collections.abc import Mapping, Sequence
from importlib.metadata import version

import pandas as pd

from bearing_core import __version__
from bearing_core.diagnosis.stack.results import Stack
from bearing_core.lives.plans import LifePlan
from bearing_core.monitoring.findings import Findings, summarise_fleet
from bearing_core.monitoring.outlook import Outlook
from bearing_core.recordings.dataset import DataFacts
from bearing_core.rul.kinds import network_revision
from bearing_core.rul.model import RulModel
from bearing_core.settings import Settings
from bearing_core.store.codec import digest
from bearing_core.store.models import Model
from bearing_core.store.runs import UNDECIDED, Summary

RECORDED_PACKAGES = (
    "numpy",
    "scipy",
    "pandas",
    "numba",
    "hmmlearn",
    "torch",
    "lightning",
    "prefect",
    "distributed",
)


def assemble_model(
    run_id: str,
    data: DataFacts,
    settings: Settings,
    plans: Sequence[LifePlan],
    *,
    fingerprints: Sequence[str],
    rul: RulModel | None,
    stack: Stack | None,
) -> Model:
    """A model with the record of how it was made."""
    plan, tables = plans[0], [each.trend.values for each in plans if each.trend and len(each.trend.values)]
    own = {"bearing-flows": __version__, "python": platform.python_version()}
    if revision := network_revision(settings.rul):
        own[f"network {settings.rul.network}"] = revision
    own |= {f"feature {name}": revision for name, revision in (plan.recipe.extra if plan.recipe else ())}
    return Model(
        run_id=run_id,
        dataset=data.name,
        simulated=data.simulated,
        data_fingerprint=digest(fingerprints),
        settings=settings,
        recipe=plan.recipe,
        columns=tuple(name for name in tables[0] if all(name in table for table in tables)) if tables else (),
        level_columns=plan.trend.level_columns if plan.trend else (),
        rul=rul,
        stack=stack,
        versions=own | {name: version(name) for name in RECORDED_PACKAGES},
    )


def summarise_run(findings: Findings, *, uri: str, computed: int, inputs_key: str) -> Summary:
    """A run's `summary.json`, as it stands before the promotion."""
    model, lives = findings.model, [outlook.history.life for outlook in findings.outlooks.values()]
    return {
        "run_id": model.run_id,
        "uri": uri,
        "report": f"{uri}/report.html",
        "promoted": False,
        "promotion_reason": UNDECIDED,
        "snapshots": {
            "computed": computed,
            "reused": sum(map(len, lives)) - computed,
            "rejected": sum(len(life.rejected) for life in lives),
        },
        "stages": findings.stages or {},
        **summarise_fleet(findings),
        "rul": findings.rul.scores if findings.rul else None,
        "diagnosis": findings.diagnosis.scores if findings.diagnosis else None,
        "out_of_fold": findings.rul.out_of_fold if findings.rul else {},
        "data": findings.data.uri,
        "data_fingerprint": model.data_fingerprint,
        "inputs_key": inputs_key,
        "settings": model.settings.model_dump(mode="json"),
        "versions": model.versions,
        "seconds": findings.seconds or {},
    }


def table_files(findings: Findings) -> dict[str, bytes]:
    """`health.parquet`, and `rul.parquet` if that stage ran."""
    tables = {"health.parquet": _health_table(findings.outlooks)}
    if findings.rul:
        tables["rul.parquet"] = findings.rul.table
    return {name: with_timestamps(table).to_parquet(index=False) for name, table in tables.items()}


def _health_table(outlooks: Mapping[str, Outlook]) -> pd.DataFrame:
    histories = {name: outlook.history for name, outlook in outlooks.items() if len(outlook.history.life)}
    tables = {name: pd.concat([history.life.clock, history.health], axis=1) for name, history in histories.items()}
    return pd.concat(tables, names=["bearing"]).reset_index("bearing").astype({"severity": "str", "status": "str"})


def with_timestamps(table: pd.DataFrame) -> pd.DataFrame:
    if "time" not in table:
        return table
    zoned = table["time"].str.contains(r"(?:Z|[+-]\d\d:\d\d)$", na=False).any()
    return table.assign(time=pd.to_datetime(table["time"], format="ISO8601", utc=zoned))
