"""The rates at which a defect on each element of a rolling bearing is struck."""

import math

from bearing_core.domain.bearing import Geometry

ELEMENTS = ("outer", "inner", "ball", "cage")
# In fewer turns of the shaft, a fault line cannot be told from the shaft harmonics on either side of it.
FEWEST_TURNS = 8


def fault_frequencies(geometry: Geometry, shaft_hz: float) -> dict[str, float]:
    """Each element's fault frequency in Hz, for a turning inner ring, a still outer ring and no slip.

    With shaft speed f, n balls of diameter d on a pitch circle D, and q = (d/D)·cos φ:

        outer = (n/2)·f·(1 − q)    BPFO
        inner = (n/2)·f·(1 + q)    BPFI
        ball  = (D/d)·f·(1 − q²)   2·BSF, since the defect strikes both races in one spin
        cage  = (f/2)·(1 − q)      FTF
    """
    diameter_ratio = geometry.ball_diameter / geometry.pitch_diameter
    q = diameter_ratio * math.cos(math.radians(geometry.contact_angle))
    return {
        "outer": geometry.balls / 2 * shaft_hz * (1 - q),
        "inner": geometry.balls / 2 * shaft_hz * (1 + q),
        "ball": shaft_hz / diameter_ratio * (1 - q**2),
        "cage": shaft_hz / 2 * (1 - q),
    }
