from concurrent.futures import ThreadPoolExecutor

import pytest

from bearing_core.retraining.promotion import challenge, decide, promote
from bearing_core.settings import PromotionSettings
from bearing_core.store.champions import champion_of, succeed
from bearing_core.store.layout import open_store
from bearing_core.store.runs import SUMMARY, Summary, run_folder

RULE = PromotionSettings()


def run(scores, *, accuracy=0.9, classes=("normal", "outer"), protocol="split", split="dataset", **fields):
    stages = {
        "rul": "done" if scores else "skipped: too few",
        "diagnosis": "done" if accuracy else "skipped: no labels",
    }
    return dict.fromkeys(Summary.__required_keys__) | {
        "run_id": "r",
        "dataset": "hall",
        "simulated": False,
        "stages": stages,
        "bearings": dict.fromkeys("ab"),
        "out_of_fold": scores,
        "rul": {"protocol": protocol} if scores else None,
        "diagnosis": accuracy and {"out_of_fold_accuracy": accuracy, "classes": classes},
        "settings": {"diagnosis": {"split": split}},
        **fields,
    }


@pytest.mark.parametrize(
    ("challenger", "champion", "promoted", "reason"),
    [
        (run({}), None, True, "first"),
        (run({"a": 0.55}), run({"a": 0.5}), True, "within"),
        (run({"a": 0.65}), run({"a": 0.5}), False, "worse"),
        (run({"a": 0.5, "new and hard": 9.0}), run({"a": 0.5, "gone": 0.0}), True, "1 common"),
        (run({"a": 0.1}, accuracy=None), run({"a": 0.5}), False, "lacks a stage"),
        (run({"b": 0.1}), run({"a": 0.5}), False, "bearing promote"),
        (run({"a": 0.9}), run({}, accuracy=None), True, "no out-of-fold score"),
        (run({}, bearings={"c": None}), run({}), False, "bearing promote"),
        (run({"a": 0.1}, protocol="leave_one_out"), run({"a": 0.5}), False, "protocol is leave_one_out"),
        (run({"a": 0.1}, accuracy=0.8), run({"a": 0.5}), False, "diagnosis accuracy is 0.800"),
        (run({}, accuracy=0.8), run({}), False, "diagnosis accuracy"),
        (run({}, accuracy=0.88), run({}), True, "diagnosis accuracy"),
        (run({}, accuracy=1, split="random"), run({}), False, "diagnosis.split"),
        (run({}, accuracy=1, classes=("normal", "inner")), run({}), False, "does not know outer"),
        (run({}, accuracy=0.8, classes=("normal", "outer", "ball")), run({}), True, "every stage"),
    ],
)
def test_the_rule(challenger, champion, promoted, reason):
    decision = decide(challenger, champion, RULE)
    assert decision.promoted == promoted
    assert reason in decision.reason


@pytest.mark.parametrize("worse", [lambda n: run({"a": 0.5 + 0.09 * n}), lambda n: run({}, accuracy=0.9 - 0.04 * n)])
def test_small_losses_do_not_add_up_until_a_person_sets_a_new_bar(tmp_path, monkeypatch, worse):
    monkeypatch.setattr("bearing_core.retraining.promotion.read_model", lambda *_: None)
    store, ids = open_store(str(tmp_path), create=True), [f"20250101-000000-00000{n}" for n in range(10)]

    def is_promoted(n):
        summary = worse(n) | {"run_id": ids[n]}
        run_folder(store, ids[n]).write_json(SUMMARY, summary)
        return challenge(store, summary, champion_of(store, "hall", simulated=False), RULE).promoted

    assert [is_promoted(n) for n in range(10)] == [True, True] + [False] * 8
    promote(store, ids[5])
    assert [is_promoted(n) for n in (6, 7)] == [True, False]


def race(uri):
    store = open_store(uri, create=True)
    with ThreadPoolExecutor(8) as pool:
        decisions = list(pool.map(lambda n: challenge(store, run({}, run_id=str(n)), None, RULE), range(8)))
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
    decision = challenge(opened, run({}), champion_of(opened, "hall", simulated=False), RULE)
    assert decision.promoted
    assert "damaged" in decision.reason
