"""A small simulated fleet, and the installed command run as a user would run it."""

import json
import os
import signal
import subprocess
import sys
import time
import uuid
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
import tomli_w

from bearing_core.domain.bearing import Geometry
from bearing_core.simulation.waveform import simulate_snapshot

BIN = Path(sys.executable).parent
GEOMETRY = Geometry(balls=8, ball_diameter=7.92, pitch_diameter=34.55)
RATE = 8192
QUICK = {"eemd.trials": 4, "rul.steps": 10, "rul.seeds": 1, "diagnosis.repeats": 1, "diagnosis.inputs_per_class": 60}
MARKUP_NAME = "<script>alert(1)</script>"
# id, fault, split, snapshots
LIVES = (
    ("outer-a", "outer", "train", 44),
    ("outer-b", "outer", "train", 50),
    ("inner-a", "inner", "train", 46),
    ("inner-b", "inner", "train", 52),
    (MARKUP_NAME, "outer", "test", 48),
    ("../../inner-c", "inner", "test", 47),
)
SNAPSHOTS = sum(life[-1] for life in LIVES)
ONSET = 30


def options(settings=QUICK):
    return [part for key, value in settings.items() for part in ("--set", f"{key}={value}")]


def write_snapshot(path, *, fault="outer", severity=0.0, seed=0, points=4096):
    waveform = simulate_snapshot(
        geometry=GEOMETRY, shaft_hz=35, sample_rate=RATE, points=points, faults={fault: severity}, seed=seed
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    np.save(path, waveform[0])


def describe(folder, bearings, **keys):
    shared = {
        "name": "hall",
        "sample_rate": RATE,
        "interval_seconds": 60,
        "rpm": 2100,
        "geometry": GEOMETRY.model_dump(),
    }
    (folder / "dataset.toml").write_text(tomli_w.dumps({**shared, **keys, "bearing": bearings}))
    return folder


def write_fleet(folder):
    """Six lives that are healthy for ONSET snapshots and then wear until they fail."""
    entries = []
    for index, (name, fault, split, count) in enumerate(LIVES):
        for number in range(1, count + 1):
            worn = (number - ONSET) / (count - ONSET)
            severity = 0.4 + 2 * worn if worn > 0 else 0
            write_snapshot(folder / f"{index}/{number}.npy", fault=fault, severity=severity, seed=1000 * index + number)
        entries.append({"id": name, "files": f"{index}/*.npy", "fault": fault, "split": split, "life": "failed"})
    return describe(folder, entries)


class Process:
    """A program that is started here, and whatever it starts in turn."""

    def __init__(self, *command, env=None, cwd=None, log=None):
        self.tag = uuid.uuid4().hex
        output = log.open("w") if log else subprocess.PIPE
        self.popen = subprocess.Popen(
            list(map(str, command)),
            env={**os.environ, **(env or {}), "BEARING_TEST_TAG": self.tag},
            cwd=cwd,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            text=True,
            start_new_session=True,
            # A shell ignores Ctrl-C in its background jobs, and children would inherit that.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        if log:
            output.close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.family():
            with suppress(psutil.Error):
                process.kill()
        self.popen.wait()

    def family(self):
        """It and its descendants that still run, even those that it has left behind."""
        running = psutil.process_iter(["environ"])
        return [each for each in running if (each.info["environ"] or {}).get("BEARING_TEST_TAG") == self.tag]

    def finish(self, status=0):
        self.out, self.err = self.popen.communicate(timeout=550)
        assert self.popen.returncode == status, self.err
        return self

    def json(self):
        return json.loads(self.finish().out)


def start(*arguments, **how):
    return Process(BIN / "bearing", *arguments, **how)


def bearing(*arguments, status=0, **how):
    """Run the command to its end, and check that it leaves nothing running."""
    with start(*arguments, **how) as process:
        process.finish(status)
        wait_until(lambda: not process.family(), seconds=10)
        return process


def bearing_json(*arguments, **how):
    return json.loads(bearing(*arguments, "--json", **how).out)


def refused(*arguments, **how):
    """The one message with which the command refuses its input."""
    process = bearing(*arguments, status=2, **how)
    assert process.out == ""
    assert "Traceback" not in process.err
    return process.err


def wait_until(condition, *, seconds=240):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.05)
    return found


def same_results(summary):
    """What must not depend on where or how a run was carried out."""
    return {key: summary[key] for key in ("bearings", "rul", "diagnosis", "out_of_fold", "data_fingerprint")}
