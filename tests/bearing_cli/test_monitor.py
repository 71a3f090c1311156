"""`bearing monitor`, `mark` and `log`, as a plant's analyst uses them."""

import json
import shutil

import numpy as np
import pytest

from tests.bearing_core.health.lives import steps
from tests.exports import Export, Mailbox, Webhook
from tests.harness import RATE, bearing, bearing_json, describe, refused, write_snapshot


def cycle(*where, **how):
    summary = bearing_json("monitor", *where, **how)
    return summary["bearings"], [(event["kind"], event["bearing"]) for event in summary["events"]]


def test_an_alarm_outlives_the_rows_that_a_rolling_export_drops(tmp_path):
    export = Export(tmp_path, pump=steps((1, 60), (4, 20)))
    export.show(0, 70)
    states, events = cycle(*export.where)
    assert events == [("alarm", "pump")]
    export.show(68)
    later, events = cycle(*export.where)
    assert (later["pump"]["status"], later["pump"]["snapshots"], events) == ("alarm", 80, [])
    assert later["pump"]["alarm_time"] == states["pump"]["alarm_time"]


def test_a_false_alarm_does_not_silence_the_fault_that_follows(tmp_path):
    data, where = tmp_path / "data", ("--store", tmp_path / "store")
    where, kinds = (data, *where), []
    for first, last, severity, gain in ((1, 20, 0, 1), (21, 28, 0, 3), (29, 36, 3, 3)):
        for number in range(first, last + 1):
            write_snapshot(path := data / f"{number}.npy", severity=severity, seed=number)
            np.save(path, gain * np.load(path))
        describe(data, [{"id": "pump", "files": "*.npy"}])
        kinds.append([kind for kind, _ in cycle(*where)[1]])
        for path in data.glob("*.npy"):
            path.unlink()
    assert kinds == [[], ["alarm"], ["worse", "fault"]]
    states, events = cycle(*where)
    assert (states["pump"]["fault"], states["pump"]["snapshots"], events) == ("outer", 36, [])
    (page,) = (tmp_path / "store/pages").glob("*/pump-*.html")
    assert "Envelope spectrum" in page.read_text("utf-8")


def test_a_silent_logger_is_stale_even_once_it_has_left_the_export(tmp_path):
    export = Export(tmp_path, live=np.ones(1100), silent=np.ones(92))
    states, events = cycle(*export.where)
    assert (states["live"]["status"], events) == ("healthy", [("stale", "silent")])
    export.show(1000)
    states, events = cycle(*export.where)
    assert (states["silent"]["status"], states["silent"]["severity"], events) == ("stale", "ok", [])
    assert states["silent"]["advice"].startswith("Check the logger")


def test_an_alarm_is_acknowledged_and_a_replacement_begins_a_new_life(tmp_path):
    export = Export(tmp_path, pump=steps((1, 40), (5, 10), (1.6, 20)))
    export.show(0, 50)
    assert cycle(*export.where)[0]["pump"]["acknowledged"] is False
    bearing("mark", export.folder, "pump", "seen", "--store", export.store)
    assert cycle(*export.where)[0]["pump"]["acknowledged"] is True
    bearing("mark", export.folder, "pump", "replaced", "--fault", "outer", "--note", "WO 17", "--store", export.store)
    assert cycle(*export.where)[0]["pump"]["status"] == "learning"
    export.show()
    states, events = cycle(*export.where)
    assert (states["pump"]["status"], states["pump"]["snapshots"], events) == ("healthy", 20, [])
    log = bearing_json("log", export.folder, "pump", "--store", export.store)["events"]
    assert [(event["kind"], event["note"]) for event in log] == [("alarm", None), ("seen", None), ("replaced", "WO 17")]
    assert "did you mean 'pump'" in refused("mark", export.folder, "Pmup", "seen", "--store", export.store)


def test_one_slower_sensor_stops_nothing(fleet, store, tmp_path):
    data = shutil.copytree(fleet / "4", tmp_path / "data")
    bearings = [
        {"id": "usual", "files": "*.npy"},
        {"id": "slow", "files": "*.npy", "sample_rate": RATE / 2, "rpm": 1050},
    ]
    for command in ("monitor", "predict"):
        usual, slow = bearing_json(command, describe(data, bearings), "--store", store)["bearings"].values()
        assert (usual["severity"], usual["rul_basis"], slow["severity"], slow["fault"]) == (
            "alarm",
            "degradation",
            "alarm",
            "outer",
        )
        assert f"needs a rate of {RATE} Hz" in slow["reason"]


def test_marked_lives_train_the_next_model_and_empty_cells_stop_nothing(tmp_path, prefect_env):
    lives = {
        f"p{n}": np.concatenate([np.ones(40), np.geomspace(1.3, 7, 20 + 5 * n), np.ones(20 - 5 * n)]) for n in range(4)
    }
    export = Export(tmp_path, **lives)
    export.table["peak"] = 3 * export.table["rms"]
    export.show()
    cycle(*export.where)
    for n in range(3):
        bearing(
            "mark",
            export.folder,
            f"p{n}",
            "failed",
            "--at",
            export.times[59 + 5 * n].isoformat(),
            "--store",
            export.store,
        )
    export.show(70)
    summary = bearing_json("run", *export.where, "--set", "rul.seeds=1", env=prefect_env)
    assert summary["stages"]["rul"] == "done"
    assert [state["snapshots"] for state in summary["bearings"].values() if state["life"] == "failed"] == [60, 65, 70]

    export.table.loc[(export.table["tag"] == "p3") & (export.table.index < 6), "peak"] = np.nan
    export.show()
    for command in ("monitor", "predict"):
        states = bearing_json(command, *export.where)["bearings"]
        assert [state["snapshots"] for state in states.values()] == [20, 15, 10, 80]


@pytest.fixture
def receivers():
    both = Mailbox(), Webhook()
    for each in both:
        each.start()
    yield both
    for each in both:
        each.stop()


def test_a_broken_table_is_told_once_and_holds_up_no_alarm(tmp_path, receivers):
    export = Export(tmp_path, {"bearing": [{"id": "fan", "table": "fans.csv"}]}, pump=steps((1, 60), (4, 20)))
    (export.folder / "fans.csv").write_text("Access denied")
    for _ in range(2):
        failed = bearing("monitor", *export.where, env={"BEARING_NOTIFY": receivers[0].url}, status=1)
    titles, bodies = zip(*receivers[0].messages, strict=True)
    assert titles == ("hall: pump is in ALARM", "hall: a table cannot be read")
    page = next(export.store.glob("pages/*/index.html")).read_text("utf-8")
    assert all("fans.csv: " in text for text in (failed.err, bodies[1], page))
    assert "fans.csv: " in refused("run", *export.where)


def test_each_notice_arrives_once_through_an_outage(tmp_path, receivers):
    export = Export(tmp_path, pump=steps((1, 40), (1.5, 10), (4, 10)))
    env = {"BEARING_NOTIFY": " ".join(each.url for each in receivers)}
    bearing("monitor", *export.where, "--test-notice", env=env)
    export.show(0, 50)
    cycle(*export.where, env=env)
    export.show()
    for each in receivers:
        each.stop()
    failed = bearing("monitor", *export.where, "--json", env=env, status=1)
    assert len(json.loads(failed.out)["undelivered"]) == 2
    assert "could not be sent" in next(export.store.glob("pages/*/index.html")).read_text("utf-8")
    for each in receivers:
        each.start()
    for _ in range(2):
        cycle(*export.where, env=env)

    for each in receivers:
        assert [title for title, _ in each.messages] == [
            "hall: test notice",
            "hall: pump is at watch",
            "hall: pump is in ALARM",
        ]
        assert all(words in each.messages[-1][1] for words in ("times its baseline", "What to do: ", "/pages/hall-"))
    written = [failed.out.encode(), failed.err.encode(), *(path.read_bytes() for path in export.store.rglob("*.*"))]
    assert not any(secret in content for content in written for secret in (b"hunter2", b"secret-path"))
    assert "Apprise does not accept" in refused("monitor", *export.where, env={"BEARING_NOTIFY": "nonsense://hunter2"})
