from pathlib import Path

import numpy as np
import pytest
from scipy.io import savemat

from bearing_core.domain.bearing import FaultOrders, Limit
from bearing_core.domain.errors import InputError
from bearing_core.recordings.inspection import check_readable, inspect_dataset
from bearing_core.recordings.waveforms import read_snapshot
from tests.bearing_core.recordings.builders import DEFAULTS, PUMP, SIGNAL, described, put, rows, tdms

LOGGED = (
    'conditions_table = "log.csv"\norder_column = "at"\nspeed_column = "hz"\nspeed_scale = 30\nload_columns = "kN"\n'
)


def snapshots(dataset):
    (bearing,) = dataset.bearings
    return [read_snapshot(Path(file.uri).read_bytes(), file, bearing.sensor) for file in dataset.files[bearing.id]]


def test_speed_load_and_pulses_come_from_the_files_channels(tmp_path):
    put(tmp_path, ["pump/1.csv"], "n,key,force,a\n" + rows("25,{y},7,{x}\n"))
    keys = 'speed_column = "n"\nspeed_scale = 60\nload_columns = ["force"]\ntacho_channel = "key"\n'
    (snapshot,) = snapshots(described(tmp_path, DEFAULTS + keys + PUMP))
    assert (snapshot.rpm, snapshot.load) == (1500, {"force": 7})
    np.testing.assert_array_equal([snapshot.main, snapshot.tacho], SIGNAL)


def test_a_speed_may_be_one_number_in_the_file(tmp_path):
    (tmp_path / "pump").mkdir()
    savemat(tmp_path / "pump/1.mat", {"a": SIGNAL[0], "X1RPM": 1797})
    (tmp_path / "pump/2.tdms").write_bytes(tdms({"a": (SIGNAL[0], "g")}, shaft_rpm="1750"))
    dataset = described(tmp_path, DEFAULTS + 'speed_column = "*rpm"\n' + PUMP.replace("*.csv", "*"))
    assert [snapshot.rpm for snapshot in snapshots(dataset)] == [1797, 1750]


@pytest.mark.parametrize(
    ("keys", "message"),
    [(DEFAULTS + 'speed_column = "rmp"\n', "'rmp' is missing"), (DEFAULTS.replace("1000", "900"), "900")],
)
def test_a_wrong_speed_column_or_rate_is_refused_up_front(tmp_path, keys, message):
    put(tmp_path, ["pump/1.csv"], "time,a\n" + rows("{t},{x}\n"))
    with pytest.raises(InputError, match=f"does not fit.*{message}"):
        check_readable(described(tmp_path, keys + PUMP))


@pytest.mark.parametrize(
    ("names", "places"),
    [
        (["1", "2", "3", "4"], ["2", "2.5", "3.5", "5"]),
        ([f"20240301_0{n}00" for n in "1234"], [f"2024-03-01 0{time}" for time in ("2:00", "2:30", "3:30", "5:00")]),
    ],
)
def test_the_newest_row_at_or_before_a_snapshot_counts(tmp_path, names, places):
    put(tmp_path, [f"pump/{name}.csv" for name in names], rows())
    lines = zip(places, ["50,1", "40,2", ",3", "10,4"], strict=True)
    put(tmp_path, ["log.csv"], "at,hz,kN\n" + "".join(f"{place},{cells}\n" for place, cells in lines))
    found = [(each.rpm, each.load.get("kN")) for each in snapshots(described(tmp_path, DEFAULTS + LOGGED + PUMP))]
    assert found == [(None, None), (1500, 1), (1200, 2), (1200, 3)]


def test_a_log_in_utc_beside_local_names_needs_the_timezone(tmp_path):
    put(tmp_path, ["pump/20240301_0900.csv"], rows())
    put(tmp_path, ["log.csv"], "at,hz,kN\n2024-03-01T08:00Z,50,1\n2024-03-01T08:30Z,40,1\n")
    with pytest.raises(InputError, match="set timezone"):
        described(tmp_path, DEFAULTS + LOGGED + PUMP)
    assert snapshots(described(tmp_path, DEFAULTS + LOGGED + 'timezone = "Europe/Rome"\n' + PUMP))[0].rpm == 1500


def test_instruments_files_need_no_rate_unit_or_interval(tmp_path):
    for name, start in {"b": "2024-03-01T08:00", "a": "2024-03-01T10:00"}.items():
        (tmp_path / f"{name}.tdms").write_bytes(tdms({"x": (SIGNAL[0] * 9.80665, "m/s^2")}, start))
    dataset = described(tmp_path, 'bearing = [{ id = "pump", files = "*.tdms" }]')
    sensor, files = dataset.bearings[0].sensor, dataset.files["pump"]
    assert (sensor.sample_rate, sensor.unit_stated) == (1000, True)
    assert [(Path(file.uri).stem, file.age_seconds) for file in files] == [("b", 0), ("a", 7200)]
    np.testing.assert_allclose(snapshots(dataset)[0].main, SIGNAL[0], rtol=1e-6)


def test_a_unit_in_a_columns_name_is_pointed_out_but_not_applied(tmp_path):
    put(tmp_path, ["pump/1.csv"], "a (m/s2),b\n" + rows())
    dataset = described(tmp_path, DEFAULTS + PUMP)
    assert not dataset.bearings[0].sensor.unit_stated
    assert inspect_dataset(dataset)["problems"] == ["pump: its files say m/s2, but are read as g: set amplitude_unit"]


def test_a_bearings_own_orders_and_limits_go_over_the_top_levels(tmp_path):
    put(tmp_path, ["pump/1.csv"])
    top = "rpm = 1500\nlimits = { velocity = [4, 7], rms = [1, 2] }\n"
    top += "geometry = { balls = 8, ball_diameter = 7.92, pitch_diameter = 34.55 }\n"
    own = (
        "rpm_range = [900, 1800]\nlimits = { rms = [2, 3] }\nfault_orders = { bpfo = 3, bpfi = 5, bsf = 2, ftf = 0.4 }"
    )
    (bearing,) = described(tmp_path, DEFAULTS + top + PUMP + own).bearings
    assert (bearing.geometry, bearing.fault_orders) == (None, FaultOrders(bpfo=3, bpfi=5, bsf=2, ftf=0.4))
    assert (bearing.rpm, bearing.rpm_range) == (None, (900, 1800))
    assert bearing.limits == (Limit("velocity", 4, 7), Limit("rms", 2, 3))


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("rpm_range = [1800, 900]", "the lower first"),
        ("timezone = 'CEST'", "IANA"),
        ("encoding = 'klingon'", "text encoding"),
        ("conditions_table = 'log.csv'", "needs order_column"),
        ("velocity_columns = 'v'", "needs `table`"),
    ],
)
def test_a_wrong_key_is_named(tmp_path, keys, message):
    with pytest.raises(InputError, match=message):
        described(tmp_path, DEFAULTS + PUMP + keys)
