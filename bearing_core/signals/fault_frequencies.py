"""The rates at which a defect on each element of a rolling bearing is struck."""

import math

from bearing_core.domain.bearing import FaultOrders, Geometry

ELEMENTS = ("outer", "inner", "ball", "cage")
# In fewer turns of the shaft, a fault line cannot be told from the shaft harmonics on either side of it.
FEWEST_TURNS = 8


def fault_frequencies(geometry: Geometry | FaultOrders, shaft_hz: float) -> dict[str, float]:
    """Each element's fault frequency in Hz, for a turning inner ring, a still outer ring and no slip.

    With shaft speed f, n balls of diameter d on a pitch circle D, and q = (d/D)·cos φ:

        outer = (n/2)·f·(1 − q)    BPFO
        inner = (n/2)·f·(1 + q)    BPFI
        ball  = (D/d)·f·(1 − q²)   2·BSF, since the defect strikes both races in one spin
        cage  = (f/2)·(1 − q)      FTF

    A catalogue's orders are multiplied by f, and its BSF is doubled.

    >>> fault_frequencies(FaultOrders(bpfo=3.5, bpfi=5.5, bsf=2.25, ftf=0.4), 10)
    {'outer': 35.0, 'inner': 55.0, 'ball': 45.0, 'cage': 4.0}
    """
    if isinstance(geometry, FaultOrders):
        orders = geometry.bpfo, geometry.bpfi, 2 * geometry.bsf, geometry.ftf
        return {element: order * shaft_hz for element, order in zip(ELEMENTS, orders, strict=True)}
    diameter_ratio = geometry.ball_diameter / geometry.pitch_diameter
    q = diameter_ratio * math.cos(math.radians(geometry.contact_angle))
    return {
        "outer": geometry.balls / 2 * shaft_hz * (1 - q),
        "inner": geometry.balls / 2 * shaft_hz * (1 + q),
        "ball": shaft_hz / diameter_ratio * (1 - q**2),
        "cage": shaft_hz / 2 * (1 - q),
    }
