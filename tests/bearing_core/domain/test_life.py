from dataclasses import replace

import numpy as np
import pytest

from bearing_core.domain.life import Rejection
from bearing_core.health.assess import assess
from bearing_core.health.settings import HealthSettings
from tests.bearing_core.health.lives import noisy, table_life


@pytest.mark.parametrize(
    ("good", "bad", "status"),
    [
        pytest.param(range(1, 101), range(101, 105), "healthy", id="a few bad files"),
        pytest.param(range(1, 101), range(101, 106), "bad_data", id="a dead sensor"),
        pytest.param(range(61, 111), range(1, 61), "healthy", id="a mended sensor"),
        pytest.param([7, 12], [*range(1, 7), *range(8, 12)], "bad_data", id="mostly bad"),
        pytest.param(range(0, 500, 10), [n for n in range(500) if n % 10], "healthy", id="a slower column"),
    ],
)
def test_bad_snapshots_decide_the_status(good, bad, status):
    life = table_life({"rms": noisy(np.ones(len(good)))})
    rejected = tuple(Rejection(number, "file", "flat") for number in bad)
    life = replace(life, clock=life.clock.assign(snapshot=list(good)), rejected=rejected)
    assert assess(life, HealthSettings(), seed=0).status == status
