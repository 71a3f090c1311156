from dataclasses import replace

from bearing_core.domain.state import BearingState
from bearing_core.monitoring.advice import act_by, advise, by_urgency


def state(status, severity=None, life="running", **fields):
    return BearingState(snapshots=9, rejected=0, life=life, status=status, severity=severity, **fields)


def test_the_most_urgent_bearing_comes_first():
    states = {
        "worst": state("alarm", "alarm", health=0.1),
        "stopped in alarm": state("stopped", "alarm", health=0.2),
        "blind in alarm": state("bad_data", "alarm"),
        "watched": state("watch", "watch", health=0.8),
        "a neighbour": state("watch", "watch", health=0.5, heard_from="worst"),
        "a weak line": state("healthy", "ok", fault="inner"),
        "blind": state("bad_data", "ok"),
        "silent": state("stale", "ok"),
        "fine": state("healthy", "ok"),
        "gone": state("alarm", "alarm", "failed", health=0.01),
    }
    assert by_urgency(dict(reversed(states.items()))) == list(states)


def test_only_a_healthy_bearing_needs_no_action():
    assert advise(state("healthy", "ok")) == "No action is needed."
    assert advise(state("stale", "ok")).startswith("Check the logger")
    assert advise(state("bad_data", "alarm")) == "Inspect it now. Check the sensor and the logger."


def test_advice_gives_a_date_from_the_lower_end():
    times = {"rul_low_seconds": 10 * 86400, "rul_seconds": 99 * 86400, "time": "2025-02-25T06:00:00+00:00"}
    own, public, by_age = (
        state("alarm", "alarm", rul_basis=basis, **times) for basis in ("degradation", "public_lives", "fleet_life")
    )
    assert advise(own) == "Plan to replace it by 2025-03-07 (after 10 days of running)."
    assert all(words in advise(public) for words in ("Inspect it now", "by 2025-03-07", "learnt on test rigs"))
    assert [act_by(each) for each in (own, by_age, replace(own, life="failed"))] == [
        "2025-03-07T06:00:00+00:00",
        None,
        None,
    ]
    assert "within 10 days of running" in advise(replace(own, time=None))


def test_a_coming_limit_sets_the_date_before_any_watch():
    limit = {"limit_seconds": 72000, "limit_low_seconds": 7200, "limit_indicator": "Temp", "limit_value": 95.0}
    assert advise(state("healthy", "ok", time="2025-02-25T06:00:00", **limit)) == (
        "Check it by 2025-02-25 08:00 (after 2.0 h of running). "
        "At its present rise, Temp reaches its alarm limit of 95 in about 20 h."
    )
