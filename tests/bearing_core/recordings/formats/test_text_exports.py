import numpy as np
import pytest

from bearing_core.domain.errors import BadSnapshot, InputError
from bearing_core.recordings.waveforms import read_recording
from tests.bearing_core.recordings.builders import SIGNAL, read, rows

X = SIGNAL[0]


def beside(settings, pattern, *, blank, left=True):
    lines = rows(pattern + "\n").splitlines()
    extra = [*settings, *[blank] * (len(lines) - len(settings))]
    return "".join((side + line if left else line + side) + "\n" for side, line in zip(extra, lines, strict=True))


STEADY = "".join(f"{1500 + y:.3f},{x:.4f}\n" for x, y in SIGNAL.T)
LAYOUTS = {
    "header wider than the rows": "X_Value\tSpeed\tAcc\tComment\n" + rows("{t}\t{y}\t{x}\n"),
    "names, inputs and units": "Time,Shaft speed,Probe\n,AI0,AI1\ns,V,V\n" + rows("{t},{y},{x}\n"),
    "sensitivities under the names": "Time,Speed,Probe\nmV/unit,10,100\n" + rows("{t},{y},{x}\n"),
    "a speed known by its unit": "t,ch1,ch2\ns,1/min,g\n" + rows("{t},{y},{x}\n"),
    "a title that sounds like a load": "Point,Load side\ntime,ch1\n" + rows("{t},{x}\n"),
    "words run together": "BearingTemp1,ch2\n" + rows("{y},{x}\n"),
    "a speed with no name": STEADY,
    "settings on the left": beside(["Record Length,600,Points,", "Source,CH1,,"], "{t},{x},", blank=",,,"),
    "settings on the right": beside([",,Gain,10", ",,Source,CH1"], "{t},{x}", blank=",,,", left=False),
    "settings on the right of a few rows": beside([",,Gain,10", ",,Source,CH1"], "{t},{x}", blank="", left=False),
    "empty columns": ",time,,notes,a\n" + rows(",{t},,,{x}\n"),
}


@pytest.mark.parametrize("content", LAYOUTS.values(), ids=LAYOUTS)
def test_the_vibration_is_found_in_each_layout(content):
    np.testing.assert_array_equal(read(content), [X])


@pytest.mark.parametrize("header", ["Speed", "Temperature (C)", "ch1 [rpm]"])
def test_speed_or_temperature_is_refused_even_when_asked_for(header):
    with pytest.raises(BadSnapshot, match="not vibration"):
        read(f"{header},a\n" + rows(), 0)


def test_a_place_named_after_its_speed_can_be_asked_for():
    np.testing.assert_array_equal(read("High speed shaft,a\n" + rows(), "High speed shaft"), [X])


def timed(header, per_second, form="{:.6f}"):
    return header + "".join(f"{form.format(index / 2560 * per_second)},{x}\n" for index, x in enumerate(X))


TIMED = {
    "seconds": timed("Time (s),a\n", 1),
    "milliseconds": timed("t [ms],a\n", 1000, "{:.1f}"),
    "whole microseconds": timed("time_us,a\n", 1e6, "{:.0f}"),
    "one bad time": timed("Time (s),a\n", 1).replace("0.100000", "nan"),
    "no header": timed("", 1),
    "time of day": timed("when,a\n", 1, "2024-03-01 08:00:0{:.6f}"),
    "a title": "Sample rate: 2.56 kHz\n" + rows(),
}


@pytest.mark.parametrize("content", TIMED.values(), ids=TIMED)
def test_a_stated_rate_is_taken_and_another_refused(tmp_path, content):
    (path := tmp_path / "a.csv").write_text(content)
    assert read_recording(path).sample_rate == read_recording(path, sample_rate=2560).sample_rate == 2560
    with pytest.raises(InputError, match=r"2560 Hz.*2500 Hz"):
        read_recording(path, sample_rate=2500)


@pytest.mark.parametrize("content", [timed("time,a\n", 1000), "time,a\n" + rows("{i},{x}\n")])
def test_times_of_no_clear_unit_state_no_rate_and_contradict_none(tmp_path, content):
    (path := tmp_path / "a.csv").write_text(content)
    assert read_recording(path, sample_rate=2560).sample_rate == 2560
    with pytest.raises(InputError, match="set sample_rate"):
        read_recording(path)


@pytest.mark.parametrize("filled", [np.r_[X[:200], np.zeros(400)], np.r_[np.full(400, 0.3), X[:200]]])
def test_a_mostly_filled_record_is_set_aside(filled):
    with pytest.raises(BadSnapshot, match=r"mostly filled.*67%"):
        read(rows(signal=np.array([filled, filled])))


def test_a_quiet_record_of_few_counts_is_kept():
    counts = np.rint(SIGNAL * 0.7)
    assert np.mean(counts == 0) > 0.8
    np.testing.assert_array_equal(read(rows(signal=counts), 0, 1), counts)


def test_an_encoding_is_given_not_guessed():
    content = ("Lüfter\tb\n" + rows("{x}\t{y}\n")).encode("utf-16")
    np.testing.assert_array_equal(read(content, "Lüfter", encoding="utf-16"), [X])
    with pytest.raises(BadSnapshot, match="set encoding"):
        read(content)


def test_velocity_is_differentiated_to_g():
    phase = 2 * np.pi * 203.7 * np.arange(600) / 1000 + 1
    found = read("".join(f"{5 * np.sin(each):.6f}\n" for each in phase), amplitude_unit="mm/s")[0]
    expected = 5e-3 * 2 * np.pi * 203.7 * np.cos(phase) / 9.80665
    np.testing.assert_allclose(found[10:-10], expected[10:-10], atol=0.01 * expected.max())


def test_every_live_axis_is_read_in_its_own_unit(tmp_path):
    (path := tmp_path / "a.csv").write_text("time,dead,X (mg),Y (g),rpm,Tacho\n" + rows("{t},0,{x},{y},1500,{y}\n"))
    snapshot = read_recording(path, tacho_channel="tacho")
    assert list(snapshot.channels) == ["X (mg)", "Y (g)"]
    np.testing.assert_allclose(
        [*snapshot.channels.values(), snapshot.tacho], SIGNAL[[0, 1, 1]] * [[1e-3], [1], [1]], 1e-6
    )
