import os
import shutil
import subprocess
import sys
import tomllib
from datetime import datetime, timedelta

import numpy as np
import pandas as pd
import pytest

from bearing_core.domain.errors import InputError
from bearing_core.recordings.drafts.standstill import standstill_range
from tests.bearing_core.recordings.builders import SIGNAL, described, draft, put, rows, tdms, workbook

HOURS = [datetime(2024, 3, 13) + timedelta(hours=number) for number in range(30)]
NOISE = np.random.default_rng(0).normal(1, 0.03, (4, 30)).round(3)


def export(header, *patterns):
    """A row for each hour and pattern, with the time as t and noise around 1 as a to d."""
    cells = [dict(zip("abcd", noise, strict=True), t=time) for time, noise in zip(HOURS, NOISE.T, strict=True)]
    return "".join(f"{line}\n" for line in [header, *(pattern.format(**row) for row in cells for pattern in patterns)])


def drafted(folder, **options):
    text = draft(folder, **options)
    return tomllib.loads(text), described(folder, text)


def shapes(dataset):
    return {name: (len(trend.clock), *trend.level_columns) for name, trend in dataset.trends.items()}


LAYOUTS = {
    "a historian's": (export("Timestamp;Asset;Vel RMS", "{t};P1;{a}", "{t};P2;{b}"), ["P1", "P2"], "Vel RMS"),
    "labels first": (
        export("state,shift,time,Motor,rms", "ok,{t:%p},{t},7,{a}", "worn,{t:%p},{t},8,{b}"),
        ["7", "8"],
        "rms",
    ),
    "a label alone": (export("time,state,rms", "{t},{t:%p},{a}"), ["site"], "rms"),
    "machine and point": (
        export("time,machine,point,rms", *(f"{{t}},{m},{p},{{a}}" for m in "AB" for p in ("DE", "NDE"))),
        ["A DE", "A NDE", "B DE", "B NDE"],
        "rms",
    ),
    "date and time": (export("Datum;Uhrzeit;rms", "{t:%d.%m.%Y;%H:%M};{a}"), ["site"], "rms"),
    "day and hour parts": (export("year,month,day,hour,rms", "{t:%Y,%m,%d,%H},{a}"), ["site"], "rms"),
    "a spreadsheet's days": (export("Timestamp,Vel", "453{t:%d.%H},{a}"), ["site"], "Vel"),
    "Unix time": (export("ts,rms", "{t:%s}000,{a}"), ["site"], "rms"),
    "unnamed time": (export(",Bearing 1,Bearing 2", "{t},{a},{b}"), ["Bearing 1", "Bearing 2"], "level"),
    "wide": (export("time,P1.temp,P1.rms,P2.temp,P2.rms", "{t},{a},{b},{c},{d}"), ["P1", "P2"], "rms"),
    "wide, id last": (
        export("time,Vel Pump A (mm/s),Vel Pump B (mm/s)", "{t},{a},{b}"),
        ["Pump A", "Pump B"],
        "Vel (mm/s)",
    ),
    "wide, two header rows": (export("time,P1,,P2,\n,rms,temp,rms,temp", "{t},{a},{b},{c},{d}"), ["P1", "P2"], "rms"),
    "long": (
        "#datatype,string,long,dateTime:RFC3339,double,string,string\n"
        + export(",result,table,_time,_value,_field,pump", ",,0,{t},5{a},temp,p1", ",,1,{t},{b},rms,p1"),
        ["p1"],
        "rms",
    ),
    "long, tags of both": (
        export("time,Tag,Value", "{t},P1.VEL_RMS,{a}", "{t},P1.TEMP,5{b}", "{t},P2.VEL_RMS,{c}", "{t},P2.TEMP,5{d}"),
        ["P1", "P2"],
        "VEL_RMS",
    ),
    "long, axes": (export("time,sensor,axis,value", "{t},s1,X,{a}", "{t},s1,Y,{b}"), ["s1"], "X", "Y"),
    "one value for each tag": (export("time,Tag,Value", "{t},P1,{a}", "{t},P2,{b}"), ["P1", "P2"], "Value"),
    "wide, with whole speeds": (export("time,FAN1_VIB,FAN1_SPD,FAN2_VIB", "{t},{a},1480,{b}"), ["FAN1", "FAN2"], "VIB"),
    "bands": (export("time,rms,rms_10_1kHz,front_rms", "{t},{a},{b},{c}"), ["site"], "rms", "rms_10_1kHz", "front_rms"),
    "names that say nothing": (export("time,North,South,flow", "{t},{a},{b},{c}"), ["site"], "North", "South"),
    "axes": (export("time,temp,XRMSmg,YRMSmg,Z_peak", "{t},{a},{b},{c},{d}"), ["site"], "XRMSmg", "YRMSmg"),
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_tables_draft_works_as_it_is(tmp_path, name):
    content, bearings, *levels = LAYOUTS[name]
    put(tmp_path / "site", ["export.csv"], content)
    assert shapes(drafted(tmp_path / "site")[1]) == dict.fromkeys(bearings, (30, *levels))


def test_speed_units_quality_and_features_are_written_down(tmp_path):
    header = "time;Drive frequency;Load;Vel (mm/s);Vel peak (mm/s);kurtosis;label;Quality"
    put(tmp_path, ["t.csv"], export(header, "{t:%d/%m/%Y %H:%M};4{a};{b};{c};{d};{a};0;1").replace(".", ","))
    keys, _ = drafted(tmp_path)
    assert keys | {"name": ""} == {
        "name": "",
        "table": "t.csv",
        "order_column": "time",
        "day_first": True,
        "decimal_mark": ",",
        "quality_column": "Quality",
        "good_quality": ["1"],
        "level_columns": ["Vel (mm/s)"],
        "velocity_columns": ["Vel (mm/s)"],
        "speed_column": "Drive frequency",
        "speed_scale": 30,
        "load_columns": ["Load"],
        "columns": ["Drive frequency", "Load", "Vel (mm/s)", "Vel peak (mm/s)", "kurtosis"],
    }


@pytest.mark.parametrize(("time", "key"), [("{t} CET", "timezone"), ("03/{t:%m/%Y %H:%M}", "day_first")])
def test_what_cannot_be_guessed_is_asked_for(tmp_path, time, key):
    put(tmp_path, ["t.csv"], export("time,rms", time + ",{a}"))
    text = draft(tmp_path)
    with pytest.raises(InputError, match=f"set {key}"):
        described(tmp_path, text)
    assert described(tmp_path, text.replace(f"# {key} =", f"{key} =")).bearings


def test_weekly_files_get_a_pattern_that_takes_in_the_next(tmp_path):
    header, *lines = export("time,rms", "{t},{a}").splitlines(keepends=True)
    put(tmp_path, ["weeks/week9.csv"], header + "".join(lines[:10]))
    put(tmp_path, ["weeks/week10.csv"], header + "".join(lines[10:20]))
    put(tmp_path, ["weeks/notes.csv"], "time,remark\n2024-03-13,greased\n")
    text = draft(tmp_path)
    put(tmp_path, ["weeks/week11.csv"], header + "".join(lines[20:]))
    assert list(shapes(described(tmp_path, text)).values()) == [(30, "rms")]


def test_files_or_sheets_of_the_same_times_are_bearings(tmp_path):
    put(tmp_path, ["files/P1.csv"], export("time,rms", "{t},{a}"))
    put(tmp_path, ["files/P2.csv"], export("time,rms", "{t},{b}"))
    (tmp_path / "sheets").mkdir()
    sheets = {f"P{n + 1}": [["time", "rms"], *zip(HOURS, NOISE[n], strict=True)] for n in range(2)}
    (tmp_path / "sheets/plant.xlsx").write_bytes(workbook(Notes=[["Hall 2"]], **sheets))
    for folder in ("files", "sheets"):
        trends = drafted(tmp_path / folder)[1].trends
        assert {name: trend.values["rms"].tolist() for name, trend in trends.items()} == {
            "P1": NOISE[0].tolist(),
            "P2": NOISE[1].tolist(),
        }


def test_a_parquet_table_is_drafted(tmp_path):
    frame = pd.DataFrame({"at": HOURS, "tag": pd.Categorical(["a", "b"] * 15), "rms": NOISE[0]})
    frame.to_parquet(tmp_path / "t.parquet")
    assert shapes(drafted(tmp_path)[1]) == {"a": (15, "rms"), "b": (15, "rms")}


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_asked_for_and_written_down(tmp_path, encoding):
    (tmp_path / "t.csv").write_bytes(export("time,Lüfter rms", "{t},{a}").encode(encoding))
    try:
        message = draft(tmp_path)
    except InputError as error:
        message = str(error)
    assert "--encoding" in message
    assert drafted(tmp_path, draft_encoding=encoding)[1].level_columns == ("Lüfter rms",)


def levels(*spells):
    values = np.concatenate([np.full(count, level) for level, count in spells])
    return values * np.random.default_rng(0).normal(1, 0.04, len(values))


def test_standstill_is_drafted_for_the_bearings_that_stop(tmp_path):
    series = {"stops": levels(*[(2, 20), (0.4, 8)] * 4, (20, 28)), "fails": levels((0.4, 100), (4, 40))}
    lines = [f"{HOURS[0] + timedelta(hours=n)},{tag},{x:.3f}\n" for tag in series for n, x in enumerate(series[tag])]
    put(tmp_path, ["t.csv"], "time,tag,rms\n" + "".join(lines))
    found = {bearing.id: bearing.standstill_below for bearing in drafted(tmp_path)[1].bearings}
    assert found == {"stops": pytest.approx(0.9, abs=0.3), "fails": None}


@pytest.mark.parametrize(
    "spells",
    [
        [(1, 99)],
        [(1, 50), (10, 50)],
        [(1, 30), (10, 30), (1, 30), (10, 30)],
        [(1, 20), (9, 1)] * 5,
        [(1, 9), (1.6, 9)] * 5,
    ],
    ids=["steady", "one step", "a repair", "spikes", "two speeds"],
)
def test_other_levels_are_no_standstill(spells):
    assert standstill_range(levels(*spells)) is None


def test_a_folder_of_instruments_files_is_drafted_whole(tmp_path):
    channels = {
        "x": (SIGNAL[0], "g"),
        "y": (SIGNAL[1], "g"),
        "Speed": (1500 + SIGNAL[0], "rpm"),
        "Tacho": (SIGNAL[1], "V"),
    }
    (tmp_path / "pump").mkdir()
    for number in (1, 2):
        (tmp_path / f"pump/run{number}.tdms").write_bytes(tdms(channels, f"2024-03-0{number}"))
    keys, dataset = drafted(tmp_path)
    expected = {"sample_rate": 1000, "amplitude_unit": "g", "channel": "x", "level_channels": ["y"]}
    assert (expected | {"speed_column": "Speed", "tacho_channel": "Tacho"}).items() <= keys.items()
    assert [file.age_seconds for file in dataset.files["pump"]] == [0, 86400]


@pytest.mark.parametrize(("header", "unit"), [("a", {}), ("a (mg)", {"amplitude_unit": "g", "scale": 0.001})])
def test_a_waveform_with_times_of_day_is_no_table_and_gets_only_a_stated_unit(tmp_path, header, unit):
    put(tmp_path, ["1.csv"], f"time,{header}\n" + rows("2024-03-01 08:00:0{t},{x}\n"))
    keys, _ = drafted(tmp_path)
    assert {key: keys[key] for key in ("sample_rate", "amplitude_unit", "scale") if key in keys} == {
        "sample_rate": 1000
    } | unit


def test_notes_above_the_bearings_and_an_empty_description_are_passed_over(tmp_path):
    put(tmp_path, ["maintenance.csv", "dataset.toml", "pump/1.csv", "pump/2.csv"])
    dataset = described(tmp_path, draft(tmp_path).replace("# sample_rate =", "sample_rate = 1000"))
    assert [bearing.id for bearing in dataset.bearings] == ["pump"]


def test_inspect_works_in_an_ascii_locale(tmp_path):
    put(folder := tmp_path / "Süd", ["Kühlung.csv"], export("time,tag,Vel µ rms", "{t},Lüfter,{a}"))
    plain = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [sys.executable, "-m", "bearing_cli", "inspect", folder]
    (folder / "dataset.toml").write_bytes(subprocess.check_output(command, env=plain))
    assert b"L\\u00fcfter" in subprocess.check_output([*command, "--json"], env=plain)
    assert b"L\\xfcfter" in subprocess.check_output(command, env=plain)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("dryer-fan", {"speed_column": "Frequenza Uscita", "speed_scale": 30}),
        ("factory", {"bearing_column": "SensorID", "standstill_below": pytest.approx(17, abs=5)}),
    ],
)
def test_real_plants_get_their_speed_or_standstill_and_every_axis(real_data, tmp_path, name, expected):
    shutil.copytree(real_data / name, tmp_path / name, ignore=shutil.ignore_patterns("*.toml"))
    keys, known = tomllib.loads(draft(tmp_path / name)), tomllib.loads((real_data / name / "dataset.toml").read_text())
    assert ({key: keys[key] for key in expected}, set(keys["level_columns"])) == (expected, set(known["level_columns"]))
