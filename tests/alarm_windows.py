"""Where a right alarm falls in each public life: bearing id -> (first, last) snapshot, both included.

The windows are model-labelled, from the lives' RMS curves and published onset tables.
They are for tests; the product never reads them.
"""

XJTU_SY = {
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

PRONOSTIA = {
    "Bearing1_1": (1200, 1800),
    "Bearing1_2": (820, 845),
    "Bearing2_1": (150, 200),
    "Bearing2_2": (190, 280),
    "Bearing3_1": (488, 505),
    "Bearing3_2": (1430, 1610),
}
