"""A draft for tables of trends."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from bearing_core.domain.errors import InputError
from bearing_core.filesystem import ListedFile
from bearing_core.recordings.description import BearingEntry, Defaults
from bearing_core.recordings.drafts.layout import LABEL_NAME, QUALITY_NAME, guess_layout, guess_order, numbers_in
from bearing_core.recordings.drafts.measures import (
    group_by_owner,
    guess_levels,
    guess_measures,
    is_measure_name,
    is_part,
    owner_in,
    split_wide,
)
from bearing_core.recordings.drafts.standstill import shared_threshold, standstill_range
from bearing_core.recordings.drafts.text import Key, escape, hoist, render, settings
from bearing_core.recordings.limits import check_table
from bearing_core.recordings.listing import Listing, base_name
from bearing_core.recordings.names import TEMPERATURE_WORDS, terms
from bearing_core.recordings.numbering import SUFFIX, natural_key
from bearing_core.recordings.tables.cells import Cells, join_cells
from bearing_core.recordings.tables.files import WORKBOOKS, Reading, read_cells
from bearing_core.recordings.tables.order import Order
from bearing_core.recordings.tables.roles import Chooser
from bearing_core.recordings.tables.rows import in_order, read_values
from bearing_core.recordings.tables.source import Source
from bearing_core.recordings.timestamps import find_stamp, without_zones

STANDSTILL = "CHECK: the levels fall into two groups, and the lower is taken as standstill"
TAIL = """\
# Bearings count as running. Time left is learnt from those that are marked as failed:
# [[bearing]]
# id = "pump-7"
# life = "failed"
"""


class Part(NamedTuple):
    """One file, or one sheet of it."""

    path: str
    cells: Cells

    @property
    def sheet(self) -> str | None:
        return self.cells.sources[0].partition(", sheet ")[2] or None


class Member(NamedTuple):
    """A bearing as the draft finds it."""

    keys: list[Key]
    rows: np.ndarray


def draft_tables(folder: str, files: list[ListedFile], encoding: str | None) -> str:
    """The largest table, with those that have its column of times."""
    parts = _read_parts(folder, files, encoding)
    cells = join_cells([part.cells for part in parts])
    order = guess_order(cells)
    top = [Key("name", base_name(folder)), *_location(parts, files, folder)]
    top += [*([Key("encoding", encoding)] if encoding else []), *order, *_decimal_mark(parts[0].path, cells)]
    top += guess_layout(cells, _source(cells, top).order_at)
    source = _source(cells, top)
    chooser = Chooser(source, [BearingEntry(id="any", quality_column=source.keys.quality_column)])
    names = [name for name, count in Counter(source.names).items() if count == 1]
    names = [name for name in names if is_measure_name(name) or not LABEL_NAME.search(terms(name))]
    qualities = dict.fromkeys(name for name in names if QUALITY_NAME.search(terms(name)))
    units = {name: source.unit(name) for name in names if name not in qualities and chooser.is_feature(name)}
    if not units:
        raise InputError(f"{folder}/{parts[0].path}: it has no numeric column to use as a feature")

    wide = {} if source.keys.bearing_column else split_wide(units)
    if wide:
        owned = group_by_owner(qualities)
        members = [Member(_wide_keys(each, wide, units, owned.get(each, [])), source.rows_of([])) for each in wide]
    else:
        top += [*guess_measures(units, guess_levels(units)), Key("columns", list(units), "the features")]
        members = [Member([Key("id", name)], rows) for name, rows in source.owners.items() if name]
        members = members or _by_file(parts, source, settings(top)["level_columns"][0], files, folder)
        if members and members[0].keys[1:]:
            top = [key for key in top if key.name not in ("table", "sheet")]
    members = members or [Member([], source.rows_of([]))]
    top += _standstill(source, members, top)
    top += _suggestions(
        list(units), has_velocity=any("velocity_columns" in settings(x) for x in (top, members[0].keys))
    )
    bearings = [member.keys for member in members if member.keys[1:]]
    if len(bearings) == len(members):
        shared, bearings = hoist(bearings, but=("id", "level_columns", "columns"))
        top += shared
    return render(top, bearings, TAIL if source.keys.bearing_column else "")


def _read_parts(folder: str, files: list[ListedFile], encoding: str | None) -> list[Part]:
    parts, problems, rows = list[Part](), [], 0
    for file in sorted(files, key=lambda file: natural_key(file.uri)):
        try:
            found = read_cells(file, Reading(encoding=encoding, sheet="*"))
        except InputError as error:
            problems.append((file.size, f"{file.uri}: {error}"))
            continue
        parts += [Part(file.uri[len(folder) + 1 :], cells) for cells in found]
        rows += sum(map(len, found))
        check_table(rows, 2)
    if problems and max(problems)[0] == max(file.size for file in files):
        raise InputError(max(problems)[1])
    for largest in sorted(parts, key=lambda part: -len(part.cells)):
        if order := guess_order(largest.cells):
            first = np.ravel(np.array(order[0].value, object))[0]
            names, suffix = largest.cells.names, SUFFIX.findall(largest.path.lower())
            wanted = names[first] if isinstance(first, int) else first
            return [
                part
                for part in parts
                if wanted in part.cells.names
                and SUFFIX.findall(part.path.lower()) == suffix
                and 2 * len(set(names) & set(part.cells.names)) > min(len(names), len(part.cells.names) + 1)
            ]
    raise InputError(
        f"{folder}: no table has a column of times; write a dataset.toml that names table and order_column"
    )


def _location(parts: Sequence[Part], files: list[ListedFile], folder: str) -> list[Key]:
    """`table` and `sheet`. Several files get a pattern, so that the next one is read too."""
    paths = list(dict.fromkeys(part.path for part in parts))
    sheets = list(dict.fromkeys(filter(None, (part.sheet for part in parts))))
    keys = [Key("sheet", sheets[0] if len(sheets) == 1 else "*")] if sheets else []
    start, suffix = posixpath.commonprefix(paths), "".join(SUFFIX.findall(paths[0]))
    place, name = posixpath.split(start)
    stars = "*" if all(posixpath.dirname(path) == place for path in paths) else "**/*"
    named = re.sub(r"\d.*", "", name)
    patterns = [escape(posixpath.join(place, each + suffix)) for each in (f"{named}*", stars)]
    listing, wanted = Listing(files), {f"{folder}/{path}" for path in paths}
    empty = {file.uri for file in files if file.size < 1024}
    for pattern in patterns if len(paths) > 1 or find_stamp(base_name(paths[0])) else ():
        if wanted <= (matched := {file.uri for file in listing.match(folder, pattern)}) and (
            matched <= wanted
            or (len(matched) < 2 * len(wanted) and _is_one_series(matched) and matched <= wanted | empty)
        ):
            return [Key("table", pattern), *keys]
    return [Key("table", paths if len(paths) > 1 else paths[0]), *keys]


def _is_one_series(uris: set[str]) -> bool:
    return len({re.sub(r"\d+", "", uri) for uri in uris}) == 1


def _decimal_mark(path: str, cells: Cells) -> list[Key]:
    """Written down where every column agrees, so that a later `1,234` is read as the rows before it were."""
    if path.lower().endswith((*WORKBOOKS, ".parquet")):
        return []
    found = [numbers_in(cells, name) for name in cells.names]
    marks = {each.decimal_mark or "." for each in found if each.decimal_mark or np.any(each.values % 1 > 0)}
    return [Key("decimal_mark", marks.pop())] if len(marks) == 1 and any(each.decimal_mark for each in found) else []


def _source(cells: Cells, top: Sequence[Key]) -> Source:
    """The table as the draft so far describes it. Where a required key is open, any value orders the rows."""
    keys = {name: value for name, value in settings(top).items() if name not in ("name", "table")}
    if any(key.name == "timezone" and key.remark.startswith("required") for key in top):
        cells = replace(cells, columns=list(cells.columns))
        for at in Source(cells, Defaults.model_validate(keys)).order_at:
            cells.columns[at] = without_zones(cells.columns[at])[0]
    return Source(cells, Defaults.model_validate({"day_first": True} | keys))


def _wide_keys(
    bearing: str, wide: dict[str, list[str]], units: dict[str, str | None], qualities: list[str]
) -> list[Key]:
    own = {name: units[name] for name in wide[bearing]}
    levels = guess_levels({name: unit for name, unit in own.items() if owner_in(name) == bearing})
    keys = [
        Key("id", bearing),
        *(key._replace(remark="") if key.name == "level_columns" else key for key in guess_measures(own, levels)),
    ]
    keys += [Key("quality_column", name) for name in qualities[:1]]
    machines = [owner for name in own if (owner := owner_in(name)) not in ("", bearing) and is_part(owner, bearing)]
    return [*keys, Key("columns", list(own)), *(Key("machine", machine) for machine in machines[:1])]


def _by_file(parts: list[Part], source: Source, main: str, files: list[ListedFile], folder: str) -> list[Member]:
    """A bearing for each series of files, or each sheet, if they cover the same times with other values."""
    series: dict[str, list[int]] = defaultdict(list)
    has_sheets = len({part.sheet for part in parts}) > 1 and len(parts) > len({part.path for part in parts})
    for index, part in enumerate(parts):
        stem = SUFFIX.sub("", part.path)
        stem = stem[: stamp.start()] if (stamp := find_stamp(stem)) else stem
        series[(part.sheet or "") if has_sheets else stem.strip("-_. /").replace("/", "-")].append(index)
    everything = source.holding(source.rows_of([]), [main])
    everything = everything[source.order.is_known[everything]]
    by_part = np.split(everything, np.searchsorted(everything, source.cells.starts[1:]))
    rows = {name: np.concatenate([by_part[index] for index in own]) for name, own in series.items()}
    if len(rows) < 2 or not all(rows) or not all(map(len, rows.values())) or not _overlap(source.order, rows):
        return []
    readings = pd.DataFrame({"key": source.order.keys[everything], "level": source.values(main, everything)})
    if readings.duplicated().mean() > 0.2:
        return []
    located = {name: _location([parts[index] for index in own], files, folder) for name, own in series.items()}
    return [Member([Key("id", name), *located[name]], rows[name]) for name in series]


def _overlap(order: Order, rows: dict[str, np.ndarray]) -> bool:
    keys = order.keys.astype(float)
    spans = np.array([(keys[own].min(), keys[own].max()) for own in rows.values()])
    return bool(np.diff(spans).sum() > 1.3 * np.ptp(spans))


def _standstill(source: Source, members: list[Member], top: list[Key]) -> list[Key]:
    """One threshold for the top level if it suits all bearings. Otherwise each that stops gets its own."""
    ranges, levels = {}, {}
    for index, member in enumerate(members):
        keys = settings([*top, *member.keys])
        if "speed_column" in keys:
            continue
        main = keys["level_columns"][0]
        rows, _ = in_order(source, source.holding(member.rows, [main]))
        entry = BearingEntry(
            id="any", quality_column=keys.get("quality_column"), good_quality=keys.get("good_quality", ())
        )
        found = read_values(source, entry, rows, [main], levels=[main])[0][main]
        levels[index] = found[~np.isnan(found)]
        if span := standstill_range(levels[index]):
            ranges[index] = span
    if len(ranges) == len(members):
        shared = shared_threshold(list(ranges.values()), np.concatenate(list(levels.values())))
        if shared:
            return [Key("standstill_below", shared, STANDSTILL)]
    for index, span in ranges.items():
        members[index].keys.append(Key("standstill_below", shared_threshold([span], levels[index]), STANDSTILL))
    return []


def _suggestions(names: list[str], *, has_velocity: bool) -> list[Key]:
    keys = [Key("life", "failed", "if every record ends in a failure", is_set=False)]
    if has_velocity:
        keys.append(Key("iso_class", "medium-rigid", "or medium-flexible, large-rigid, large-flexible", is_set=False))
    hot = [name for name in names if re.search(rf"\b({TEMPERATURE_WORDS})\b", terms(name))]
    if len(hot) == 1:
        keys.append(Key("limits", {hot[0]: [80, 95]}, "watch and alarm", is_set=False))
    return keys
