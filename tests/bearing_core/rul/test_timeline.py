import numpy as np

from bearing_core.rul.timeline import sigma_onset

# Median 2 and σ 1.
EARLY = np.tile([1.0, 3.0], 16)


def test_the_onset_is_the_first_level_above_median_and_three_sigma():
    assert sigma_onset(np.append(EARLY, [4.9, 5.0, 5.1, 2.0])) == 34


def test_later_levels_do_not_move_it():
    assert sigma_onset(np.append(EARLY, [4.9, 5.0, 5.1, *[1000.0] * 100])) == 34


def test_a_quiet_or_short_life_has_none():
    assert sigma_onset(np.tile(EARLY, 3)) is None
    assert sigma_onset(np.array([1.0, 1.0, 9.0])) is None
    assert sigma_onset(np.empty(0)) is None
