"""Run ids, finished runs and the scratch space of running ones."""

import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path
from typing import Any

import bearing_core
from bearing_core import storage
from bearing_core.errors import Damaged, InputError, StorageError
from bearing_core.store.codec import digest
from bearing_core.store.layout import Store

SUMMARY = "summary.json"
# Scratch space this old belongs to a run that was killed.
ABANDONED_AFTER = timedelta(days=7)

UNDECIDED = "the run ended before it was decided"

Summary = dict[str, Any]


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
        return run_folder(store, run_id).read_json(SUMMARY)
    except FileNotFoundError:
        raise InputError(f"{store.uri} has no finished run {run_id}; `bearing runs` lists them") from None


def finished_runs(store: Store) -> Iterator[Summary]:
    """Summaries, newest first. The summary is written last, so a folder without one is no run."""
    for run_id in reversed(store.at("runs").names()):
        with suppress(FileNotFoundError, NotADirectoryError, Damaged):
            yield store.read_json(f"runs/{run_id}/{SUMMARY}")


def inputs_key(*inputs: object) -> str:
    """Equal for two runs only if their listings, settings and code are."""
    return digest(_source_digest(), *inputs)


@contextmanager
def scratch_space(store: Store, run_id: str) -> Iterator[None]:
    """Remove what this run's tasks hand to each other when it ends, and what killed runs left long ago."""
    work = store.at("work")
    for name in work.names():
        if name < _stamp(datetime.now(UTC) - ABANDONED_AFTER):
            storage.remove(work.at(name).uri)
    try:
        yield
    except StorageError:
        raise  # tidying would only wait out the same outage again
    except BaseException:
        storage.remove(work.at(run_id).uri)
        raise
    storage.remove(work.at(run_id).uri)


def _stamp(moment: datetime) -> str:
    return moment.strftime("%Y%m%d-%H%M%S")


@cache
def _source_digest() -> str:
    return digest([path.read_text("utf-8") for path in sorted(Path(bearing_core.__file__).parent.rglob("*.py"))])
