"""A large fleet, judged in shares, ends where one process would."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import tomli_w

from bearing_core import InputError
from bearing_core.operations import shares
from bearing_core.operations.cycle import run_cycle
from bearing_core.operations.marking import mark
from tests.bearing_core.health.lives import steps
from tests.exports import Export
from tests.harness import describe, write_snapshot

WEAR, FLAT = steps((1, 60), (1.5, 20), (3, 20)), steps((1, 100))
# The pump's machine spans two tables. `gone` and `spare` are in the top level's, with no entry.
ENTRIES = [
    {"id": "pump", "table": "a.csv", "machine": "m"},
    {"id": "fan", "table": "b.csv"},
    {"id": "motor", "table": "c.csv", "machine": "m"},
    {"id": "mill", "table": "d.csv"},
]


@pytest.fixture
def export(tmp_path):
    levels = {"pump": WEAR, "motor": WEAR**0.5, "fan": FLAT, "mill": WEAR, "gone": FLAT[:50], "spare": WEAR}
    return Export(tmp_path, {"bearing": ENTRIES}, **levels)


@pytest.fixture
def large(monkeypatch):
    def begin():
        monkeypatch.setattr(shares, "LARGE_FLEET", 1)
        monkeypatch.setattr(shares, "SHARE_BEARINGS", 1)

    return begin


def show(export, *window):
    now = export.show(*window)
    for entry in ENTRIES:
        (export.folder / entry["table"]).write_bytes((export.folder / "t.csv").read_bytes())
    return now


def at_once(threads):
    def spread(cut):
        with ThreadPoolExecutor(threads) as pool:
            return list(pool.map(lambda each: shares.judge_share(each, workers=1), shares.for_threads(cut, threads)))

    return spread


@pytest.mark.parametrize("spreader", [None, at_once(9)], ids=["one after another", "at once"])
def test_shares_give_the_states_events_and_pages_of_one_process(export, large, tmp_path, spreader):
    def cycles(store, **options):
        seen = []
        for window in ((0, 55), (55, 75), (70, 100), (70, 100)):
            result = run_cycle(str(export.folder), str(store), now=show(export, *window), **options)
            events = sorted((event.bearing, event.kind, event.text) for event in result.events)
            seen.append((result.states, events, result.pages.names()))
            if window == (55, 75):
                mark(str(export.folder), str(store), "mill", "normal")
        assert len(result.ledger.events()) == 1 + sum(len(events) for _, events, _ in seen)
        return seen

    whole = cycles(tmp_path / "whole")
    last = whole[-1][0]
    assert (last["gone"].status, last["motor"].heard_from, last["spare"].severity) == ("stale", "pump", "alarm")
    large()
    assert cycles(export.store, spreader=spreader) == whole


def test_a_share_reads_only_the_tables_of_its_machines(export, large):
    large()
    now = show(export)
    run_cycle(str(export.folder), str(export.store), now=now)
    (export.folder / "b.csv").unlink()
    cut = shares.cut_fleet(str(export.folder), str(export.store), now, None)
    judged = [shares.judge_share(share, workers=1).judged for share in cut]
    assert [list(each.tiles) for each in judged] == [["gone", "spare"], ["pump", "motor"], ["fan"], ["mill"]]
    assert [len(each.unread) for each in judged] == [0, 0, 1, 0]


@pytest.mark.parametrize("is_large", [False, True], ids=["one process", "shares"])
def test_a_table_that_cannot_be_read_stops_no_other_and_loses_nothing(export, large, tmp_path, is_large):
    def cycle(now, store=export.store):
        return run_cycle(str(export.folder), str(store), now=now, spreader=at_once(6))

    if is_large:
        large()
    before = cycle(show(export, 0, 55)).states
    now = show(export, 50, 85)
    (export.folder / "d.csv").write_text("Access denied")
    (export.folder / "c.csv").unlink()
    broken = cycle(now)
    assert [("c.csv" in each, "d.csv" in each) for each in broken.unread] == [(True, False), (False, True)]
    assert (broken.states["pump"].severity, broken.states["pump"].snapshots) == ("alarm", 85)
    assert (broken.states["mill"].snapshots, broken.states.keys()) == (55, before.keys())
    assert "mill" not in cycle(now, tmp_path / "new").states

    mended = cycle(show(export, 50))
    assert (mended.unread, mended.states) == ([], cycle(show(export), tmp_path / "whole").states)

    for table in export.folder.glob("*.csv"):
        table.write_text("Access denied")
    with pytest.raises(InputError, match=r"t\.csv"):
        cycle(now)


def test_one_table_with_no_usable_row_stops_no_other(export, large):
    large()
    keys = {"bearing_column": "tag", "order_column": "time", "level_columns": ["rms"], "bearing": ENTRIES[1:]}
    (export.folder / "dataset.toml").write_text(tomli_w.dumps(keys))
    export.table.loc[export.table["tag"] == "fan", "rms"] = np.nan
    states = run_cycle(str(export.folder), str(export.store), now=show(export)).states
    assert (states["fan"].status, states["mill"].severity) == ("bad_data", "alarm")


def test_waveforms_are_shared_out_by_machine(tmp_path, large):
    for bearing in range(4):
        for number in range(1, 4):
            write_snapshot(tmp_path / f"data/{bearing}/{number}.npy", seed=10 * bearing + number, points=1024)
    entries = [{"id": f"b{n}", "files": f"{n}/*.npy", "machine": f"m{n // 2}"} for n in range(4)]
    data = str(describe(tmp_path / "data", entries))
    whole = run_cycle(data, str(tmp_path / "whole"))
    large()
    shared = run_cycle(data, str(tmp_path / "shared"), spreader=at_once(5))
    assert (shared.states, shared.pages.names()) == (whole.states, whole.pages.names())
