import pytest

from bearing_core.domain.errors import InputError
from bearing_core.filesystem import ListedFile
from bearing_core.recordings.discovery import open_dataset
from bearing_core.recordings.public.facts import XJTU_SY, XJTU_SY_HEADER
from bearing_core.recordings.public.layouts import recognise
from tests.bearing_core.recordings.builders import clock, put


def lives(dataset):
    return {bearing.id: bearing.life for bearing in dataset.bearings}


@pytest.mark.parametrize("depth", ["", "top", "top/37.5Hz11kN", "top/37.5Hz11kN/Bearing2_4"])
def test_xjtu_sy_is_the_same_from_any_depth(tmp_path, depth):
    put(tmp_path / "top/37.5Hz11kN/Bearing2_4", ["3.csv", "42.CSV", "10.csv", "Thumbs.db", "README.txt"])
    dataset = open_dataset(tmp_path / depth)
    (bearing,) = dataset.bearings
    assert (dataset.name, dataset.published, dataset.complete) == ("xjtu-sy", "XJTU-SY", False)
    assert (bearing.life, bearing.fault, bearing.split, bearing.rpm) == ("failed", "outer", "test", 2250)
    assert (bearing.sensor.sample_rate, bearing.sensor.channels) == (25_600, (0, 1))
    assert clock(dataset, "Bearing2_4") == [(3, 120), (10, 540), (42, 2460)]


def test_a_copied_xjtu_sy_life_is_known_by_its_header_and_runs_until_its_last_file(tmp_path):
    put(tmp_path, ["Bearing2_4/41.csv"], XJTU_SY_HEADER)
    assert lives(open_dataset(tmp_path)) == {"Bearing2_4": "running"}


def test_xjtu_sy_is_complete_only_with_all_its_files():
    listed = [
        ListedFile(f"/data/{XJTU_SY.conditions[int(name[7]) - 1][0]}/{name}/{number}.csv", 1, "")
        for name, (last, _) in XJTU_SY.lives.items()
        for number in range(1, last + 1)
    ]
    assert len(listed) == 9216
    assert recognise("/data", listed)[0].complete
    assert not recognise("/data", listed[1:])[0].complete


def test_pronostia_counts_no_life_twice(tmp_path):
    put(tmp_path / "Learning_set/Bearing3_1", ["acc_00001.csv", "acc_00515.csv", "temp_00002.csv"])
    put(tmp_path / "Test_set/Bearing3_3", ["acc_00001.csv", "acc_00002.csv", "acc_00352.csv"])
    put(tmp_path / "Full_Test_Set/Bearing3_3", ["acc_00001.csv", "acc_00434.csv"])
    dataset = open_dataset(tmp_path)
    assert dataset.name == "pronostia"
    assert lives(dataset) == {"Bearing3_1": "failed", "Bearing3_3": "failed"}
    assert [bearing.split for bearing in dataset.bearings] == ["train", "test"]
    assert clock(dataset, "Bearing3_1") == [(1, 0), (515, 5140)]
    assert clock(dataset, "Bearing3_3") == [(1, 0), (434, 4330)]
    assert lives(open_dataset(tmp_path / "Test_set")) == {"Bearing3_3": "running"}


def test_ims_has_four_bearings_in_each_file(tmp_path):
    put(
        tmp_path,
        ["1st_test/2003.10.22.12.09.24", "2nd_test/2004.02.12.10.32.39", "2nd_test/2004.02.19.06.22.39"],
    )
    dataset = open_dataset(tmp_path)
    bearings = {bearing.id: bearing for bearing in dataset.bearings}
    assert (dataset.name, len(bearings)) == ("ims", 8)
    assert [name for name, life in lives(dataset).items() if life == "failed"] == ["Test2_Bearing1"]
    assert (bearings["Test2_Bearing1"].fault, bearings["Test2_Bearing2"].fault) == ("outer", None)
    assert bearings["Test1_Bearing3"].sensor.channels == (4, 5)
    assert bearings["Test2_Bearing3"].sensor.channels == (2,)
    assert clock(dataset, "Test1_Bearing1") == [(1, 180)]
    assert clock(dataset, "Test2_Bearing4") == [(1, 0), (2, 983 * 600)]
    assert dataset.files["Test2_Bearing4"][0].time == "2004-02-12T10:32:39"


def test_two_data_sets_in_one_folder_are_not_mixed(tmp_path):
    put(tmp_path, ["a/35Hz12kN/Bearing1_1/1.csv", "b/Bearing1_1/acc_00001.csv"])
    with pytest.raises(InputError, match=r"several data sets \(xjtu-sy, pronostia\)"):
        open_dataset(tmp_path)


@pytest.mark.parametrize(
    ("folder", "bearings", "snapshots", "life"),
    [
        ("xjtu-sy", 4, 174, "failed"),
        ("pronostia", 6, 7534, "failed"),
        ("cwru", 19, 19, "none"),
        ("formats/ims", 4, 12, "running"),
        ("formats/pronostia", 1, 3, "running"),
    ],
)
def test_public_recordings_open(real_data, folder, bearings, snapshots, life):
    dataset = open_dataset(real_data / folder)
    assert list(lives(dataset).values()) == [life] * bearings
    assert sum(map(len, dataset.files.values())) == snapshots
