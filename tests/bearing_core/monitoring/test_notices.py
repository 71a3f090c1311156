from bearing_core.domain.state import BearingState
from bearing_core.monitoring.notices import new_notices, record_notice
from bearing_core.store.layout import Store


def test_each_thing_is_told_once_until_the_bearing_is_healthy_again(tmp_path):
    folder = Store(str(tmp_path))

    def told(status, low, alarm=None, life="running"):
        state = BearingState(
            snapshots=9, rejected=9, life=life, status=status, alarm_snapshot=alarm, rul_low_seconds=low
        )
        notices = new_notices(folder, {"../pump": state}, horizon_seconds=100)
        for notice in notices:
            record_notice(folder, notice)
        return [notice.kind for notice in notices]

    assert told("alarm", 1, 9, life="failed") == told("healthy", 900) == []
    assert [told("alarm", 500, 9), told("alarm", 99, 9)] == [["alarm"], ["horizon"]]
    assert [told("bad_data", None, 9), told("bad_data", None, 9)] == [["bad_data"], []]
    assert told("alarm", 300, 8) == told("alarm", 50, 8) == told("healthy", 900) == []
    assert [told("healthy", 90), told("healthy", 80), told("alarm", 50, 70)] == [["horizon"], [], ["alarm", "horizon"]]
