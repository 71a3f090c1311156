"""The figures that the two papers report on XJTU-SY. They are shown only beside a run on all of that set."""

METHODS = ("RNN", "LSTM", "BiLSTM", "EEMD-BiLSTM")
# Paper A, Table 4, as printed: RMSE and MAE of each method in turn.
_LIFE_ERRORS = {
    "Bearing1_3": (0.374, 0.373, 0.120, 0.163, 0.176, 0.144, 0.086, 0.134),
    "Bearing1_4": (0.326, 0.366, 0.115, 0.191, 0.096, 0.139, 0.078, 0.126),
    "Bearing1_5": (0.431, 0.341, 0.198, 0.213, 0.163, 0.193, 0.172, 0.904),
    "Bearing2_3": (0.493, 0.395, 0.301, 0.351, 0.230, 0.267, 0.201, 0.341),
    "Bearing2_4": (0.364, 0.377, 0.183, 0.288, 0.193, 0.291, 0.096, 0.149),
    "Bearing2_5": (0.391, 0.367, 0.221, 0.237, 0.281, 0.346, 0.095, 0.146),
    "Bearing3_3": (0.431, 0.485, 0.519, 0.349, 0.633, 0.693, 0.155, 0.192),
    "Bearing3_4": (0.406, 0.467, 0.291, 0.316, 0.257, 0.379, 0.139, 0.183),
    "Bearing3_5": (0.382, 0.468, 0.214, 0.260, 0.176, 0.176, 0.103, 0.144),
    "Mean": (0.399, 0.404, 0.240, 0.263, 0.245, 0.292, 0.125, 0.257),
}
# Paper B: accuracy over 50 repeats.
BASE_ACCURACY, STACK_ACCURACY = 0.9795, 0.9961


def life_errors(bearing: str, method: str) -> tuple[float, float] | None:
    """Paper A's RMSE and MAE."""
    if bearing not in _LIFE_ERRORS or method not in METHODS:
        return None
    column = 2 * METHODS.index(method)
    return _LIFE_ERRORS[bearing][column], _LIFE_ERRORS[bearing][column + 1]
