"""Stores that a released version wrote must open, list, predict and promote for good."""

import json
import shutil
import tarfile
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pytest

from bearing_core import load_model, open_dataset
from bearing_core.lives.measuring import measure_files
from bearing_core.monitoring.prediction import plan_for
from bearing_core.operations.cycle import run_cycle
from bearing_core.operations.delivery import deliver
from bearing_core.operations.receivers import Receiver
from bearing_core.retraining.promotion import decide
from bearing_core.settings import PromotionSettings
from bearing_core.store.layout import FORMAT_VERSION, open_store
from bearing_core.store.models import DOCUMENT, model_files, read_model
from bearing_core.store.runs import finished_runs
from tests.harness import bearing_json


@pytest.fixture(params=["waveforms", "trends"])
def old(request, tmp_path):
    with tarfile.open(Path(__file__).with_name("format-1.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path / request.param


def test_it_lists_predicts_and_promotes(old):
    where = ("--store", old / "store")
    second, first = bearing_json("runs", *where)["runs"]
    then, now = json.loads((old / "predicted.json").read_text()), bearing_json("predict", old / "data", *where)
    assert (now["model"], second["champion"]) == (then["model"], True)
    for name, state in then["bearings"].items():
        new = now["bearings"][name]
        assert all(new[key] == state[key] for key in ("snapshots", "time", "fault", "stack_fault", "rul_basis"))
        # What that release called an alarm is today's `watch`, from which time left is counted.
        assert new["watch_snapshot"] == pytest.approx(state["alarm_snapshot"], abs=1)
        assert new["rul_seconds"] == pytest.approx(state["rul_seconds"], rel=0.15)
    bearing_json("promote", first["run_id"], *where)
    assert set(load_model(old / "store").predict(old / "data")["model"]) == {first["run_id"]}


def test_its_cached_features_are_not_decomposed_again(old, monkeypatch):
    monkeypatch.setattr("bearing_core.signals.eemd.eemd", lambda *_, **__: pytest.fail("it decomposed again"))
    assert load_model(old / "store").predict(old / "data")["snapshots"].sum() == 276


@pytest.mark.parametrize("old", ["waveforms"], indirect=True)
def test_its_model_gets_the_features_that_it_was_trained_on(old):
    store, dataset = open_store(str(old / "store")), open_dataset(old / "data")
    model = read_model(store, min(run.name for run in (old / "store/runs").iterdir()))
    plan = plan_for(store, model, dataset)[0]
    then = measure_files(store, plan, plan.files[:8], run_id="now")
    now = measure_files(open_store(str(old / "empty"), create=True), plan, plan.files[:8], run_id="now")
    assert "now" not in then.decomposed_by and set(now.decomposed_by) == {"now"}
    for name in ("denoised", "imfs"):
        np.testing.assert_allclose(now.values[name], then.values[name], rtol=1e-3, atol=1e-5)


def test_a_model_is_written_with_all_that_was_read(old):
    def holds(new, stored):
        if isinstance(stored, dict):
            return all(holds(new[key], value) for key, value in stored.items())
        return new == stored

    for run in (old / "store/runs").iterdir():
        written = model_files(read_model(open_store(str(old / "store")), run.name))
        assert holds(json.loads(written[DOCUMENT]), json.loads((run / DOCUMENT).read_bytes()))


def test_what_was_announced_is_not_announced_again(old):
    def turn():
        inbox, result = (
            [],
            run_cycle(str(old / "data"), str(old / "store"), horizon_hours=1, now=datetime(2026, 1, 1, 1, tzinfo=UTC)),
        )
        deliver(result, [Receiver("mail", "mail", inbox.append)])
        return result, sorted((message.event.bearing, message.event.kind) for message in inbox)

    told = {
        (record["bearing"], record["kind"])
        for path in old.glob("store/notices/*/*.json")
        for record in [json.loads(path.read_text())]
    }
    assert ("worn", "alarm") in told
    result, sent = turn()
    assert (result.states["worn"].severity, result.events, sent) == ("alarm", [], [])
    assert told <= {(event.bearing, event.kind) for event in result.ledger.events() if event.imported}
    assert json.loads((old / "store/store.json").read_text()) == {"format": FORMAT_VERSION}
    shutil.rmtree(old / "store/notices")
    assert ("worn", "alarm") in turn()[1]


def test_its_summaries_can_be_challenged(old):
    second, first = finished_runs(open_store(str(old / "store")))
    decision = decide(second, first, PromotionSettings(), former=[first])
    assert decision.promoted == second["promoted"]
    assert "log time error" in decision.reason
