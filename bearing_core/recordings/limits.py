"""How large an input may be, and reading a file within that. Anything larger is refused before it fills the memory."""

from bearing_core import filesystem
from bearing_core.domain.errors import BadSnapshot, Denied, InputError, Unreadable

MAX_FILE_BYTES = 2**30
"""One file, both as stored and once unpacked. Ten minutes of two-channel CSV at 25.6 kHz is 0.6 GiB."""
MAX_PARSED_BYTES = 2**27
"""A format whose library makes a Python object of each number, and so takes ten times the file's size."""
MAX_POINTS = 2**26
"""One channel of one snapshot: 43 minutes at 25.6 kHz."""
MIN_POINTS = 256
MAX_COLUMNS = 1024
MAX_TABLE_CELLS = 50_000_000
MAX_TABLE_COLUMNS = 16_384
MAX_LINE_BYTES = 2**20
MAX_DESCRIPTION_BYTES = 2**24
MAX_AMPLITUDE = 1e12
"""Above any converter's counts, and below the 9.9e37 that instruments write for an overload."""


class TooLarge(BadSnapshot):
    """An input is past one of these limits."""


def check_size(uri: str, size: int) -> None:
    """Raise TooLarge if a file of `size` bytes is too large to read."""
    if size > MAX_FILE_BYTES:
        raise TooLarge(f"{uri}: {size:,} bytes is past the limit of {MAX_FILE_BYTES:,}; split it into shorter files")


def check_unpacked(size: int) -> None:
    """Raise TooLarge if a compressed file says that it holds too much."""
    if size > MAX_FILE_BYTES:
        raise TooLarge(f"it unpacks to {size:,} bytes, past the limit of {MAX_FILE_BYTES:,}")


def check_parsed(size: int) -> None:
    """Raise TooLarge if a file is too large for a format that is parsed number by number."""
    if size > MAX_PARSED_BYTES:
        raise TooLarge(f"{size:,} bytes is past this format's limit of {MAX_PARSED_BYTES:,}; split the file")


def check_shape(points: int, columns: int = 1) -> None:
    """Raise TooLarge if a recording is too long or too wide."""
    if points > MAX_POINTS:
        raise TooLarge(f"it is past the limit of {MAX_POINTS:,} points; split it into shorter files")
    if columns > MAX_COLUMNS:
        raise TooLarge(f"{columns:,} columns is past the limit of {MAX_COLUMNS:,}; write one point a row")


def check_table(rows: int, columns: int) -> None:
    """Raise TooLarge if a trend table is too large."""
    if columns > MAX_TABLE_COLUMNS:
        raise TooLarge(f"it is past the limit of {MAX_TABLE_COLUMNS:,} columns")
    if rows * columns > MAX_TABLE_CELLS:
        raise TooLarge(f"it is past the limit of {MAX_TABLE_CELLS:,} cells")


def check_lines(content: bytes) -> None:
    """Raise TooLarge if text has a very long line, as when a table was written with no line ends."""
    step = MAX_LINE_BYTES // 2
    for start in range(0, len(content) - MAX_LINE_BYTES, step):
        if all(content.find(mark, start, start + MAX_LINE_BYTES) < 0 for mark in (b"\n", b"\r")):
            raise TooLarge(f"it has a line past the limit of {MAX_LINE_BYTES:,} bytes; write one row a line")


def read_whole(uri: str, name: str) -> bytes:
    """The bytes of one file that a user has named. Errors call it `name`."""
    listed = filesystem.list_files(uri)
    if [file.uri for file in listed] != [uri]:
        raise InputError(f"{name} is not a file, or does not exist")
    return read_listed(uri, listed[0].size)


def read_listed(uri: str, size: int) -> bytes:
    """The bytes of a file in a listing. An outage is an error of the run, but one file is only a bad snapshot."""
    check_size(uri, size)
    try:
        return filesystem.read(uri)
    except FileNotFoundError:
        raise Unreadable(f"{uri}: it was removed after the listing") from None
    except PermissionError:
        raise Unreadable(f"{uri}: permission to read it was denied") from None
    except Denied as error:
        raise Unreadable(str(error)) from None
