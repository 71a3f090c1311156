import os
import shutil
import tracemalloc

import numpy as np
import pytest

from bearing_core import filesystem, open_dataset
from bearing_core.lives import plans as planning
from bearing_core.lives.loading import load_life
from bearing_core.lives.measuring import pending_blocks
from bearing_core.lives.plans import choose_recipe, plan_lives
from bearing_core.settings import Settings
from bearing_core.store.layout import open_store
from bearing_core.store.runs import new_run_id
from tests.harness import RATE, describe, write_snapshot


@pytest.fixture
def data(tmp_path, monkeypatch):
    monkeypatch.setattr(planning, "BLOCK_FILES", 3)
    for number in range(1, 8):
        write_snapshot(tmp_path / f"data/{number}.npy", seed=number, points=2048)
    return describe(tmp_path / "data", [{"id": "pump", "files": "*.npy"}])


def load(data, **changes):
    store, dataset = open_store(str(data.parent / "store"), create=True), open_dataset(data)
    plans = plan_lives(dataset, choose_recipe(dataset, Settings().changed({"eemd.trials": 2} | changes)))
    pending_blocks(store, plans)
    return load_life(store, plans[0], run_id=new_run_id())


def test_only_new_snapshots_are_decomposed(data):
    assert [load(data).computed, load(data).computed] == [7, 0]
    write_snapshot(data / "8.npy", seed=8, points=2048)
    assert load(data).computed == 1
    assert len(list((data.parent / "store/cache/blocks-2").iterdir())) == 3


def test_the_key_is_the_content_and_not_the_path(data):
    first, moved = load(data), load(shutil.copytree(data, data.parent / "moved"))
    assert (moved.computed, moved.fingerprint) == (0, first.fingerprint)


def test_an_edit_that_keeps_size_and_time_is_noticed(data):
    first, before = load(data), (data / "2.npy").stat()
    write_snapshot(data / "2.npy", seed=99, points=2048)
    os.utime(data / "2.npy", ns=(before.st_atime_ns, before.st_mtime_ns))
    second = load(data)
    assert second.computed == 1
    assert second.fingerprint != first.fingerprint


@pytest.mark.parametrize(
    ("changes", "computed"),
    [({"eemd.trials": 4}, 7), ({"features.sample_rate": 4096}, 7), ({"eemd.device": "cpu"}, 0), ({"seed": 5}, 0)],
)
def test_only_the_settings_that_matter_are_in_the_key(data, changes, computed):
    load(data)
    assert load(data, **changes).computed == computed


def flip_a_byte(content):
    middle = len(content) * 3 // 4
    return content[:middle] + bytes(255 - byte for byte in content[middle : middle + 400]) + content[middle + 400 :]


@pytest.mark.parametrize("damage", [lambda _: b"", lambda _: b"not a zip", lambda whole: whole[:-30], flip_a_byte])
def test_a_damaged_entry_is_computed_again(data, damage):
    first = load(data)
    for path in (data.parent / "store/cache").rglob("*.npz"):
        path.write_bytes(damage(path.read_bytes()))
    second = load(data)
    assert second.computed == 7
    np.testing.assert_array_equal(second.life.imf_segments.values, first.life.imf_segments.values)


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda path: path.write_bytes(b""), "empty"),
        (lambda path: path.write_bytes(path.read_bytes()[:999]), "cut short"),
        (lambda path: np.save(path, np.load(path)[:1100]), "cut short"),
        (lambda path: np.save(path, np.full(2048, np.nan)), "number"),
        (lambda path: np.save(path, np.ones(2048)), "flat"),
    ],
)
def test_a_bad_snapshot_is_set_aside_and_read_again_once_it_changes(data, spoil, reason):
    spoil(data / "4.npy")
    life = load(data).life
    assert life.clock["snapshot"].tolist() == [1, 2, 3, 5, 6, 7]
    assert life.imf_segments.rows.tolist() == np.repeat(range(6), 2).tolist()
    assert [rejection.snapshot for rejection in life.rejected] == [4]
    assert reason in life.rejected[0].reason
    write_snapshot(data / "4.npy", seed=4, points=2048)
    mended = load(data)
    assert (mended.computed, mended.life.rejected) == (1, ())


def test_a_life_of_only_bad_files_is_empty(data):
    for path in data.glob("*.npy"):
        path.write_bytes(b"")
    life = load(data).life
    assert (len(life), len(life.rejected)) == (0, 7)


def test_a_file_that_could_not_be_opened_is_tried_again(data, monkeypatch):
    def read(uri, **options):
        if uri.endswith("4.npy"):
            raise PermissionError
        return whole_read(uri, **options)

    whole_read = filesystem.read
    with monkeypatch.context() as patch:
        patch.setattr(filesystem, "read", read)
        assert "permission" in load(data).life.rejected[0].reason
    assert load(data).life.rejected == ()


def test_a_ten_minute_recording_needs_little_more_memory_than_its_numbers(data):
    points = 600 * RATE
    write_snapshot(data / "long.npy", points=points)
    tracemalloc.start()
    life = load(describe(data, [{"id": "pump", "files": "long.npy"}]), **{"eemd.siftings": 1}).life
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(life.imf_segments.values) == points // 1024
    assert peak < 4 * points + 250e6


@pytest.mark.parametrize(
    "correction",
    [{"rpm": 1800}, {"geometry": {"balls": 9, "ball_diameter": 7.92, "pitch_diameter": 34.55}}, {"level_channels": 1}],
)
def test_correcting_the_description_repeats_no_eemd(data, monkeypatch, correction):
    first = load(data).life
    monkeypatch.setattr("bearing_core.signals.eemd.eemd", lambda *_, **__: pytest.fail("it decomposed again"))
    corrected = load(describe(data, [{"id": "pump", "files": "*.npy"}], **correction))
    assert corrected.computed == 0
    np.testing.assert_array_equal(corrected.life.imf_segments.values, first.imf_segments.values)
    assert not (corrected.life.evidence.equals(first.evidence) and corrected.life.levels.equals(first.levels))
