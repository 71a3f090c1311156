import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bearing_core.health.fusion import calibrate, confidence, dempster

shares = st.floats(0, 1)


def fuse(first, second, first_confidence, second_confidence):
    return dempster(np.array([first]), np.array([second]), first_confidence, second_confidence)[0]


def test_dempsters_rule_by_hand():
    # Masses (normal, abnormal, either) are (0.6, 0.2, 0.2) and (0.2, 0.3, 0.5).
    # Normal: 0.6·0.2 + 0.6·0.5 + 0.2·0.2 = 0.46. Conflict: 0.6·0.3 + 0.2·0.2 = 0.22.
    assert fuse(0.75, 0.4, 0.8, 0.5) == pytest.approx(0.46 / 0.78)


def test_a_source_with_no_confidence_changes_nothing():
    assert fuse(0.75, 0.0, 0.8, 0.0) == pytest.approx(0.6)


def test_total_conflict_is_undecided():
    assert fuse(1.0, 0.0, 1.0, 1.0) == 0.5


@given(shares, shares, shares, shares)
def test_fusion_is_a_symmetric_share(first, second, first_confidence, second_confidence):
    fused = fuse(first, second, first_confidence, second_confidence)
    assert 0 <= fused <= 1
    assert fused == pytest.approx(fuse(second, first, second_confidence, first_confidence))


def test_confidence_by_hand():
    # Scaled to 0, ½ and 1, whose variance is 1/6.
    assert confidence(np.array([0.7, 0.8, 0.9])) == pytest.approx(5 / 6)
    assert confidence(np.full(3, 0.9)) == 1


def test_the_chart_is_scaled_by_its_baseline():
    # LL has mean −5 and σ 1; MD has mean 2.
    scores = np.array([[-6.0, 3.0], [-4.0, 1.0]])
    chart = calibrate(scores)
    np.testing.assert_allclose(chart.indices(np.array([[-5.0, 2.0]]))[0, :2], 0.99)
    np.testing.assert_allclose(chart.indices(np.array([[-25.0, 1 / chart.gamma]]))[0, :2], 0.5)
    fused = chart.indices(scores)[:, 2]
    assert (chart.lower, chart.upper) == pytest.approx(fused.mean() + np.array([-3, 3]) * fused.std())
