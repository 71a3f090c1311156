"""Fifteen simulated lives in XJTU-SY's layout, for trying the product without a download."""

import os
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.csv
import tomli_w

from bearing_core import filesystem
from bearing_core.domain.bearing import Bearing
from bearing_core.domain.errors import InputError
from bearing_core.recordings.description import DESCRIPTION_NAME
from bearing_core.recordings.listing import list_data
from bearing_core.recordings.public.facts import XJTU_SY, XJTU_SY_HEADER
from bearing_core.recordings.public.layouts import numbered_bearing
from bearing_core.simulation.plant import PLANT, PLANT_FILE, describe_plant, plant_files
from bearing_core.simulation.waveform import RESONANCES, simulate_snapshot

__all__ = ["simulate", "simulate_snapshot"]

MARK = "# Simulated by `bearing simulate`: these are not measurements.\n"
DECIMALS = 3
# The real XJTU-SY has the same header, but many more decimals.
SIMULATED_START = re.compile(rf"{re.escape(MARK)}|{XJTU_SY_HEADER}\n(-?\d+\.\d{{{DECIMALS}}}[,\n]){{20}}".encode())


class Size(NamedTuple):
    sample_rate: int
    points: int
    snapshots: tuple[int, ...]


SIZES = {
    "demo": Size(8192, 8192, (52, 60, 56, 48, 44, 66, 54, 62, 42, 58, 76, 70, 56, 68, 46)),
    "full": Size(25_600, 32_768, tuple(files for files, _ in XJTU_SY.lives.values())),
}
# Bearings 1 and 2 of each condition train: three inner and three outer lives.
DEFECTS = (
    *(("outer",), ("inner",), ("outer",), ("cage",), ("inner", "outer")),
    *(("inner",), ("outer",), ("inner",), ("outer",), ("outer",)),
    *(("outer",), ("inner",), ("inner",), ("inner",), ("outer",)),
)


@dataclass(frozen=True)
class SimulatedLife:
    """Everything that is drawn once for a bearing."""

    bearing: Bearing
    defects: tuple[str, ...]
    damage: np.ndarray
    """(snapshots,): the RMS in g that the defects add."""
    noise: np.ndarray
    """(snapshots,): the RMS in g of the background."""
    imbalance: float
    resonances: tuple[float, ...]

    @property
    def folder(self) -> str:
        return f"{self.bearing.condition}/{self.bearing.id}"


def simulate(
    directory: str | os.PathLike[str], *, size: Literal["demo", "full"] = "demo", seed: int = 0, plant: bool = False
) -> None:
    """Write 15 lives and their `dataset.toml`. The same size and seed give the same bytes.

    With `plant`, running bearings are added, whose times end at the present. The folder must be
    empty or hold only an earlier simulation, which is replaced.
    """
    if size not in SIZES or seed < 0:
        raise InputError("the size must be demo or full, and the seed at least 0")
    root, shape = filesystem.absolute(directory), SIZES[size]
    lives = [_draw_life(index, count, seed) for index, count in enumerate(shape.snapshots)]
    uris = [[f"{root}/{life.folder}/{row + 1}.csv" for row in range(len(life.damage))] for life in lives]
    # Each life has its own description too, so that a part of the simulation never passes for XJTU-SY.
    contents = {root: {life.folder + "/": life for life in lives}}
    contents |= {f"{root}/{life.folder}": {"": life} for life in lives}
    descriptions = {f"{folder}/{DESCRIPTION_NAME}": _entries(held) for folder, held in contents.items()}
    if plant:
        descriptions[f"{root}/{DESCRIPTION_NAME}"] += describe_plant(f"{PLANT}/", shape.sample_rate)
        descriptions[f"{root}/{PLANT}/{DESCRIPTION_NAME}"] = describe_plant("", shape.sample_rate)
    try:
        for uri in _check_replaceable(root, set(descriptions).union(*uris)):
            filesystem.remove(uri)
        for uri, entries in descriptions.items():
            filesystem.write(uri, (MARK + _describe(entries, shape)).encode())
        for path, content in plant_files(shape.sample_rate, seed) if plant else ():
            filesystem.write(f"{root}/{PLANT}/{path}", content)
        with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
            for index, life in enumerate(lives):
                write = partial(_write_snapshot, life, shape, (seed, index))
                list(pool.map(write, range(len(life.damage)), uris[index]))
    except (PermissionError, NotADirectoryError, FileExistsError) as error:
        raise InputError(f"cannot write to {root}: {error.strerror}") from None


def _check_replaceable(root: str, planned: set[str]) -> list[str]:
    """The files of an earlier plant. Raises InputError unless all others are simulated, and in `planned`."""
    present, plant = [file.uri for file in list_data(root)], []
    marker = f"{root}/{PLANT}/{DESCRIPTION_NAME}"
    if marker in present and filesystem.read(marker, limit=len(MARK)) == MARK.encode():
        plant = [uri for uri in present if re.fullmatch(f"{re.escape(root)}/{PLANT}/({PLANT_FILE})", uri)] + [marker]
    for uri in sorted(set(present) - set(plant)):
        is_ours = uri in planned and f"{root}/{DESCRIPTION_NAME}" in present
        if not is_ours or not SIMULATED_START.match(filesystem.read(uri, limit=512)):
            raise InputError(f"{root} is not empty, and {uri} is no part of this simulation; use a new folder")
    return plant


def _draw_life(index: int, snapshots: int, seed: int) -> SimulatedLife:
    """Run-in, a healthy stretch, then damage that grows steadily, ever faster, or with a pause."""
    rng = np.random.default_rng([seed, index])
    rows = np.arange(snapshots)
    healthy = min(max(round(snapshots * rng.uniform(0.5, 0.75)), 28), snapshots - 12)
    progress = np.clip((rows + 1 - healthy) / (snapshots - healthy), 0, 1)
    growth = progress ** rng.uniform(0.8, 2.0)
    if index % 3 == 2:
        # Rolling smooths the edges of a fresh spall, so the level pauses before it spreads.
        growth = np.interp(growth, [0, 0.25, 0.6, 1], [0, 0.4, 0.37, 1])
    background = rng.uniform(0.3, 0.5)
    first, last = background * rng.uniform(0.7, 1.0), rng.uniform(3.5, 6.0)
    damage = (progress > 0) * first * (last / first) ** growth * rng.lognormal(0, 0.04, snapshots)
    run_in = 1 + rng.uniform(0.05, 0.25) * np.exp(-rows / max(0.02 * snapshots, 2))
    noise = background * run_in * rng.lognormal(0, 0.015, snapshots) + 0.12 * damage
    bearing = numbered_bearing(XJTU_SY, list(XJTU_SY.lives)[index], failed=True)
    resonances = tuple(float(resonance * rng.uniform(0.93, 1.07)) for resonance in RESONANCES)
    return SimulatedLife(bearing, DEFECTS[index], damage, noise, rng.uniform(0.05, 0.2), resonances)


def _describe(entries: list[dict[str, Any]], shape: Size) -> str:
    defaults = {
        "name": "simulated",
        "simulated": True,
        "sample_rate": shape.sample_rate,
        "points": shape.points,
        "interval_seconds": XJTU_SY.interval_seconds,
        "channel": 0,
        "level_channels": [1],
        "life": "failed",
        "geometry": XJTU_SY.geometry.model_dump(),
    }
    return tomli_w.dumps(defaults) + "".join(f"\n[[bearing]]\n{tomli_w.dumps(keys)}" for keys in entries)


def _entries(lives: dict[str, SimulatedLife]) -> list[dict[str, Any]]:
    """`lives` are keyed by the path to their files."""
    return [
        {
            "id": life.bearing.id,
            "files": f"{path}*.csv",
            "rpm": life.bearing.rpm,
            "condition": life.bearing.condition,
            "fault": life.defects[0] if len(life.defects) == 1 else "mixed",
            "split": life.bearing.split,
        }
        for path, life in lives.items()
    ]


def _write_snapshot(life: SimulatedLife, shape: Size, key: tuple[int, int], row: int, uri: str) -> None:
    waveform = simulate_snapshot(
        geometry=XJTU_SY.geometry,
        shaft_hz=(life.bearing.rpm or 0) / 60,
        sample_rate=shape.sample_rate,
        points=shape.points,
        faults=dict.fromkeys(life.defects, life.damage[row] / len(life.defects) ** 0.5),
        noise=float(life.noise[row]),
        imbalance=life.imbalance,
        resonances=life.resonances,
        seed=np.random.default_rng([*key, row + 1]),
    )
    # Whole thousandths, viewed as decimals, print several times faster than floats.
    counts = np.rint(waveform * 10**DECIMALS).astype(np.int32)
    columns = [pa.array(channel).view(pa.decimal32(9, DECIMALS)) for channel in counts]
    sink = pa.BufferOutputStream()
    sink.write(f"{XJTU_SY_HEADER}\n".encode())
    options = pyarrow.csv.WriteOptions(include_header=False, batch_size=shape.points)
    pyarrow.csv.write_csv(pa.table(columns, names=XJTU_SY_HEADER.split(",")), sink, options)
    filesystem.write(uri, sink.getvalue().to_pybytes())
