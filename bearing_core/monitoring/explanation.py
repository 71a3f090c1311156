"""A bearing's `reason`: which indicators, by how much, and since when."""

from bearing_core.domain.durations import when
from bearing_core.domain.life import History, Life
from bearing_core.health.baselines import FEWEST


def explain(history: History) -> str:
    severity = _explain_severity(history)
    if history.status == "bad_data":
        return " ".join(filter(None, (_explain_bad_data(history), severity)))
    if severity:
        return severity
    if len(history.life) == 0 or history.severities[-1] < 0:
        return f"It has run for {len(history.running)} snapshot(s), and a baseline takes {FEWEST} at a like speed."
    if history.status == "healthy" and history.health["baseline"].isna().iloc[-1]:
        return "It was normal when last judged. Its present speed and load are new, and are being learnt."
    return "No indicator is staying over its threshold."


def _explain_severity(history: History) -> str | None:
    start, alarm = history.watch_row, history.alarm_row
    if start is None:
        return None
    since = (
        f"At watch since {_when(history.life, start)}"
        if alarm is None
        else f"In alarm since {_when(history.life, alarm)}"
    )
    if history.causes:
        text = f"{since}: {history.causes}."
    else:
        text = f"{since}, raised by {history.raised_by}. Its newest running snapshot shows less."
    source = history.health["heard_from"].iloc[-1] if "heard_from" in history.health else None
    return (
        f"{text} It probably only hears {source}, which showed first and shows more."
        if isinstance(source, str)
        else text
    )


def _explain_bad_data(history: History) -> str:
    life = history.life
    if life.has_enough_data and not life.has_gone_silent:
        since = _when(life, history.running[-1] + 1 if len(history.running) else 0)
        return f"{life.levels.columns[0]} has been zero or frozen while the machine ran, since {since}."
    if not life.rejected:
        return "There is no snapshot of it yet."
    last = life.rejected[-1]
    return f"Too few snapshots, or none of the newest, could be read ({last.source}: {last.reason})."


def _when(life: Life, row: int) -> str:
    clock = life.clock
    return when(clock["time"].iloc[row] if "time" in clock else None, clock["snapshot"].iloc[row])
