import pytest

from bearing_core import InputError
from bearing_core.retraining.grid import Score, expand_grid, leaderboard_csv, rank
from bearing_core.settings import Settings


def test_sections_and_dotted_keys_multiply():
    points = expand_grid({"rul": {"hidden": [2, 4]}, "health.rise": [1.1, 1.3], "seed": 7}, Settings())
    found = [(point.settings.rul.hidden, point.settings.health.rise, point.settings.seed) for point in points]
    assert found == [(2, 1.1, 7), (2, 1.3, 7), (4, 1.1, 7), (4, 1.3, 7)]


@pytest.mark.parametrize(
    ("grid", "message"),
    [({}, "list"), ({"seed": []}, "list"), ({"rul.hiden": [1]}, "hidden"), ({k: [0] * 999 for k in "abcd"}, "limit")],
)
def test_a_wrong_grid_is_refused(grid, message):
    with pytest.raises(InputError, match=message):
        expand_grid(grid, Settings())


def test_failures_rank_last_and_stay_text_in_a_spreadsheet():
    points = expand_grid({"rul.cell": ["=1+1", "lstm", "rnn"]}, Settings())
    rows = rank(points, [Score(error=points[0].error), Score(0.9), Score(0.4)])
    assert [row["point"] for row in rows] == [2, 1, 0]
    assert leaderboard_csv(rows).decode().splitlines()[3].startswith("3,'=1+1,")
