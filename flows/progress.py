"""A flow's progress, on standard error and as Prefect artifacts, and how long each stage took."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

import rich.progress
from prefect.artifacts import create_progress_artifact, update_progress_artifact
from rich.console import Console

# How often the artifact is updated, and a line is written where there is no terminal.
ARTIFACT_SECONDS, LINE_SECONDS = 2, 20


class Progress:
    """Shows one stage at a time."""

    def __init__(self) -> None:
        self.seconds: dict[str, float] = {}
        self._console = Console(stderr=True, highlight=False)
        self._mark = time.monotonic()

    def lap(self, name: str) -> None:
        """Charge the time since the last lap to `name`."""
        now = time.monotonic()
        self.seconds[name] = round(self.seconds.get(name, 0) + now - self._mark, 2)
        self._mark = now

    @contextmanager
    def stage(self, name: str, *, total: float) -> Iterator[Callable[[float], None]]:
        """Yields a function that advances the stage by an amount of its total."""
        artifact = create_progress_artifact(0, description=name.capitalize())
        bar = rich.progress.Progress(
            *rich.progress.Progress.get_default_columns(),
            "left",
            console=self._console,
            transient=True,
            speed_estimate_period=600,
            disable=not self._console.is_terminal,
        )
        row = bar.add_task(name, total=total)
        updated = written = time.monotonic()

        def advance(amount: float) -> None:
            nonlocal updated, written
            bar.advance(row, amount)
            now, shown = time.monotonic(), bar.tasks[0]
            if now - updated > ARTIFACT_SECONDS:
                update_progress_artifact(artifact, shown.percentage)  # type: ignore[arg-type]
                updated = now
            if bar.disable and now - written > LINE_SECONDS and shown.time_remaining:
                self._console.print(f"{name}: {shown.percentage:.0f}%, {timedelta(seconds=shown.time_remaining)} left")
                written = now

        with bar:
            yield advance
        update_progress_artifact(artifact, 100)  # type: ignore[arg-type]
        self.lap(name)
        self._console.print(f"{name}: done in {self.seconds[name]:.1f} s")
