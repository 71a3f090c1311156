"""A table's cells as Arrow columns, and one table from several files."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bearing_core.domain.bearing import Channel
from bearing_core.domain.errors import InputError
from bearing_core.domain.spelling import did_you_mean
from bearing_core.recordings.names import fold, matching


@dataclass(frozen=True)
class Cells:
    """Columns of text or, from Parquet, of any plain type. An empty cell is null."""

    names: list[str]
    columns: list[pa.Array]
    lines: np.ndarray
    """Each row's line in its file."""
    is_ragged: np.ndarray
    """Whether a row has more cells than the header."""
    sources: list[str]
    """The name of each file or sheet."""
    starts: list[int] = field(default_factory=lambda: [0])
    """The first row of each of `sources`."""
    units: dict[str, str] = field(default_factory=dict)
    """By column, from a row of units."""
    has_semicolons: bool = False

    def __len__(self) -> int:
        return len(self.lines)

    @cached_property
    def positions(self) -> dict[str, list[int]]:
        """Of the columns that have each name."""
        return group_by(self.names)

    def column(self, name: str) -> pa.Array:
        if len(self.positions[name]) > 1:
            raise InputError(f"two columns are named {name!r}; rename one")
        return self.columns[self.positions[name][0]]

    def source_of(self, rows: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.starts, rows, side="right") - 1

    def places(self, rows: np.ndarray) -> list[str]:
        """Where a user finds each of `rows`."""
        pairs = zip(self.source_of(rows).tolist(), self.lines[rows].tolist(), strict=True)
        return [f"{self.sources[source]}, row {line}" for source, line in pairs]


def group_by(names: Iterable[str]) -> dict[str, list[int]]:
    """The positions at which each name stands."""
    positions: dict[str, list[int]] = {}
    for position, name in enumerate(names):
        positions.setdefault(name, []).append(position)
    return positions


def find_column(names: Sequence[str], name: Channel, key: str) -> int:
    """The position of a column that the description's `key` names, or numbers from 0."""
    found = matching([[each] for each in names], str(name)) if str(name) in names or isinstance(name, str) else []
    if not found and isinstance(name, int) and name < len(names):
        return name
    if len(found) > 1:
        raise InputError(f"{key}: {name!r} is ambiguous, since {len(found)} columns have that name")
    if not found:
        hint = did_you_mean(str(name), names, otherwise=f"it has {', '.join(names[:20])}")
        raise InputError(f"{key}: there is no column {name!r}; {hint}")
    return found[0]


def distinct(column: pa.Array) -> tuple[pd.Series, np.ndarray]:
    """A column's different cells as trimmed text, and each row's place among them. The last is the empty cell.

    Most columns repeat a few cells, so whatever is slow is done on these.
    """
    encoded = column if pa.types.is_dictionary(column.type) else column.dictionary_encode()
    cells = encoded.dictionary
    if not (pa.types.is_string(cells.type) or pa.types.is_large_string(cells.type)):
        cells = pa.array(cells.to_pandas().astype("str"), pa.string())
    trimmed = pc.utf8_trim(pa.concat_arrays([cells, pa.array([""], cells.type)]), ' \t\r\n\u00a0"').fill_null("")
    return trimmed.to_pandas(), encoded.indices.cast(pa.int32()).fill_null(len(cells)).to_numpy()


def join_cells(parts: Sequence[Cells]) -> Cells:
    """The rows of all `parts`. Columns are matched by name, and one that a part lacks is empty there."""
    if len(parts) == 1:
        return parts[0]
    keyed, names = [], dict[tuple[str, int], str]()
    for part in parts:
        folded = list(map(fold, part.names))
        positions = group_by(folded)
        keys = [(name, bisect_left(positions[name], position)) for position, name in enumerate(folded)]
        names |= {key: name for key, name in zip(keys, part.names, strict=True) if key not in names}
        keyed.append(dict(zip(keys, part.columns, strict=True)))
    columns = []
    for key in names:
        types = {found[key].type for found in keyed if key in found}
        shared = types.pop() if len(types) == 1 else pa.string()
        pieces = [
            found[key].cast(shared) if key in found else pa.nulls(len(part), shared)
            for found, part in zip(keyed, parts, strict=True)
        ]
        columns.append(pa.concat_arrays(pieces))
    return Cells(
        list(names.values()),
        columns,
        np.concatenate([part.lines for part in parts]),
        np.concatenate([part.is_ragged for part in parts]),
        [part.sources[0] for part in parts],
        np.cumsum([0, *map(len, parts[:-1])]).tolist(),
        {name: unit for part in parts for name, unit in part.units.items()},
        all(part.has_semicolons for part in parts),
    )
