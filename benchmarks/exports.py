"""Simulated recordings and trends, in each format and layout that is read."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pandas as pd
import pyuff
import tomli_w
from nptdms import ChannelObject, TdmsWriter
from scipy.io import savemat, wavfile

from benchmarks.fleets import RATE

AXES = ("x", "y")
QUANTITIES = ["rms", "kurtosis", "temperature"]


def _frame(signal: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(dict(zip(AXES, signal, strict=True)))


def _timed_text(path: Path, signal: np.ndarray) -> None:
    seconds = pd.Index(np.arange(signal.shape[1]) / RATE, name="time")
    _frame(signal).set_axis(seconds).to_csv(path, sep=";", decimal=",")


def _hdf5(path: Path, signal: np.ndarray) -> None:
    with h5py.File(path, "w", userblock_size=512) as file:
        file.update(zip(AXES, signal, strict=True))


def _tdms(path: Path, signal: np.ndarray) -> None:
    """A logger appends a segment several times a second."""
    with TdmsWriter(path) as writer:
        for part in np.array_split(signal, signal.shape[1] // 1000, axis=1):
            rows = zip(AXES, part, strict=True)
            writer.write_segment([ChannelObject("pump", name, row, {"wf_increment": 1 / RATE}) for name, row in rows])


def _uff(path: Path, signal: np.ndarray) -> None:
    places = {"rsp_node": 1, "ref_node": 1, "ref_dir": 1, "abscissa_spacing": 1, "abscissa_spec_data_type": 17}
    shared = {"type": 58, "func_type": 1, "x": np.arange(signal.shape[1]) / RATE, "orddenom_spec_data_type": 0}
    sets = [shared | places | {"rsp_dir": axis, "data": row.astype(float)} for axis, row in enumerate(signal, 1)]
    pyuff.UFF(str(path)).write_sets(sets, mode="overwrite")


def _lvm(path: Path, signal: np.ndarray) -> None:
    points, step = signal.shape[1], 1 / RATE
    header = (
        "LabVIEW Measurement\t\nSeparator\tTab\nX_Columns\tNo\n***End_of_Header***\t\n\t\nChannels\t2\t\t\n"
        f"Samples\t{points}\t{points}\t\nDelta_X\t{step}\t{step}\t\n***End_of_Header***\t\t\t\nX_Value\tx\ty\tComment"
    )
    np.savetxt(path, signal.T, fmt="\t%.6f\t%.6f", header=header, comments="")


WAVEFORM_WRITERS: dict[str, Callable[[Path, np.ndarray], Any]] = {
    "plain.csv": lambda path, signal: _frame(signal).to_csv(path, index=False),
    "decimal-commas.csv": _timed_text,
    "aligned.txt": lambda path, signal: np.savetxt(path, signal.T, fmt="%12.6f"),
    "v5.mat": lambda path, signal: savemat(path, dict(zip(AXES, signal, strict=True))),
    "v7.mat": lambda path, signal: savemat(path, dict(zip(AXES, signal, strict=True)), do_compression=True),
    "v7.3.mat": _hdf5,
    "array.npy": np.save,
    "sound.wav": lambda path, signal: wavfile.write(path, RATE, signal.T),
    "columns.parquet": lambda path, signal: _frame(signal).to_parquet(path),
    "segments.tdms": _tdms,
    "text.uff": _uff,
    "labview.lvm": _lvm,
}
"""By file name. Each takes a path and two axes."""


def simulate_trends(*, bearings: int, hours: int) -> pd.DataFrame:
    """A row for each bearing and hour, at one of three speeds. The first bearing wears."""
    random, shape = np.random.default_rng(1), (hours, bearings)
    rpm = random.choice([900, 1200, 1500], (hours // 8 + 1, 1)).repeat(8, axis=0)[:hours] + random.normal(0, 3, shape)
    wear = 1 + 3 * np.outer(np.linspace(-9, 1, hours).clip(0), np.arange(bearings) == 0)
    values = {
        "rms": rpm / 1500 * wear * random.lognormal(0, 0.04, shape),
        "kurtosis": random.lognormal(1.1, 0.05, shape),
        "temperature": random.normal(55, 1, shape),
        "rpm": rpm,
    }
    places = {
        "time": pd.date_range("2015-01-01", periods=hours, freq="h").repeat(bearings),
        "tag": np.tile([f"P{101 + number}" for number in range(bearings)], hours),
    }
    return pd.DataFrame(places | {name: each.ravel().round(3) for name, each in values.items()})


def write_table(folder: Path, trends: pd.DataFrame, layout: str) -> Path:
    """`trends`, described. A layout is csv, parquet, xlsx, long, wide (with decimal commas), weeks or bearings."""
    folder.mkdir(parents=True)
    keys: dict[str, Any] = {"table": "trends.csv", "bearing_column": "tag", "level_columns": ["rms"]}
    if layout == "csv":
        trends.to_csv(folder / "trends.csv", index=False)
    elif layout in ("parquet", "xlsx"):
        keys["table"] = f"trends.{layout}"
        (trends.to_parquet if layout == "parquet" else trends.to_excel)(folder / keys["table"], index=False)
    elif layout == "long":
        trends.melt(["time", "tag"], QUANTITIES, "quantity").to_csv(folder / "trends.csv", index=False)
        keys |= {"quantity_column": "quantity", "value_column": "value"}
    elif layout == "wide":
        wide = trends.pivot(index="time", columns="tag", values=QUANTITIES)
        wide.set_axis([f"{tag}.{name}" for name, tag in wide], axis=1).to_csv(
            folder / "trends.csv", sep=";", decimal=","
        )
        entries = [{"id": tag, "level_columns": [f"{tag}.rms"]} for tag in trends["tag"].unique()]
        keys = {"table": "trends.csv", "bearing": entries}
    elif layout == "bearings":
        for tag, rows in trends.groupby("tag"):
            for half, part in enumerate((rows[: len(rows) // 2], rows[len(rows) // 2 :]), 1):
                part.drop(columns="tag").to_csv(folder / f"{tag}_2015-0{half}-01.csv", index=False)
        keys = {"bearing": [{"id": tag, "table": f"{tag}_*.csv"} for tag in trends["tag"].unique()]}
    else:
        for week, rows in trends.groupby(pd.Grouper(key="time", freq="W")):
            rows.to_csv(folder / f"{week:%Y-%m-%d}.csv", index=False)
        keys["table"] = "*.csv"
    (folder / "dataset.toml").write_text(tomli_w.dumps({"simulated": True, "order_column": "time"} | keys))
    return folder
