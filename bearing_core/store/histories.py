"""What the monitor keeps of each bearing: tables that are sorted by a column `key`, stored in pieces.

A piece is named by the lowest key that belongs in it, and these bounds never move. So a new row rewrites one small
piece, and a writer that dies, or meets another, loses no row. The columns are described in `lives/rows.py`.
"""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict, ValidationError

from bearing_core.domain.bearing import Bearing, Fault, IsoClass, LifeKind, Limit, Split
from bearing_core.domain.errors import Damaged
from bearing_core.store.layout import Store, slug

PIECE_CELLS, LEAST_ROWS = 2**16, 2048
ROSTER = "roster.json"


@dataclass(frozen=True)
class Piece:
    """The stored form of some rows."""

    table: pd.DataFrame


class Archive:
    """One bearing's tables. Each piece is read at most once."""

    def __init__(self, folder: Store) -> None:
        self.folder = folder
        self._pieces: dict[str, pd.DataFrame] = {}

    @cached_property
    def _names(self) -> set[str]:
        return set(self.folder.names())

    def read(self, table: str, since: float = -np.inf) -> pd.DataFrame | None:
        """The rows from the piece that holds `since` on. None if nothing is stored."""
        bounds = self._bounds(table)
        pieces = [self._piece(table, bounds, number) for number in range(self._place(bounds, since), len(bounds))]
        # An empty piece has lost its categories, and would turn a categorical column into text.
        pieces = [piece for piece in pieces if len(piece)]
        return pd.concat(pieces, ignore_index=True) if pieces else None

    def write(self, table: str, rows: pd.DataFrame, low: float, high: float = np.inf) -> None:
        """Replace the rows whose keys are from `low` to `high`."""
        stored = self._bounds(table)
        bounds, keys, size = stored or [-np.inf], rows["key"].to_numpy(), max(PIECE_CELLS // rows.shape[1], LEAST_ROWS)
        for number in reversed(range(self._place(bounds, low), self._place(bounds, high) + 1)):
            bound, end = [*bounds, np.inf][number : number + 2]
            piece = rows.iloc[slice(*np.searchsorted(keys, (bound, end)))]
            if stored:
                old = self._piece(table, bounds, number)
                parts = (old[old["key"] < low], piece, old[old["key"] > high])
                piece = pd.concat([part for part in parts if len(part)] or [piece], ignore_index=True)
            own = piece["key"].to_numpy()
            # The later parts go first, since a reader ignores what lies past a piece's end.
            for start in sorted({bound, *own[size::size].tolist()}, reverse=True):
                name, cut = f"{table}_{start!r}.npz", np.searchsorted(own, start)
                self.folder.save(name, Piece(piece.iloc[cut:]))
                self._pieces[name], piece = piece.iloc[cut:], piece.iloc[:cut]
                self._names.add(name)

    def _bounds(self, table: str) -> list[float]:
        parts = (name.removesuffix(".npz").partition("_") for name in self._names)
        return sorted(float(bound) for name, _, bound in parts if name == table)

    @staticmethod
    def _place(bounds: list[float], key: float) -> int:
        return max(bisect_right(bounds, key) - 1, 0)

    def _piece(self, table: str, bounds: list[float], number: int) -> pd.DataFrame:
        name = f"{table}_{bounds[number]!r}.npz"
        if name not in self._pieces:
            try:
                self._pieces[name] = self.folder.load(name, Piece).table
            except Damaged:
                raise Damaged(
                    f"{self.folder.uri}/{name} is damaged: restore it, or delete it to go on without"
                ) from None
        piece = self._pieces[name]
        stop = np.searchsorted(piece["key"].to_numpy(), [*bounds, np.inf][number + 1])
        return piece if stop == len(piece) else piece.iloc[:stop]


class Member(BaseModel):
    """The stored form of a table's bearing, so that it is still known when its rows have left the export."""

    model_config = ConfigDict(from_attributes=True)

    id: str
    unit: str
    life: LifeKind
    fault: Fault | None
    split: Split | None
    condition: str | None
    machine: str | None
    standstill_below: float | None
    iso_class: IsoClass | None
    limits: tuple[Limit, ...]
    level_columns: tuple[str, ...] = ()
    velocity_columns: tuple[str, ...] = ()

    def build(self) -> Bearing:
        return Bearing(**{name: value for name, value in self if not name.endswith("_columns")})


def histories_name(dataset: str, simulated: bool, is_table: bool) -> str:
    return f"histories/{slug(dataset, simulated, is_table)}"


def read_roster(folder: Store) -> list[Member]:
    try:
        return [Member.model_validate(member) for member in folder.read_json(ROSTER)["bearings"]]
    except FileNotFoundError:
        return []
    except (KeyError, TypeError, ValidationError, Damaged):
        raise Damaged(f"{folder.uri}/{ROSTER} is damaged: delete it, and it is written again") from None


def write_roster(folder: Store, members: Sequence[Member]) -> None:
    folder.write_json(ROSTER, {"bearings": members})
