"""Writing a table of features where no recording can be lost."""

import io
from contextlib import suppress

import pandas as pd
import pyarrow.parquet

from bearing_core import filesystem
from bearing_core.domain.errors import InputError
from bearing_core.recordings.dataset import Dataset

# What a table of features begins with, by snapshot and by segment.
HEADS = (["bearing", "snapshot", "age_seconds"], ["bearing", "snapshot", "segment"])


def check_destination(location: str, dataset: Dataset) -> str:
    """The absolute location. Only an earlier table of features, outside the dataset's folder, may be replaced."""
    uri = filesystem.absolute(location)
    if not uri.lower().endswith((".csv", ".parquet")):
        raise InputError(f"--out needs a file name that ends in .parquet or .csv, not {location}")
    try:
        content = filesystem.read(uri, limit=None if _is_parquet(uri) else 100)
    except FileNotFoundError:
        return uri
    except OSError as error:
        raise InputError(f"cannot write {location}: {error.strerror or error}") from None
    folder = dataset.uri.rpartition("/")[0] if dataset.uri.lower().endswith(".toml") else dataset.uri
    if uri.startswith(f"{folder}/") or (content and _first_columns(uri, content) not in HEADS):
        raise InputError(f"{location} exists and may be a recording: remove it, or give --out another name")
    return uri


def write_features(table: pd.DataFrame, uri: str) -> None:
    content = table.to_parquet(index=False) if _is_parquet(uri) else table.to_csv(index=False).encode()
    try:
        filesystem.write(uri, content)
    except OSError as error:
        raise InputError(f"cannot write {uri}: {error.strerror or error}") from None


def _is_parquet(uri: str) -> bool:
    return uri.lower().endswith(".parquet")


def _first_columns(uri: str, content: bytes) -> list[str]:
    if not _is_parquet(uri):
        return content.decode(errors="replace").split(",")[:3]
    with suppress(pyarrow.ArrowException, OSError):
        return pyarrow.parquet.read_schema(io.BytesIO(content)).names[:3]
    return []
