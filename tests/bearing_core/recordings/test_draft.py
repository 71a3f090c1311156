import pytest

from bearing_core.recordings.discovery import Undescribed, open_dataset
from tests.bearing_core.recordings.builders import described, put


def draft(folder):
    with pytest.raises(Undescribed) as caught:
        open_dataset(folder)
    return caught.value.template


def test_a_historians_export_is_drafted_as_a_table_that_works_at_once(tmp_path):
    lines = [f"2024-03-01 {hour:02}:00;P{pump};0,{hour + 4}\n" for hour in range(4) for pump in (1, 2)]
    put(tmp_path, ["export.csv"], "Timestamp;Asset;Vel RMS\n" + "".join(lines))
    dataset = described(tmp_path, draft(tmp_path))
    assert (list(dataset.trends), dataset.level_columns) == (["P1", "P2"], ("Vel RMS",))


def test_notes_above_the_bearings_and_an_empty_description_are_passed_over(tmp_path):
    put(tmp_path, ["maintenance.csv", "dataset.toml", "pump/1.csv", "pump/2.csv"])
    dataset = described(tmp_path, draft(tmp_path).replace("# sample_rate =", "sample_rate = 1000"))
    assert [bearing.id for bearing in dataset.bearings] == ["pump"]
