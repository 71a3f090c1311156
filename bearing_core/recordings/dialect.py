"""How delimited text is laid out, judged from its first lines alone. Waveforms and tables share this."""

import codecs
import csv
import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from bearing_core.domain.errors import BadSnapshot
from bearing_core.recordings.limits import check_shape

DELIMITERS = "\t;|, "
HEAD_BYTES = 2**16
SAMPLED_LINES = 24
HEADER_ROWS = 4
NUMBER = re.compile(r"[+-]?((\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?|nan|inf(inity)?)", re.IGNORECASE)
NO_VALUE = re.compile(r"n/?a|null|none|err(or)?|bad|overload|#(n/a|[a-z/0]+[!?])", re.IGNORECASE)
SETTING = re.compile(rf"([^\W\d][^,;:=\t|]*?) *[,;:=\t|][ \t]*({NUMBER.pattern}) ?(k?Hz|rpm)?(?=[,;\t|]|\s*$)", re.I)
NAME = re.compile(r"time|zeit|acc|vib|speed|temp|^[xyz]$", re.IGNORECASE)
FILLER = b' \t\r\n,;|"\x1a'
"""All that a blank row may hold."""


@dataclass(frozen=True)
class Dialect:
    """How a text file lays out its numbers."""

    delimiter: str
    start: int
    """The offset of the first row of numbers."""
    kinds: str
    """One letter a column: n number, d date or time, t text, e a word for no value, b blank."""
    labels: tuple[tuple[str, ...], ...]
    settings: dict[str, float]
    """Named numbers above or beside the rows, such as `Sample rate,25600`."""


def as_utf8(content: bytes, encoding: str | None) -> bytes:
    """Text in the description's `encoding`, as UTF-8."""
    try:
        return content.decode(encoding).encode() if encoding else content
    except LookupError:
        raise BadSnapshot(f'{encoding!r} is no text encoding; give one such as "cp1252" or "utf-16"') from None
    except UnicodeError:
        raise BadSnapshot(
            f'it is not {encoding} text: save it as UTF-8, or set encoding (--encoding), such as "cp1252" or "utf-16"'
        ) from None


def split_cells(line: bytes, delimiter: str) -> list[str]:
    # Only labels can be anything but ASCII, so a title in another encoding does no harm.
    text = line.decode("utf-8-sig", errors="replace").strip("\r\n").replace("−", "-")
    if delimiter == " ":
        text = " ".join(text.split())
    return [cell.strip() for cell in next(csv.reader([text], delimiter=delimiter, skipinitialspace=True))]


def kind_of(cell: str) -> str:
    """One of the letters of `Dialect.kinds`."""
    if not cell:
        return "b"
    return "n" if NUMBER.fullmatch(cell) else "e" if NO_VALUE.fullmatch(cell) else "d" if cell[0].isdigit() else "t"


def _kinds(cells: list[str]) -> str:
    return "".join(map(kind_of, cells))


def likely_delimiters(lines: list[bytes]) -> list[str]:
    """The marks that most of the last of `lines` have, the likeliest first."""
    sample = _sample(lines)
    present = [mark for mark in DELIMITERS if 2 * sum(mark.encode() in row for row in sample) > len(sample)]
    # `0,1 0,2` is two numbers with decimal commas, whereas `0, 1` and `1 May,2` are split at the comma.
    if present == [",", " "] and set(_kinds(split_cells(sample[-1], " "))) == {"n"} and b", " not in sample[-1]:
        return [" "]
    return present


def _sample(lines: list[bytes]) -> list[bytes]:
    return [line for line in lines[-4 * SAMPLED_LINES :] if line.strip(FILLER)][-SAMPLED_LINES:]


def sniff(content: bytes) -> Dialect:
    """Find a waveform's delimiter, header and first row. Raises BadSnapshot if they are unclear."""
    head = content[:HEAD_BYTES]
    if b"\0" in head[:16]:
        raise BadSnapshot('it is not UTF-8 text; if it is UTF-16, set encoding = "utf-16" (--encoding utf-16)')
    lines = head.splitlines(keepends=True)
    sample = _sample(lines[:-1] or lines)
    delimiter, kinds = _row_shape(sample)
    check_shape(0, len(kinds))
    start, titles = _first_row(lines, delimiter, kinds)
    if delimiter == "," and _has_decimal_commas(sample, titles):
        delimiter, kinds = ";", "n"
    if start == 0 and head.startswith(codecs.BOM_UTF8):
        start = len(codecs.BOM_UTF8)
    settings = _settings([*titles, *lines[len(titles) :][:SAMPLED_LINES]] if "b" in kinds else titles, delimiter)
    return Dialect(delimiter, start, kinds, _labels(titles, delimiter, kinds), settings)


def _settings(lines: list[bytes], delimiter: str) -> dict[str, float]:
    found = (SETTING.search(line.decode("utf-8", "replace")) for line in lines if len(line) < 256)
    return {
        f"{match[1]} ({match.groups()[-1]})".removesuffix(" (None)"): float(match[2].replace(",", "."))
        for match in found
        if match and not (delimiter == "," and "," in match[2])
    }


def _row_shape(sample: list[bytes]) -> tuple[str, str]:
    """The delimiter and the kinds of cell that most of the sampled rows have."""
    for delimiter in likely_delimiters(sample) or [";"]:
        for kinds, _ in Counter(_kinds(split_cells(line, delimiter)) for line in sample).most_common(1):
            if "n" in kinds:
                return delimiter, kinds
    raise BadSnapshot("it has no rows of numbers")


def _is_row(found: str, usual: str) -> bool:
    """A row with a bad cell, or with a setting beside it, is still a row. `Sample rate,25600` is a title."""
    if found[len(usual) :].lstrip("b").startswith("t"):
        return found.startswith(usual)
    if len(found) != len(usual):
        return False
    own = "".join(kind for kind, wanted in zip(found, usual, strict=True) if wanted != "b")
    return own in (usual.replace("b", ""), "e") or ("n" in own and own[0] != "t")


def _first_row(lines: list[bytes], delimiter: str, kinds: str) -> tuple[int, list[bytes]]:
    """The offset of the first of three rows of numbers in a row, and the lines above it."""
    above: list[bytes] = []
    run: list[tuple[int, bytes]] = []
    offset = 0
    for line in lines:
        if line.strip(FILLER):
            run.append((offset, line))
            if not _is_row(_kinds(split_cells(line, delimiter)), kinds):
                above += [text for _, text in run]
                run = []
        if len(run) == 3:
            first, second = (split_cells(text, delimiter) for _, text in run[:2])
            # pandas heads unnamed columns 0, 1, 2.
            names = first[first[0] == "" :]
            numbered = len(first) > 1 and names == [str(index) for index in range(len(names))]
            return run[1 if numbered and not above and "." in second[-1] else 0][0], above
        offset += len(line)
    raise BadSnapshot("cut short or still being written: it has hardly any rows of numbers")


def _has_decimal_commas(sample: list[bytes], titles: list[bytes]) -> bool:
    """Whether rows such as `0,25` are one number each. Raises BadSnapshot where nothing tells."""
    rows = [line.strip() for line in sample]
    if not all(re.fullmatch(rb"[+-]?\d+(,\d+([eE][+-]?\d+)?)?(,[+-]?\d+(,\d+)?)*", row) for row in rows):
        return False
    width = max(row.count(b",") for row in rows) + 1
    header = len(split_cells(titles[-1], ",")) if titles else None
    if header == width:
        return False
    fractional = any(re.search(rb"(^|,)-0,|,0\d", row) for row in rows)
    if width == 2 and (fractional or header == 1) and not any(b",-" in row for row in rows):
        return True
    counted = np.all(np.diff([int(row.partition(b",")[0]) for row in rows]) > 0)
    if fractional or (width == 2 and not counted and not any(b",-" in row for row in rows)):
        raise BadSnapshot(
            f"ambiguous: the commas in {rows[-1].decode()[:40]!r} may be decimal marks or may part columns; "
            "add a header row, or part the columns with semicolons"
        )
    return False


def _labels(titles: list[bytes], delimiter: str, kinds: str) -> tuple[tuple[str, ...], ...]:
    """Each column's cells in the header rows: names, and perhaps inputs and units."""
    width, first = len(kinds.rstrip("be")), len(kinds) - len(kinds.lstrip("b"))
    rows: list[list[str]] = []
    for line in reversed(titles[-2 * HEADER_ROWS :]):
        row = split_cells(line.lstrip(b"#% "), delimiter)
        if delimiter == " ":
            row = re.findall(r"\S+(?: [(\[][^)\]]*[)\]])?", " ".join(row))
        # A rule, or a row of sensitivities, may lie between the names and the numbers.
        if not line.strip(FILLER + b"-=_*") or (len(row) >= width and "n" in _kinds(row)):
            continue
        # A title may be padded with empty cells. Only the last header row may be wider than the numbers.
        is_wider = any(row[len(kinds) :]) and (bool(rows) or delimiter == " " or width == 1)
        if len(row) < width or is_wider or not (any(row[first + 1 :]) or width == first + 1):
            if rows:
                break
            continue
        rows.insert(0, row)
        # Above a full row of names there are only titles.
        if all(row[first + 1 : width]) and any(map(NAME.search, row[:width])):
            break
    rows = rows[-HEADER_ROWS:]
    return tuple(tuple(row[index] for row in rows if index < len(row) and row[index]) for index in range(len(kinds)))
