"""Waveforms in NPY, WAV and Parquet files."""

import io
import math
import warnings
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from bearing_core.domain.errors import BadSnapshot
from bearing_core.recordings.columns import ChannelError, Column, matrix_columns
from bearing_core.recordings.limits import check_shape, check_unpacked

PARQUET_BATCH_CELLS = 2**21


def npy_columns(content: bytes) -> list[Column]:
    """The columns of a plain or structured array, as views of `content`. Nothing is unpickled."""
    stream = io.BytesIO(content)
    npy = np.lib.format
    read_header = npy.read_array_header_1_0 if npy.read_magic(stream) == (1, 0) else npy.read_array_header_2_0
    shape, is_fortran, dtype = read_header(stream)
    if dtype.hasobject:
        raise BadSnapshot("it holds pickled objects; save a plain numeric array")
    check_shape(max(shape, default=0))
    if stream.tell() + math.prod(shape) * dtype.itemsize > len(content):
        raise BadSnapshot("cut short or still being written")
    array = np.ndarray(shape, dtype, content, stream.tell(), order="F" if is_fortran else "C")
    if dtype.names is None:
        return matrix_columns(array)
    return [
        Column((name,), partial(np.ravel, array[name]) if dtype[name].kind in "iuf" else None) for name in dtype.names
    ]


def wav_columns(content: bytes, sample_rate: float) -> list[Column]:
    """The channels of a WAV file. Integer samples are scaled so that full scale is 1."""
    from scipy.io import wavfile

    if content.startswith(b"RIFF") and int.from_bytes(content[4:8], "little") + 8 > len(content) + 1:
        raise BadSnapshot("cut short or still being written")
    with warnings.catch_warnings(action="ignore", category=wavfile.WavFileWarning):
        rate, samples = wavfile.read(io.BytesIO(content))
    # The header holds whole hertz.
    if abs(rate - sample_rate) >= 1:
        raise ChannelError(f"its header says {rate} Hz, but the sample rate is given as {sample_rate:g} Hz")
    return [Column((), partial(_full_scale, column.values)) for column in matrix_columns(samples)]


def _full_scale(samples: np.ndarray) -> np.ndarray:
    if samples.dtype.kind == "f":
        return samples
    scaled = samples.astype(np.float32)
    scaled /= 2.0 ** (8 * samples.dtype.itemsize - 1)
    return scaled - 1 if samples.dtype.kind == "u" else scaled


def open_parquet(content: bytes) -> Any:
    """A `ParquetFile`, unless it says that it unpacks to more than the limit."""
    import pyarrow.parquet

    file = pyarrow.parquet.ParquetFile(pa.BufferReader(content))
    check_unpacked(sum(file.metadata.row_group(index).total_byte_size for index in range(file.num_row_groups)))
    return file


def parquet_blocks(content: bytes) -> Iterator[list[Column]]:
    """The file's columns, a batch of rows at a time. Only numeric ones are unpacked."""
    file = open_parquet(content)
    fields = file.schema_arrow
    check_shape(file.metadata.num_rows, len(fields))
    numeric = [field.name for field in fields if pa.types.is_floating(field.type) or pa.types.is_integer(field.type)]
    for batch in file.iter_batches(PARQUET_BATCH_CELLS // len(fields), columns=numeric, use_threads=False):
        yield [
            Column((name,), partial(batch[name].to_numpy, zero_copy_only=False) if name in numeric else None)
            for name in fields.names
        ]
