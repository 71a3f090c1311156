"""Cached Numba kernels that call into other files."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from numba import njit

part = njit(error_model="numpy")
"""For a function that only kernels call."""


def kernel(function: Callable[..., Any]) -> Any:
    """Compile and cache `function`, and compile it again when any file in its folder changes.

    Numba watches only the function's own file, so an upgrade of what it calls would go on running the old code.
    """
    compiled: Any = njit(cache=True, nogil=True, error_model="numpy")(function)
    sources = sorted(Path(function.__code__.co_filename).parent.glob("*.py"))
    compiled._cache._cache_file._source_stamp = [(path.name, path.stat().st_mtime_ns) for path in sources]
    return compiled
