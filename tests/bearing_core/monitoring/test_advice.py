from bearing_core.domain.state import BearingState
from bearing_core.monitoring.advice import advise, by_urgency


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
