import struct
import zlib

import h5py
import numpy as np
import pytest
from scipy.io import savemat, wavfile

from bearing_core.domain.errors import BadSnapshot, InputError
from bearing_core.recordings.waveforms import read_recording
from tests.bearing_core.recordings.builders import SIGNAL, read, rows, saved, tdms

X, Y = SIGNAL
G = 9.80665


@pytest.fixture
def record(tmp_path):
    def record(name, content, **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_recording(tmp_path / name, **options)

    return record


def uff(values, name, unit, *, binary=False, function=1):
    """Data set 58 or 58b at 1,000 Hz, from the standard's record formats."""
    kind = f"    58b{1:6}{2:6}{11:12}{4 * len(values):12}{0:6}{0:6}{0:12}{0:12}" if binary else "    58"
    axis = "{:10}    0    0    0 {:20} {:20}".format
    lines = ["    -1", kind, name, "NONE", "01-Mar-24 08:00:00", "NONE", "NONE"]
    lines += [f"{function:5}{0:10}{0:5}{0:10} {'NONE':10}{0:10}{0:4} {'NONE':10}{0:10}{0:4}"]
    lines += [f"{2:10}{len(values):10}{1:10}{0:13.5E}{0.001:13.5E}{0:13.5E}", axis(17, "Time", "s")]
    lines += [axis(12, "NONE", unit), axis(0, "NONE", "NONE"), axis(0, "NONE", "NONE"), ""]
    text = "".join("".join(f"{x:13.5E}" for x in row) + "\n" for row in values.reshape(-1, 6))
    return "\n".join(lines).encode() + (values.astype("<f4").tobytes() if binary else text.encode()) + b"    -1\n"


def lvm(body, *, x_columns="No", step="0.001000", samples=600):
    return (
        f"LabVIEW Measurement\t\nSeparator\tTab\nX_Columns\t{x_columns}\n***End_of_Header***\t\n\t\nChannels\t2\t\t\n"
        f"Samples\t{samples}\t{samples}\t\nDate\t2024/03/01\t2024/03/01\t\nTime\t08:00:00\t08:00:00\t\n"
        f"Y_Unit_Label\tg\tm/s^2\t\nDelta_X\t{step}\t{step}\t\n***End_of_Header***\t\t\t\nX_Value\tx\ty\tComment\n{body}"
    )


IN_UNITS = SIGNAL * [[1], [G]]
FILES = {
    "a.tdms": tdms({"speed": (1500 + X, "rpm"), "x": (X, "g"), "y": (Y * G, "m/s^2"), "T1": (50 + Y, "°C")}),
    "text.uff": uff(X, "x", "g") + uff(Y * G, "y", "m/s²"),
    "binary.unv": uff(X, "x", "g", binary=True)
    + uff(X, "psd", "g", function=9)
    + uff(Y * 1000, "y", "mg", binary=True),
    "plain.lvm": lvm(rows("\t{x}\t{y}\n", IN_UNITS)).encode(),
    "timed.lvm": lvm(rows("{t}\t{x}\t{y}\n", IN_UNITS), x_columns="One").encode(),
    "commas.lvm": lvm(rows("\t{x}\t{y}\n", IN_UNITS)).replace(".", ",").encode(),
}


@pytest.mark.parametrize("name", FILES)
def test_an_instruments_file_gives_its_axes_in_g_with_its_rate_and_time(record, name):
    snapshot = record(name, FILES[name])
    assert (list(snapshot.channels), snapshot.sample_rate, snapshot.time[:19]) == (
        ["x", "y"],
        1000,
        "2024-03-01T08:00:00",
    )
    np.testing.assert_allclose(list(snapshot.channels.values()), SIGNAL, atol=1e-4)


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(
    ("options", "message"), [({"sample_rate": 2000}, "1000 Hz.*2000 Hz"), ({"unit": "mm/s"}, "in g.*as mm/s")]
)
def test_a_contradiction_names_both_sides(record, name, options, message):
    with pytest.raises(InputError, match=message):
        record(name, FILES[name], **options)


@pytest.mark.parametrize("name", FILES)
def test_an_instruments_file_that_is_cut_short_is_refused(record, name):
    with pytest.raises(BadSnapshot, match="cut short"):
        record(name, FILES[name][: len(FILES[name]) * 7 // 8])


def test_a_rounded_time_step_gives_the_usual_rate(record):
    content = lvm(rows("\t{x}\t{y}\n"), step="0.000039")
    assert record("a.lvm", content).sample_rate == record("a.lvm", content, sample_rate=25600).sample_rate == 25600


@pytest.mark.parametrize(
    ("name", "content"), [("a.uff", uff(X, "x", "g", function=9)), ("a.csv", "Frequency (Hz),a\n" + rows("{i},{x}\n"))]
)
def test_a_spectrum_is_no_waveform(record, name, content):
    with pytest.raises(BadSnapshot, match="spectrum"):
        record(name, content, sample_rate=1000)


def route(values, pairs=4, unit="Acceleration in G-s"):
    cells = [f"{index / 2.56:10.1f}{value:10.4f}" for index, value in enumerate(values)]
    height = -(-len(cells) // pairs)
    head = f"Waveform Amplitudes\n Date/Time:  01-Mar-24 08:00:00   Amplitude:  {unit}\n\n"
    head += " Time (mS) Amplitude" * pairs + "\n" + " ---------" * 2 * pairs + "\n"
    return head + "".join("".join(cells[row::height]) + "\n" for row in range(height))


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (route(X), X),
        (route(X, pairs=2), X),
        (route(X[:598]), X[:598]),
        (route(X) * 2, X),
        (route(X * G, unit="Acceleration in m/s2"), X),
        (route(np.r_[X[:-1], 0]).replace("    0.0000", "     7.2-5"), np.r_[X[:-1], 7.2e-5]),
    ],
    ids=["four pairs", "two pairs", "short last pair", "repeated", "metric", "bare exponent"],
)
def test_a_wrapped_export_is_one_waveform(record, content, expected):
    snapshot = record("a.txt", content)
    assert (snapshot.sample_rate, snapshot.time) == (2560, "2024-03-01T08:00:00")
    np.testing.assert_allclose(snapshot.main, expected, atol=1e-5)


@pytest.mark.parametrize(("content", "reason"), [(route(X) + route(Y), "2 waveforms"), (route(X)[:-1620], "gaps")])
def test_a_wrapped_export_that_is_not_one_whole_waveform_is_refused(record, content, reason):
    with pytest.raises(BadSnapshot, match=reason):
        record("a.txt", content)


@pytest.mark.parametrize("length", [0, 0xFFFFFFFF, 0x7FFFF000])
def test_a_streamed_wav_is_read_to_its_end(length):
    content = bytearray(saved(lambda file: wavfile.write(file, 1000, X)))
    for offset in (4, content.index(b"data") + 4):
        struct.pack_into("<I", content, offset, length)
    np.testing.assert_array_equal(read(bytes(content) + b"\1", name="a.wav")[0], X)


def element(kind, data):
    return struct.pack("<II", kind, len(data)) + data + bytes(-len(data) % 8)


def matrix(matlab_class, shape, name, kind, data):
    flags, sides = element(6, struct.pack("<II", matlab_class, 0)), element(5, struct.pack("<ii", *shape))
    return element(14, flags + sides + element(1, name) + element(kind, data))


@pytest.mark.parametrize("kind", [b"datetime", b"string", b"table"])
@pytest.mark.parametrize("compressed", [False, True])
def test_matlabs_objects_are_passed_over(kind, compressed):
    names = b"".join(element(1, text) for text in (b"when", b"MCOS", kind))
    handle = matrix(13, (6, 1), b"", 6, struct.pack("<6I", 0xDD000000, 2, 1, 1, 1, 1))
    parts = [
        element(14, element(6, struct.pack("<II", 17, 0)) + names + handle),
        matrix(9, (1, 800), b"", 2, bytes(800)),
    ]
    if compressed:
        parts = [struct.pack("<II", 15, len(packed)) + packed for packed in map(zlib.compress, parts)]
    plain = saved(lambda file: savemat(file, {"a": X}))
    np.testing.assert_array_equal(read(plain[:128] + parts[0] + plain[128:] + parts[1], name="a.mat")[0], X)


def test_a_struct_array_of_version_7_3_is_named_as_in_older_versions():
    def save(file):
        with h5py.File(file, "w", userblock_size=512) as hdf:
            parts = [
                hdf.create_dataset(f"#refs#/{name}", data=x[None]).ref for name, x in zip("ab", SIGNAL, strict=True)
            ]
            hdf.create_dataset("Y/Data", data=np.array(parts)[:, None], dtype=h5py.ref_dtype)

    np.testing.assert_array_equal(read(saved(save), "Y.0.Data", "Y.1.Data", name="a.mat"), SIGNAL)


def test_a_mat_file_may_state_its_rate(record):
    snapshot = record("a.mat", saved(lambda file: savemat(file, {"x": X, "y": Y, "rpm": 1500 + X, "Fs": 5000})))
    assert (list(snapshot.channels), snapshot.sample_rate) == (["x", "y"], 5000)


@pytest.mark.parametrize(
    ("name", "rate", "points", "axes"),
    [
        ("instruments/cooling-tower-pump.tdms", 5000, 10_000, 3),
        ("instruments/binary.uff", 65_536, 79_292, 1),
        ("instruments/three-channels.lvm", 1024, 16_384, 3),
        ("instruments/route-wrapped.txt", 2560, 4096, 1),
        ("instruments/route-repeated.txt", 7680, 4096, 1),
    ],
)
def test_real_instruments(real_data, name, rate, points, axes):
    snapshot = read_recording(real_data / "exports" / name)
    assert (snapshot.sample_rate, len(snapshot.main), len(snapshot.channels)) == (rate, points, axes)
