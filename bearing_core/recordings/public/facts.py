"""What the authors of the public data sets state about them."""

from typing import NamedTuple

from bearing_core.domain.bearing import Fault, Geometry, Sensor


class NumberedSet(NamedTuple):
    """A set with one folder of numbered files for each bearing, named `Bearing<condition>_<number>`."""

    title: str
    file_pattern: str
    sensor: Sensor
    interval_seconds: float
    geometry: Geometry
    conditions: tuple[tuple[str, float], ...]
    """Name and rpm."""
    lives: dict[str, tuple[int, Fault | None]]
    """The last file's number and the element that failed."""


class ImsTest(NamedTuple):
    """One IMS run of four bearings on a shaft."""

    months: tuple[str, ...]
    first_file: str
    last_file: str
    files: int
    channels_per_bearing: int
    faults: dict[int, Fault]
    """By bearing number. The others outlived the test."""


def _lives(files: list[list[int]], faults: list[list[Fault]] | None = None) -> dict[str, tuple[int, Fault | None]]:
    return {
        f"Bearing{row + 1}_{column + 1}": (count, faults[row][column] if faults else None)
        for row, counts in enumerate(files)
        for column, count in enumerate(counts)
    }


XJTU_SY_HEADER = "Horizontal_vibration_signals,Vertical_vibration_signals"
XJTU_SY = NumberedSet(
    title="XJTU-SY",
    file_pattern=r"([0-9]{1,9})\.csv",
    sensor=Sensor(25_600.0, (0, 1), points=32_768, unit_stated=True),
    interval_seconds=60.0,
    geometry=Geometry(balls=8, ball_diameter=7.92, pitch_diameter=34.55, contact_angle=0),
    conditions=(("35Hz12kN", 2100.0), ("37.5Hz11kN", 2250.0), ("40Hz10kN", 2400.0)),
    lives=_lives(
        [[123, 161, 158, 122, 52], [491, 161, 533, 42, 339], [2538, 2496, 371, 1515, 114]],
        [
            ["outer", "outer", "outer", "cage", "mixed"],
            ["inner", "outer", "cage", "outer", "outer"],
            ["outer", "mixed", "inner", "inner", "outer"],
        ],
    ),
)

PRONOSTIA = NumberedSet(
    title="PRONOSTIA",
    file_pattern=r"acc_([0-9]{1,9})\.csv",
    sensor=Sensor(25_600.0, (4, 5), points=2560, unit_stated=True),
    interval_seconds=10.0,
    geometry=Geometry(balls=13, ball_diameter=3.5, pitch_diameter=25.6, contact_angle=0),
    conditions=(("1800rpm4000N", 1800.0), ("1650rpm4200N", 1650.0), ("1500rpm5000N", 1500.0)),
    lives=_lives([[2803, 871, 2375, 1428, 2463, 2448, 2259], [911, 797, 1955, 751, 2311, 701, 230], [515, 1637, 434]]),
)

# IMS is documented as 20 kHz, but its fault frequencies fall in place only at 20,480 points a second.
IMS_POINTS = 20_480
IMS_RPM = 2000.0
IMS_GEOMETRY = Geometry(balls=16, ball_diameter=8.407, pitch_diameter=71.501, contact_angle=15.17)
IMS_TESTS = {
    "Test1": ImsTest(
        ("2003.10", "2003.11"), "2003.10.22.12.06.24", "2003.11.25.23.39.56", 2156, 2, {3: "inner", 4: "ball"}
    ),
    "Test2": ImsTest(("2004.02",), "2004.02.12.10.32.39", "2004.02.19.06.22.39", 984, 1, {1: "outer"}),
    # The archive runs two weeks past the 4,448 files that its notes list.
    "Test3": ImsTest(("2004.03", "2004.04"), "2004.03.04.09.27.46", "2004.04.18.02.42.55", 6324, 1, {3: "outer"}),
}
