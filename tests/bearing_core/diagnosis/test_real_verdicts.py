from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from bearing_core import diagnose
from bearing_core.diagnosis.verdict import judge_bearing, judge_recording
from bearing_core.extractors.envelope import measure_evidence, measure_snapshot, shows_damage
from bearing_core.recordings.discovery import open_dataset
from bearing_core.recordings.waveforms import read_snapshot, read_waveform
from tests.bearing_core.diagnosis.builders import history


def measured(bearing, file, speed_error=0.0):
    signal = read_waveform(Path(file.uri).read_bytes(), file.uri, bearing.sensor)[0]
    rpm = bearing.rpm * (1 + speed_error)
    return measure_evidence(signal, sample_rate=bearing.sensor.sample_rate, rpm=rpm, geometry=bearing.geometry)


def verdicts(folder, speed_error=0.0, *, snapshots=None):
    dataset = open_dataset(folder)
    return {
        (bearing.id, file.snapshot): judge_recording(measured(bearing, file, speed_error)).fault
        for bearing in dataset.bearings
        for file in dataset.files[bearing.id]
        if snapshots is None or file.snapshot in snapshots
    }


@pytest.mark.parametrize("speed_error", [-0.2, 0, 0.03, 0.15])
def test_cwru(real_data, speed_error):
    found = verdicts(real_data / "cwru", speed_error)
    assert len(found) == 19
    for (name, _), fault in found.items():
        label = name.split("-")[0]
        if label == "ball":
            assert fault in ("ball", "uncertain"), name
        else:
            assert fault in ({label, "uncertain"} if "-014-" in name else {label}), name


@pytest.mark.parametrize("speed_error", [-0.2, 0, 0.03, 0.15])
def test_xjtu_sy_files(real_data, speed_error):
    found = verdicts(real_data / "xjtu-sy", speed_error, snapshots={1, 91, 2538})
    assert found["Bearing1_1", 91] == found["Bearing3_1", 2538] == "outer"
    first = [fault for (_, snapshot), fault in found.items() if snapshot == 1]
    assert len(first) == 4
    assert set(first) <= {"normal", "uncertain"}


def test_bearing1_3_goes_from_normal_to_outer_and_is_never_anything_else(real_data):
    dataset = open_dataset(real_data / "xjtu-sy")
    bearing = next(bearing for bearing in dataset.bearings if bearing.id == "Bearing1_3")
    rows = [measured(bearing, file) for file in dataset.files[bearing.id]]
    faults = [judge_bearing(history(rows[:end], alarm=70 if end > 70 else None), None).fault for end in range(1, 159)]
    assert set(faults[:57]) == {"normal"}
    assert set(faults[57:85]) <= {"normal", "uncertain", "outer"}
    assert set(faults[85:]) == {"outer"}


def test_new_ims_bearings_name_no_element(real_data):
    found = verdicts(real_data / "formats" / "ims")
    assert len(found) == 12
    assert set(found.values()) <= {"normal", "uncertain"}


def test_pronostia_snapshots_are_too_short_to_name_an_element(real_data):
    found = verdicts(real_data / "pronostia", snapshots={1, 500, 790})
    assert set(found.values()) == {"uncertain"}


def test_hit_is_named_at_any_stated_speed_and_in_a_range(real_data):
    dataset = open_dataset(real_data / "hit")
    assert len(dataset.bearings) == 21
    for bearing in dataset.bearings:
        signal, rpm = np.load(dataset.files[bearing.id][0].uri), bearing.rpm
        allowed = ("normal", "uncertain") if bearing.fault == "normal" else (bearing.fault,)
        for speed in ({"rpm": rpm}, {"rpm": 0.8 * rpm}, {"rpm": 1.15 * rpm}, {"rpm_range": (0.7 * rpm, 1.25 * rpm)}):
            verdict = diagnose(signal, sample_rate=51_200, geometry=bearing.geometry, **speed)
            assert verdict.fault in allowed, (bearing.id, speed)


def test_no_axis_of_a_healthy_bearing_shows_damage(real_data):
    dataset = open_dataset(real_data / "xjtu-sy")
    bearing = next(bearing for bearing in dataset.bearings if bearing.id == "Bearing1_3")
    files = dataset.files[bearing.id][:120:3]
    snapshots = [read_snapshot(Path(file.uri).read_bytes(), file, bearing.sensor) for file in files]
    for described in (bearing, replace(bearing, geometry=None)):
        damaged = shows_damage(pd.DataFrame([measure_snapshot(snapshot, described) for snapshot in snapshots]))
        assert not damaged[:19].any()
        assert damaged[29:].all()


def test_a_steady_life_of_a_ball_fault_is_not_normal(real_data):
    dataset = open_dataset(real_data / "cwru")
    rows = [measured(each, dataset.files[each.id][0]) for each in dataset.bearings if each.fault == "ball"]
    assert [judge_bearing(history([row] * 20), None).fault for row in rows] == ["uncertain"] * 6
