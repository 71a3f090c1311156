"""Cached Numba kernels that call into other files."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import xxhash
from numba import njit

part = njit(error_model="numpy")
"""For a function that only kernels call."""


def kernel(function: Callable[..., Any], **options: Any) -> Any:
    """Compile and cache `function`, and compile it again when any file in its folder or in this one changes.

    Numba watches only the function's own file, so an upgrade of what it calls would go on running the old code.
    """
    compiled: Any = njit(cache=True, nogil=True, error_model="numpy", **options)(function)
    files = function.__code__.co_filename, __file__
    compiled._cache._cache_file._source_stamp = [_sources_digest(Path(file).parent) for file in files]
    return compiled


def reordering_kernel(function: Callable[..., Any]) -> Any:
    """A kernel whose sums may be taken in any order, so that they vectorise."""
    return kernel(function, fastmath={"reassoc", "contract"})


@cache
def _sources_digest(folder: Path) -> str:
    return xxhash.xxh3_128_hexdigest(b"".join(path.read_bytes() for path in sorted(folder.glob("*.py"))))
