import pytest

from bearing_core.domain.life import Life
from bearing_core.health.assess import assess
from bearing_core.health.settings import HealthSettings
from bearing_core.recordings.discovery import open_dataset
from bearing_core.rul.settings import RulSettings
from tests.bearing_core.rul.fleet import run


@pytest.fixture(scope="module")
def xjtu_trends(real_data):
    dataset = open_dataset(real_data / "xjtu-sy-trends")
    trends = [(bearing, dataset.trends[bearing.id]) for bearing in dataset.bearings]
    lives = [Life(b, trend.clock, trend.values[list(dataset.level_columns)], trend.values) for b, trend in trends]
    return [assess(life, HealthSettings(), seed=0) for life in lives]


@pytest.mark.parametrize(("protocol", "rmse"), [("split", 0.21), ("leave_one_out", 0.19)])
def test_xjtu_sy_trends(xjtu_trends, protocol, rmse):
    scores = run(xjtu_trends, RulSettings(seeds=1), protocol=protocol).scores
    assert scores["rmse"] <= rmse
    assert scores["missed_alarms"] == 0
    assert 0.7 <= scores["coverage"] <= 0.9
    assert scores["interval_score"] < scores["baselines"]["time_only"]["interval_score"]
