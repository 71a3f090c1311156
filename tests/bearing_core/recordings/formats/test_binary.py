from contextlib import suppress

import h5py
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.io import loadmat, savemat, wavfile

from bearing_core.domain.errors import BadSnapshot
from bearing_core.recordings import limits
from tests.bearing_core.recordings.builders import SIGNAL, read, saved

TIME = np.arange(600) / 1000
X, Y = SIGNAL


def npy(array):
    return saved(lambda file: np.save(file, array))


def mat(variables, **options):
    return saved(lambda file: savemat(file, variables, **options))


def mat73(variables):
    def save(file):
        with h5py.File(file, "w", userblock_size=512) as hdf:
            for name, options in variables.items():
                hdf.create_dataset(name, **options)

    return b"MATLAB 7.3 MAT-file".ljust(512) + saved(save)[512:]


def wav(samples, rate=1000):
    return saved(lambda file: wavfile.write(file, rate, samples))


def parquet(**columns):
    return pd.DataFrame(columns).to_parquet()


FILES = {
    "rows.npy": (npy(SIGNAL), 0, 1),
    "columns.NPY": (npy(np.c_[TIME, X, Y].astype(">f8")), None, 2),
    "fortran.npy": (npy(SIGNAL.T), 0, "1"),
    "fields.npy": (npy(np.rec.fromarrays([TIME, X, Y], names="t,a,b")), None, "b"),
    "float.wav": (wav(SIGNAL.T), None, 1),
    "table.parquet": (parquet(at=pd.to_datetime(TIME, unit="s"), n=range(600), a=X, b=Y), None, "B"),
    "wildcard.mat": (mat({"X105_DE_time": X, "X105_FE_time": Y, "X105RPM": 1797}), "*_DE_time", "*_fe_*"),
    "99.mat": (mat({"X098_DE_time": Y, "X099_DE_time": X}), "*_DE_time", "X098_DE_time"),
    "nested.mat": (
        mat({"bearing": {"gs": X, "sr": 1000, "more": {"v": Y}}}, do_compression=True),
        "bearing.gs",
        "v",
    ),
    "matrix.MAT": (mat({"time": TIME, "data": SIGNAL.T, "note": "hello"}), None, 1),
    "column.mat": (mat({"data": SIGNAL}, format="4"), "data", "data:1"),
    "cells.mat": (mat({"c": np.array([X, Y, "note"], object)}), "c.0", "c.1"),
    "v73.mat": (mat73({"bearing/gs": {"data": X[None]}, "other": {"data": Y[None]}}), "bearing.gs", "oth*"),
}


@pytest.mark.parametrize("name", FILES)
def test_each_format_gives_the_same_numbers(name):
    np.testing.assert_array_equal(read(*FILES[name], name=name), SIGNAL)


@pytest.mark.parametrize("name", FILES)
def test_a_missing_second_channel_is_zeros(name):
    content, main, _ = FILES[name]
    np.testing.assert_array_equal(read(content, main, "absent", name=name), SIGNAL * [[1], [0]])


@pytest.mark.parametrize("name", FILES)
def test_a_file_that_is_still_being_written_is_refused(name):
    content, *channels = FILES[name]
    with pytest.raises(BadSnapshot, match="cut short"):
        read(content[: len(content) * 3 // 4], *channels, name=name)


@pytest.mark.parametrize(
    ("dtype", "full_scale", "zero"), [("int16", 2**15, 0), ("int32", 2**31, 0), ("uint8", 128, 128)]
)
def test_integer_wav_is_scaled_to_full_scale(dtype, full_scale, zero):
    content = wav(np.rint(X / 4 * full_scale + zero).astype(dtype))
    np.testing.assert_allclose(read(content, name="a.wav", scale=4)[0], X, atol=max(2.1 / full_scale, 1e-6))


BAD = {
    "rate.wav": (wav(X, 48_000), None, "48000 Hz.*1000 Hz"),
    "pickle.npy": (npy(np.array([{}], object)), None, "pickled"),
    "complex.npy": (npy(X * 1j), None, "not a real"),
    "cube.npy": (npy(np.ones((2, 2, 600))), None, "shape"),
    "nan.npy": (npy(np.r_[X, np.nan]), None, "point 601 is not a number"),
    "flat.npy": (npy(np.zeros(600)), None, "flat"),
    "null.parquet": (parquet(a=[*X, None]), None, "not a number"),
    "time.parquet": (parquet(a=TIME, b=X), 0, "not vibration"),
    "two.mat": (mat({"a": X, "b": Y}), None, "ambiguous.*a, b"),
    "absent.mat": (mat({"a": X}), "*_DE_time", "missing; the file has a"),
    "time.mat": (mat({"t": TIME, "a": X}), "t", "not vibration"),
    "tag.mat": (mat({"a": X}).replace(b"\7\0\0\0\x60\x09", b"\xf7\0\0\0\x60\x09"), None, "damaged"),
    "flag.mat": (mat({"a": X})[:145] + b"\x08" + mat({"a": X, "b": Y})[146:], None, "damaged"),
    "text.mat": (b"0.1,0.2\n" * 100, None, "not a .mat file"),
    "huge.npy": (npy(X).replace(b"(600,), }      ", b"(600000000,), }"), None, "past the limit"),
    "huge.mat": (mat73({"a": {"shape": (1, 2**33), "dtype": "f8", "chunks": True}}), None, "past the limit"),
}


@pytest.mark.parametrize("name", BAD)
def test_a_bad_file_names_the_cause(name):
    content, channel, reason = BAD[name]
    with pytest.raises(BadSnapshot, match=f"^{name}: .*{reason}"):
        read(content, channel, name=name)


def test_small_files_that_expand_hugely_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 100_000)
    monkeypatch.setattr(limits, "MAX_POINTS", 50_000)
    zeros = np.zeros(200_000)
    with pytest.raises(BadSnapshot, match="unpacks to"):
        read(mat({"s": {"a": zeros}}, do_compression=True), name="a.mat")
    with pytest.raises(BadSnapshot, match="50,000 points"):
        read(parquet(a=zeros), name="a.parquet")


def test_a_mat_file_cannot_point_at_another_file(tmp_path):
    (tmp_path / "other").write_bytes(X.tobytes())
    content = mat73({"a": {"shape": (600,), "dtype": "f4", "external": [(str(tmp_path / "other"), 0, 2400)]}})
    with pytest.raises(BadSnapshot, match="no numeric variable"):
        read(content, name="a.mat")


@given(name=st.sampled_from(["rows.npy", "float.wav", "table.parquet", "nested.mat"]), data=st.data())
def test_damage_gives_finite_numbers_or_a_bad_snapshot(name, data):
    content, *channels = FILES[name]
    damaged = bytearray(content)
    damaged[data.draw(st.integers(0, len(content) - 1))] = data.draw(st.integers(0, 255))
    with suppress(BadSnapshot):
        assert np.isfinite(read(bytes(damaged), *channels, name=name)).all()


def test_cwru_matches_scipy(real_data):
    path = real_data / "cwru/105.mat"
    expected = loadmat(path)["X105_DE_time"].T.astype(np.float32)
    np.testing.assert_array_equal(read(path.read_bytes(), "*_DE_time", name=path.name), expected)
