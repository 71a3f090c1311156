import pytest

from bearing_core.domain.bearing import Geometry
from bearing_core.signals.fault_frequencies import fault_frequencies


def test_cwru_published_orders():
    geometry = Geometry(balls=9, ball_diameter=0.3126, pitch_diameter=1.537)
    published = {"outer": 3.5848, "inner": 5.4152, "ball": 4.7135, "cage": 0.39828}
    assert fault_frequencies(geometry, 1) == pytest.approx(published, rel=2e-4)


def test_contact_angle():
    # q = (1/5)·cos 60° = 0.1
    geometry = Geometry(balls=10, ball_diameter=1, pitch_diameter=5, contact_angle=60)
    assert fault_frequencies(geometry, 20) == pytest.approx({"outer": 90, "inner": 110, "ball": 99, "cage": 9})
