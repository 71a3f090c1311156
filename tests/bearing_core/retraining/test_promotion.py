from concurrent.futures import ThreadPoolExecutor

import pytest

from bearing_core.retraining.promotion import challenge, decide
from bearing_core.store.champions import champion_of, succeed
from bearing_core.store.layout import open_store


def run(scores, *, diagnosis="done", bearings=("a", "b"), run_id="r", dataset="hall"):
    stages = {"health": "done", "rul": "done" if scores else "skipped: too few", "diagnosis": diagnosis}
    known = {"out_of_fold": scores, "stages": stages, "bearings": dict.fromkeys(bearings)}
    return {"run_id": run_id, "dataset": dataset, "simulated": False, **known}


@pytest.mark.parametrize(
    ("challenger", "champion", "promoted", "reason"),
    [
        (run({}), None, True, "first"),
        (run({"a": 0.55}), run({"a": 0.5}), True, "within"),
        (run({"a": 0.65}), run({"a": 0.5}), False, "worse"),
        (run({"a": 0.5, "new and hard": 9.0}), run({"a": 0.5, "gone": 0.0}), True, "1 common"),
        (run({"a": 0.1}, diagnosis="skipped: no labels"), run({"a": 0.5}), False, "diagnosis"),
        (run({"b": 0.1}), run({"a": 0.5}), False, "bearing promote"),
        (run({"a": 0.9}), run({}), True, "no out-of-fold score"),
        (run({}, bearings=["c"]), run({}), False, "bearing promote"),
    ],
)
def test_the_rule(challenger, champion, promoted, reason):
    decision = decide(challenger, champion, tolerance=0.1)
    assert decision.promoted == promoted
    assert reason in decision.reason


def race(uri):
    store = open_store(uri, create=True)
    with ThreadPoolExecutor(8) as pool:
        decisions = list(pool.map(lambda n: challenge(store, run({}, run_id=str(n)), None, tolerance=0), range(8)))
    winners = [str(n) for n, decision in enumerate(decisions) if decision.promoted]
    assert winners == [champion_of(store, "hall", simulated=False).run_id]


def test_a_race_has_one_winner(tmp_path):
    race(str(tmp_path))


def test_a_race_on_s3_has_one_winner(s3, monkeypatch):
    monkeypatch.setenv("AWS_ENDPOINT_URL", s3.url)
    race("s3://plant/race")


def test_a_datasets_name_cannot_leave_the_store_or_meet_another(tmp_path):
    store = open_store(str(tmp_path / "a/store"), create=True)
    names = ["../../x", "/x", "X", "x", "насос"]
    for name in names:
        succeed(store, None, run({}, run_id=name, dataset=name), "first")
    assert [champion_of(store, name, simulated=False).run_id for name in names] == names
    assert champion_of(store, "x", simulated=True) is None
    assert len(list((tmp_path / "a/store/champions").glob("*/000001.json"))) == len(names)


def test_a_damaged_champion_is_replaced(store, trained):
    opened = open_store(str(store))
    (store / "runs" / trained.summary["run_id"] / "model/model.json").write_text("{}")
    decision = challenge(opened, run({}), champion_of(opened, "hall", simulated=False), tolerance=0)
    assert decision.promoted
    assert "damaged" in decision.reason
