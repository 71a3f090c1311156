from bearing_core.domain.state import BearingState
from bearing_core.monitoring.advice import by_urgency


def test_the_most_urgent_bearing_comes_first():
    def state(status, low=None, alarm=None, life="running", fault=None):
        return BearingState(
            snapshots=9,
            rejected=0,
            status=status,
            rul_low_seconds=low,
            health=0.5,
            alarm_snapshot=alarm,
            life=life,
            fault=fault,
        )

    states = {
        "soon": state("alarm", 60, 5),
        "stopped in alarm": state("stopped", 90, 5),
        "later": state("alarm", 600, 5),
        "damaged from the start": state("healthy", fault="inner"),
        "blind": state("bad_data"),
        "gone": state("alarm", 1, 5, "failed"),
        "fine": state("healthy", 10),
    }
    assert by_urgency(dict(reversed(states.items()))) == list(states)
