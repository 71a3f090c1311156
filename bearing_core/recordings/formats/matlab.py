"""Waveforms in MAT files, versions 4 to 7.3. A variable inside a struct is named like `bearing.gs`."""

import io
import math
import re
import struct
import zlib
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import PurePosixPath
from typing import Any

import numpy as np

from bearing_core.domain.bearing import Channel
from bearing_core.domain.errors import BadSnapshot
from bearing_core.recordings.columns import ChannelError, Column, check_vibration, locate
from bearing_core.recordings.formats.recording import Recording
from bearing_core.recordings.limits import MAX_COLUMNS, MIN_POINTS, check_shape, check_unpacked
from bearing_core.recordings.names import matching

HDF5_SIGNATURE = b"\x89HDF"
HEADER_BYTES = 128
INT32, MATRIX, COMPRESSED = 5, 14, 15
ITEM_BYTES = 8
OBJECT_CLASSES = (16, 17)
"""Function handles, and objects such as `datetime`, `string` and `table`, which only MATLAB can read."""
MOST_ARRAYS = 10_000
COMPLEX_FLAG = 0x800
MATRIX_PARTS = {5: 6, **dict.fromkeys(range(6, 16), 4)}
"""How many elements make a real matrix, by its class: sparse, then the numeric ones."""
ELEMENT_KINDS = {*range(1, 8), 9, *range(12, 19)}


@dataclass(frozen=True)
class Workspace(Recording):
    """The columns of all variables. A channel is a variable, `variable:column`, or a column of the only variable."""

    variables: dict[str, range] = field(default_factory=dict)
    """The positions of each one's columns."""
    file_name: str = ""

    def locate(self, channel: Channel) -> int:
        return self._find(channel, ())

    def choose(self, channel: Channel | None, *, but: Collection[int] = ()) -> int:
        index = self._find(channel, but)
        own = next(positions for positions in self.variables.values() if index in positions)
        check_vibration([self.columns[each] for each in own], index - own.start, channel or index - own.start)
        return index

    def axes(self, *, but: Collection[int] = ()) -> list[int]:
        own = _own(list(self.variables), self.file_name)
        others = [index for name, positions in self.variables.items() if name not in own for index in positions]
        return super().axes(but=[*but, *others])

    def _find(self, channel: Channel | None, but: Collection[int]) -> int:
        if isinstance(channel, str) and not channel.isdecimal():
            pattern, _, within = channel.partition(":")
            names = _named(list(self.variables), pattern, self.file_name)
        else:
            axes, within = self.axes(but=but), "" if channel is None else str(channel)
            names = [name for name, positions in self.variables.items() if set(positions) & set(axes)]
        if not names:
            raise ChannelError(f"channel {channel!r} is missing; the file has {', '.join(list(self.variables)[:12])}")
        if len(names) > 1:
            raise ChannelError(f"ambiguous: set the channel to one of {', '.join(names[:12])}")
        own = self.variables[names[0]]
        if within:
            return own[locate([self.columns[index] for index in own], int(within) if within.isdecimal() else within)]
        if len(own) == 1:
            return own[0]
        return super().axes(but=[index for index in range(len(self.columns)) if index not in own or index in but])[0]


def read_mat(content: bytes, name: str) -> Workspace:
    """Arrays that are long enough to be waveforms are columns, and the mean of each shorter one is a setting."""
    is_hdf5 = HDF5_SIGNATURE in (content[:4], content[512:516])
    found = _hdf5_arrays(content) if is_hdf5 else _classic_arrays(content)
    arrays = {path: array for path, array in found if array.dtype.kind in "iuf" and array.size}
    check_unpacked(sum(array.size * array.dtype.itemsize for array in arrays.values()))
    columns: list[Column] = []
    variables, settings = {}, {}
    for path, array in arrays.items():
        sides = sorted(side for side in array.shape if side > 1)
        if array.size < MIN_POINTS:
            settings[path] = float(np.mean(array))
        elif len(sides) <= 2 and sides[-1] >= MIN_POINTS:
            width = array.size // sides[-1]
            check_shape(sides[-1])
            if width <= MAX_COLUMNS:
                variables[path] = range(len(columns), len(columns) + width)
                columns += _columns(path, array, width)
    if not variables:
        raise BadSnapshot(f"it has no numeric variable of at least {MIN_POINTS} points; save a table as plain arrays")
    return Workspace(columns, settings=settings, variables=variables, file_name=name)


def _columns(path: str, array: Any, width: int) -> list[Column]:
    """The longer side is time. An array of version 7.3 is read on first use."""

    @cache
    def rows() -> np.ndarray:
        matrix = np.atleast_2d(np.squeeze(array))
        return matrix if len(matrix) == width else matrix.T

    labels = [(path,)] if width == 1 else [(f"{path}:{index}",) for index in range(width)]
    return [Column(label, partial(lambda index: rows()[index], index)) for index, label in enumerate(labels)]


def _named(names: list[str], pattern: str, file_name: str) -> list[str]:
    found = [names[index] for index in matching([(name,) for name in names], pattern)]
    found = found or [name for name in names if matching([name.split(".")[-1:]], pattern)]
    return _own(found, file_name)


def _own(names: list[str], file_name: str) -> list[str]:
    """CWRU's 99.mat holds X098_DE_time as well as its own X099_DE_time."""
    stem = PurePosixPath(file_name).stem
    return [name for name in names if stem.isdecimal() and re.match(rf"X0*{int(stem)}_", name)] or names


def _classic_arrays(content: bytes) -> Iterator[tuple[str, np.ndarray]]:
    from scipy.io import loadmat, whosmat

    if content.startswith(b"MATLAB"):
        order = "<" if content[126:HEADER_BYTES] == b"IM" else ">"
        check_unpacked(_unpacked_size(memoryview(content)[HEADER_BYTES:], order))
        content = _without_objects(content, order)
    check_unpacked(ITEM_BYTES * sum(math.prod(shape) for _, shape, _ in whosmat(io.BytesIO(content))))
    for name, value in loadmat(io.BytesIO(content)).items():
        if not name.startswith("__"):
            yield from _leaves(name, value)


def _without_objects(content: bytes, order: str) -> bytes:
    """The file without the variables whose size SciPy cannot tell."""
    kept, offset = [memoryview(content)[:HEADER_BYTES]], HEADER_BYTES
    while offset + 8 <= len(content):
        kind, size = struct.unpack_from(order + "II", content, offset)
        element = memoryview(content)[offset : offset + 8 + size]
        start = zlib.decompressobj().decompress(element[8:1024], 24) if kind == COMPRESSED else element
        if struct.unpack_from(order + "I", start, 16)[0] & 0xFF not in OBJECT_CLASSES:
            kept.append(element)
        offset += 8 + size
    return content if sum(map(len, kept)) == len(content) else b"".join(kept)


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
        for part in value.dtype.names or ():
            yield from _leaves(f"{path}.{part}", item[part])


def _hdf5_arrays(content: bytes) -> Iterator[tuple[str, Any]]:
    import h5py

    file = h5py.File(io.BytesIO(content))
    waiting = [(name, file, name) for name in reversed(file) if not name.startswith("#")]
    for _ in range(MOST_ARRAYS):
        if not waiting:
            return
        path, parent, key = waiting.pop()
        # Links, and external and virtual data sets, would read other files of this machine.
        if isinstance(key, str) and not isinstance(parent.get(key, getlink=True), h5py.HardLink):
            continue
        item = parent[key]
        if isinstance(item, h5py.Group):
            waiting += [(f"{path}.{name}", item, name) for name in reversed(item)]
        elif item.external or item.is_virtual or {"MATLAB_object_decode", "MATLAB_empty"} & set(item.attrs):
            continue
        elif h5py.check_ref_dtype(item.dtype) and item.size <= MOST_ARRAYS:
            # A cell is an array of references. So is each field of a struct array, but it has no class.
            stem, _, last = path.rpartition(".")
            form = "{path}.{index}" if "MATLAB_class" in item.attrs or not stem else "{stem}.{index}.{last}"
            for index, reference in reversed(list(enumerate(np.ravel(item[()].T)))):
                name = path if item.size == 1 else form.format(path=path, stem=stem, index=index, last=last)
                waiting += [(name, file, reference)] if reference else []
        elif item.attrs.get("MATLAB_class") not in (b"char", "char"):
            yield path, item
    raise BadSnapshot(f"it is past the limit of {MOST_ARRAYS:,} arrays")
