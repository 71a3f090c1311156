"""Printing results. Users' text is never read as markup."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from bearing_core.domain.errors import InputError
from bearing_core.domain.state import BearingState
from bearing_core.report import wording

SHOWN_REJECTIONS = 5


def print_json(value: object) -> None:
    import pydantic_core

    sys.stdout.write(pydantic_core.to_json(value, indent=2, inf_nan_mode="null", ensure_ascii=True).decode() + "\n")


def print_table(rows: Sequence[wording.Row]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    if not rows:
        return
    table = Table(*(Column(title, overflow="fold") for title in rows[0]), box=box.SIMPLE_HEAD, collapse_padding=True)
    for row in rows:
        table.add_row(*row.values())
    # In a pipe or a log, a row stays on one line.
    Console(markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else 1000).print(table)


def print_lines(lines: Iterable[str]) -> None:
    for line in lines:
        print(line)


def print_fleet(summary: Mapping[str, Any]) -> None:
    """The bearings, most urgent first, and what a reader must know about the data."""
    print_table(wording.fleet_rows({name: BearingState(**state) for name, state in summary["bearings"].items()}))
    if summary["simulated"]:
        print(wording.SIMULATED)
    if count := sum(state["rejected"] for state in summary["bearings"].values()):
        listed = "." if not summary["rejected"] else ", such as:" if count > SHOWN_REJECTIONS else ":"
        print(f"{count:,} snapshot(s) were set aside{listed}")
        print_lines(f"  {each['source']}: {each['reason']}" for each in summary["rejected"][:SHOWN_REJECTIONS])


def print_run(summary: Mapping[str, Any]) -> None:
    """The closing table of a run."""
    if summary["rul"]:
        print_table(wording.rul_rows(summary["rul"]))
    if summary["diagnosis"]:
        print_table(wording.diagnosis_rows(summary["diagnosis"]))
    for table in (tables := summary.get("paper_tables", {})).values():
        print(table["title"])
        print_table(table["rows"])
    if tables:
        print(f"As CSV, Markdown and LaTeX: {summary['uri']}/tables")
    print_fleet(summary)
    print("Snapshots: " + ", ".join(f"{count:,} {kind}" for kind, count in summary["snapshots"].items()))
    print_lines(f"Stage {name}: {state}" for name, state in summary["stages"].items() if state != "done")
    verdict = "is the champion" if summary["promoted"] else "was not promoted"
    print(f"Run {summary['run_id']} {verdict}: {summary['promotion_reason']}")
    print(f"Report: {summary['report']}")


def check_report(location: str | None) -> None:
    # This also keeps a slip of the hand from overwriting a recording.
    if location is not None and not location.lower().endswith((".html", ".htm")):
        raise InputError(f"--report needs a file name that ends in .html, not {location}")


def write_report(location: str, page: bytes) -> str:
    from bearing_core import filesystem

    uri = filesystem.absolute(location)
    try:
        filesystem.write(uri, page)
    except OSError as error:
        raise InputError(f"cannot write {location}: {error.strerror or error}") from None
    return uri
