"""A table as its description lays it out: whose rows are which, when they were taken, and what they hold."""

import posixpath
from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from bearing_core import filesystem
from bearing_core.domain.bearing import Channel
from bearing_core.domain.errors import InputError
from bearing_core.filesystem import ListedFile
from bearing_core.recordings.description import Defaults
from bearing_core.recordings.limits import check_table
from bearing_core.recordings.listing import WILDCARD, Listing, base_name, list_data, locate
from bearing_core.recordings.names import fold, tidy
from bearing_core.recordings.numbering import natural_key
from bearing_core.recordings.tables.cells import Cells, distinct, find_column, group_by, join_cells
from bearing_core.recordings.tables.files import Reading, read_cells
from bearing_core.recordings.tables.numbers import Numbers, as_numbers
from bearing_core.recordings.tables.order import Order, read_order
from bearing_core.recordings.timestamps import Times, localise
from bearing_core.recordings.units import spell_unit, unit_in

SOURCE_KEYS = (
    *("table", "conditions_table", "sheet", "encoding", "decimal_mark", "day_first", "timezone"),
    *("order_column", "bearing_column", "quantity_column", "value_column"),
)
"""Entries that agree on these share one reading of the table."""
GOOD_QUALITY = r"good\b.*|good[a-z_]+|ok|true|valid|gut|192|216"
"""192 and 216 are OPC's codes for good."""
NO_ROWS = np.zeros(0, np.int64)


def source_key(keys: Defaults) -> tuple[object, ...]:
    return tuple(getattr(keys, key) for key in SOURCE_KEYS)


def open_source(folder: str, keys: Defaults, listings: dict[str, Listing]) -> "Source":
    """Read `table`, or else `conditions_table`. A dataset's sources share `listings`, to list each folder once."""
    patterns = keys.table or keys.conditions_table
    files = dict.fromkeys(file for pattern in patterns for file in _find_files(folder, pattern, listings))
    reading, parts = Reading(keys.order_column[0], keys.encoding, keys.sheet), []
    rows, names = 0, set[str]()
    for file in files:
        try:
            found = read_cells(file, reading)
            for cells in found:
                find_column(cells.names, keys.order_column[0], "order_column")
        except InputError as error:
            raise InputError(f"{base_name(file.uri)}: {error}" if len(files) > 1 else str(error)) from None
        parts += found
        rows += sum(map(len, found))
        names.update(*(cells.names for cells in found))
        check_table(rows, len(names))
    if not parts:
        raise InputError("it is empty, or has no rows")
    return Source(join_cells(parts), keys)


def _find_files(folder: str, pattern: str, listings: dict[str, Listing]) -> list[ListedFile]:
    full = locate(folder, pattern)
    found = [file for file in filesystem.list_files(full) if file.uri == full]
    if not found:
        inside = folder + "/" if full.startswith(folder + "/") else ""
        place = posixpath.dirname(inside + WILDCARD.split(full.removeprefix(inside))[0])
        listings[place] = listings.get(place) or Listing(list_data(place))
        found = listings[place].match(folder, pattern)
    if not found:
        raise InputError("the table does not exist: no file has that name")
    # A workbook that is open has a lock file beside it.
    return sorted((x for x in found if not base_name(x.uri).startswith("~$")), key=lambda x: natural_key(x.uri))


class Source:
    """One table. In a long one, each quantity is a column that has values only in its own rows."""

    def __init__(self, cells: Cells, keys: Defaults) -> None:
        self.cells, self.keys = cells, keys
        self.order_at = [find_column(cells.names, name, "order_column") for name in keys.order_column]
        self.order_name = " and ".join(cells.names[at] or f"column {at}" for at in self.order_at)
        layout = {"bearing_column": keys.bearing_column}
        layout |= {key: (name,) for key in ("quantity_column", "value_column") if (name := getattr(keys, key))}
        self._layout = {key: [self.find(name, key, cells.names) for name in names] for key, names in layout.items()}
        self._numbers: dict[str, Numbers] = {}
        self._good: dict[tuple[str, tuple[str, ...]], np.ndarray] = {}

    def find(self, name: Channel, key: str, among: Sequence[str] | None = None) -> str:
        """The table's spelling of a column that `key` names."""
        if among is None and isinstance(name, str) and self.count(name) == 1:
            return name
        names = [*self.cells.names, *self.quantities] if among is None else among
        return names[find_column(names, name, key)]

    def count(self, name: str) -> int:
        """How many columns and quantities have exactly this name."""
        return len(self.cells.positions.get(name, ())) + (name in self.quantities)

    @cached_property
    def reserved(self) -> set[str]:
        """The columns that lay the table out."""
        return {self.cells.names[at] for at in self.order_at}.union(*self._layout.values())

    @cached_property
    def names(self) -> list[str]:
        """The columns that may hold measurements."""
        return [*self.quantities, *(name for name in self.cells.names if name and name not in self.reserved)]

    @cached_property
    def _owners(self) -> tuple[list[str], np.ndarray]:
        return self._labels(self._layout["bearing_column"])

    @cached_property
    def _quantities(self) -> tuple[list[str], np.ndarray]:
        return self._labels(self._layout.get("quantity_column", []))

    @cached_property
    def owners(self) -> dict[str, np.ndarray]:
        """The rows of each name in `bearing_column`. Those with none are under the empty name."""
        return _groups(*self._owners)

    @cached_property
    def _spellings(self) -> dict[str, list[str]]:
        owners = list(self.owners)
        return {folded: [owners[at] for at in each] for folded, each in group_by(map(fold, owners)).items()}

    @cached_property
    def quantities(self) -> dict[str, int]:
        return {name: code for code, name in enumerate(self._quantities[0]) if name}

    @cached_property
    def _quantity_rows(self) -> dict[str, np.ndarray]:
        return _groups(*self._quantities)

    @cached_property
    def order(self) -> Order:
        keys, columns = self.keys, [self.cells.columns[at] for at in self.order_at]
        order = read_order(
            columns, self.order_name, day_first=keys.day_first, timezone=keys.timezone, mark=keys.decimal_mark
        )
        if order.zoned is None or keys.timezone is None:
            return order
        parts = [self._owners[1], self._quantities[1], self.cells.source_of(np.arange(len(self.cells)))]
        series = np.ravel_multi_index(parts, [part.max() + 1 for part in parts])
        return Order(*localise(Times(order.keys, order.zoned), keys.timezone, series))

    def rows_of(self, ids: Sequence[str]) -> np.ndarray:
        """The rows of these names in `bearing_column`, in the file's order. With no such column, all rows."""
        if not self.keys.bearing_column:
            return self.owners[""]
        found = [self.owners[name] for name in self.owners_named(ids)]
        return np.sort(np.concatenate([NO_ROWS, *found])) if len(found) != 1 else found[0]

    def owners_named(self, ids: Sequence[str]) -> list[str]:
        """Letter case counts only where the table has names that differ in nothing else."""
        found = []
        for name in map(tidy, ids):
            close = [name] if name in self.owners else self._spellings.get(fold(name), [])
            if len(close) > 1:
                raise InputError(f"bearing {name!r} may be {' or '.join(map(repr, close))}: set table_id to one")
            found += close
        return list(dict.fromkeys(found))

    def holding(self, rows: np.ndarray, names: Sequence[str]) -> np.ndarray:
        """Those of a long table's `rows` that hold one of these columns."""
        wanted = [name for name in names if name in self.quantities]
        if not wanted:
            return rows
        if len(rows) == len(self.cells):
            return np.sort(np.concatenate([self._quantity_rows[name] for name in wanted]))
        return rows[np.isin(self._quantities[1][rows], [self.quantities[name] for name in wanted])]

    def is_of(self, name: str, rows: np.ndarray) -> np.ndarray:
        """Whether each of `rows` has a cell for this column."""
        if name not in self.quantities:
            return np.ones(len(rows), bool)
        return self._quantities[1][rows] == self.quantities[name]

    def numbers(self, name: str) -> Numbers:
        """A whole column. For a quantity, only its own rows."""
        if name in self.quantities:
            rows, column = self._quantity_rows[name], self.cells.column(self._layout["value_column"][0])
            return self._convert(name, column.take(rows))
        return self._numbers.get(name) or self._numbers.setdefault(name, self._convert(name, self.cells.column(name)))

    def values(self, name: str, rows: np.ndarray) -> np.ndarray:
        if name not in self.quantities:
            return self.numbers(name).values[rows]
        return np.where(self.is_of(name, rows), self.numbers(self._layout["value_column"][0]).values[rows], np.nan)

    def unit(self, name: str) -> str | None:
        """From a column's cells, a row of units, its name or, in a long table, a column of units."""
        stated = self.cells.units.get(name, "")
        for each in self.cells.names if name in self.quantities else ():
            if fold(each) in ("unit", "units", "uom", "einheit"):
                stated = str(self.cells.column(each)[self._quantity_rows[name][0]].as_py() or "")
        return self.numbers(name).unit or spell_unit(stated) or unit_in(name)

    def is_good(self, keys: Defaults) -> np.ndarray | None:
        """Whether `quality_column` marks each row good. None if there is no such column."""
        if keys.quality_column is None:
            return None
        among = self.cells.names if self.quantities else None
        key = self.find(keys.quality_column, "quality_column", among), keys.good_quality
        if key not in self._good:
            text, places = distinct(self.cells.column(key[0]))
            text = text.str.lower().str.removesuffix(".0")
            is_good = text.isin(list(map(fold, key[1]))) if key[1] else text.str.fullmatch(GOOD_QUALITY)
            if not key[1] and not is_good.any() and not text.str.match("bad").any():
                seen = ", ".join(text[:-1].head(5))
                raise InputError(f"quality_column {key[0]!r} holds {seen}: set good_quality to those that mean good")
            self._good[key] = is_good.to_numpy()[places]
        return self._good[key]

    def _convert(self, name: str, column: object) -> Numbers:
        return as_numbers(column, name, mark=self.keys.decimal_mark, has_semicolons=self.cells.has_semicolons)

    def _labels(self, names: Sequence[str]) -> tuple[list[str], np.ndarray]:
        """The different values of these columns, joined by spaces, and each row's place among them."""
        labels, codes = [""], np.zeros(len(self.cells), np.int64)
        for name in names:
            text, places = distinct(self.cells.column(name))
            cells = text.tolist()
            codes, pairs = pd.factorize(codes * len(cells) + places)
            joined = [tidy(f"{labels[pair // len(cells)]} {cells[pair % len(cells)]}") for pair in pairs.tolist()]
            merged, found = pd.factorize(np.array(joined, object))
            labels, codes = found.tolist(), merged[codes]
        return labels, codes


def _groups(labels: list[str], codes: np.ndarray) -> dict[str, np.ndarray]:
    order = np.argsort(codes.astype(np.min_scalar_type(len(labels))), kind="stable")
    return dict(zip(labels, np.split(order, np.cumsum(np.bincount(codes))[:-1]), strict=True))
