import re
from pathlib import Path

from bearing_core.recordings.description import BearingEntry, Description
from tests.bearing_core.recordings.builders import SIGNAL, described, put, tdms

MANUAL = (Path(__file__).parents[3] / "docs/your-data.md").read_text(encoding="utf-8")


def test_every_key_is_documented():
    keys = {*Description.model_fields, *BearingEntry.model_fields} - {"bearing"}
    assert {key for key in keys if f"`{key}`" not in MANUAL} == set()


def test_every_example_opens(tmp_path):
    put(tmp_path, ["pump-7/1.csv", "pump-8/1.csv", "97.mat", "105.mat"])
    put(tmp_path, ["trends.csv"], "tag,time,rms\npump-7,2024-03-01,0.5\n")
    put(tmp_path, ["wide.csv"], "time,P101.RPM,P101.VEL_RMS,P102.RPM,P102.VEL_RMS\n2024-03-01,1480,1,1480,2\n")
    put(tmp_path, ["long.csv"], "_time,pump,_field,_value\n2024-03-01,p1,rms,1\n")
    (tmp_path / "cooling-pump").mkdir()
    (tmp_path / "cooling-pump/1.tdms").write_bytes(tdms({"x": (SIGNAL[0], "g")}))
    examples = re.findall(r"```toml\n(.*?)```", MANUAL, re.DOTALL)
    assert [len(described(tmp_path, example).bearings) for example in examples] == [1, 2, 1, 2, 1, 2]
