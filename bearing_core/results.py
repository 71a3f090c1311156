"""What a run found, and the summary and tables that it stores."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

import pandas as pd

from bearing_core.diagnosis.results import DiagnosisResult
from bearing_core.facts import DataFacts
from bearing_core.rul.result import RulResult
from bearing_core.state import Outlook
from bearing_core.store.models import Model
from bearing_core.store.runs import UNDECIDED

LISTED_REJECTIONS = 1000


@dataclass(frozen=True)
class Findings:
    """A model's view of a fleet. The fields after `outlooks` come only from a training run."""

    data: DataFacts
    model: Model
    outlooks: dict[str, Outlook]
    stages: dict[str, str] | None = None
    """By stage, `done` or `skipped: <reason>`."""
    rul: RulResult | None = None
    diagnosis: DiagnosisResult | None = None
    seconds: dict[str, float] | None = None


def summarise_fleet(findings: Findings) -> dict[str, Any]:
    """What `bearing predict --json` prints, and a run's summary holds."""
    rejected = [
        {"bearing": name, **asdict(rejection)}
        for name, outlook in findings.outlooks.items()
        for rejection in outlook.history.life.rejected
    ]
    return {
        "dataset": findings.data.name,
        "simulated": findings.data.simulated,
        "bearings": {name: outlook.state for name, outlook in findings.outlooks.items()},
        "rejected": rejected[:LISTED_REJECTIONS],
        "notes": list(findings.data.notes),
    }


def summarise_run(findings: Findings, *, uri: str, computed: int, inputs_key: str) -> dict[str, Any]:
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
        "stages": findings.stages,
        **summarise_fleet(findings),
        "rul": findings.rul and findings.rul.scores,
        "diagnosis": findings.diagnosis and findings.diagnosis.scores,
        "out_of_fold": findings.rul.out_of_fold if findings.rul else {},
        "data": findings.data.uri,
        "data_fingerprint": model.data_fingerprint,
        "inputs_key": inputs_key,
        "settings": model.settings.model_dump(mode="json"),
        "versions": model.versions,
        "seconds": findings.seconds,
    }


def table_files(findings: Findings) -> dict[str, bytes]:
    """`health.parquet`, and `rul.parquet` if that stage ran."""
    tables = {"health.parquet": _health_table(findings.outlooks)}
    if findings.rul:
        tables["rul.parquet"] = findings.rul.table
    return {name: _with_timestamps(table).to_parquet(index=False) for name, table in tables.items()}


def _health_table(outlooks: Mapping[str, Outlook]) -> pd.DataFrame:
    histories = {name: outlook.history for name, outlook in outlooks.items() if len(outlook.history.life)}
    tables = {name: pd.concat([history.life.clock, history.health], axis=1) for name, history in histories.items()}
    return pd.concat(tables, names=["bearing"]).reset_index("bearing")


def _with_timestamps(table: pd.DataFrame) -> pd.DataFrame:
    if "time" not in table:
        return table
    zoned = table["time"].str.contains(r"(?:Z|[+-]\d\d:\d\d)$", na=False).any()
    return table.assign(time=pd.to_datetime(table["time"], format="ISO8601", utc=zoned))
