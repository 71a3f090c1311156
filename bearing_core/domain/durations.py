"""Times and lengths of time, as people say them."""

TIME_UNITS = (("years", 365.25 * 86400), ("days", 86400.0), ("h", 3600.0), ("min", 60.0), ("s", 1.0))


def time_unit(seconds: float) -> tuple[str, float]:
    """The largest unit of which there are two or more, and its length in seconds."""
    return next((unit for unit in TIME_UNITS if seconds >= 2 * unit[1]), TIME_UNITS[-1])


def duration(seconds: float) -> str:
    name, length = time_unit(seconds)
    return f"{seconds / length:.{1 if seconds < 10 * length and length > 1 else 0}f} {name}"


def when(time: str | None, snapshot: int | None) -> str:
    """A snapshot's time to the minute, or its number where it has no time."""
    if time is None:
        return f"snapshot {snapshot}"
    return time[:16].replace("T", " ") + (" UTC" if time.endswith("+00:00") else "")
