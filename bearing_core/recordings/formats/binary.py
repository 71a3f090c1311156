"""Waveforms in NPY, WAV and Parquet files."""

import io
import math
import struct
import warnings
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from bearing_core.domain.errors import BadSnapshot
from bearing_core.domain.parsing import PARSER_LOCK
from bearing_core.recordings.columns import Column, matrix_columns
from bearing_core.recordings.formats.recording import Recording, from_blocks
from bearing_core.recordings.limits import check_shape, check_unpacked
from bearing_core.recordings.rates import Rate

PARQUET_BATCH_CELLS = 2**21
OPEN_LENGTH = 0x7FF00000
"""A recorder that streams cannot go back to write the length, so it leaves 0 or at least this."""


def read_npy(content: bytes, name: str) -> Recording:
    """The columns of a plain or structured array, as views of `content`. Nothing is unpickled."""
    stream = io.BytesIO(content)
    npy = np.lib.format
    read_header = npy.read_array_header_1_0 if npy.read_magic(stream) == (1, 0) else npy.read_array_header_2_0
    with PARSER_LOCK:
        shape, is_fortran, dtype = read_header(stream)
    if dtype.hasobject:
        raise BadSnapshot("it holds pickled objects; save a plain numeric array")
    check_shape(max(shape, default=0))
    if stream.tell() + math.prod(shape) * dtype.itemsize > len(content):
        raise BadSnapshot("cut short or still being written")
    array = np.ndarray(shape, dtype, content, stream.tell(), order="F" if is_fortran else "C")
    if dtype.names is None:
        return Recording(matrix_columns(array))
    loads = {field: partial(np.ravel, array[field]) for field in dtype.names if dtype[field].kind in "iuf"}
    return Recording([Column((field,), loads.get(field)) for field in dtype.names])


def read_wav(content: bytes, name: str) -> Recording:
    """The channels of a WAV file. Integer samples are scaled so that full scale is 1."""
    from scipy.io import wavfile

    if content.startswith(b"RIFF"):
        content = _with_lengths(content)
    with warnings.catch_warnings(action="ignore", category=wavfile.WavFileWarning):
        hz, samples = wavfile.read(io.BytesIO(content))
    rate = Rate(hz) if hz else None
    return Recording([Column((), partial(_full_scale, each.values), rate=rate) for each in matrix_columns(samples)])


def _with_lengths(content: bytes) -> bytes:
    """A WAV file whose header has its true lengths."""
    offset, frame = 12, 1
    while (chunk := content[offset : offset + 4]) != b"data":
        if chunk == b"fmt ":
            (frame,) = struct.unpack_from("<H", content, offset + 20)
        (size,) = struct.unpack_from("<I", content, offset + 4)
        offset += 8 + size + size % 2
    (size,), start = struct.unpack_from("<I", content, offset + 4), offset + 8
    if not 0 < size < OPEN_LENGTH:
        size = (len(content) - start) // frame * frame
    if start + size > len(content):
        raise BadSnapshot("cut short or still being written")
    header = b"RIFF" + struct.pack("<I", start + size - 8) + content[8 : offset + 4] + struct.pack("<I", size)
    return content if content.startswith(header) else header + content[start : start + size]


def _full_scale(samples: np.ndarray) -> np.ndarray:
    if samples.dtype.kind == "f":
        return samples
    scaled = samples.astype(np.float32)
    scaled /= 2.0 ** (8 * samples.dtype.itemsize - 1)
    return scaled - 1 if samples.dtype.kind == "u" else scaled


def open_parquet(content: bytes, **options: Any) -> Any:
    """A `ParquetFile`, unless it says that it unpacks to more than the limit."""
    import pyarrow.parquet

    file = pyarrow.parquet.ParquetFile(pa.BufferReader(content), **options)
    check_unpacked(sum(file.metadata.row_group(index).total_byte_size for index in range(file.num_row_groups)))
    return file


def read_parquet(content: bytes, name: str) -> Recording:
    return from_blocks(_parquet_blocks(open_parquet(content)))


def _parquet_blocks(file: Any) -> Iterator[list[Column]]:
    """The file's columns, a batch of rows at a time. Only numbers and times are unpacked."""
    fields, types = file.schema_arrow, pa.types
    check_shape(file.metadata.num_rows, len(fields))
    times = [field.name for field in fields if types.is_timestamp(field.type) or types.is_duration(field.type)]
    kinds = (types.is_floating, types.is_integer, types.is_decimal)
    wanted = [*times, *(field.name for field in fields if any(is_kind(field.type) for is_kind in kinds))]
    for batch in file.iter_batches(PARQUET_BATCH_CELLS // len(fields), columns=wanted, use_threads=False):
        yield [
            Column((name,), partial(_values, batch[name]) if name in wanted else None, is_dates=name in times)
            for name in fields.names
        ]


def _values(cells: pa.Array) -> np.ndarray:
    values = (cells.cast(pa.float64()) if pa.types.is_decimal(cells.type) else cells).to_numpy(zero_copy_only=False)
    return (values - values[0]) / np.timedelta64(1, "s") if values.dtype.kind in "mM" else values
