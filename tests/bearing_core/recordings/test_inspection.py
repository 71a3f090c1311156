import json

import pytest

from bearing_core import filesystem
from bearing_core.domain.errors import InputError
from bearing_core.recordings.inspection import check_readable, inspect_dataset
from tests.bearing_core.recordings.builders import DEFAULTS, PUMP, described, put, rows

FILES = [f"pump/{number}.csv" for number in range(1, 13)]
TABLE = 'table = "t.csv"\norder_column = "n"\ninterval_seconds = 60\nlevel_columns = ["rms"]\nname = "fan"'


def test_inspection_reads_two_files_and_finds_the_rest_by_size(tmp_path, monkeypatch):
    put(tmp_path, FILES, rows("{x},0\n"))
    put(tmp_path, ["pump/4.csv"])
    put(tmp_path, ["pump/5.csv", "pump/12.csv"], rows()[:200])
    dataset = described(tmp_path, DEFAULTS + "level_channels = [1]\n" + PUMP + "rpm = 1500")
    uris, read = [], filesystem.read
    monkeypatch.setattr(filesystem, "read", lambda uri: uris.append(uri) or read(uri))
    found = json.loads(json.dumps(inspect_dataset(dataset)))
    assert uris == [str(tmp_path / "pump/1.csv"), str(tmp_path / "pump/12.csv")]
    expected = {"snapshots": 12, "points": 600, "life": "running", "sample_rate": 1000, "rpm": 1500}
    assert expected.items() <= found["bearings"]["pump"].items()
    for problem in ("empty: 4.csv", "usual size: 5.csv, 12.csv", "1 is missing or dead", "12.csv: cut short"):
        assert problem in "\n".join(found["problems"])


def test_inspection_of_a_table_counts_its_bad_rows(tmp_path):
    put(tmp_path, ["t.csv"], "n,rms\n1,0.5\n2,\n")
    found = json.loads(json.dumps(inspect_dataset(described(tmp_path, TABLE))))
    assert (found["columns"], found["bearings"]["fan"]["snapshots"]) == (["rms"], 1)
    assert found["problems"] == ["fan: 1 row(s) set aside, such as t.csv, row 3: rms is empty or not a number"]


@pytest.mark.parametrize(("channel", "message"), [("0", "not vibration"), ("'z'", "missing")])
def test_a_channel_that_fits_no_file_is_refused_up_front(tmp_path, channel, message):
    put(tmp_path, FILES, rows("{t},{x}\n"))
    with pytest.raises(InputError, match=f"does not fit.*{message}"):
        check_readable(described(tmp_path, f"{DEFAULTS}{PUMP}channel = {channel}"))


def test_one_good_file_is_enough(tmp_path):
    put(tmp_path, FILES, "0.0\n" * 600)
    description = DEFAULTS + PUMP + PUMP.replace("pump", "fan")
    with pytest.raises(InputError, match=r"no usable recording.*flat"):
        check_readable(described(tmp_path, description))
    put(tmp_path, ["pump/2.csv"], rows())
    assert check_readable(described(tmp_path, description)) is None


def test_a_table_with_no_usable_row_is_refused(tmp_path):
    put(tmp_path, ["t.csv"], "n,rms,peak\nx,0.5,\n2,,3\n3,,4\n")
    with pytest.raises(InputError, match="no usable row"):
        check_readable(described(tmp_path, TABLE))
