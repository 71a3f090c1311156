"""Frozen dataclasses to JSON and arrays, and back. Nothing stored is ever a pickle.

Fields may be plain values, tuples, dicts with text keys, pydantic models, other dataclasses,
numeric `np.ndarray`s and `pd.DataFrame`s.
"""

import dataclasses
import io
import json
import zipfile
import zlib
from collections.abc import Mapping
from functools import cache
from typing import Any, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pydantic_core
import xxhash
from pydantic import BaseModel, ConfigDict, TypeAdapter

from bearing_core.domain.errors import Damaged
from bearing_core.domain.parsing import PARSER_LOCK

Value = TypeVar("Value")


def to_parts(value: object) -> tuple[str, dict[str, np.ndarray]]:
    """A JSON document, and the arrays that it refers to by name."""
    arrays: dict[str, np.ndarray] = {}

    def refer(kind: str, array: np.ndarray) -> dict[str, str]:
        name = str(len(arrays))
        arrays[name] = np.asarray(array, order="C")
        return {kind: name}

    def plain(item: Any) -> object:
        if isinstance(item, np.ndarray):
            return refer("$array", item)
        if isinstance(item, pd.DataFrame):
            return refer("$table", _table_bytes(item))
        if isinstance(item, np.generic):
            return item.item()
        if isinstance(item, BaseModel):
            return item.model_dump(mode="json")
        return {field.name: getattr(item, field.name) for field in dataclasses.fields(item)}

    return json.dumps(value, default=plain), arrays


def from_parts(kind: type[Value], document: str | bytes, arrays: Mapping[str, np.ndarray]) -> Value:
    """The inverse of `to_parts`."""

    def resolve(item: dict[str, Any]) -> object:
        match item:
            case {"$array": str(name)} if len(item) == 1:
                return arrays[name]
            case {"$table": str(name)} if len(item) == 1:
                return pa.ipc.open_stream(arrays[name].data).read_all().to_pandas(use_threads=False)
        return item

    return _adapter(kind).validate_python([json.loads(document, object_hook=resolve)])[0]  # type: ignore[arg-type]


def encode(value: object) -> bytes:
    """One NPZ file, whose own checksums reveal damage."""
    document, arrays = to_parts(value)
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, document=np.frombuffer(document.encode(), np.uint8), **arrays)
    return buffer.getvalue()


def decode(kind: type[Value], content: bytes) -> Value:
    """The inverse of `encode`."""
    try:
        with PARSER_LOCK, np.load(io.BytesIO(content)) as file:
            arrays = dict(file)
        return from_parts(kind, arrays["document"].tobytes(), arrays)
    except (zipfile.BadZipFile, zlib.error, ValueError, KeyError, EOFError, OSError, RuntimeError) as error:
        raise Damaged(f"a stored {kind.__name__} is damaged ({type(error).__name__})") from error


def digest(*values: object) -> str:
    """A key that changes with any part of `values`."""
    document, arrays = to_parts(values)
    hasher = xxhash.xxh3_128(document.encode())
    for array in arrays.values():
        hasher.update(array.data)
    return hasher.hexdigest()


def to_json(value: object) -> bytes:
    """A document for people and other programs: indented, and with no NaN."""
    return pydantic_core.to_json(value, indent=2, inf_nan_mode="null") + b"\n"


def _table_bytes(frame: pd.DataFrame) -> np.ndarray:
    """Arrow's stream format, which is several times quicker than Parquet for small tables."""
    table, sink = pa.table({name: pa.array(column) for name, column in frame.items()}), pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table.combine_chunks())
    return np.frombuffer(sink.getvalue(), np.uint8)


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    # Wrapped in a list, since pydantic takes no config for a bare dataclass.
    return TypeAdapter(list[kind], config=ConfigDict(arbitrary_types_allowed=True))
