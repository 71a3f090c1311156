"""However the data comes, the monitor ends where one pass would."""

import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from datetime import timedelta
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bearing_core import InputError, filesystem
from bearing_core.lives import following
from bearing_core.operations.cycle import run_cycle
from bearing_core.operations.marking import mark
from bearing_core.store import histories
from tests.bearing_core.health.lives import steps
from tests.exports import Export
from tests.harness import describe, write_snapshot

WEAR = steps((1, 60), (1.5, 20), (3, 20))


def cycle(export, now=None, store=None, **options):
    return run_cycle(str(export.folder), str(store or export.store), now=now, **options)


def kinds(export, *window, **options):
    return [event.kind for event in cycle(export, export.show(*window), **options).events]


def one_pass(export, *window):
    with tempfile.TemporaryDirectory() as store:
        return cycle(export, export.show(*window), store).states


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch):
    monkeypatch.setattr(histories, "PIECE_CELLS", 1)
    monkeypatch.setattr(histories, "LEAST_ROWS", 16)


@settings(max_examples=20, suppress_health_check=["function_scoped_fixture"])
@given(
    st.lists(st.tuples(st.sampled_from([0.3, 1, 1, 1.5, 4, np.nan]), st.integers(3, 40)), min_size=1, max_size=5),
    st.lists(st.tuples(st.floats(0.01, 0.99), st.integers(0, 30)), max_size=5),
)
def test_any_way_of_cutting_a_life_into_cycles_gives_the_state_of_one_pass(parts, cuts):
    levels = steps((1, 12), *parts)
    with tempfile.TemporaryDirectory() as folder:
        export = Export(Path(folder), {"machine": "m"}, pump=levels, neighbour=np.sqrt(levels))
        stops = [(0, 0), *sorted((int(share * len(levels)) + 1, overlap) for share, overlap in cuts), (len(levels), 0)]
        for (start, overlap), (stop, _) in pairwise(stops):
            if start < stop:
                states = cycle(export, export.show(start - overlap, stop)).states
        for name, state in one_pass(export).items():
            # Row numbers in a rejection's source are those of the export that held it.
            assert asdict(states[name]) | {"reason": ""} == asdict(state) | {"reason": ""}
            assert state.status == "bad_data" or states[name].reason == state.reason


def test_waveforms_in_cycles_with_their_files_deleted_give_the_state_of_one_pass(tmp_path):
    def write(folder, numbers):
        for number in numbers:
            write_snapshot(folder / f"{number}.npy", severity=max(number - 25, 0) / 8, seed=number, points=2048)
        return str(describe(folder, [{"id": "pump", "files": "*.npy"}]))

    for numbers in (range(1, 12), [12, 13, 15, 16], [14], range(17, 31), range(31, 40)):
        for path in (tmp_path / "live").glob("*.npy") if numbers != [14] else ():
            path.unlink()
        live = run_cycle(write(tmp_path / "live", numbers), str(tmp_path / "store"))
        shutil.rmtree(tmp_path / "store/cache")
    whole = run_cycle(write(tmp_path / "whole", range(1, 40)), str(tmp_path / "other"))
    assert live.states == whole.states
    assert live.states["pump"].fault == "outer"


def test_a_cycle_judges_only_what_is_new(tmp_path, monkeypatch):
    export, judged = Export(tmp_path, pump=WEAR, idle=np.ones(80)), []
    cycle(export, export.show(0, 95))
    update = following.update_marked
    monkeypatch.setattr(
        following, "update_marked", lambda state, new, *a, **k: judged.append(len(new)) or update(state, new, *a, **k)
    )
    for _ in range(2):
        cycle(export, export.show(0, 98))
    assert judged == [3]


def test_late_and_corrected_rows_win_and_a_cut_life_sees_no_future(tmp_path):
    export = Export(tmp_path, pump=WEAR)
    cycle(export, export.show(without=range(30, 50)))
    assert cycle(export, export.show()).states == one_pass(export)
    assert cycle(export, export.show(0, 50)).states == one_pass(export, 0, 50)
    assert cycle(export, export.show(95)).states == one_pass(export)
    export.table.loc[60:, "rms"] /= WEAR[60:]
    assert cycle(export, export.show(55)).states["pump"].status == "healthy"
    assert cycle(export, export.show(99)).states == one_pass(export)


@pytest.mark.parametrize(
    "change", [{"standstill_below": 1.2}, {"limits": {"rms": [0.5, 0.9]}}, {"initial_age_seconds": 99}, "since"]
)
def test_a_changed_description_applies_to_the_archived_rows_too(tmp_path, change):
    export = Export(tmp_path, pump=WEAR)
    before = cycle(export, export.show()).states
    export.describe(**{"since": export.times[70].to_pydatetime()} if change == "since" else change)
    assert before != cycle(export, export.show(90)).states == one_pass(export)


def test_a_cycle_may_die_at_any_write(tmp_path, monkeypatch):
    export, write = Export(tmp_path, pump=WEAR), filesystem.write
    cycle(export, export.show(0, 40))
    expected, now = one_pass(export), export.show(35)
    for survived in range(40):
        store, left = shutil.copytree(export.store, tmp_path / str(survived)), iter(range(survived))
        with monkeypatch.context() as patch:
            patch.setattr(filesystem, "write", lambda *a, left=left, **k: (next(left), write(*a, **k)))
            try:
                cycle(export, now, store)
                break
            except (StopIteration, RuntimeError):
                pass
        result = cycle(export, now, store)
        assert (result.states, [event.kind for event in result.ledger.events()]) == (expected, ["alarm"])
    assert 10 < survived < 39


def test_cycles_at_once_log_each_event_once(tmp_path):
    export = Export(tmp_path, **{f"p{n}": WEAR for n in range(5)})
    cycle(export, export.show(0, 40))
    now = export.show()
    with ThreadPoolExecutor(3) as pool:
        results = list(pool.map(lambda n: cycle(export, now + timedelta(seconds=n)), range(3)))
    assert sorted(event.bearing for result in results for event in result.events) == [f"p{n}" for n in range(5)]
    assert cycle(export, now).states == one_pass(export)


def test_each_change_is_told_once(tmp_path):
    levels = steps((1, 60), (1.5, 10), (3, 10), (7, 10), (1, 60), (4, 10), (np.nan, 10), (4, 3), (np.nan, 10))
    export = Export(tmp_path, pump=levels)
    told = [kinds(export, 0, stop) for stop in (60, 70, 70, 80, 90, 100, 150, 160, 170, 170, 173, 183)]
    assert told == [
        [],
        ["watch"],
        [],
        ["alarm"],
        ["worse"],
        [],
        ["recovered"],
        ["alarm"],
        ["bad_data"],
        [],
        [],
        ["bad_data"],
    ]


def test_a_second_alarm_is_told_though_no_cycle_saw_the_recovery(tmp_path):
    export = Export(tmp_path, pump=steps((1, 60), (4, 10), (1, 60), (4, 10)))
    assert [kinds(export, 0, stop) for stop in (70, 140)] == [["alarm"], ["alarm"]]


def test_silence_is_noticed_with_no_change_in_the_data_and_keeps_the_alarm(tmp_path):
    export = Export(tmp_path, pump=WEAR)
    results = [cycle(export, export.show() + timedelta(days=days)) for days in (0, 1, 2, 3)]
    assert [[event.kind for event in result.events] for result in results] == [["alarm"], [], ["stale"], []]
    assert (results[-1].states["pump"].status, results[-1].states["pump"].severity) == ("stale", "alarm")


def test_a_level_marked_normal_clears_at_once_and_can_alarm_again(tmp_path):
    export = Export(tmp_path, pump=steps((1, 60), (3, 40), (9, 5)))
    export.show(0, 70)
    cycle(export)
    mark(str(export.folder), str(export.store), "pump", "normal")
    for stop in (70, 100):
        export.show(0, stop)
        assert cycle(export).states["pump"].severity == "ok"
    export.show()
    assert [event.kind for event in cycle(export).events] == ["alarm"]


@pytest.mark.parametrize(
    ("what", "options", "message"),
    [
        ("broken", {}, "seen, normal, replaced, failed"),
        ("seen", {"fault": "outer"}, "goes with"),
        ("failed", {"at": "01/02/2024"}, "such as 2027"),
        ("failed", {"at": "2999-01-01"}, "future"),
    ],
)
def test_a_wrong_mark_is_refused(tmp_path, what, options, message):
    export = Export(tmp_path, pump=WEAR)
    cycle(export)
    with pytest.raises(InputError, match=message):
        mark(str(export.folder), str(export.store), "pump", what, **options)


def test_a_damaged_history_says_so_and_the_rest_go_on(tmp_path):
    export = Export(tmp_path, pump=WEAR, fan=WEAR)
    cycle(export, export.show(0, 50))
    next(export.store.glob("histories/*/pump-*/rows_-inf.npz")).write_bytes(b"damaged")
    result = cycle(export, export.show(40))
    assert [(event.kind, event.bearing) for event in result.events] == [("alarm", "fan"), ("bad_data", "pump")]
    assert "rows_-inf.npz is damaged" in result.states["pump"].reason
