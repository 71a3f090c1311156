"""Which columns of a trend table are features, and which of those are levels."""

import difflib
import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from bearing_core.domain.errors import InputError
from bearing_core.recordings.description import Description
from bearing_core.recordings.names import CLOCK_NAME, is_context, matching, words
from bearing_core.recordings.tables.cells import RAGGED, as_numbers, as_text

LEVEL_NAME = re.compile(r"(?<!ala)(?<![eo])rms|\b(std|overall)\b")
NOT_A_LEVEL = re.compile(r"\b(alarms?|current|voltage|volts|power)\b")
# Remaining life or age in the table would hand a model the answer.
ANSWER_NAME = re.compile(
    r"\b(rul|remaining|ttf|fail\w*|life|lifetime|(time|days|hours|cycles) left|target|age|id|label|index level)\b"
)
JUDGED_ROWS = 50
MIN_COUNTER_ROWS = 8
# A life has no usable row until each feature has had a value. A column may cost it this many.
MOST_WAITING_ROWS = 5


def find_column(cells: pd.DataFrame, name: str, key: str) -> str:
    """The table's spelling of a column that the description's `key` names."""
    names = [column for column in cells.columns if column != RAGGED]
    found = matching([[column] for column in names], name)
    if len(found) > 1:
        raise InputError(f"{key}: {name!r} is ambiguous, since {len(found)} columns have that name")
    if not found:
        close = difflib.get_close_matches(name, names, n=1)
        hint = f"did you mean {close[0]!r}?" if close else f"it has {', '.join(names[:20])}"
        raise InputError(f"{key}: there is no column {name!r}; {hint}")
    return names[found[0]]


def choose_features(
    cells: pd.DataFrame, keys: Description, *, reserved: Sequence[str], lives: Sequence[pd.Series]
) -> tuple[pd.DataFrame, tuple[str, ...], list[str]]:
    """The features as numbers, the level columns and notes. Each of `lives` is a bearing's ages, by row."""
    levels = list(dict.fromkeys(find_column(cells, name, "level_columns") for name in keys.level_columns))
    asked = [find_column(cells, name, "columns") for name in keys.columns]
    names = asked or [name for name in cells.columns if name and name != RAGGED and name not in reserved]
    features, left_out = {}, []
    for name in dict.fromkeys([*names, *levels]):
        if list(cells.columns).count(name) > 1:
            raise InputError(f"two columns are named {name!r}; rename one")
        is_named = name in levels or name in asked
        is_clock = name in reserved or CLOCK_NAME.fullmatch(words(name)) is not None
        numbers = cells[name] if is_clock else as_numbers(cells[name])
        is_trusted = is_named or LEVEL_NAME.search(words(name))
        if is_clock or (not is_trusted and (ANSWER_NAME.search(words(name)) or _counts(numbers, lives))):
            problem = "is a time, a counter or a label"
        elif numbers.count() <= (0 if is_named else (as_text(cells[name]) != "").sum() / 2):
            problem = "is not numeric"
        else:
            features[name] = numbers
            continue
        if is_named:
            raise InputError(f"column {name!r} {problem}, so it cannot be a feature")
        left_out.append(f"column {name!r} {problem}, and is left out")
    if not features:
        raise InputError("it has no numeric column to use as a feature")
    if not levels:
        levels = _likely_levels(list(features))
        left_out.append(f"level_columns is not set, so damage is judged by {', '.join(levels)}")
    for name in [name for name in features if name not in (*levels, *asked)]:
        if _starts_late(features[name], features[levels[0]], lives):
            del features[name]
            left_out.append(f"column {name!r} is empty at the start of a bearing's life, and is left out")
    return pd.DataFrame(features), tuple(levels), left_out


def _starts_late(numbers: pd.Series, main: pd.Series, lives: Sequence[pd.Series]) -> bool:
    """Whether some life would lose more than a few rows, or all of them, by waiting for this column."""
    if numbers.notna().all():
        return False
    for ages in lives:
        waiting = numbers[ages.index].ffill().isna()[main[ages.index].notna()]
        if waiting.sum() > MOST_WAITING_ROWS or (len(waiting) and waiting.all()):
            return True
    return False


def _likely_levels(names: list[str]) -> list[str]:
    vibration = [name for name in names if not is_context(name) and not NOT_A_LEVEL.search(words(name))]
    if not vibration:
        raise InputError(f"set level_columns to those of {', '.join(names)} that rise with damage")
    levels = [name for name in vibration if LEVEL_NAME.search(words(name))]
    return [name for name in levels if "rms" in words(name)] or levels or vibration[:1]


def _counts(numbers: pd.Series, lives: Sequence[pd.Series]) -> bool:
    """Whether each life's first rows go one way, in whole numbers or in step with time."""
    verdicts = []
    for ages in lives:
        values = numbers[ages.index[:JUDGED_ROWS]].dropna()
        if len(values) >= MIN_COUNTER_ROWS:
            steps = np.diff(values)
            one_way = np.all(steps > 0) or np.all(steps < 0)
            is_whole = np.all(values % 1 == 0)
            verdicts.append(one_way and (is_whole or abs(values.corr(ages[values.index])) > 0.9999))
    return bool(verdicts) and all(verdicts)
