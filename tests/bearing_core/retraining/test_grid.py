import pytest

from bearing_core import InputError
from bearing_core.report.wording import leaderboard_rows
from bearing_core.retraining.grid import Score, expand_grid, leaderboard_csv, point_rows, rank
from bearing_core.settings import Settings


def errors(*values):
    return [Score({"log_time_error": value, "rmse": value / 10}) for value in values]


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
    rows = rank(point_rows(points, [Score(error=points[0].error), *errors(0.9, 0.4)]))
    assert [row["point"] for row in rows] == [2, 1, 0]
    assert leaderboard_csv(rows).decode().splitlines()[3].startswith("3,'=1+1,")


def test_seeds_are_pooled_so_that_a_lucky_one_cannot_win():
    points = expand_grid({"rul.cell": ["gru", "lstm", "rnn"], "seed": [0, 1, 2]}, Settings())
    rows = rank(point_rows(points, [*errors(0.1, 1.1, 2.1, 1.0, 0.8, 0.9, 0.0, 0.0), Score(error="diverged")]))
    assert [(row["values"], row["point"], row["error"]) for row in rows] == [
        ({"rul.cell": "lstm"}, 3, None),
        ({"rul.cell": "gru"}, 0, None),
        ({"rul.cell": "rnn"}, 6, "diverged"),
    ]
    shown = [(row["Seeds"], row["Log time error"], row["RMSE"]) for row in leaderboard_rows(rows)]
    assert shown == [("3", "0.900 ± 0.100", "0.090 ± 0.010"), ("3", "1.100 ± 1.000", "0.110 ± 0.100"), ("3", "–", "–")]
