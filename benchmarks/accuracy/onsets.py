"""Where each public life stops being healthy. These are model-labelled, from the curves and published onset tables.

They are for tests and benchmarks; the product never reads them.
"""

# The first and the last snapshot at which `watch` is timely.
XJTU_SY_WINDOWS = {
    "Bearing1_1": (65, 82),
    "Bearing1_2": (31, 55),
    "Bearing1_3": (58, 85),
    "Bearing1_4": (79, 122),
    "Bearing1_5": (33, 40),
    "Bearing2_1": (445, 462),
    "Bearing2_2": (46, 56),
    "Bearing2_3": (122, 330),
    "Bearing2_4": (30, 35),
    "Bearing2_5": (120, 141),
    "Bearing3_1": (2340, 2400),
    "Bearing3_2": (1000, 1500),
    "Bearing3_3": (339, 347),
    "Bearing3_4": (1416, 1424),
    "Bearing3_5": (5, 12),
}

# By set and bearing, the snapshot or time before which an alarm is false. None: it is never right.
HEALTHY_UNTIL: dict[str, dict[str, int | str | None]] = {
    "dryer-fan": {"dryer-fan": "2020-10-20T16:30"},
    "factory": {"sensor-1": None, "sensor-2": None},
    "ims-1": {
        "Test1_Bearing1": "2003-11-24T21:07",
        "Test1_Bearing2": "2003-11-24T21:07",
        "Test1_Bearing3": "2003-11-22T11:16",
        "Test1_Bearing4": "2003-11-16T14:48",
    },
    "paderborn": {
        "B01": "2021-10-19T10:04:13",
        "B02": "2021-10-25T13:49:03",
        "B04": "2021-11-17T14:55:40",
        "B05": "2021-11-22T13:47:02",
        "B09": "2022-02-18T16:18:45",
    },
    "pronostia": {
        "Bearing1_1": 1200,
        "Bearing1_2": 820,
        "Bearing2_1": 120,
        "Bearing2_2": 170,
        "Bearing3_1": 488,
        "Bearing3_2": 1430,
    },
    "xjtu-sy-trends": {name: first for name, (first, _) in XJTU_SY_WINDOWS.items()},
}
