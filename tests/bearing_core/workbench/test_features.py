import doctest

import numpy as np
import pandas as pd
import pytest
from scipy.stats import kurtosis

import bearing_core
from bearing_core import InputError, denoise, eemd, features, load_waveform, open_dataset
from bearing_core.lives import measuring
from bearing_core.workbench.export import check_destination, write_features
from tests.harness import bearing_json

QUICK = {"eemd.trials": 4}


def test_a_row_has_the_features_of_its_own_recording(data):
    table = features(data, settings=QUICK).set_index(["bearing", "snapshot"])
    assert table.index.tolist() == [("pump", 1), ("pump", 2), ("pump", 3), ("fan", 1), ("fan", 2)]
    signal, row = load_waveform(data, "pump", 3), table.loc["pump", 3]
    np.testing.assert_array_equal(signal, np.load(data / "pump/3.npy"))
    assert row["kurtosis (main channel)"] == pytest.approx(kurtosis(signal, fisher=False), rel=1e-4)
    assert row["denoised_std"] == pytest.approx(denoise(signal, trials=4).std(), rel=1e-4)
    assert row["imf1_std"] == pytest.approx(eemd(signal, trials=4)[0].reshape(4, -1).std(axis=1).mean(), rel=1e-4)


def test_a_segment_is_beside_the_long_one_that_holds_it(data):
    table = features(data, per="segment", settings=QUICK).query("bearing == 'fan' and snapshot == 2")
    assert table["segment"].tolist() == list(range(1, 10))
    signal = load_waveform(data, "fan", 2)
    expected = [signal[:4096].std()] * 4 + [signal[4096:8192].std()] * 4 + [np.nan]
    np.testing.assert_allclose(table["raw_std"], expected, rtol=1e-4)
    assert table["imf1_std"].iloc[8] == pytest.approx(eemd(signal[8192:9216], trials=4)[0].std(), rel=1e-4)


def test_a_store_is_a_cache_and_a_bad_file_is_listed(data, tmp_path, monkeypatch):
    (data / "pump/2.npy").write_bytes(b"nonsense")
    first = features(data, settings=QUICK, store=tmp_path / "store")
    assert [(each["bearing"], each["snapshot"]) for each in first.attrs["rejected"]] == [("pump", 2)]
    with pytest.raises(InputError, match=r"2\.npy"):
        load_waveform(data, "pump", 2)
    monkeypatch.delattr(measuring, "read_snapshot")
    pd.testing.assert_frame_equal(features(data, settings=QUICK, store=tmp_path / "store"), first)


def test_a_trend_table_gives_its_own_columns(tmp_path):
    (tmp_path / "t.csv").write_text("time,rms,rpm\n2024-01-01 00:00,1.5,900\n2024-01-01 01:00,2.5,950\n")
    keys = 'table = "t.csv"\norder_column = "time"\nlevel_columns = ["rms"]\nspeed_column = "rpm"\n'
    (tmp_path / "dataset.toml").write_text(keys + '[[bearing]]\nid = "fan"')
    table = features(tmp_path)
    assert table[["age_seconds", "rpm", "rms"]].to_numpy().tolist() == [[0, 900, 1.5], [3600, 950, 2.5]]
    assert table["time"].dt.hour.tolist() == [0, 1]
    for call in (lambda: features(tmp_path, per="segment"), lambda: load_waveform(tmp_path, "fan", 1)):
        with pytest.raises(InputError, match="trend table"):
            call()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda data: features(data, per="file"), "'segment'"),
        (lambda data: features(data, settings={"eemd.trails": 1}), "did you mean"),
        (lambda data: load_waveform(data, "pmup", 1), "pump, fan"),
        (lambda data: load_waveform(data, "pump", 0), "1 to 3"),
        (lambda data: load_waveform(data, "pump", 1, channel="x"), "main channel"),
    ],
)
def test_a_wrong_argument_is_named(data, call, message):
    with pytest.raises(InputError, match=message):
        call(data)


def test_the_command_writes_the_same_table(data, tmp_path):
    out, store = tmp_path / "f.parquet", tmp_path / "store"
    assert bearing_json("features", data, "--out", out, "--store", store, "--set", "eemd.trials=4")["rows"] == 5
    pd.testing.assert_frame_equal(pd.read_parquet(out), features(data, settings=QUICK, store=store))


@pytest.mark.parametrize("name", ["f.csv", "f.parquet"])
def test_only_an_earlier_table_outside_the_dataset_is_replaced(data, tmp_path, name):
    dataset, table = open_dataset(data), pd.DataFrame({"bearing": ["a"], "snapshot": 1, "age_seconds": 0, "x": 1})
    for _ in range(2):
        write_features(table, check_destination(str(tmp_path / name), dataset))
    write_features(table, check_destination(str(data / name), dataset))
    write_features(table[["x"]], str(tmp_path / name))
    for taken in (tmp_path / name, data / name, tmp_path / "f.txt"):
        with pytest.raises(InputError, match="--out"):
            check_destination(str(taken), dataset)


@pytest.mark.parametrize(
    "name",
    [
        "StackClassifier",
        "assess",
        "denoise",
        "diagnose",
        "eemd",
        "entropies",
        "feature",
        "features",
        "load_waveform",
        "network",
    ],
)
def test_a_docstrings_example_holds(name, data):
    (example, *_) = doctest.DocTestFinder().find(getattr(bearing_core, name), extraglobs={"dataset": data})
    failed, attempted = doctest.DocTestRunner().run(example)
    assert attempted > 0 == failed
