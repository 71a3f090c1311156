import re
from pathlib import Path

from bearing_core.recordings.description import BearingEntry, Description
from tests.bearing_core.recordings.builders import described, put

MANUAL = (Path(__file__).parents[3] / "docs/your-data.md").read_text(encoding="utf-8")


def test_every_key_is_documented():
    keys = {*Description.model_fields, *BearingEntry.model_fields} - {"bearing"}
    assert {key for key in keys if f"`{key}`" not in MANUAL} == set()


def test_every_example_opens(tmp_path):
    put(tmp_path, ["pump-7/1.csv", "pump-8/1.csv", "97.mat", "105.mat"])
    put(tmp_path, ["trends.csv"], "tag,time,rms\npump-7,2024-03-01,0.5\n")
    examples = re.findall(r"```toml\n(.*?)```", MANUAL, re.DOTALL)
    assert [len(described(tmp_path, example).bearings) for example in examples] == [2, 1, 2]
