"""The detector: each snapshot's indicators against their baselines, and the severity that follows.

docs/methods/health.md states the rules. Rises and thresholds are logarithms of ratios.
"""

from typing import NamedTuple

import numpy as np

from bearing_core.health import baselines
from bearing_core.health.baselines import BEFORE, FEWEST, NOW, Memory
from bearing_core.health.indicators import BAND, LEVEL, LINE, SHAPE
from bearing_core.signals.compiling import kernel, part

LEARNING, OK, WATCH, ALARM = -1, 0, 1, 2
WATCH_SIGMAS, ALARM_SIGMAS = 3.0, 5.0
# After a start, the rise that means `watch` is doubled. That allowance falls by 1/e over this many snapshots.
SETTLING_SNAPSHOTS = 25
# In multiples of `persistence`: how long a doubtful rise must last, how long `watch` outlasts its cause,
# and how long it takes for a return to the baseline, or a fall under it, to have lasted.
DOUBTFUL, CLEARED, LASTING = 3, 3, 6
# A plain limit, or a surge, is confirmed by this many snapshots.
AT_ONCE = 2
# The weight of the newest snapshot in a smoothed rise.
SMOOTHING = 0.25


class Rules(NamedTuple):
    watch: float
    alarm: float
    persistence: int
    by_chart: bool
    """Whether the papers' control chart alone decides."""


READING = np.dtype(
    [("is_stopped", "?"), ("has_index", "?"), ("has_changed", "?"), ("has_damage", "?"), ("limit", "i8")]
)
"""What is known of a snapshot beforehand: whether the papers' index has a chart and has left it, whether it
shows a clear fault with impacts, and the severity of the highest limit that it passes."""

PROGRESS = np.dtype(
    [
        ("severity", "i8"),
        ("is_named", "?"),  # fault lines have confirmed the alarm, so it does not step down
        ("is_damage_accepted", "?"),
        ("snapshots", "i8"),
        ("since_start", "i8"),
        ("evidence", "f8"),  # towards an alarm, of 1
        *((streak, "i8") for streak in ("watch_limit", "alarm_limit", "damage", "line", "calm", "fallen")),
    ]
)
TRACK = np.dtype(
    [
        *((name, "f8") for name in ("rise", "last_rise", "expected", "watch", "alarm", "smoothed", "fall", "lowered")),
        ("streak", "i8"),
    ]
)
"""Of one indicator. `fall` sums the rises of a fall that has not lasted yet; `lowered` is what lasting ones took."""

VERDICT = np.dtype(
    [
        ("severity", "i8"),
        ("is_judged", "?"),
        ("is_suspect", "?"),
        *((name, "f8") for name in ("rise", "expected", "watch", "alarm", "wear", "level_rise", "shape_rise")),
    ]
)
"""`rise`, `expected` and the thresholds are the main level's. `wear` is the highest smoothed rise over its alarm
threshold, and the last two are the highest rise of a level, and of a kurtosis or crest factor."""


def new_progress() -> np.ndarray:
    progress = np.zeros(1, PROGRESS)
    progress["severity"] = LEARNING
    return progress


@kernel
def detect(
    rules: Rules,
    traits: np.ndarray,
    values: np.ndarray,
    steps: np.ndarray,
    points: np.ndarray,
    readings: np.ndarray,
    memory: Memory,
    progresses: np.ndarray,
    tracks: np.ndarray,
    raised_by: np.ndarray,
    verdicts: np.ndarray,
) -> None:
    """Fill `verdicts`, and carry on `memory`, `progresses`, `tracks` and `raised_by`, the tracks when it last rose.

    `values` are (snapshots, indicators), NaN where dead, and `steps` the size of their last digits.
    """
    progress, scaled = progresses[0], np.empty(len(traits))
    for row in range(len(values)):
        reading, verdict, point, before = readings[row], verdicts[row], points[row], progress["severity"]
        if reading["is_stopped"]:
            progress["since_start"] = 0
        elif _has_level(traits, values[row]):
            speed = 0.0 if np.isnan(point[0]) else point[0]
            for column in range(len(traits)):
                scaled[column] = values[row, column] - speed * _follows_speed(traits[column]["kind"])
            progress["snapshots"] += 1
            _compare(rules, memory, traits, values[row], scaled, steps[row], point, tracks)
            if _undo_fall(rules, memory, progress, tracks):
                _compare(rules, memory, traits, values[row], scaled, steps[row], point, tracks)
            verdict["is_judged"] = _has_level(traits, tracks["rise"])
            if rules.by_chart:
                _follow_chart(rules, reading, progress)
                _learn(memory, scaled, point, progress, tracks)
            elif not (verdict["is_judged"] and _follow_fall(rules, memory, traits, progress, tracks)):
                _decide(rules, memory, traits, scaled, reading, progress, tracks, verdict)
                _learn(memory, scaled, point, progress, tracks)
            progress["since_start"] += 1
        if progress["severity"] > max(before, OK):
            for column in range(len(traits)):
                raised_by[column] = tracks[column]
        _describe(traits, progress, tracks, verdict)


@part
def _follows_speed(kind: int) -> bool:
    return kind in (LEVEL, BAND)


@part
def _has_level(traits: np.ndarray, values: np.ndarray) -> bool:
    for column in range(len(traits)):  # noqa: SIM110
        if traits[column]["kind"] == LEVEL and not np.isnan(values[column]):
            return True
    return False


@part
def _compare(
    rules: Rules,
    memory: Memory,
    traits: np.ndarray,
    values: np.ndarray,
    scaled: np.ndarray,
    steps: np.ndarray,
    point: np.ndarray,
    tracks: np.ndarray,
) -> None:
    """Each indicator's rise over what it was before the episode, and the thresholds that clear its noise."""
    baselines.estimate(memory, point)
    for column in range(len(traits)):
        track, sigma = tracks[column], memory.sigma[column]
        track["rise"] = scaled[column] - memory.expected[BEFORE, column]
        track["expected"] = values[column] - track["rise"]
        # A part of the spectrum moves more freely than the whole.
        gain = 2 if traits[column]["kind"] == BAND else 1
        # One step of a rounded column's last digit is no rise, nor is a line that is still within the noise.
        least = max(
            np.log1p(1.01 * steps[column] / np.exp(track["expected"])), traits[column]["floor"] - track["expected"]
        )
        track["watch"] = max(gain * rules.watch, WATCH_SIGMAS * sigma, least)
        track["alarm"] = max(gain * rules.alarm, ALARM_SIGMAS * sigma, least)


@part
def _follow_fall(rules: Rules, memory: Memory, traits: np.ndarray, progress: np.void, tracks: np.ndarray) -> bool:
    """Whether every level has fallen far. Such snapshots say nothing until the fall has lasted, and is the baseline."""
    for column in range(len(traits)):
        if traits[column]["kind"] == LEVEL and tracks[column]["rise"] > -max(rules.alarm, tracks[column]["watch"]):
            progress["fallen"] = 0
            return False
    progress["fallen"] += 1
    for column in range(len(traits)):
        track = tracks[column]
        rise = 0.0 if np.isnan(track["rise"]) else track["rise"]
        track["fall"] = rise + (track["fall"] if progress["fallen"] > 1 else 0.0)
        if progress["fallen"] == LASTING * rules.persistence and _follows_speed(traits[column]["kind"]):
            baselines.shift(memory, column, track["fall"] / progress["fallen"])
            track["lowered"] += track["fall"] / progress["fallen"]
    progress["fallen"] %= LASTING * rules.persistence
    return True


@part
def _undo_fall(rules: Rules, memory: Memory, progress: np.void, tracks: np.ndarray) -> bool:
    """A jump straight back to the former level shows that the fall was a spell of idling, and no repair."""
    main = tracks[0]
    from_former = main["rise"] + main["lowered"]
    if not (main["lowered"] < 0 and main["streak"] < AT_ONCE and -main["watch"] < from_former < 2 * main["watch"]):
        return False
    for column in range(len(tracks)):
        baselines.shift(memory, column, -tracks[column]["lowered"])
        tracks[column]["lowered"] = 0
    return True


@part
def _decide(
    rules: Rules,
    memory: Memory,
    traits: np.ndarray,
    scaled: np.ndarray,
    reading: np.void,
    progress: np.void,
    tracks: np.ndarray,
    verdict: np.void,
) -> None:
    """Move the severity on by one snapshot."""
    persistence, first_ones = rules.persistence, progress["snapshots"]
    progress["watch_limit"] = _streak(progress["watch_limit"], reading["limit"] >= WATCH)
    progress["alarm_limit"] = _streak(progress["alarm_limit"], reading["limit"] >= ALARM)
    progress["damage"] = _streak(progress["damage"], reading["has_damage"] and not progress["is_damage_accepted"])
    # What is there from the first snapshot on needs no more to confirm it.
    is_damaged = progress["damage"] >= min(persistence, first_ones)
    wants_alarm = is_damaged or progress["alarm_limit"] >= min(AT_ONCE, first_ones)
    wants_watch = progress["watch_limit"] >= min(AT_ONCE, first_ones)
    is_calm = progress["damage"] == 0 and reading["limit"] < max(progress["severity"], WATCH)

    if verdict["is_judged"]:
        progress["severity"] = max(progress["severity"], OK)
        margin = rules.watch * (0.5 if reading["has_changed"] else 1.0)
        settling = rules.watch * np.exp(-progress["since_start"] / SETTLING_SNAPSHOTS) * (progress["severity"] == OK)
        has_line = False
        for column in range(len(traits)):
            track, kind = tracks[column], traits[column]["kind"]
            threshold = track["watch"]
            if kind == LEVEL and threshold == rules.watch:  # neither noise nor rounding has raised it
                threshold = max(margin, WATCH_SIGMAS * memory.sigma[column])
            # A step that stays flat is in time the median, which ends a `watch` but not an `alarm`.
            lasting = track["rise"] if progress["severity"] == ALARM else scaled[column] - memory.expected[NOW, column]
            verdict["is_suspect"] |= kind == LEVEL and track["rise"] > threshold
            track["streak"] = _streak(track["streak"], lasting > max(threshold, margin + settling))
            wants_watch |= track["streak"] >= persistence
            is_calm &= track["streak"] < persistence or (kind == SHAPE and progress["severity"] == ALARM)
            has_line |= kind == LINE and track["rise"] > track["alarm"]
        weight = _weigh(rules, traits, tracks)
        progress["evidence"] = progress["evidence"] + weight if weight else 0.0
        wants_alarm |= progress["evidence"] > 1 - 1e-9
        progress["line"] = _streak(progress["line"], has_line)
        for column in range(len(traits)):
            tracks[column]["last_rise"] = tracks[column]["rise"]
            if not np.isnan(tracks[column]["rise"]):
                tracks[column]["smoothed"] += SMOOTHING * (tracks[column]["rise"] - tracks[column]["smoothed"])
    if verdict["is_judged"] or not is_calm:
        progress["calm"] = _streak(progress["calm"], is_calm)

    if wants_alarm or (wants_watch and progress["severity"] < WATCH):
        progress["severity"], progress["calm"] = ALARM if wants_alarm else WATCH, 0
    elif progress["severity"] == ALARM and not progress["is_named"] and progress["calm"] >= LASTING * persistence:
        progress["severity"], progress["calm"] = WATCH, 0
        baselines.forget_episode(memory)
    elif progress["severity"] == WATCH and progress["calm"] >= CLEARED * persistence and not tracks["streak"].any():
        progress["severity"] = OK
        baselines.end_episode(memory)
    progress["is_named"] |= progress["severity"] == ALARM and (is_damaged or progress["line"] >= persistence)


@part
def _follow_chart(rules: Rules, reading: np.void, progress: np.void) -> None:
    """Paper B's rule, which has no `watch` and never clears."""
    progress["evidence"] = progress["evidence"] + 1 if reading["has_changed"] else 0
    if reading["has_index"]:
        progress["severity"] = max(progress["severity"], ALARM if progress["evidence"] >= rules.persistence else OK)


@part
def _streak(so_far: int, goes_on: bool) -> int:
    return so_far + 1 if goes_on else 0


@part
def _weigh(rules: Rules, traits: np.ndarray, tracks: np.ndarray) -> float:
    """How much of an alarm this snapshot is worth: more if a second sensor agrees, and most in a surge."""
    weight, all_surge, all_climb = 0.0, True, True
    for column in range(len(traits)):
        track, kind = tracks[column], traits[column]["kind"]
        if kind == LEVEL and not np.isnan(track["rise"]):
            all_surge &= track["rise"] > max(2 * rules.alarm, track["alarm"])
            all_climb &= track["rise"] > track["last_rise"] > rules.alarm
        if kind == SHAPE or not track["rise"] > track["alarm"]:
            continue
        has_others, is_seconded = False, False
        for other in range(len(traits)):
            if traits[other]["sensor"] != traits[column]["sensor"] and not np.isnan(tracks[other]["rise"]):
                has_others |= traits[other]["kind"] == LEVEL
                is_seconded |= tracks[other]["rise"] > tracks[other]["watch"]
        # Where noise sets the threshold, the machine has bursts of its own, and they last several snapshots.
        is_doubtful = (has_others and not is_seconded) or (kind == LEVEL and track["alarm"] > rules.alarm)
        snapshots = rules.persistence * (DOUBTFUL if is_doubtful else 1)
        if kind == LEVEL and track["rise"] > 3 * rules.alarm and track["streak"] >= AT_ONCE:
            snapshots = min(snapshots, AT_ONCE)
        weight = max(weight, 1 / snapshots)
    # Two knocks in a row can shake every sensor, but a failure goes on climbing.
    return max(weight, (1 + all_climb) / (AT_ONCE + 1)) if all_surge else weight


@part
def _learn(memory: Memory, scaled: np.ndarray, point: np.ndarray, progress: np.void, tracks: np.ndarray) -> None:
    """In an alarm the baseline stands still. An operating point first seen in an episode is learnt less its rise."""
    in_episode = progress["severity"] >= WATCH
    if in_episode and baselines.least_support(memory, scaled) < FEWEST:
        for column in range(len(scaled)):
            scaled[column] -= max(tracks[column]["smoothed"], 0.0)
        baselines.remember(memory, scaled, point, False)
    elif progress["severity"] < ALARM:
        baselines.remember(memory, scaled, point, in_episode)


@part
def _describe(traits: np.ndarray, progress: np.void, tracks: np.ndarray, verdict: np.void) -> None:
    main = tracks[0]
    verdict["severity"] = progress["severity"]
    verdict["rise"] = main["rise"] if verdict["is_judged"] else np.nan
    verdict["expected"] = main["expected"] if verdict["is_judged"] else np.nan
    verdict["watch"], verdict["alarm"] = main["watch"], main["alarm"]
    for column in range(len(traits)):
        track = tracks[column]
        kind = traits[column]["kind"]
        if kind == LEVEL and track["rise"] > verdict["level_rise"]:
            verdict["level_rise"] = track["rise"]
        if kind == SHAPE and track["rise"] > verdict["shape_rise"]:
            verdict["shape_rise"] = track["rise"]
        if kind != SHAPE and track["smoothed"] / track["alarm"] > verdict["wear"]:
            verdict["wear"] = track["smoothed"] / track["alarm"]


def accept(memory: Memory, progress: np.ndarray, tracks: np.ndarray) -> None:
    """Take the present levels as the baseline, and end the episode."""
    kept = memory.values[: memory.counts[0]["size"]]
    kept[~memory.in_episode[: len(kept)]] += np.fmax(tracks["smoothed"], tracks["rise"] - tracks["watch"] / 2)
    # What was learnt at `watch` lies between the old level and the new.
    kept[memory.in_episode[: len(kept)]] = np.nan
    memory.in_episode[:], memory.counts["is_estimated"] = False, False
    fresh = new_progress()
    fresh["severity"] = np.minimum(progress["severity"], OK)
    for name in ("snapshots", "since_start"):
        fresh[name] = progress[name]
    fresh["is_damage_accepted"] = progress["is_damage_accepted"] | progress["is_named"]
    progress[:] = fresh
    for name in ("rise", "smoothed", "lowered", "streak"):
        tracks[name] = 0
