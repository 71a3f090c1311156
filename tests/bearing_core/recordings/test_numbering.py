import pytest

from bearing_core.domain.errors import InputError
from tests.bearing_core.recordings.builders import clock, described, put

PUMP = 'sample_rate = 1000\n[[bearing]]\nid = "pump"\nfiles = "**/*.csv"\n'


@pytest.mark.parametrize("names", [("2024030123", "2024030201"), ("2024-03-01_23", "2024-03-02_01")])
def test_names_may_end_with_the_hour(tmp_path, names):
    put(tmp_path, [f"{name}.csv" for name in names])
    assert clock(described(tmp_path, PUMP)) == [(1, 0), (2, 7200)]


def test_a_number_that_may_be_a_count_or_a_minute_needs_the_interval(tmp_path):
    put(tmp_path, ["2024-03-01/0001.csv", "2024-03-01/0002.csv"])
    with pytest.raises(InputError, match="set interval_seconds"):
        described(tmp_path, PUMP)
    assert clock(described(tmp_path, PUMP + "interval_seconds = 900")) == [(1, 0), (2, 900)]
