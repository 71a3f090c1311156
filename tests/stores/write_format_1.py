"""Writes `format-1.tar.xz`. It must be run with commit d726726 installed: `python write_format_1.py FOLDER`.

Each of `waveforms/` and `trends/` holds simulated `data`, the `store` that two runs, a grid and the monitor left,
and `predicted.json`, which is what `bearing predict` printed. The HTML pages are left out for their size.
"""

import subprocess
import sys
import tarfile
from pathlib import Path

import numpy as np
import pandas as pd
import tomli_w
from bearing_core.recordings.synthesis import simulate_snapshot

from bearing_core.recordings.dataset import Geometry

GEOMETRY = Geometry(balls=8, ball_diameter=7.92, pitch_diameter=34.55)
QUICK = ("eemd.trials=4", "rul.steps=10", "rul.seeds=1", "diagnosis.repeats=1", "diagnosis.selected_features=6")
ONSET, SCALE = 26, 0.1
# id, fault, life, split, snapshots
LIVES = (
    ("outer-a", "outer", "failed", "train", 40),
    ("outer-b", "outer", "failed", "train", 44),
    ("inner-a", "inner", "failed", "train", 42),
    ("inner-b", "inner", "failed", "train", 45),
    ("outer-c", "outer", "failed", "test", 43),
    ("worn", "outer", "running", None, 38),
    ("sound", "outer", "running", None, 24),
)
MONITOR = """
import sys
from flows.server import flush_records, prefect_api
with prefect_api() as wait:
    from flows.monitor import monitor
    wait()
    monitor(*sys.argv[1:], horizon_hours=1)
    flush_records()
"""


def write_data(root):
    rows, entries = [], []
    for index, (name, fault, life, split, count) in enumerate(LIVES):
        (root / f"waveforms/data/{name}").mkdir(parents=True)
        for number in range(1, count + 1):
            damage = {fault: 0.4 + (number - ONSET) / 8 if number > ONSET else 0}
            signal = simulate_snapshot(
                geometry=GEOMETRY, shaft_hz=35, sample_rate=4096, points=2048, faults=damage, seed=100 * index + number
            )[0]
            np.save(root / f"waveforms/data/{name}/{number}.npy", np.int8((signal / SCALE).round().clip(-127, 127)))
            rows.append((name, pd.Timestamp("2026-01-01") + pd.Timedelta(minutes=number), signal.std(), signal.max()))
        entries.append({"id": name, "life": life} | ({"split": split, "fault": fault} if split else {}))
    sensor = {"sample_rate": 4096, "scale": SCALE, "rpm": 2100, "geometry": GEOMETRY.model_dump()}
    files = [entry | {"files": f"{entry['id']}/*.npy"} for entry in entries]
    table = {"table": "trends.csv", "bearing_column": "tag", "order_column": "time", "level_columns": ["rms"]}
    (root / "trends/data").mkdir(parents=True)
    pd.DataFrame(rows, columns=["tag", "time", "rms", "peak"]).to_csv(root / "trends/data/trends.csv", index=False)
    for kind, keys in (
        ("waveforms", sensor | {"interval_seconds": 60, "bearing": files}),
        ("trends", table | {"bearing": entries}),
    ):
        (root / kind / "data/dataset.toml").write_text(tomli_w.dumps({"name": kind, "simulated": True} | keys))


def write_store(folder):
    def bearing(*arguments):
        command = [sys.executable, "-m", "bearing_cli", *arguments, "--store", "store", "--json"]
        return subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE).stdout

    options = [part for setting in QUICK for part in ("--set", setting)]
    bearing("run", "data", *options)
    bearing("run", "data", *options, "--set", "seed=1", "--set", "promotion.tolerance=9")
    (folder / "grid.toml").write_text('"rul.hidden" = [2, 4]\n')
    bearing("grid", "data", "--grid", "grid.toml", *options)
    subprocess.run([sys.executable, "-c", MONITOR, folder / "data", folder / "store"], check=True)
    (folder / "predicted.json").write_bytes(bearing("predict", "data"))


if __name__ == "__main__":
    root = Path(sys.argv[1]).resolve()
    write_data(root)
    with tarfile.open(Path(__file__).with_name("format-1.tar.xz"), "w:xz") as archive:
        for kind in ("waveforms", "trends"):
            write_store(root / kind)
            archive.add(root / kind, kind, filter=lambda member: None if member.name.endswith(".html") else member)
