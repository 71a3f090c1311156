import shutil
from datetime import datetime, timedelta
from decimal import Decimal
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet
import pytest

from bearing_core.domain.bearing import Limit
from bearing_core.domain.errors import InputError
from bearing_core.recordings import limits
from tests.bearing_core.recordings.builders import described, draft, put, workbook

KEYS = 'name = "pump"\ntable = "t.csv"\norder_column = "time"\nlevel_columns = ["rms"]\n'
TAGGED = KEYS + 'bearing_column = "tag"\n'


def hour(number):
    return datetime(2024, 3, 1) + timedelta(hours=number)


def table(folder, lines, keys=KEYS):
    put(folder, ["t.csv"], "\n".join(lines) + "\n")
    return described(folder, keys)


def hourly(folder, cells, keys="", header="rms"):
    lines = [f"time,{header}", *(f"{hour(number)},{cell}" for number, cell in enumerate(cells))]
    return table(folder, lines, KEYS + keys).trends["pump"]


def times(folder, cells, keys=""):
    lines = ["time;rms", *(f"{cell};{number}" for number, cell in enumerate(cells))]
    trend = table(folder, lines, KEYS + keys).trends["pump"]
    return dict(zip(trend.values["rms"], trend.clock["time"], strict=True))


def test_speed_load_velocity_and_limits_take_the_tables_spelling(tmp_path):
    keys = 'speed_column = "drive"\nspeed_scale = 30\nload_columns = "LOAD"\nvelocity_columns = "vel"\n'
    keys += 'columns = ["rms"]\nlimits = { temp = [80, 95] }\nmachine = "fan"\nlife = "removed"'
    lines = ["time,rms,Drive (Hz),Load,Vel,Temp (C)", f"{hour(0)},1,,7,2,50", f"{hour(1)},1,-50,,3,51"]
    dataset = table(tmp_path, lines, KEYS + keys)
    (bearing,), trend = dataset.bearings, dataset.trends["pump"]
    assert (bearing.limits, bearing.machine, bearing.life) == ((Limit("Temp (C)", 80, 95),), "fan", "removed")
    assert (list(trend.values), trend.velocity_columns) == (["rms", "Vel", "Temp (C)"], ("Vel",))
    assert trend.conditions.fillna(-1).to_dict("list") == {"rpm": [-1, 1500], "Load": [7, 7]}


def test_a_wide_tables_bearings_share_their_columns_names(tmp_path):
    keys = 'table = "t.csv"\norder_column = "time"\nlimits = { temp = [80, 95] }\n'
    keys += 'bearing = [{ id = "P1", level_columns = "P1.rms" }, { id = "feed", level_columns = "P10.rms" }]'
    lines = ["time,P1.rms,P1.temp,P10.rms,P10.temp,P10.kurtosis", f"{hour(0)},1,50,,,", f"{hour(1)},2,51,3,60,4"]
    dataset = table(tmp_path, lines, keys)
    assert {name: (trend.values.to_dict("list"), trend.rejected) for name, trend in dataset.trends.items()} == {
        "P1": ({"rms": [1, 2], "temp": [50, 51]}, ()),
        "feed": ({"rms": [3], "temp": [60], "kurtosis": [4]}, ()),
    }
    assert {bearing.limits for bearing in dataset.bearings} == {(Limit("temp", 80, 95),)}


def test_a_long_tables_quantities_meet_at_the_main_levels_times(tmp_path):
    lines = ["time,what,value", f"{hour(0)},rms,1", f"{hour(0)},temp,50", f"{hour(0.9)},temp,51", f"{hour(1)},rms,2"]
    keys = KEYS + 'quantity_column = "what"\nvalue_column = "value"'
    trend = table(tmp_path, [*lines, f"{hour(1.1)},temp,52"], keys).trends["pump"]
    assert trend.values.to_dict("list") == {"rms": [1, 2], "temp": [50, 51]}
    assert (trend.clock["snapshot"].tolist(), trend.rejected) == ([1, 2], ())


def test_a_gap_is_bridged_briefly_and_costs_no_other_bearing_its_column(tmp_path):
    lines = [f"{hour(n)},{tag},1,{5 if tag == 'a' and not n else ''}" for n in range(6) for tag in "ab"]
    trends = table(tmp_path, ["time,tag,rms,kurtosis", *lines], TAGGED).trends
    assert [trend.values["kurtosis"].fillna(0).tolist() for trend in trends.values()] == [[5, 5, 5, 5, 0, 0], [0] * 6]


def test_a_pattern_joins_files_that_overlap_and_differ_in_their_columns(tmp_path):
    put(tmp_path, ["weeks/1.csv"], f"time,rms\n{hour(0)},1\n{hour(1)},2\n")
    put(tmp_path, ["weeks/2.csv"], f"RMS;time\n2;{hour(1)}\n3,5;{hour(2)}\nx;{hour(3)}\n")
    put(tmp_path, ["weeks/3.csv"])
    trend = described(tmp_path, KEYS.replace("t.csv", "weeks/*.csv")).trends["pump"]
    assert (trend.values["rms"].tolist(), [row.source for row in trend.rejected]) == ([1, 2, 3.5], ["2.csv, row 4"])


def test_a_workbook_with_a_cover_sheet_dates_and_numbered_bearings(tmp_path):
    lines = [["Export"], [], [None, "time", "tag", "rms"], [None, hour(0), 7, 1.234], [None, hour(1), 7, "2,5"]]
    (tmp_path / "t.xlsx").write_bytes(workbook(Cover=[["Hall 2"]], Trends=lines))
    trend = described(tmp_path, TAGGED.replace("csv", "xlsx")).trends["7"]
    assert (trend.values["rms"].tolist(), trend.clock["time"].iloc[1]) == ([1.234, 2.5], "2024-03-01T01:00:00")


@pytest.mark.parametrize("name", ["plant.xls", "plant.xlsm"])
def test_an_old_workbook_and_one_that_may_hold_macros(tmp_path, name):
    """LibreOffice saved both: a cover sheet, then a title over rows whose last level is the formula C4*2."""
    shutil.copy(Path(__file__).with_name(name), tmp_path)
    trends = described(tmp_path, TAGGED.replace("t.csv", name)).trends
    assert {tag: trend.values["rms"].tolist() for tag, trend in trends.items()} == {"7": [1.234, 2.468], "Süd": [2.5]}
    assert trends["7"].clock["time"].tolist() == ["2024-03-01T00:00:00", "2024-03-01T01:00:00"]
    (tmp_path / "dataset.toml").unlink()
    assert f'table = "{name}"' in draft(tmp_path)

    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:3000])
    with pytest.raises(InputError, match="cut short"):
        described(tmp_path, TAGGED.replace("t.csv", name))


def test_several_sheets_need_the_sheet_key(tmp_path):
    (tmp_path / "t.xlsx").write_bytes(workbook(A=[["time", "rms"], [hour(0), 1]], B=[["time", "rms"], [hour(1), 2]]))
    keys = KEYS.replace("csv", "xlsx")
    with pytest.raises(InputError, match="A, B all hold a table: set sheet"):
        described(tmp_path, keys)
    levels = [described(tmp_path, f'{keys}sheet = "{name}"').trends["pump"].values["rms"].tolist() for name in "b*"]
    assert levels == [[2], [1, 2]]


@pytest.mark.parametrize(
    ("order", "lines"),
    [
        ('["Date", "Time"]', ["Date,Time,rms", "13.03.2024,8:30,1"]),
        ('["Date", "Time"]', ["Date,Time,rms", "2024-03-13 00:00:00,1899-12-30 08:30:00,1"]),
        ('["y", "m", "d", "h", "min"]', ["y,m,d,h,min,rms", "2024,3,13,8,30,1"]),
        ("0", ["Export of hall 2", ",rms", "2024-03-13 08:30,1"]),
        ('"time"', ["time,rms", ",mm/s", "2024-03-13 08:30,1"]),
    ],
)
def test_times_in_several_columns_or_in_one_with_no_name(tmp_path, order, lines):
    trend = table(tmp_path, lines, KEYS.replace('"time"', order)).trends["pump"]
    assert (trend.clock["time"].tolist(), list(trend.values), trend.rejected) == (["2024-03-13T08:30:00"], ["rms"], ())


@pytest.mark.parametrize(
    "cell",
    [
        "Sat Oct 26 2024 02:00:00 GMT+0200 (Central European Summer Time)",
        "2024-10-26 02:00:00 UTC+2",
        "2024-10-26 05:30 GMT+05:30",
        "25 Oct 2024 19:00:00 GMT-0500",
        "2024-10-26 02:00:00 CEST",
        "Sat Oct 26 02:00:00 CEST 2024",
        "26.10.2024 02:00",
    ],
)
def test_offsets_and_zone_names_give_utc(tmp_path, cell):
    assert times(tmp_path, [cell], 'timezone = "Europe/Berlin"') == {0: "2024-10-26T00:00:00+00:00"}


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize("zones", [["", "", "", ""], [" CEST", " CEST", " CET", " CET"]])
def test_the_hour_that_comes_twice_is_kept_apart(tmp_path, zones, step):
    cells = [f"2024-10-27 0{each}:30{zone}" for each, zone in zip("1223", zones, strict=True)][::step]
    found = times(tmp_path, cells, 'timezone = "Europe/Berlin"')
    assert [found[row][11:16] for row in range(4)[::step]] == ["23:30", "00:30", "01:30", "02:30"]


def test_since_is_on_the_same_clocks_as_the_rows(tmp_path):
    trend = hourly(tmp_path, [1, 2, 3], 'timezone = "Asia/Tokyo"\nsince = 2024-03-01T01:00:00')
    assert trend.values["rms"].tolist() == [2, 3]


@pytest.mark.parametrize(("keys", "message"), [("", "CEST: set timezone"), ('timezone = "Asia/Tokyo"', "does not use")])
def test_a_zones_letters_need_the_place(tmp_path, keys, message):
    with pytest.raises(InputError, match=message):
        times(tmp_path, ["2024-10-26 02:00:00 CEST"], keys)


@pytest.mark.parametrize(
    "cells",
    [
        [hour(0), "1970-01-01 00:00:05", hour(2)],
        [hour(0), "2016-01-01 00:00:05", hour(2)],
        ["2000-01-01 00:00", "2000-01-01 01:00", "2000-01-01 02:00", hour(0), hour(2)],
        [hour(0), hour(2), "2106-02-07 06:28:15"],
        [0, 1709251200, 1709258400],
    ],
)
def test_rows_of_a_reset_clock_are_set_aside(tmp_path, cells):
    trend = table(tmp_path, ["time,rms", *(f"{cell},1" for cell in cells)]).trends["pump"]
    assert (trend.clock["age_seconds"].tolist(), len(trend.rejected)) == ([0, 7200], len(cells) - 2)


def test_an_old_commissioning_row_is_no_reset(tmp_path):
    assert len(times(tmp_path, ["2016-05-04 10:00", hour(0), hour(1)])) == 3


@pytest.mark.parametrize("code", [6553.5, 65.535, 32767, 9999, -999, 999, -32768, 3276.699951171875, 1234])
def test_a_loggers_code_is_set_aside_wherever_it_comes(tmp_path, code):
    trend = hourly(tmp_path, [code, 2, code, code, 2.1], "missing_values = 1234")
    assert trend.values["rms"].tolist() == [2, 2.1]
    assert [row.reason.endswith("code for no value") for row in trend.rejected] == [True] * 3


def test_real_rises_zeros_and_a_speed_of_999_are_kept(tmp_path):
    levels = [2, 20, 50, 0, 0, 950, 999, 24975]
    trend = hourly(tmp_path, [f"{level},999" for level in levels], 'speed_column = "rpm"', "rms,rpm")
    assert (trend.values["rms"].tolist(), set(trend.conditions["rpm"])) == (levels, {999})


@pytest.mark.parametrize(
    ("marks", "keys"),
    [(["Good", "Bad", "", "GOOD"], ""), ([192, 0, 64, 192], ""), ([0, 1, 2, 0], "good_quality = 0")],
)
def test_only_rows_marked_good_count(tmp_path, marks, keys):
    trend = hourly(tmp_path, [f"{n},{mark}" for n, mark in enumerate(marks)], f'quality_column = "q"\n{keys}', "rms,q")
    assert (trend.values.to_dict("list"), len(trend.rejected)) == ({"rms": [0, 3]}, 2)


def test_quality_codes_of_no_known_meaning_need_a_key(tmp_path):
    with pytest.raises(InputError, match="holds 0, 1: set good_quality"):
        hourly(tmp_path, ["1,0", "1,1"], 'quality_column = "q"', "rms,q")


def test_units_in_cells_are_taken_off_and_their_prefixes_applied(tmp_path):
    trend = hourly(tmp_path, ["2 mm/s,50 °C", "900 µm/s,51°C", "0.1in/s,52 C"], header="rms,temp")
    np.testing.assert_allclose(trend.values, [[2, 50], [0.9, 51], [2.54, 52]])


@pytest.mark.parametrize(("mark", "level"), [(",", 1.234), (".", 1234)])
def test_decimal_mark_settles_an_ambiguous_number(tmp_path, mark, level):
    assert hourly(tmp_path, ['"1,234"'], f'decimal_mark = "{mark}"').values["rms"].tolist() == [level]


def test_ids_differ_by_case_but_not_by_the_kind_of_space(tmp_path):
    tags = ["p1", "P1", "Pump North", "Pump\u00a0North ", "Pump  North"]
    lines = ["time,tag,rms", *(f"{hour(n)},{tag},1" for n, tag in enumerate(tags))]
    dataset = table(tmp_path, lines, TAGGED + '[[bearing]]\nid = "pump north"')
    assert {name: len(trend.clock) for name, trend in dataset.trends.items()} == {"pump north": 3, "p1": 1, "P1": 1}
    assert "'p1' and 'P1' count as two" in dataset.notes[0]
    joined = table(tmp_path, lines, TAGGED + '[[bearing]]\nid = "one"\ntable_id = ["p1", "P1"]')
    assert {name: len(trend.clock) for name, trend in joined.trends.items()} == {"one": 2, "Pump North": 3}


def parquet(folder, columns, **options):
    pyarrow.parquet.write_table(pa.table(columns), folder / "t.parquet", **options)
    return described(folder, KEYS.replace("csv", "parquet")).trends["pump"]


def test_parquet_durations_and_decimals(tmp_path):
    spans = [timedelta(hours=each) for each in (1, 3)]
    trend = parquet(tmp_path, {"time": spans, "rms": [Decimal("1.25"), Decimal("2.5")], "uptime": spans})
    assert (trend.clock["age_seconds"].tolist(), trend.values.to_dict("list")) == ([0, 7200], {"rms": [1.25, 2.5]})


@pytest.mark.parametrize("options", [{}, {"use_dictionary": False, "column_encoding": {"note": "DELTA_BYTE_ARRAY"}}])
def test_a_small_parquet_table_of_much_text_is_refused(tmp_path, monkeypatch, options):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 500_000)
    with pytest.raises(InputError, match="unpacks to"):
        parquet(tmp_path, {"time": range(1000), "rms": [1] * 1000, "note": ["x" * 1000] * 1000}, **options)


@pytest.mark.parametrize("start", [[], ["time,rms"], ["time,rms", *["1,1"] * 600_000]], ids=len)
def test_a_table_with_one_huge_line_is_refused(tmp_path, start):
    with pytest.raises(InputError, match="a line past the limit"):
        table(tmp_path, [*start, "1," * 2**20])


def test_a_sheet_with_one_far_cell_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_TABLE_CELLS", 100_000)
    (tmp_path / "t.xlsx").write_bytes(workbook(A={1: ["time", "rms"], 10_000: [*[None] * 25, 1]}))
    with pytest.raises(InputError, match="limit of 100,000 cells"):
        described(tmp_path, KEYS.replace("csv", "xlsx"))
