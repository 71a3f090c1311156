import errno
import json
import shutil
import subprocess
import sys

import pandas as pd
import pytest

from bearing_core import InputError, filesystem, load_model, open_dataset
from tests.harness import LIVES, MARKUP_NAME, RATE, describe, write_snapshot


def pump(fleet, tmp_path, *, until, **keys):
    """The first test life, cut short and still running."""
    shutil.copytree(fleet / "4", tmp_path / "data/4")
    return describe(tmp_path / "data", [{"id": "pump", "files": "4/*.npy", "until": until}], **keys)


def test_importing_the_library_loads_neither_prefect_nor_torch():
    code = "import sys, bearing_core; bearing_core.eemd; assert not {'torch', 'prefect', 'dask'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(("until", "basis"), [(20, "fleet_life"), (42, "degradation")])
def test_a_cut_life_gives_the_runs_own_row_from_the_cache(trained, store, fleet, tmp_path, until, basis):
    entries = set((store / "cache/measurements").rglob("*.npz"))
    row = load_model(store).predict(open_dataset(pump(fleet, tmp_path, until=until))).loc["pump"]
    tables = (pd.read_parquet(trained.folder / f"{name}.parquet") for name in ("rul", "health"))
    own = pd.merge(*tables).set_index(["bearing", "snapshot"]).loc[MARKUP_NAME, until]
    for name in ("health", "rul_seconds", "rul_low_seconds", "rul_high_seconds"):
        assert row[name] == pytest.approx(own[name], rel=1e-6)
    assert (row["rul_basis"], row["model"]) == (basis, trained.summary["run_id"])
    assert set((store / "cache/measurements").rglob("*.npz")) == entries


def test_the_model_alone_gives_the_runs_states(trained, store, fleet):
    shutil.rmtree(store / "cache")
    table = load_model(store, trained.summary["run_id"]).predict(fleet)
    assert table["fault"].tolist() == [fault for _, fault, _, _ in LIVES]
    assert table["rul_seconds"].tolist() == pytest.approx(
        [s["rul_seconds"] for s in trained.summary["bearings"].values()]
    )


def test_a_bearing_with_bad_data_does_not_stop_the_rest(store, tmp_path):
    write_snapshot(tmp_path / "data/new/1.npy")
    (tmp_path / "data/dead.npy").write_bytes(b"")
    bearings = [{"id": "new", "files": "new/*"}, {"id": "dead", "files": "dead.npy"}, {"id": "none", "files": "no/*"}]
    table = load_model(store).predict(describe(tmp_path / "data", bearings, name="the store's only champion"))
    assert table["status"].tolist() == ["learning", "bad_data", "bad_data"]
    with pytest.raises(InputError, match=r"no bearing has enough.*empty"):
        load_model(store).predict(describe(tmp_path / "data", bearings[1:]))


def test_a_lower_rate_is_refused(store, fleet, tmp_path):
    with pytest.raises(InputError, match=f"4000 Hz.*{RATE} Hz"):
        load_model(store).predict(pump(fleet, tmp_path, until=5, sample_rate=4000))


def test_a_table_is_refused_by_a_model_of_waveforms(store, tmp_path):
    (tmp_path / "t.csv").write_text("id,n,rms\na,1,0.5\na,2,0.6\n")
    (tmp_path / "dataset.toml").write_text('table="t.csv"\nbearing_column="id"\norder_column="n"\ninterval_seconds=1')
    with pytest.raises(InputError, match="trained on waveforms"):
        load_model(store).predict(tmp_path / "dataset.toml")


@pytest.mark.parametrize("name", ["manifest.json", "model.json", "weights.safetensors"])
def test_a_damaged_model_is_a_clear_error(trained, store, fleet, name):
    path = store / "runs" / trained.summary["run_id"] / "model" / name
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(InputError, match="damaged"):
        load_model(store).predict(fleet)


@pytest.mark.parametrize("pattern", ["store.json", "runs/*/model/manifest.json"])
def test_a_newer_format_is_a_clear_error(store, fleet, pattern):
    next(store.glob(pattern)).write_text(json.dumps({"format": 99}))
    with pytest.raises(InputError, match="upgrade"):
        load_model(store).predict(fleet)


def test_a_read_only_store_still_predicts(store, tmp_path, monkeypatch):
    def refuse(*_, **__):
        raise OSError(errno.EROFS, "Read-only file system")

    write_snapshot(tmp_path / "data/1.npy", seed=123456)
    monkeypatch.setattr(filesystem, "write", refuse)
    table = load_model(store).predict(describe(tmp_path / "data", [{"id": "new", "files": "*.npy"}]))
    assert table["snapshots"].tolist() == [1]
