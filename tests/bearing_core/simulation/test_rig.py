import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from scipy.signal import hilbert

from bearing_core.domain.errors import InputError
from bearing_core.recordings.discovery import open_dataset
from bearing_core.recordings.public.facts import XJTU_SY, XJTU_SY_HEADER
from bearing_core.recordings.waveforms import read_waveform
from bearing_core.simulation import rig
from bearing_core.simulation.rig import simulate, simulate_snapshot
from tests.bearing_core.recordings.builders import put, rows

# The textbook formulas for XJTU-SY's bearing, in multiples of the shaft speed.
ORDERS = {"outer": 3.083, "inner": 4.917, "ball": 4.133, "cage": 0.3854}


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    simulate(folder)
    return folder


@pytest.fixture
def tiny(monkeypatch):
    monkeypatch.setitem(rig.SIZES, "demo", rig.Size(8192, 256, (14,) * 15))


def snapshot(**options):
    return simulate_snapshot(geometry=XJTU_SY.geometry, shaft_hz=35, sample_rate=25_600, points=25_600, **options)


def envelope_lines(second):
    """The envelope spectrum of one second, so that bin k is k Hz."""
    envelope = np.abs(hilbert(second))
    return np.abs(np.fft.rfft(envelope - envelope.mean()))


def prominence(lines, hz):
    return lines[round(hz) - 1 : round(hz) + 2].max() / np.median(lines[:500])


@pytest.mark.parametrize("fault", ORDERS)
def test_a_defect_shows_at_its_frequency_and_adds_its_rms(fault):
    healthy, faulty = snapshot()[0], snapshot(faults={fault: 1.0})[0]
    assert prominence(envelope_lines(faulty), 35 * ORDERS[fault]) > 6
    assert prominence(envelope_lines(healthy), 35 * ORDERS[fault]) < 4
    assert faulty.var() - healthy.var() == pytest.approx(1, abs=0.05)


def test_only_an_inner_race_defect_has_shaft_sidebands():
    inner, outer = (envelope_lines(snapshot(faults={fault: 1.0})[0]) for fault in ("inner", "outer"))
    assert prominence(inner, 35 * (ORDERS["inner"] + 1)) > 10
    assert prominence(outer, 35 * (ORDERS["outer"] + 1)) < 5


def test_imbalance_and_looseness_follow_the_shaft():
    assert np.abs(np.fft.rfft(snapshot(imbalance=2)[0]))[35] / 12_800 == pytest.approx(2, rel=0.02)
    loose = np.abs(np.fft.rfft(snapshot(looseness=1)[0]))
    assert min(loose[35 * order] for order in range(2, 7)) > 10 * np.median(loose)


def test_the_demo_lives_degrade_and_show_their_labelled_fault(demo):
    dataset = open_dataset(demo)
    assert (len(dataset.bearings), dataset.simulated, dataset.notes) == (15, True, ())
    assert 700 <= sum(map(len, dataset.files.values())) <= 900
    labels = Counter((bearing.split, bearing.fault) for bearing in dataset.bearings)
    assert all(labels[split, fault] >= 2 for split in ("train", "test") for fault in ("inner", "outer"))
    for bearing in dataset.bearings:
        files = dataset.files[bearing.id]
        first, last = (read_waveform(Path(files[row].uri).read_bytes(), "1.csv", bearing.sensor) for row in (0, -1))
        assert np.all(last.std(axis=1) > 3 * first.std(axis=1))
        if bearing.fault in ORDERS:
            assert prominence(envelope_lines(last[0]), bearing.rpm / 60 * ORDERS[bearing.fault]) > 8


def test_the_full_size_is_that_of_xjtu_sy():
    assert (sum(rig.SIZES["full"].snapshots), rig.SIZES["full"].points) == (9216, 32_768)


@pytest.mark.parametrize(("part", "bearings"), [("35Hz12kN", 5), ("35Hz12kN/Bearing1_3", 1)])
def test_a_copied_part_never_passes_for_xjtu_sy(demo, tmp_path, part, bearings):
    dataset = open_dataset(shutil.copytree(demo / part, tmp_path / part))
    assert (dataset.name, dataset.simulated, dataset.published) == ("simulated", True, None)
    assert len(dataset.bearings) == bearings


def test_the_seed_decides_the_bytes_and_an_earlier_simulation_is_replaced(tmp_path, tiny):
    contents = []
    for seed in (0, 1, 0):
        simulate(tmp_path, seed=seed)
        contents.append((tmp_path / "40Hz10kN/Bearing3_5/14.csv").read_text())
    assert contents[0] == contents[2] != contents[1]
    assert contents[0].startswith(XJTU_SY_HEADER + "\n")


@pytest.mark.parametrize("name", ["notes.txt", "dataset.toml", "35Hz12kN/Bearing1_1/1.csv"])
@pytest.mark.parametrize("simulated_before", [False, True])
def test_other_files_are_never_overwritten(tmp_path, tiny, name, simulated_before):
    if simulated_before:
        simulate(tmp_path)
    put(tmp_path, [name], recording := f"{XJTU_SY_HEADER}\n{rows()}")
    with pytest.raises(InputError, match="not empty"):
        simulate(tmp_path)
    assert (tmp_path / name).read_text() == recording
