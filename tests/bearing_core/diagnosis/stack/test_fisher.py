import numpy as np
import pytest
from scipy.stats import f_oneway

from bearing_core.diagnosis.stack.selection import fisher_scores


def test_a_case_worked_out_exactly():
    # First column: class means 1 and 6 about 4, so between = 2·9 + 3·4 = 30 and within = 2 + 8 = 10.
    values = np.array([[0, 1, 0.1, 0], [2, 3, 0.1, 0], [4, 0, 0.1, 1], [6, 2, 0.1, 1], [8, 4, 0.1, 1]])
    scores = fisher_scores(values, np.array(list("aabbb")))
    assert scores == pytest.approx([3, 0, 0, 1e9])


@pytest.mark.parametrize("scale", [1e-9, 1, 1e9])
def test_it_is_the_anova_statistic_without_its_degrees_of_freedom(scale):
    random = np.random.default_rng(0)
    labels = random.integers(3, size=60)
    values = random.normal(size=(60, 5)) + labels[:, None] * np.arange(5)
    expected = f_oneway(*(values[labels == label] for label in range(3))).statistic * (3 - 1) / (60 - 3)
    assert fisher_scores(scale * (values + 100), labels) == pytest.approx(expected)
