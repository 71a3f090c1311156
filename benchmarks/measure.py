"""Timing calls and commands, and saying on what."""

import json
import math
import os
import platform
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil
from llvmlite import binding
from numba import config

from bearing_core.signals.lanes import LANES

BEARING = str(Path(sys.executable).parent / "bearing")


@dataclass(frozen=True)
class Timed:
    """One run of the command."""

    seconds: float
    driver_gb: float
    largest_gb: float
    """The peak memory of the largest process."""
    output: dict[str, Any]


def print_hardware() -> None:
    cpu = config.CPU_NAME or binding.get_host_cpu_name()
    print(f"{platform.machine()} {cpu}, {os.cpu_count()} cores, {LANES} lanes, Python {platform.python_version()}\n")


def best_seconds(call: Callable[[], object], repeats: int) -> float:
    """The least time that a call takes. With several repeats, the first pays for compiling."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return min(times)


def best_in_turns(
    calls: Sequence[Callable[[], object]], turns: int, clock: Callable[[], float] = time.process_time
) -> list[float]:
    """The least time of each call. They take turns, so that a change in the machine's load reaches them all."""
    best = [math.inf] * len(calls)
    for _ in range(turns):
        for position, call in enumerate(calls):
            start = clock()
            call()
            best[position] = min(best[position], clock() - start)
    return best


def run_command(*arguments: object, env: dict[str, str] | None = None) -> Timed:
    """Run `bearing ... --json`."""
    return run_program([BEARING, *map(str, arguments), "--json"], env=env)


def run_program(command: Sequence[str], *, env: dict[str, str] | None = None) -> Timed:
    """Run a program that prints JSON."""
    peaks: dict[int, int] = {}
    with (
        tempfile.TemporaryFile() as output,
        tempfile.TemporaryFile() as errors,
        tempfile.TemporaryDirectory() as folder,
    ):
        start = time.perf_counter()
        process = psutil.Popen(command, stdout=output, stderr=errors, cwd=folder, env=os.environ | (env or {}))
        status = None
        while status is None:
            with suppress(psutil.Error):
                for each in (process, *process.children(recursive=True)):
                    peaks[each.pid] = max(peaks.get(each.pid, 0), each.memory_info().rss)
            with suppress(psutil.TimeoutExpired):
                status = process.wait(0.5)
        seconds = time.perf_counter() - start
        output.seek(0)
        errors.seek(0)
        if status:
            raise subprocess.SubprocessError(errors.read().decode())
        return Timed(seconds, peaks[process.pid] / 1e9, max(peaks.values()) / 1e9, json.load(output))


def time_command(label: str, *arguments: object, env: dict[str, str] | None = None) -> Timed:
    """`run_command`, and print its time, its stages and its memory."""
    timed = run_command(*arguments, env=env)
    line = f"{label:52}{timed.seconds:8.1f} s"
    if stages := timed.output.get("seconds"):
        rest = ", ".join(f"{name} {spent:.1f}" for name, spent in stages.items())
        line += f"  ({rest}; driver {timed.driver_gb:.2f} GB, largest process {timed.largest_gb:.2f} GB)"
    print(line, flush=True)
    return timed
