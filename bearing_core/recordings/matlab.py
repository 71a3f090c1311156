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

from bearing_core.errors import BadSnapshot
from bearing_core.recordings.columns import ChannelError, Column, choose, matching, matrix_columns
from bearing_core.recordings.dataset import Channel
from bearing_core.recordings.limits import MIN_POINTS, check_shape, check_unpacked

HDF5_SIGNATURE = b"\x89HDF"
HEADER_BYTES = 128
COMPRESSED = 15


def read_variables(content: bytes) -> dict[str, Any]:
    """The numeric arrays that are long enough to be waveforms. Those of version 7.3 are read on use."""
    is_hdf5 = HDF5_SIGNATURE in (content[:4], content[512:516])
    found = _hdf5_arrays(content) if is_hdf5 else _classic_arrays(content)
    variables = {
        name: array
        for name, array in found
        if array.dtype.kind in "iuf" and max(array.shape or (0,)) >= MIN_POINTS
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
        check_unpacked(sum(_element_sizes(content)))
    check_unpacked(sum(math.prod(shape) for _, shape, _ in whosmat(io.BytesIO(content))))
    for name, value in loadmat(io.BytesIO(content)).items():
        if not name.startswith("__"):
            yield from _leaves(name, value)


def _element_sizes(content: bytes) -> Iterator[int]:
    """The unpacked size of each variable, from its tag alone."""
    tag = struct.Struct("<II" if content[126:HEADER_BYTES] == b"IM" else ">II")
    offset = HEADER_BYTES
    while offset + tag.size <= len(content):
        kind, size = tag.unpack_from(content, offset)
        offset += tag.size
        if offset + size > len(content):
            raise BadSnapshot("cut short or still being written")
        if kind == COMPRESSED:
            yield tag.unpack(zlib.decompressobj().decompress(content[offset : offset + 1024], tag.size))[1]
        else:
            yield size
        offset += size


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
