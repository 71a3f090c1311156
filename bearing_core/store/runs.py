"""Run ids, finished runs and the scratch space of running ones."""

import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path
from typing import Any, NotRequired, TypedDict, cast

import bearing_core
from bearing_core import filesystem
from bearing_core.domain.errors import Damaged, InputError, StorageError
from bearing_core.store.codec import digest
from bearing_core.store.layout import Store

SUMMARY = "summary.json"
# Scratch space this old belongs to a run that was killed.
ABANDONED_AFTER = timedelta(days=7)

UNDECIDED = "the run ended before it was decided"


class FleetSummary(TypedDict):
    """What `bearing predict --json` prints of a fleet."""

    dataset: str
    simulated: bool
    bearings: dict[str, dict[str, Any]]
    """Each one's `BearingState`, with the fields that the release which wrote it had."""
    rejected: list[dict[str, Any]]
    notes: list[str]


class Summary(FleetSummary):
    """The stored form of `summary.json`."""

    run_id: str
    uri: str
    report: str
    promoted: bool
    promotion_reason: str
    snapshots: dict[str, int]
    stages: dict[str, str]
    rul: dict[str, Any] | None
    diagnosis: dict[str, Any] | None
    out_of_fold: dict[str, float]
    data: str
    data_fingerprint: str
    inputs_key: str
    settings: dict[str, Any]
    versions: dict[str, str]
    seconds: dict[str, float]
    paper_tables: NotRequired[dict[str, dict[str, Any]]]
    """By file name, each one's `title` and `rows`."""


def new_run_id() -> str:
    """Unique, and sorting by the time in UTC."""
    return f"{_stamp(datetime.now(UTC))}-{secrets.token_hex(3)}"


def run_folder(store: Store, run_id: str) -> Store:
    if not re.fullmatch(r"\d{8}-\d{6}-[0-9a-f]{6}", run_id):
        raise InputError(f"'{run_id}' is not a run id; `bearing runs` lists them")
    return store.at(f"runs/{run_id}")


def read_summary(store: Store, run_id: str) -> Summary:
    """A finished run's summary."""
    try:
        return _read_summary(run_folder(store, run_id))
    except FileNotFoundError:
        raise InputError(f"{store.uri} has no finished run {run_id}; `bearing runs` lists them") from None


def finished_runs(store: Store) -> Iterator[Summary]:
    """Summaries, newest first. The summary is written last, so a folder without one is no run."""
    for run_id in reversed(store.at("runs").names()):
        with suppress(FileNotFoundError, NotADirectoryError, Damaged):
            yield _read_summary(store.at(f"runs/{run_id}"))


def damaged_runs(store: Store) -> Iterator[str]:
    """What is wrong with each summary that `finished_runs` passes over."""
    for run_id in store.at("runs").names():
        try:
            with suppress(FileNotFoundError, NotADirectoryError):
                _read_summary(store.at(f"runs/{run_id}"))
        except Damaged as error:
            yield str(error)


def inputs_key(*inputs: object) -> str:
    """Equal for two runs only if their listings, settings and code are."""
    return digest(_source_digest(), *inputs)


@contextmanager
def scratch_space(store: Store, run_id: str) -> Iterator[None]:
    """Remove what this run's tasks hand to each other when it ends, and what killed runs left long ago."""
    work = store.at("work")
    for name in work.names():
        if name < _stamp(datetime.now(UTC) - ABANDONED_AFTER):
            filesystem.remove(work.at(name).uri)
    try:
        yield
    except StorageError:
        raise  # tidying would only wait out the same outage again
    except BaseException:
        filesystem.remove(work.at(run_id).uri)
        raise
    filesystem.remove(work.at(run_id).uri)


def _read_summary(folder: Store) -> Summary:
    document = folder.read_json(SUMMARY)
    if missing := sorted(Summary.__required_keys__ - document.keys()):
        raise Damaged(f"{folder.uri}/{SUMMARY} is damaged: it lacks {', '.join(missing)}")
    if not folder.uri.endswith(f"/{document['run_id']}"):
        raise Damaged(f"{folder.uri}/{SUMMARY} is damaged: it names another run")
    # What a promotion reads of each stage that was scored.
    rul, diagnosis = document["rul"], document["diagnosis"]
    if (rul and "protocol" not in rul) or (
        diagnosis
        and not (
            {"classes", "out_of_fold_accuracy"} <= diagnosis.keys()
            and "split" in document["settings"].get("diagnosis", ())
        )
    ):
        raise Damaged(f"{folder.uri}/{SUMMARY} is damaged: it lacks a part of its scores")
    return cast(Summary, document)


def _stamp(moment: datetime) -> str:
    return moment.strftime("%Y%m%d-%H%M%S")


@cache
def _source_digest() -> str:
    return digest([path.read_text("utf-8") for path in sorted(Path(bearing_core.__file__).parent.rglob("*.py"))])
