"""Before anything is judged: is the machine running, and is each sensor alive?"""

import numpy as np

from bearing_core.signals.compiling import kernel, part

# A drive at rest may report a few rpm of noise.
LEAST_RPM, STOPPED_SHARE = 2.0, 0.05
USUAL_SPEED_SNAPSHOTS = 50
# A value is frozen once it has repeated this many times, and for this many times its longest run so far.
FROZEN_SNAPSHOTS, FROZEN_RUNS = 8, 4

SENSOR = np.dtype([("last", "f8"), ("run", "i8"), ("longest_run", "i8"), ("changes", "i8"), ("digit", "f8")])
"""Of one indicator. `digit` is the last one that its values are rounded to, or 0."""


def new_sensors(count: int) -> np.ndarray:
    return np.array([(np.nan, 0, 0, 0, 1.0)] * count, SENSOR)


@kernel
def screen(
    values: np.ndarray, rpm: np.ndarray, is_quiet: np.ndarray, sensors: np.ndarray, usual_rpm: float
) -> tuple[np.ndarray, np.ndarray, float]:
    """Which snapshots are `stopped`; each value's last digit, or NaN for a dead one; and the new `usual_rpm`.

    The speed decides where there is one, and else `is_quiet`. `values` are amplitudes, and `sensors` is updated.
    """
    stopped, digits = is_quiet.copy(), np.full(values.shape, np.nan)
    for row in range(len(values)):
        if not np.isnan(rpm[row]):
            stopped[row] = rpm[row] < max(LEAST_RPM, STOPPED_SHARE * usual_rpm)
            if not stopped[row]:
                usual_rpm += (rpm[row] - usual_rpm) / USUAL_SPEED_SNAPSHOTS if usual_rpm else rpm[row]
        for column in range(0 if stopped[row] else len(sensors)):
            if values[row, column] > 0 and not _is_frozen(values[row, column], sensors[column]):
                digits[row, column] = sensors[column]["digit"]
    return stopped, digits, usual_rpm


@part
def _is_frozen(value: float, sensor: np.void) -> bool:
    """A coarsely rounded value repeats by nature, so a run is measured against the column's own."""
    if value != sensor["last"]:
        if not _is_too_long(sensor):
            sensor["longest_run"] = max(sensor["longest_run"], sensor["run"])
        sensor["last"], sensor["run"] = value, 0
        sensor["changes"] += 1
        while sensor["digit"] and abs(value - np.rint(value / sensor["digit"]) * sensor["digit"]) > 1e-6 * value:
            sensor["digit"] = sensor["digit"] / 10 if sensor["digit"] > 1e-5 else 0.0
    sensor["run"] += 1
    return _is_too_long(sensor)


@part
def _is_too_long(sensor: np.void) -> bool:
    longest = max(FROZEN_SNAPSHOTS, FROZEN_RUNS * sensor["longest_run"])
    return sensor["changes"] > FROZEN_SNAPSHOTS and sensor["run"] >= longest
