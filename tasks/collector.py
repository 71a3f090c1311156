"""Python's garbage collector, set for processes that load large libraries."""

import atexit
import gc


def collect_rarely() -> None:
    """By default it walks every module's objects over and over, which is a third of a start, and again at exit."""
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
