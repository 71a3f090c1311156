"""Refusals, full disks and flipped bits are each named as what they are."""

import errno
import json
import random
import re
import shutil
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest

from bearing_cli import judging, service
from bearing_core import filesystem
from bearing_core.domain.errors import Damaged, InputError, Refused, Unreadable
from bearing_core.recordings.limits import read_listed
from bearing_core.retraining.promotion import challenge, decide, promote
from bearing_core.settings import PromotionSettings
from bearing_core.store.champions import champion_of
from bearing_core.store.histories import read_roster
from bearing_core.store.layout import Store, if_writable, open_store
from bearing_core.store.log import read_batch
from bearing_core.store.runs import read_summary
from tests.harness import bearing_json
from tests.servers import scripted_s3

REMOTE = Store("s3://plant/faults")


@pytest.fixture
def answering(monkeypatch):
    with ExitStack() as stack:
        yield lambda *answers: monkeypatch.setenv("AWS_ENDPOINT_URL", stack.enter_context(scripted_s3(*answers)))


@pytest.fixture
def uploaded(s3, trained, monkeypatch):
    """The trained store, without its cache."""
    monkeypatch.setenv("AWS_ENDPOINT_URL", s3.url)
    files = {str(path.relative_to(trained.store)): path for path in trained.store.rglob("*.*")}
    s3.files.pipe({f"plant/faults/{name}": path.read_bytes() for name, path in files.items() if "cache/" not in name})


def test_wrong_credentials_never_read_as_damage(uploaded, trained, monkeypatch):
    champion = champion_of(REMOTE, "hall", simulated=False)
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "a-wrong-secret")
    monkeypatch.setenv("AWS_MAX_ATTEMPTS", "3")  # other settings make a new client, which reads the keys anew
    for call in (
        lambda: open_store(REMOTE.uri),
        lambda: champion_of(REMOTE, "hall", simulated=False),
        lambda: challenge(REMOTE, trained.summary, champion, PromotionSettings()),
        lambda: read_batch(REMOTE, 1),
        lambda: read_roster(REMOTE),
    ):
        with pytest.raises(Refused, match="credentials"):
            call()


def test_predict_needs_no_right_to_write(uploaded, s3, fleet, trained):
    summary = bearing_json("predict", fleet, "--store", REMOTE.uri, env={"AWS_ACCESS_KEY_ID": "reader"})
    assert summary["bearings"] == trained.summary["bearings"]
    assert not s3.files.find("plant/faults/cache")


@pytest.mark.parametrize(
    ("code", "error", "said"),
    [
        ("AccessDenied", Unreadable, "refused"),
        ("InvalidObjectState", Unreadable, "archived"),
        ("ExpiredToken", Refused, "credentials"),
    ],
)
def test_one_object_is_set_aside_but_lapsed_credentials_end_the_run(answering, code, error, said):
    answering((403, code))
    with pytest.raises(error, match=said):
        read_listed("s3://plant/1.csv", 10)


def test_a_conflicting_write_is_tried_again_until_it_is_decided(answering):
    conflict = (409, "ConditionalRequestConflict")
    answering(conflict, (200, None), conflict, (412, "PreconditionFailed"))
    filesystem.write("s3://plant/1.json", b"{}", exclusive=True)
    with pytest.raises(FileExistsError):
        filesystem.write("s3://plant/1.json", b"{}", exclusive=True)


def test_the_start_of_an_empty_object_is_empty(answering):
    answering((416, "InvalidRange"))
    assert filesystem.read("s3://plant/1.csv", limit=10) == b""


def test_a_full_disk_is_named_keeps_no_part_of_a_run_and_only_costs_the_cache(tmp_path, monkeypatch):
    write = Path.write_bytes

    def fill(path, content):
        write(path, content[:4])
        if len(content) > 4:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", fill)
    with pytest.raises(OSError, match=r"No space left.*report\.html"):
        filesystem.write_folder(f"{tmp_path}/run", {"model/a": b"fits", "report.html": b"does not"})
    with if_writable():
        Store(str(tmp_path)).write_json("entry", "does not")
    assert list(tmp_path.iterdir()) == []


def test_predict_answers_on_a_full_disk(fleet, store, trained, monkeypatch, capsys):
    def fill(_path, _content):
        raise OSError(errno.ENOSPC, "No space left on device")

    shutil.rmtree(store / "cache")
    monkeypatch.setattr(Path, "write_bytes", fill)
    judging.predict(str(fleet), store=str(store), as_json=True)
    assert json.loads(capsys.readouterr().out)["bearings"] == trained.summary["bearings"]
    assert not list(store.glob("cache/**/*.*"))


def flips(path, positions):
    whole = path.read_bytes()
    for position in positions:
        for bit in (1, 32):
            path.write_bytes(whole[:position] + bytes([whole[position] ^ bit]) + whole[position + 1 :])
            yield


@pytest.mark.timeout(120)
def test_no_flipped_bit_in_a_champions_record_makes_promote_spin(store, trained):
    opened, (first,) = open_store(str(store)), store.glob("champions/*/*.json")
    run_id, refusals = trained.summary["run_id"], 0
    record = first.rename(first.with_name("000003.json"))
    record.write_text(json.dumps(json.loads(record.read_text()) | {"number": 3, "run_id": "an older run"}))
    for _ in flips(record, range(60)):
        try:
            assert promote(opened, run_id).number == 4
            record.with_name("000004.json").unlink()
        except Damaged as error:
            assert "000003.json is damaged" in str(error)
            refusals += 1
    assert refusals


def test_no_flipped_bit_in_a_summary_breaks_the_list_of_runs_or_a_decision(store, trained, capsys):
    (path,) = store.glob("runs/*/summary.json")
    text = path.read_bytes()
    keys = [found.start() + 1 for found in re.finditer(rb'(?m)(?<=^  )"\w+":|(?<=^    )"\w+":|"split":', text)]
    for _ in flips(path, [*keys, *random.Random(0).sample(range(len(text)), 50)]):
        service.runs(str(store), as_json=True)
        shown = capsys.readouterr()
        assert bool(json.loads(shown.out)["runs"]) != ("summary.json is damaged" in shown.err)
        with suppress(InputError):
            decide(trained.summary, read_summary(Store(str(store)), trained.summary["run_id"]), PromotionSettings())
