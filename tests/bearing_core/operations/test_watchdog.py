from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from bearing_core.domain.errors import BearingError
from bearing_core.operations.cycle import run_cycle
from bearing_core.operations.monitor import announce
from bearing_core.operations.pulse import Pulse
from bearing_core.operations.receivers import Receiver
from bearing_core.operations.watchdog import Cron, Watchdog, Watched
from bearing_core.store.layout import Store
from tests.exports import Export

EVERY_TEN_MINUTES = "*/10 * * * *"
MONDAY = datetime(2030, 1, 7, tzinfo=UTC)


@pytest.fixture
def export(tmp_path):
    return Export(tmp_path, pump=np.ones(40))


def finish_a_cycle(export):
    announce(run_cycle(str(export.folder), str(export.store)), [], digest_at=None)
    return next(export.store.glob("pages/*/index.html"))


def meant(export, cron):
    return Watched(Store(str(export.store)), str(export.folder), Cron(cron))


def watch(export, send, start, cron=EVERY_TEN_MINUTES):
    return Watchdog(meant(export, cron), [Receiver("key", "a list", send)], start)


def test_a_stop_is_told_once_and_shown_until_a_cycle_finishes(export):
    page, now, sent = finish_a_cycle(export), datetime.now(UTC), []
    watchdog = watch(export, sent.append, now - timedelta(days=1))
    watchdog.look(now + timedelta(minutes=29))
    assert (sent, 'id="overdue" hidden' in page.read_text("utf-8")) == ([], True)
    for minutes in (41, 42):
        watchdog.look(now + timedelta(minutes=minutes))
    assert 'id="overdue">' in page.read_text("utf-8")
    assert 'id="overdue" hidden' in finish_a_cycle(export).read_text("utf-8")
    for _ in range(2):
        watchdog.look(datetime.now(UTC))
    assert [each.title for each in sent] == ["hall: the monitor has stopped", "hall: the monitor is running again"]


def test_a_monitor_that_never_finished_is_told_of_even_if_the_first_try_fails(export):
    tries = []

    def send(message):
        tries.append(message.body)
        if len(tries) == 1:
            raise BearingError("it refused")

    watchdog = watch(export, send, MONDAY)
    for minutes in (39, 40, 41, 42):
        watchdog.look(MONDAY + timedelta(minutes=minutes))
    assert ["None has finished yet" in body for body in tries] == [True, True]


def test_a_weekend_without_cycles_is_no_stop(export):
    sent = []
    watchdog = watch(export, sent.append, MONDAY - timedelta(days=2), "*/10 * * * 1-5")
    watchdog.look(MONDAY + timedelta(minutes=29))
    assert sent == []
    watchdog.look(MONDAY + timedelta(minutes=30))
    assert len(sent) == 1


def test_a_changed_schedule_counts_from_the_change(export):
    sent = []
    watchdog = watch(export, sent.append, MONDAY)
    for cron, minutes in (("0 * * * *", 5), ("0 * * * *", 125), (EVERY_TEN_MINUTES, 126), (EVERY_TEN_MINUTES, 159)):
        watchdog.follow(meant(export, cron), MONDAY + timedelta(minutes=minutes))
        watchdog.look(MONDAY + timedelta(minutes=minutes))
    assert sent == []
    watchdog.look(MONDAY + timedelta(minutes=160))
    assert len(sent) == 1


def test_the_page_expects_the_pace_so_far_despite_a_cycle_by_hand():
    assert Pulse("hall", False, (0, 3600, 7200, 7205, 10800)).overdue_at == pytest.approx(10800 + 4 * 3600, abs=20)


def test_the_page_warns_by_itself_when_nothing_is_left_to_rewrite_it(export, browser):
    url = finish_a_cycle(export).as_uri()
    with browser.new_context() as context:
        page = context.new_page()
        for minutes, warns in ((35, False), (45, True)):
            page.clock.set_fixed_time(datetime.now(UTC) + timedelta(minutes=minutes))
            page.goto(url)
            assert page.get_by_text("The monitor has stopped").is_visible() == warns
