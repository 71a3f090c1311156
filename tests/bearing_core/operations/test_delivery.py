import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from datetime import time

import pytest

from bearing_core.operations.cycle import run_cycle
from bearing_core.operations.delivery import deliver
from bearing_core.operations.receivers import Receiver
from tests.bearing_core.health.lives import steps
from tests.exports import Export


@pytest.fixture
def export(tmp_path):
    return Export(tmp_path, pump=steps((1, 40), (1.5, 10), (4, 10)), fan=steps((1, 60)))


def turn(export, inbox, *window, key="a", **options):
    now = export.show(*window)
    return deliver(
        run_cycle(str(export.folder), str(export.store), now=now), [Receiver(key, key, inbox.append)], **options
    )


def test_a_new_receiver_gets_what_is_in_force_and_so_does_one_whose_records_are_deleted(export):
    first, second = [], []
    for stop in (50, 60, 60):
        turn(export, first, 0, stop)
    turn(export, second, key="b")
    shutil.rmtree(export.store / "notices")
    turn(export, second, key="b")
    assert [[message.event.kind for message in inbox] for inbox in (first, second)] == [
        ["watch", "alarm"],
        ["alarm"] * 2,
    ]
    assert second[0].id != second[1].id


def test_cycles_at_once_send_once(export):
    inbox, result = [], run_cycle(str(export.folder), str(export.store))
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda _: deliver(result, [Receiver("a", "a", inbox.append)]), range(6)))
    turn(export, inbox)
    assert len(inbox) == 1


def test_a_message_whose_sender_died_is_sent_later(export):
    def die(_):
        raise KeyboardInterrupt

    inbox = []
    with pytest.raises(KeyboardInterrupt):
        deliver(run_cycle(str(export.folder), str(export.store)), [Receiver("a", "a", die)])
    turn(export, inbox)
    assert inbox == []
    (claim,) = export.store.glob("notices/*/a/1-1.1.json")
    claim.write_text(json.dumps({"time": "2020-01-01T00:00:00Z", "sent": False}))
    turn(export, inbox)
    assert len(inbox) == 1


def test_the_digest_comes_once_a_day(export):
    inbox = []
    for stop in range(12, 61, 2):
        turn(export, inbox, 0, stop, digest_at=time(0))
    digests = [message for message in inbox if message.event is None]
    assert len(digests) == len({moment.date() for moment in export.times[11:]})
    assert digests[0].body.startswith("2 healthy.")
