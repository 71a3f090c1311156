import tempfile
import unicodedata
from contextlib import suppress
from datetime import date, datetime, timedelta
from pathlib import Path

import pytest
import tomli_w
from hypothesis import given
from hypothesis import strategies as st

from bearing_core import filesystem
from bearing_core.domain.bearing import Bearing, Geometry, Sensor
from bearing_core.domain.errors import InputError
from bearing_core.filesystem import ListedFile
from bearing_core.recordings.description import BearingEntry, Description
from bearing_core.recordings.discovery import Undescribed, open_dataset
from bearing_core.recordings.numbering import number_files
from bearing_core.store.layout import MARKER
from tests.bearing_core.recordings.builders import DEFAULTS, PUMP, clock, described, put


def pump(folder, names, keys="", defaults=DEFAULTS):
    put(folder / "pump", [f"{name}.csv" for name in names])
    return described(folder, defaults + PUMP + keys)


def test_bearings_take_the_top_level_keys_and_may_override_them(tmp_path):
    put(tmp_path, ["pump/1.csv", "fan.mat"])
    dataset = described(
        tmp_path,
        """
        name = "hall"
        simulated = true
        sample_rate = 25600
        amplitude_unit = "m/s²"
        channel = "x"
        level_channels = ["y"]
        rpm = 2100
        geometry = {balls = 8, ball_diameter = 7.92, pitch_diameter = 34.55}
        [[bearing]]
        id = "pump"
        files = "pump/*.csv"
        [[bearing]]
        id = 7
        files = "fan.mat"
        sample_rate = 12000
        level_channels = []
        geometry = {balls = 9}
        condition = "idle"
        life = "None"
        fault = "Outer"
        split = "test"
        unit = "fan"
        """,
    )
    eight, nine = (Geometry(balls=balls, ball_diameter=7.92, pitch_diameter=34.55) for balls in (8, 9))
    assert (dataset.name, dataset.simulated, dataset.published) == ("hall", True, None)
    assert dataset.bearings == (
        Bearing("pump", "pump", rpm=2100, geometry=eight, sensor=Sensor(25600, ("x", "y"), "m/s2", unit_stated=True)),
        Bearing(
            "7", "fan", "none", "outer", "test", "idle", 2100, nine, Sensor(12000, ("x",), "m/s2", unit_stated=True)
        ),
    )
    assert open_dataset(tmp_path / "dataset.toml").files == dataset.files


def test_order_is_natural_and_gaps_are_gaps_in_time(tmp_path):
    dataset = pump(tmp_path, ["p7_10", "p7_2", "p7_1"])
    assert clock(dataset) == [(1, 0), (2, 60), (10, 540)]
    assert dataset.name == tmp_path.name
    assert "7 numbers from 1 to 10 are missing" in dataset.notes[0]


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ("", [(5, 0), (6, 60), (9, 240)]),
        ("since = 1", [(5, 240), (6, 300), (9, 480)]),
        ("since = 6", [(6, 0), (9, 180)]),
        ("until = 6\ninitial_age_seconds = 1000", [(5, 1000), (6, 1060)]),
        ("since = 1\ninitial_age_seconds = 1000", [(5, 1000), (6, 1060), (9, 1240)]),
    ],
)
def test_a_life_whose_early_files_are_missing(tmp_path, keys, expected):
    assert clock(pump(tmp_path, [5, 6, 9], keys)) == expected


@pytest.mark.parametrize(
    "form",
    [
        "%Y.%m.%d.%H.%M.%S",
        "%Y-%m-%dT%H-%M-%S",
        "%Y-%m-%d %H:%M:%S",
        "pump7_%Y%m%d_%H%M%S",
        "%Y%m%dT%H%M%S",
        "%Y%m%d%H%M%S",
        "%Y_%m_%d_%H_%M",
        "%Y-%m-%d_%H%M_ch1",
        "%Y-%m-%d_%Hh%M",
        "%Y-%m-%d_%H-%M-%S.000",
        "%d.%m.%Y %H.%M.%S",
        "%d-%m-%Y_%H-%M-%S",
        "%m-%d-%Y %I.%M.%S %p",
    ],
)
def test_times_in_file_names(tmp_path, form):
    times = [datetime(2024, 1, 31, 23, 50) + timedelta(minutes=minutes) for minutes in (0, 10, 45)]
    dataset = pump(tmp_path, [time.strftime(form) for time in times], defaults="sample_rate = 1000\n")
    assert clock(dataset) == [(1, 0), (2, 600), (3, 2700)]
    assert [file.time for file in dataset.files["pump"]] == [time.isoformat() for time in times]


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["1709280000", "1709280600"], [(1, 0), (2, 600)]),
        (["v_1709280000000", "v_1709280000500"], [(1, 0), (2, 0.5)]),
        (["2024-10-27T02-50-00+0200", "2024-10-27T02-10-00+0100"], [(1, 0), (2, 1200)]),
        (["2024-03-01", "2024-03-03", "summary"], [(1, 0), (2, 172_800)]),
        (["2024-03-01_1", "2024-03-01_2", "2024-03-02_10"], [(1, 0), (2, 60), (10, 540)]),
        (["2024-03-01_000001", "2024-03-01_000002"], [(1, 0), (2, 60)]),
        (["2024-03-01_0001", "2024-03-01_0002", "2024-03-01_0070"], [(1, 0), (2, 60), (70, 4140)]),
        (["2024-03-01T08-00-00_3", "2024-03-01T08-00-00_4"], [(3, 0), (4, 60)]),
        (["SN1234567890_3", "SN1234567890_4"], [(3, 0), (4, 60)]),
        (["first", "second"], [(1, 0), (2, 60)]),
    ],
)
def test_times_and_counters_are_told_apart(tmp_path, names, expected):
    assert clock(pump(tmp_path, names)) == expected


def test_day_and_month_are_never_guessed(tmp_path):
    names = ["01-02-2024_08-00", "01-03-2024_08-00"]
    with pytest.raises(InputError, match=r"ambiguous.*day_first"):
        pump(tmp_path, names)
    assert clock(pump(tmp_path, names, "day_first = false"))[1] == (2, 86_400)
    assert clock(pump(tmp_path, names, "day_first = true"))[1] == (2, 29 * 86_400)


def test_a_replaced_bearing_starts_a_new_clock(tmp_path):
    second = PUMP.replace('"pump"', '"new"') + 'since = "2024-03-02T06:00:00"'
    dataset = pump(tmp_path, ["20240301_0800", "20240301_2000", "20240302_0800"], "until = 2024-03-01\n" + second)
    assert clock(dataset) == [(1, 0), (2, 43_200)]
    assert clock(dataset, "new") == [(1, 7200)]


@given(numbers=st.lists(st.integers(0, 5000), min_size=1, unique=True), timed=st.booleans(), data=st.data())
def test_later_files_change_no_earlier_snapshot(numbers, timed, data):
    start = datetime(2024, 1, 1)
    names = [f"{start + timedelta(hours=n):%Y%m%d_%H%M%S}" if timed else n for n in sorted(numbers)]
    files = [ListedFile(f"/pump/{name}.csv", 1, "") for name in names]
    entry = BearingEntry(id="pump", files="*.csv", interval_seconds=3600)
    whole, _ = number_files(data.draw(st.permutations(files)), entry)
    cut = data.draw(st.integers(1, len(files)))
    assert number_files(files[:cut], entry)[0] == whole[:cut]
    assert [file.age_seconds for file in whole] == [(n - min(numbers)) * 3600 for n in sorted(numbers)]


def test_stray_files_and_a_store_are_ignored(tmp_path):
    strays = [".DS_Store", "._1.csv", "Thumbs.db", "temp_00001.csv", "README.txt", "3.csv.part", "plot4.png"]
    put(tmp_path / "pump", ["1.csv", "2.CSV", *strays, "bearing-store/features/5.parquet", "__MACOSX/6.csv"])
    put(tmp_path / "pump/results", [MARKER, "runs/7.parquet"])
    dataset = described(tmp_path, DEFAULTS + PUMP.replace("*.csv", "**/*"))
    assert clock(dataset) == [(1, 0), (2, 60)]
    assert dataset.notes == ()


@pytest.mark.parametrize(
    "files",
    [
        "'Pompe été/*.csv'",
        r"'POMPE ÉTÉ\*.CSV'",
        "'./Pompe été'",
        "'*/[12]_ch1.csv'",
        "['Pompe été/1_ch1.csv', '*/?_ch1.csv']",
    ],
)
def test_spaces_accents_and_letter_case_in_paths(tmp_path, files):
    folder = tmp_path / "site [A]"
    suffix = "_ch1" if "ch1" in files else ""
    put(folder / unicodedata.normalize("NFD", "Pompe été"), [f"1{suffix}.csv", f"2{suffix}.csv"])
    dataset = described(folder, f"{DEFAULTS}[[bearing]]\nid = 'pump'\nfiles = {files}")
    assert clock(dataset) == [(1, 0), (2, 60)]


def test_files_may_lie_outside_the_folder(tmp_path):
    put(tmp_path, ["pump/1.csv"])
    for pattern in ("../pump/", f"{tmp_path}/pump/"):
        assert clock(described(tmp_path / "elsewhere", DEFAULTS + PUMP.replace("pump/", pattern))) == [(1, 0)]


def test_an_s3_prefix_opens_like_a_folder(tmp_path, monkeypatch):
    pump(tmp_path, [1, 3])
    local, remote, list_files = str(tmp_path), "s3://plant/hall", filesystem.list_files
    listed = [file._replace(uri=file.uri.replace(local, remote)) for file in list_files(local)]
    monkeypatch.setattr(filesystem, "list_files", {remote: listed}.__getitem__)
    monkeypatch.setattr(filesystem, "read", lambda uri, limit: Path(uri.replace(remote, local)).read_bytes())
    for uri in (remote + "/", remote + "/dataset.toml"):
        dataset = open_dataset(uri)
        assert (dataset.name, clock(dataset)) == ("hall", [(1, 0), (3, 120)])
        assert dataset.files["pump"][0].uri == "s3://plant/hall/pump/1.csv"


def test_a_bearing_with_no_file_yet_does_not_stop_the_fleet(tmp_path):
    dataset = pump(tmp_path, [1], PUMP.replace("pump", "fan"))
    assert dataset.files["fan"] == ()
    assert "'fan/*.csv' matches no recording" in dataset.notes[0]


def test_opening_lists_once_and_reads_only_the_description(tmp_path, monkeypatch):
    pump(tmp_path, range(20))
    calls = []
    for name in ("list_files", "read"):
        real = getattr(filesystem, name)
        monkeypatch.setattr(
            filesystem, name, lambda uri, real=real, **options: calls.append(uri) or real(uri, **options)
        )
    open_dataset(tmp_path)
    assert calls == [str(tmp_path), str(tmp_path / "dataset.toml")]


@pytest.mark.parametrize(
    ("description", "message"),
    [
        ("interval_seconds = 60\n" + PUMP, "sample_rate is missing"),
        ("sample_rate = 1000\n" + PUMP, "interval_seconds is missing"),
        ("samplerate = 1000\n" + PUMP, "did you mean 'sample_rate'"),
        (DEFAULTS + PUMP + "falt = 'outer'", "did you mean 'fault'"),
        (DEFAULTS + PUMP + "life = 'dead'", "'failed', 'running', 'removed' or 'none'"),
        (DEFAULTS + PUMP + "channel = -1", "column number from 0"),
        (DEFAULTS + PUMP + "rpm = nan", "rpm"),
        (DEFAULTS + PUMP + "since = 2024-03-01", "must be numbers"),
        (DEFAULTS + PUMP + "since = 'May'", "snapshot number, or a time"),
        (DEFAULTS + PUMP + "since = 2\nuntil = 1", "since comes after until"),
        (DEFAULTS + PUMP + PUMP, "2 bearings have the id 'pump'"),
        (DEFAULTS + PUMP.replace("*.csv", "*.mat"), r"'pump/\*.mat' matches no recording"),
        (DEFAULTS + PUMP + PUMP.replace("pump", "fan") + "life = 'failed'", "'fan'.*matches no recording"),
        (DEFAULTS + PUMP.replace("pump/", "*/"), r"copy/01.csv and .*pump/1.csv are both snapshot 1"),
        (DEFAULTS + PUMP.replace("*", "[9-0]"), "matches no recording"),
        (
            DEFAULTS + PUMP + "split='test'\n[[bearing]]\nid='b'\nunit='pump'\nsplit='train'",
            "both train and test",
        ),
        (DEFAULTS + "[[bearing]]\nid = 'a'", "files is missing"),
        (DEFAULTS + "[bearing]\nid = 'a'", "double brackets"),
        (DEFAULTS, r"needs a \[\[bearing\]\]"),
        ("columns = ['a']\n" + PUMP, "needs `table`"),
        ("sample_rate = ", "not valid"),
    ],
)
def test_a_wrong_description_gets_one_clear_message(tmp_path, description, message):
    put(tmp_path, ["pump/1.csv", "pump/2.csv", "copy/01.csv"])
    with pytest.raises(InputError, match=rf"dataset\.toml.*{message}"):
        described(tmp_path, description)


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("absent", "does not exist"),
        ("absent.toml", "no such file"),
        ("a/1.png", "one file"),
        ("a", "no recordings"),
    ],
)
def test_a_wrong_path_gets_one_clear_message(tmp_path, path, message):
    put(tmp_path, ["a/1.png"])
    with pytest.raises(InputError, match=message):
        open_dataset(tmp_path / path)


VALUES = st.one_of(
    st.integers(-(2**63), 2**63 - 1),
    st.floats(),
    st.booleans(),
    st.text("ab*[]-!.é \0", max_size=6),
    st.dates(),
    st.lists(st.integers(0, 3), max_size=2),
    st.sampled_from(["failed", "none", date(2024, 1, 1), {}]),
)


@given(
    top=st.dictionaries(st.sampled_from(sorted(Description.model_fields)), VALUES, max_size=1),
    entry=st.dictionaries(st.sampled_from(sorted(BearingEntry.model_fields)), VALUES, max_size=1),
)
def test_any_description_opens_or_is_an_input_error(top, entry):
    keys = {"sample_rate": 1000, "interval_seconds": 60, "bearing": [{"id": "a", "files": "*.csv"} | entry]}
    with tempfile.TemporaryDirectory() as parent, suppress(InputError):
        folder = Path(parent) / "data"
        put(folder, ["1.csv", "2.csv"])
        listed = described(folder, tomli_w.dumps(keys | top)).files.values()
        ages = [file.age_seconds for files in listed for file in files]
        assert ages == sorted(ages)
        assert ages[0] >= 0


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (
            ["pump 7/1.csv", "pump 7/2.CSV", "fan/x_1.npy", "fan/notes.txt", "README.txt"],
            {"fan": 1, "pump 7": 2},
        ),
        (["1.wav", "2.wav"], {"site": 2}),
        (["p1_1.csv", "p1_2.csv", "p10_1.csv"], {"p1": 2, "p10": 1}),
        (["a_20240301_0800.csv", "a_20240301_0900.csv", "b_20240301_0800.csv"], {"a": 2, "b": 1}),
        (["p/2024-03-01/080000.csv", "p/2024-03-02/080000.csv"], {"p": 2}),
        (["p/1_ch1.csv", "p/2_ch1.csv", "p/1_ch2.csv", "p/2_ch2.csv"], {"p-ch1": 2, "p-ch2": 2}),
        (["inner.mat", 'say "outer".mat'], {"inner": 1, 'say "outer"': 1}),
        (["rig [2]/1.csv", "rig [2]/1.mat"], {"rig [2]": 1, "rig [2] (2)": 1}),
        (["Bearing1_1/1.csv"], {"Bearing1_1": 1}),
    ],
)
def test_the_template_works_once_the_sample_rate_is_filled_in(tmp_path, names, expected):
    folder = tmp_path / "site"
    put(folder, [*names, "bearing-store/runs/1/health.parquet"])
    with pytest.raises(Undescribed) as caught:
        open_dataset(folder)
    with pytest.raises(InputError, match="sample_rate is missing"):
        described(folder, caught.value.template)
    dataset = described(folder, caught.value.template.replace("# sample_rate =", "sample_rate = 1000"))
    assert {bearing: len(files) for bearing, files in dataset.files.items()} == expected
