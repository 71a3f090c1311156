import tempfile
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bearing_core.domain.errors import InputError
from bearing_core.recordings import limits
from bearing_core.recordings.discovery import open_dataset
from tests.bearing_core.recordings.builders import described

KEYS = 'table = "t.csv"\nbearing_column = "tag"\norder_column = "at"\ninterval_seconds = 60\n'
LEVEL = 'level_columns = ["rms"]\n'
CLEAN = "tag,at,rms,peak\npump,1,0.5,1.25\npump,2,0.75,1200.5\npump,5,0.625,3.5\n"


def table(folder, content, keys=LEVEL):
    (folder / "t.csv").write_bytes(content.encode() if isinstance(content, str) else content)
    return described(folder, KEYS + keys)


def pump(folder, rows, keys=LEVEL):
    return table(folder, "tag,at,rms,peak\n" + "".join(f"pump,{row}\n" for row in rows), keys).trends["pump"]


SAVED_AS = {
    "clean": CLEAN,
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ",").replace("1200", "1.200"),
    "tabs": CLEAN.replace(",", "\t"),
    "thousands": CLEAN.replace("1200.5", '"1,200.5"'),
    "Windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "titles and blank rows": "Export, hall 2\n\n" + CLEAN.replace("\n", "\n,,,\n\n") + "End of report\n",
    "spaces": CLEAN.replace(",", " , "),
    "letter case": CLEAN.replace("tag,at", "Tag,AT"),
    "trailing delimiter": CLEAN.replace("\n", ",\n"),
    "joined twice": CLEAN + CLEAN,
}


@pytest.mark.parametrize("content", SAVED_AS.values(), ids=SAVED_AS)
def test_tables_as_people_save_them_give_the_same_numbers(tmp_path, content):
    (trend,) = table(tmp_path, content).trends.values()
    assert trend.clock.to_dict("list") == {"snapshot": [1, 2, 5], "age_seconds": [0, 60, 240]}
    assert trend.values.to_dict("list") == {"rms": [0.5, 0.75, 0.625], "peak": [1.25, 1200.5, 3.5]}
    assert trend.rejected == ()


TIMES = [datetime(2024, 1, 31, 23, 50) + timedelta(minutes=minutes) for minutes in (0, 10, 45)]


@pytest.mark.parametrize(
    "form",
    [
        "%Y-%m-%dT%H:%M:%S",
        "%Y-%m-%d %H:%M:%S.%f",
        "%Y/%m/%d %H:%M",
        "%d.%m.%Y %H:%M",
        "%d/%m/%y %H:%M:%S",
        "%m/%d/%Y %I:%M:%S %p",
        "%d-%b-%y %H:%M:%S",
        '"%B %d, %Y %H:%M"',
        "%Y%m%d%H%M%S",
        "%Y%m%d_%H%M%S",
        "%Y.%m.%d.%H.%M.%S",
    ],
)
def test_timestamps_in_their_usual_spellings_and_uneven_intervals(tmp_path, form):
    trend = pump(tmp_path, [f"{time.strftime(form)},0.5,1" for time in reversed(TIMES)])
    assert trend.clock.to_dict("list") == {
        "snapshot": [1, 2, 3],
        "age_seconds": [0, 600, 2700],
        "time": [time.isoformat() for time in TIMES],
    }


@pytest.mark.parametrize(
    "times",
    [
        ("2024-10-27T02:50:00+02:00", "2024-10-27T02:10:00+01:00"),
        ("2024-10-27T00:50:00Z", "2024-10-27 01:10:00 UTC"),
        (1729990200, 1729991400),
        (1729990200000, 1729991400000),
    ],
)
def test_zoned_and_unix_times_are_utc(tmp_path, times):
    trend = pump(tmp_path, [f"{time},0.5,1" for time in times])
    assert trend.clock["time"].tolist() == ["2024-10-27T00:50:00+00:00", "2024-10-27T01:10:00+00:00"]


def test_fractional_numbers_are_scaled_by_the_interval(tmp_path):
    trend = pump(tmp_path, ["0.5,1,1", "2,1,1"])
    assert trend.clock.to_dict("list") == {"snapshot": [1, 2], "age_seconds": [0, 90]}


def test_parquet_with_its_time_in_the_index(tmp_path):
    pd.DataFrame({"at": TIMES, "tag": 7, "rms": [1, 3, 2]}).set_index("at").to_parquet(tmp_path / "t.parquet")
    trend = described(tmp_path, KEYS.replace(".csv", ".parquet")).trends["7"]
    assert trend.clock["age_seconds"].tolist() == [0, 600, 2700]
    assert trend.values.to_dict("list") == {"rms": [1, 3, 2]}


def test_bad_rows_are_set_aside_and_empty_cells_are_filled_only_from_the_past(tmp_path):
    rows = [
        "1,0.1,",
        "2,0.2,5",
        "3,0.3,",
        "4,,6",
        "5,Bad,7",
        "6,0.6,8",
        "6,0.9,9",
        "soon,1,1",
        "7,0,7,1",
        "8",
    ]
    trend = pump(tmp_path, rows)
    assert trend.clock.to_dict("list") == {"snapshot": [1, 2, 3, 6], "age_seconds": [0, 60, 120, 300]}
    assert trend.values.fillna(-1).to_dict("list") == {"rms": [0.1, 0.2, 0.3, 0.6], "peak": [-1, 5, 5, 8]}
    assert [row.snapshot for row in trend.rejected] == [4, 5, 6, 7, 8, 0]
    assert (trend.rejected[0].source, trend.rejected[0].reason) == (
        "t.csv, row 5",
        "rms is empty or not a number",
    )


@given(
    cells=st.lists(st.tuples(st.integers(1, 12), *[st.sampled_from(["", "0.5", "1.5", "nan"])] * 2), max_size=15),
    cut=st.integers(0, 12),
)
def test_later_rows_change_no_earlier_row(cells, cut):
    keys = LEVEL + 'columns = ["peak"]'
    rows = [(0, "1", "2"), *cells]
    with tempfile.TemporaryDirectory() as folder:
        whole, early = (
            pump(Path(folder), [",".join(map(str, row)) for row in rows if row[0] <= last], keys) for last in (12, cut)
        )
    kept = whole.clock["snapshot"] <= cut
    pd.testing.assert_frame_equal(early.clock, whole.clock[kept])
    pd.testing.assert_frame_equal(early.values, whole.values[kept])
    assert np.isfinite(whole.values["rms"]).all()


def test_time_counters_and_answers_are_never_features(tmp_path):
    rng, rows = np.random.default_rng(0), np.arange(20)
    frame = pd.DataFrame({"tag": "pump", "at": rows, "temperature": rng.random(20), "Vel RMS": rng.random(20)})
    frame = frame.assign(odometer=rows**2, uptime=rows / 7, RUL=rng.random(20), Timestamp=5, operator="night")
    dataset = table(tmp_path, frame.to_csv(), keys="")
    assert list(dataset.trends["pump"].values) == ["temperature", "Vel RMS"]
    assert dataset.level_columns == ("Vel RMS",)
    assert "level_columns is not set" in dataset.notes[-1]


def test_columns_narrow_the_features_but_keep_the_levels(tmp_path):
    assert list(table(tmp_path, CLEAN, LEVEL + 'columns = ["RMS"]').trends["pump"].values) == ["rms"]
    assert list(table(tmp_path, CLEAN, LEVEL + 'columns = "peak"').trends["pump"].values) == ["peak", "rms"]


def test_entries_defaults_and_replaced_bearings(tmp_path):
    entries = """
        life = "failed"
        bearing = [
            {id = "old", table_id = "pump", until = 2},
            {id = "new", table_id = "pump", since = 4, life = "running"},
            {id = "spare", life = "running"},
            {id = "gone", life = "removed"},
        ]"""
    dataset = table(tmp_path, CLEAN + "fan,1,1,1\ndead,1,,\n", LEVEL + entries)
    found = {b.id: (b.life, dataset.trends[b.id].clock["age_seconds"].tolist()) for b in dataset.bearings}
    assert found == {
        "old": ("failed", [0, 60]),
        "new": ("running", [60]),
        "spare": ("running", []),
        "gone": ("removed", []),
        "dead": ("failed", []),
        "fan": ("failed", [0]),
    }


def test_one_bearing_needs_no_bearing_column(tmp_path):
    (tmp_path / "t.csv").write_bytes("at;Lüfter\n1;0,5\n".encode("cp1252"))
    dataset = described(tmp_path, 'name = "fan"\ntable = "t.csv"\norder_column = "at"\nencoding = "cp1252"')
    assert dataset.trends["fan"].values.to_dict("list") == {"Lüfter": [0.5]}


@pytest.mark.parametrize(
    ("content", "keys", "message"),
    [
        (CLEAN, 'level_columns = ["rsm"]', "no column 'rsm'; did you mean 'rms'"),
        (CLEAN, 'columns = ["at"]', "'at' is a time"),
        (CLEAN, '[[bearing]]\nid = "fan"\nlife = "failed"', "no row of bearing 'fan'"),
        (CLEAN.replace("peak", "rms"), "", "two columns are named 'rms'"),
        ("tag,at,rms\np,01/02/2024,1\np,01/03/2024,1\n", "", "ambiguous: set day_first"),
        ("tag,at,rms\np,24-03-01,1\n", "", "year in full"),
        ("tag,at,rms\np,08:00,1\n", "", "neither numbers nor dates"),
        ('tag,at,rms\np,1,"1,234"\n', "", "'1,234' in column 'rms' is ambiguous"),
        ("tag,at,note\np,1,fine\n", "", "no numeric column"),
        ("tag,at,rms\nLüfter,1,1\n".encode("cp1252"), "", "save it as UTF-8"),
        ("tag,at,rms\n", "", "no rows"),
        ("", "", "empty"),
    ],
)
def test_a_wrong_table_names_the_file_and_the_cause(tmp_path, content, keys, message):
    with pytest.raises(InputError, match=rf"t\.csv: .*{message}"):
        table(tmp_path, content, keys)


def test_a_missing_or_oversized_table_is_refused(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="does not exist"):
        described(tmp_path, KEYS)
    monkeypatch.setattr(limits, "MAX_TABLE_CELLS", 8)
    with pytest.raises(InputError, match="limit of 8 cells"):
        table(tmp_path, CLEAN)


def test_the_xjtu_sy_trends_match_pandas(real_data):
    dataset = open_dataset(real_data / "xjtu-sy-trends")
    expected = pd.read_csv(real_data / "xjtu-sy-trends/trends.csv").drop(columns=["bearing", "minute"])
    values = pd.concat([trend.values for trend in dataset.trends.values()], ignore_index=True)
    pd.testing.assert_frame_equal(values, expected)
    assert dataset.level_columns == ("h_std", "v_rms")


def test_a_column_that_starts_late_costs_no_history(tmp_path):
    trend = pump(tmp_path, [f"{n},{1 + n % 3 / 10},{'' if n < 20 else n % 7}" for n in range(40)])
    assert (len(trend.values), list(trend.values), trend.rejected) == (40, ["rms", "peak"], ())
    assert trend.values["peak"].isna().tolist() == [n < 20 for n in range(40)]


def test_columns_logged_at_their_own_times_meet_at_the_main_levels(tmp_path):
    trend = pump(tmp_path, ["1,,7", "2,0.5,", "3,,8", "4,0.6,"])
    assert trend.values.to_numpy().tolist() == [[0.5, 7], [0.6, 8]]


def test_answers_are_no_features_and_alarms_and_currents_no_levels(tmp_path):
    content = "tag,at,alarms,current_rms,velocity,days_to_failure\npump,1,0,5,0.5,9\npump,2,1,4,0.6,9\n"
    dataset = table(tmp_path, content, keys="")
    assert dataset.level_columns == ("velocity",)
    assert "days_to_failure" not in dataset.trends["pump"].values


def test_a_two_digit_year_that_may_come_first_is_ambiguous(tmp_path):
    with pytest.raises(InputError, match="write the year in full"):
        pump(tmp_path, ["24/03/01,1,1", "24/03/02,1,2"])
