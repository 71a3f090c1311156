"""The reader for each suffix."""

from collections.abc import Callable
from pathlib import PurePosixPath
from typing import NamedTuple

from bearing_core.recordings.formats import binary, delimited, instruments, matlab
from bearing_core.recordings.formats.recording import Recording


class Reader(NamedTuple):
    """How one kind of file is read."""

    read: Callable[[bytes, str], Recording]
    """From a file's bytes and its name."""
    is_text: bool = False
    """Whether `encoding` applies."""
    read_time: Callable[[bytes], str | None] | None = None
    """When a recording was taken, from its first bytes."""
    states_unit: bool = False


TEXT = Reader(delimited.read_text, is_text=True, read_time=delimited.text_time)
UFF = Reader(instruments.read_uff, read_time=instruments.uff_time, states_unit=True)
READERS = {
    ".csv": TEXT,
    ".tsv": TEXT,
    ".txt": TEXT,
    ".mat": Reader(matlab.read_mat),
    ".npy": Reader(binary.read_npy),
    ".wav": Reader(binary.read_wav),
    ".parquet": Reader(binary.read_parquet),
    ".tdms": Reader(instruments.read_tdms, read_time=instruments.tdms_time, states_unit=True),
    ".uff": UFF,
    ".unv": UFF,
    ".uff58": UFF,
    ".lvm": Reader(instruments.read_lvm, is_text=True, read_time=instruments.lvm_time, states_unit=True),
}


def reader_of(name: str) -> Reader:
    """A file with any other suffix, or none, is read as text."""
    return READERS.get(PurePosixPath(name).suffix.lower(), TEXT)
