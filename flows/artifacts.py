"""What a run shows in the Prefect UI. Users' text that Markdown would interpret goes into code spans."""

import base64
import re
from collections.abc import Mapping
from typing import Any

from prefect.artifacts import (
    create_image_artifact,
    create_link_artifact,
    create_markdown_artifact,
    create_table_artifact,
)

from bearing_core import filesystem
from bearing_core.domain.state import BearingState
from bearing_core.operations.serving import page_link
from bearing_core.report import wording
from bearing_core.store.layout import Store, slug
from bearing_core.store.runs import Summary

SHOWN_ROWS = 500
MARKDOWN = re.compile(r"[*`~\[<>&#|\\@\n]|\b_|_\b|://|www\.|^\s|^([-+]|\d+[.)])\s|^[-=]+$")


def publish_run(store: Store, summary: Summary) -> None:
    """The fleet, the scores, the health picture and where the report is."""
    dataset, caveat = summary["dataset"], f" {wording.SIMULATED}" if summary["simulated"] else ""
    publish_fleet(dataset, {name: BearingState(**state) for name, state in summary["bearings"].items()})
    if summary["rul"]:
        _table(
            dataset,
            "remaining-life",
            wording.rul_rows(summary["rul"]),
            f"Scores on held-out bearings.{caveat}",
        )
    if summary["diagnosis"]:
        _table(
            dataset,
            "diagnosis",
            wording.diagnosis_rows(summary["diagnosis"]),
            f"Scores on test inputs.{caveat}",
        )
    picture = base64.b64encode(filesystem.read(f"{summary['uri']}/health.svg")).decode()
    create_image_artifact(f"data:image/svg+xml;base64,{picture}", _key(dataset, "health"), "Health of each bearing")
    facts = {
        "Report": summary["report"],
        "Promoted" if summary["promoted"] else "Not promoted": summary["promotion_reason"],
        **{f"Stage {name}": state for name, state in summary["stages"].items()},
    }
    _note(dataset, "report", f"Run {summary['run_id']}.{caveat}", facts)
    publish_link(dataset, "report-page", "Report", store, summary["report"])


def publish_unchanged(store: Store, last: Summary) -> None:
    _note(last["dataset"], "report", f"Unchanged since run {last['run_id']}.", {"Report": last["report"]})
    publish_link(last["dataset"], "report-page", "Report", store, last["report"])


def publish_fleet(dataset: str, states: Mapping[str, BearingState]) -> None:
    _table(dataset, "fleet", wording.fleet_rows(states), "The fleet, most urgent bearing first")


def publish_grid(store: Store, summary: Mapping[str, Any]) -> None:
    rows = wording.leaderboard_rows(summary["leaderboard"])
    _table(summary["dataset"], "leaderboard", rows, "Out-of-fold scores on training bearings, best first")
    facts = {"Best settings": summary["best_config"], "Plot": summary["plot"]}
    _note(summary["dataset"], "grid", f"Grid {summary['grid_id']}.", facts)
    publish_link(summary["dataset"], "leaderboard-page", "Leaderboard", store, summary["plot"])


def publish_link(dataset: str, kind: str, title: str, store: Store, uri: str) -> None:
    """A link that opens the page, where the store is served."""
    if (link := page_link(store, uri, with_key=True)) != uri:
        create_link_artifact(link, title, _key(dataset, kind), title)


def _table(dataset: str, kind: str, rows: list[wording.Row], description: str) -> None:
    # The UI reads each cell as Markdown.
    shown = [
        {title: code_span(cell) if MARKDOWN.search(cell) else cell for title, cell in row.items()}
        for row in rows[:SHOWN_ROWS]
    ]
    create_table_artifact(shown, _key(dataset, kind), description)


def _note(dataset: str, kind: str, heading: str, facts: Mapping[str, str]) -> None:
    lines = [heading, "", *(f"- {name}: {code_span(value)}" for name, value in facts.items())]
    create_markdown_artifact("\n".join(lines), _key(dataset, kind), heading)


def code_span(text: str) -> str:
    """Markdown that shows `text` literally: a fence longer than any run of backticks in it."""
    fence = "`" * (text.count("`") + 1)
    return f"{fence} {' '.join(text.splitlines())} {fence}"


def _key(dataset: str, kind: str) -> str:
    return f"{kind}-{slug(dataset)}"
