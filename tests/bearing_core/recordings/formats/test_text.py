import tracemalloc
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bearing_core.domain.errors import BadSnapshot
from bearing_core.recordings import limits
from bearing_core.recordings.formats import delimited
from tests.bearing_core.recordings.builders import SIGNAL, read, rows

CLEAN = "x,y\n" + rows()
LINES = CLEAN.splitlines(keepends=True)


def with_row(text, position=300):
    return "".join([*LINES[:position], text, *LINES[position + 1 :]])


SAVED_AS = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "aligned with spaces": "  x   y\n" + rows("{x:>9} {y:>9} \n"),
    "space after comma": CLEAN.replace(",", ", "),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "decimal commas and tabs": CLEAN.replace(",", "\t").replace(".", ","),
    "decimal commas and spaces": CLEAN.replace(",", " ").replace(".", ","),
    "quoted decimal commas": "x,y\n" + rows('"{x}","{y}"\n').replace(".", ","),
    "byte-order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.rstrip(),
    "titles": "Pompe n°7, côté moteur\nSample rate,1000\n2024-03-01\n\n" + CLEAN,
    "titles in another encoding": ("Lüfter\n" + CLEAN).encode("cp1252"),
    "units row": "x,y\ng,g\n" + rows(),
    "units in the names": "X [g],Y (g)\n" + rows(),
    "commented header": "# x,y\n" + rows(),
    "blank rows": "x,y\n\n" + rows("{x},{y}\n\n") + ",\n  \n",
    "rows of empty cells": "x,y\n" + rows("{x},{y}\n,\n \n"),
    "trailing delimiter": CLEAN.replace("\n", ",\n"),
    "upper case": CLEAN.upper(),
    "closing remark": CLEAN + "End of data\n",
    "typographic minus": CLEAN.replace("-", "−"),
    "other order": "y,x\n" + rows("{y},{x}\n"),
}


@pytest.mark.parametrize("content", SAVED_AS.values(), ids=SAVED_AS)
def test_files_as_people_save_them_give_the_same_numbers(content):
    waveform = read(content, "x", "y")
    assert waveform.dtype == np.float32
    np.testing.assert_array_equal(waveform, SIGNAL)


FIRST_VIBRATION = {
    "no header": rows(),
    "no header, byte-order mark": "\ufeff" + rows(),
    "one column": rows("{x}\n"),
    "one column, blank rows": rows("{x}\n \n"),
    "one column, decimal commas": rows("{x}\n").replace(".", ","),
    "one named column, decimal commas": "a\n" + rows("{x}\n").replace(".", ","),
    "seconds": rows("{t},{x}\n"),
    "named seconds": "Time (s),a\n" + rows("{t},{x}\n"),
    "counter and seconds": rows("{i};{t};{x}\n"),
    "Unix time": rows("1709280000.{i:03},{x}\n"),
    "wrapping counter": "".join(f"{i % 100},{x}\n" for i, x in enumerate(SIGNAL[0])),
    "dates": "when,a\n" + rows("2024-03-01 08:00:{t},{x}\n"),
    "PRONOSTIA": rows("9,39,39,{i},{x},{y}\n"),
    "names that only sound like something else": "Accel load side,b\n" + rows(),
    "T for tangential": "T,R\n" + rows(),
    "hour that stands still": "hour,a\n" + rows("9,{x}\n"),
    "speed first": "rpm,a\n" + rows("1500,{x}\n"),
    "pandas": pd.DataFrame(SIGNAL.T).to_csv(),
    "pandas, no index": pd.DataFrame(SIGNAL.T).to_csv(index=False),
}


@pytest.mark.parametrize("content", FIRST_VIBRATION.values(), ids=FIRST_VIBRATION)
def test_the_default_channel_is_the_first_vibration(content):
    np.testing.assert_array_equal(read(content), SIGNAL[:1])


@pytest.mark.parametrize("pattern", ["{t},{x}\n", "{i},{x}\n", "9,39,{i},{x}\n", "08:00:{t},{x}\n"])
def test_a_time_column_is_refused_even_when_asked_for(pattern):
    with pytest.raises(BadSnapshot, match="not vibration"):
        read(rows(pattern), 0)


def test_a_slow_clean_tone_is_no_clock():
    tone = np.sin(np.arange(600) / 80)
    np.testing.assert_allclose(read(rows(signal=np.array([tone, tone])))[0], tone, atol=1e-4)


def test_whole_counts_are_read_where_the_commas_are_clear():
    counts = np.rint(SIGNAL * 1000).astype(int)
    np.testing.assert_array_equal(read("".join(f"{x},{y}\n" for x, y in counts.T), 0, 1), counts)
    np.testing.assert_array_equal(
        read("".join(f"{i},{x + 5000}\n" for i, x in enumerate(counts[0])))[0], counts[0] + 5000
    )


BAD = {
    "empty": ("", "empty"),
    "blank": ("\ufeff\r\n \n", "empty"),
    "preallocated": ("\0" * 5000, "empty"),
    "header only": ("x,y\n", "no rows of numbers"),
    "prose": ("Call the workshop\nabout pump seven\n", "no rows of numbers"),
    "few rows": ("".join(LINES[:100]), "cut short"),
    "cut in a row": (CLEAN + "0.1", "cut short"),
    "cut after a delimiter": (CLEAN + "0.1,", "cut short"),
    "nan": (with_row("nan,0.1\n"), "point 300 is not a number"),
    "word": (with_row("oops,0.1\n"), "point 300 is not a number"),
    "empty cell": (with_row(",0.1\n"), "point 300 is not a number"),
    "bad first row": (with_row("#DIV/0!,0.1\n", 1), "point 1 is not a number"),
    "overload": (with_row("9.9e37,0.1\n"), "out of range"),
    "extra cell": (with_row("0.1,0.1,0.1\n"), "do not have the 2 column"),
    "dead sensor beside a live one": (rows("0.0,{y}\n"), "flat"),
    "failed sensor beside a live one": (rows("ERR,{y}\n"), "not a number"),
    "only time": (rows("{t}\n"), "no vibration"),
    "comma or two columns": ("".join(f"{1 + i % 3},{100 + i * 7 % 800}\n" for i in range(600)), "ambiguous"),
    "commas for both": (CLEAN.replace(".", ","), "ambiguous"),
    "UTF-16": (CLEAN.encode("utf-16"), "UTF-16"),
    "one long row": (",".join(["0.5"] * 2000), "one point a row"),
}


@pytest.mark.parametrize(("content", "reason"), BAD.values(), ids=BAD)
def test_a_bad_snapshot_names_the_file_and_the_cause(content, reason):
    with pytest.raises(BadSnapshot, match=rf"^pump/7\.csv: .*{reason}"):
        read(content, name="pump/7.csv")


@pytest.mark.parametrize(("channel", "reason"), [("z", "missing.*0 'x', 1 'y'"), (2, "missing"), ("?", "ambiguous")])
def test_a_wrong_channel_lists_the_columns(channel, reason):
    with pytest.raises(BadSnapshot, match=reason):
        read(CLEAN, channel)


def test_a_file_shorter_than_the_known_length_is_cut_short():
    with pytest.raises(BadSnapshot, match="600 points, under 601"):
        read(CLEAN, points=601)


@pytest.mark.parametrize("second", ["", ",0", ",", ",nan", ",ERR", ",{i}"])
def test_a_dead_or_missing_second_channel_is_zeros(second):
    np.testing.assert_array_equal(read(rows("{x}" + second + "\n"), 0, 1), SIGNAL * [[1], [0]])


@pytest.mark.parametrize("position", [1, 300])
def test_one_bad_cell_in_the_second_channel_keeps_every_point_of_the_first(position):
    content = with_row(f"{SIGNAL[0, position - 1]},oops\n", position)
    np.testing.assert_array_equal(read(content, 0, 1), SIGNAL * [[1], [0]])


def test_units_and_scale_give_g():
    np.testing.assert_allclose(read(CLEAN, amplitude_unit="m/s2", scale=2), SIGNAL[:1] * 2 / 9.80665, rtol=1e-6)


def test_a_long_recording_is_read_in_blocks(monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 2**15)
    content = (rows("{x}00000000,{y}00000000,{y}00000000\r\n") * 300).encode()
    tracemalloc.start()
    waveform = read(content)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    np.testing.assert_array_equal(waveform[0], np.tile(SIGNAL[0], 300))
    assert peak < len(content) / 3


@pytest.mark.parametrize("limit", ["MAX_POINTS", "MAX_FILE_BYTES"])
def test_limits_are_enforced(monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 500)
    with pytest.raises(BadSnapshot, match="past the limit of 500"):
        read(CLEAN)


@given(
    marks=st.sampled_from([",.", ";.", ";,", "\t.", "\t,", " .", "|."]),
    newline=st.sampled_from(["\n", "\r\n", "\n\n"]),
    start=st.sampled_from(["", "\ufeff", "Logger 3\n", "\ufeffRig A, run 2\n\n"]),
    number=st.sampled_from(["{:.6f}", "{:.7e}", "{:+.8g}"]),
    header=st.booleans(),
    time=st.booleans(),
    seed=st.integers(0, 1000),
)
def test_any_mix_of_spellings_round_trips(marks, newline, start, number, header, time, seed):
    signal = np.random.default_rng(seed).normal(0, 3, (2, 300))
    table = np.vstack([np.arange(300) / 1000, signal])[not time :]
    lines = [marks[0].join(["t", "a", "b"][not time :])] * header
    lines += [marks[0].join(number.format(value).replace(".", marks[1]) for value in row) for row in table.T]
    np.testing.assert_allclose(read(start + newline.join(lines), None, 1 + time), signal, atol=1e-5)


@given(position=st.integers(0, len(CLEAN)), junk=st.binary(max_size=12), cut=st.booleans())
def test_damage_gives_finite_numbers_or_a_bad_snapshot(position, junk, cut):
    content = CLEAN.encode()
    with suppress(BadSnapshot):
        assert np.isfinite(read(content[:position] + junk + (b"" if cut else content[position:]), 0, 1)).all()


@pytest.mark.parametrize(
    ("path", "options", "column"),
    [
        ("xjtu-sy/35Hz12kN/Bearing1_3/1.csv", {"delimiter": ",", "skiprows": 1}, 0),
        ("pronostia/Learning_set/Bearing1_1/acc_00001.csv", {"delimiter": ","}, 4),
        ("formats/pronostia/Full_Test_Set/Bearing1_4/acc_00001.csv", {"delimiter": ";"}, 4),
        ("formats/ims/2004.02.12.10.32.39", {}, 0),
    ],
)
def test_public_files_match_numpy(real_data, path, options, column):
    expected = np.loadtxt(real_data / path, **options)[:, column].astype(np.float32)
    np.testing.assert_array_equal(read((real_data / path).read_bytes(), name=path)[0], expected)


def test_a_named_counter_that_wraps_soon_is_not_vibration():
    lines = [f"{index % 16},{value}\n" for index, value in enumerate(SIGNAL[0])]
    np.testing.assert_allclose(read("counter,acc\n" + "".join(lines))[0], SIGNAL[0], rtol=1e-6)
