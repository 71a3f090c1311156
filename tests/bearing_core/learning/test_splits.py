import pytest

from bearing_core.domain.bearing import Bearing
from bearing_core.learning.splits import training_bearings


@pytest.mark.parametrize(("resplit", "more"), [(False, set()), (True, {"failed", "its twin", "bench"})])
def test_test_units_train_only_if_the_split_is_replaced_and_never_while_running(resplit, more):
    bearings = [
        Bearing("train", "1", "failed", split="train"),
        Bearing("unmarked", "2", "running"),
        Bearing("failed", "3", "failed", split="test"),
        Bearing("its twin", "3", "failed"),
        Bearing("bench", "4", "none", split="test"),
        Bearing("running", "5", "running", split="test"),
    ]
    assert training_bearings(bearings, resplit=resplit) == {"train", "unmarked", *more}
