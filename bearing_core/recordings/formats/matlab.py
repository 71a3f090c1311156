"""Waveforms in MAT files, versions 4 to 7.3. A variable inside a struct is named like `bearing.gs`."""

import io
import math
import re
import struct
import zlib
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any

import numpy as np

from bearing_core.domain.bearing import Channel
from bearing_core.domain.errors import BadSnapshot
from bearing_core.recordings.columns import ChannelError, Column, choose, matching, matrix_columns
from bearing_core.recordings.limits import MIN_POINTS, check_shape, check_unpacked

HDF5_SIGNATURE = b"\x89HDF"
HEADER_BYTES = 128
INT32, MATRIX, COMPRESSED = 5, 14, 15
ITEM_BYTES = 8
COMPLEX_FLAG = 0x800
MATRIX_PARTS = {5: 6, **dict.fromkeys(range(6, 16), 4)}
"""How many elements make a real matrix, by its class: sparse, then the numeric ones."""
ELEMENT_KINDS = {*range(1, 8), 9, *range(12, 19)}


def read_variables(content: bytes) -> dict[str, Any]:
    """The numeric arrays that are long enough to be waveforms. Those of version 7.3 are read on use."""
    is_hdf5 = HDF5_SIGNATURE in (content[:4], content[512:516])
    found = _hdf5_arrays(content) if is_hdf5 else _classic_arrays(content)
    variables = {
        name: array for name, array in found if array.dtype.kind in "iuf" and max(array.shape or (0,)) >= MIN_POINTS
    }
    if not variables:
        raise BadSnapshot(f"it has no numeric variable of at least {MIN_POINTS} points")
    check_unpacked(sum(array.size * array.dtype.itemsize for array in variables.values()))
    return variables


def read_channel(variables: dict[str, Any], channel: Channel | None, file_name: str) -> np.ndarray:
    """The values of a variable, of `variable:column`, or of a column of the only vibration variable."""
    if isinstance(channel, str) and not channel.isdecimal():
        pattern, _, column = channel.partition(":")
        names, within = _named(list(variables), pattern, file_name), column or None
    else:
        names = [name for name in variables if not _is_clock(_columns(variables, name))]
        within = None if channel is None else str(channel)
    if not names:
        problem = "no vibration" if channel is None else f"channel {channel!r} is missing"
        raise ChannelError(f"{problem}; the file has {', '.join(list(variables)[:12])}")
    if len(names) > 1:
        raise ChannelError(f"ambiguous: set the channel to one of {', '.join(names[:12])}")
    columns = _columns(variables, names[0])
    return columns[choose(columns, within)].values


def _columns(variables: dict[str, Any], name: str) -> list[Column]:
    check_shape(max(variables[name].shape))
    return matrix_columns(np.asarray(variables[name]), name)


def _is_clock(columns: list[Column]) -> bool:
    return all(column.is_clock for column in columns)


def _named(names: list[str], pattern: str, file_name: str) -> list[str]:
    found = [names[index] for index in matching([(name,) for name in names], pattern)]
    found = found or [name for name in names if matching([name.split(".")[-1:]], pattern)]
    # CWRU's 99.mat holds X098_DE_time as well as its own X099_DE_time.
    stem = PurePosixPath(file_name).stem
    own = [name for name in found if stem.isdecimal() and re.match(rf"X0*{int(stem)}_", name)]
    return own or found


def _classic_arrays(content: bytes) -> Iterator[tuple[str, np.ndarray]]:
    from scipy.io import loadmat, whosmat

    if content.startswith(b"MATLAB"):
        order = "<" if content[126:HEADER_BYTES] == b"IM" else ">"
        check_unpacked(_unpacked_size(memoryview(content)[HEADER_BYTES:], order))
    check_unpacked(ITEM_BYTES * sum(math.prod(shape) for _, shape, _ in whosmat(io.BytesIO(content))))
    for name, value in loadmat(io.BytesIO(content)).items():
        if not name.startswith("__"):
            yield from _leaves(name, value)


def _unpacked_size(elements: memoryview, order: str, *, in_matrix: bool = False) -> int:
    """The size of a run of elements, from their tags. SciPy crashes on a damaged tag, so each is checked."""
    total = offset = position = 0
    while offset + 8 <= len(elements):
        kind, size = struct.unpack_from(order + "II", elements, offset)
        start = offset + 8
        if kind >> 16:
            # Up to four bytes of data share their tag's eight.
            kind, size, start = kind & 0xFFFF, kind >> 16, offset + 4
        data = elements[start : start + size]
        if kind not in ELEMENT_KINDS or len(data) < size:
            raise BadSnapshot("cut short, still being written or damaged")
        if kind == COMPRESSED:
            total += struct.unpack(order + "II", zlib.decompressobj().decompress(data[:1024], 8))[1]
        else:
            total += _unpacked_size(data, order, in_matrix=True) if kind == MATRIX else size
        if in_matrix and position == 1 and kind == INT32:
            check_unpacked(ITEM_BYTES * math.prod(np.frombuffer(data, order + "u4").tolist()))
        offset = start + size
        offset += -offset % 8 if in_matrix else 0
        position += 1
    if in_matrix and position:
        (flags,) = struct.unpack_from(order + "I", elements, 8)
        if (parts := MATRIX_PARTS.get(flags & 0xFF)) and position < parts + bool(flags & COMPLEX_FLAG):
            raise BadSnapshot("damaged: a variable lacks its values")
    return total


def _leaves(name: str, value: object) -> Iterator[tuple[str, np.ndarray]]:
    """The arrays inside structs and cells. Where there are several, they count from 0: `Y.2.Data`."""
    if not isinstance(value, np.ndarray):
        return
    if value.dtype.names is None and value.dtype.kind != "O":
        yield name, value
        return
    for index, item in enumerate(value.flat):
        path = name if value.size == 1 else f"{name}.{index}"
        if value.dtype.names is None:
            yield from _leaves(path, item)
        for field in value.dtype.names or ():
            yield from _leaves(f"{path}.{field}", item[field])


def _hdf5_arrays(content: bytes) -> Iterator[tuple[str, Any]]:
    import h5py

    file = h5py.File(io.BytesIO(content))
    paths: list[str] = []
    file.visit(paths.append)
    for path in paths:
        item = file[path]
        # External and virtual data sets would read other files of this machine.
        is_stored = isinstance(item, h5py.Dataset) and not item.external and not item.is_virtual
        if is_stored and not path.startswith("#") and item.attrs.get("MATLAB_class") != b"char":
            yield path.replace("/", "."), item
