"""Which files of a listing are recordings, and which of those a pattern means."""

import os
import posixpath
import re
import sys
from bisect import bisect_left
from collections.abc import Iterable

from fsspec.utils import glob_translate

from bearing_core import filesystem
from bearing_core.filesystem import ListedFile
from bearing_core.recordings.formats.readers import READERS
from bearing_core.recordings.names import fold

RECORDING = re.compile(rf"({'|'.join(map(re.escape, READERS))})$|^[^.]*\d[^.]*$|\.\d+$", re.IGNORECASE)
STRAY = re.compile(r"readme|licen[cs]e|temp_.*\.csv$|~\$", re.IGNORECASE)
NOT_DATA = re.compile(r"/(bearing-store|__MACOSX|@eaDir)/")
STORE_MARKER = "store.json"
WILDCARD = re.compile(r"(\*\*/|\*+|\?|\[!?[^\]\[/\\]+\])")


def base_name(uri: str) -> str:
    return uri.rpartition("/")[2]


def list_data(folder: str) -> list[ListedFile]:
    """The files under a folder, but for those of a store or an archiver."""
    listed = [entry for entry in filesystem.list_files(folder) if not NOT_DATA.search(entry.uri, len(folder))]
    markers = [entry.uri for entry in listed if entry.uri.endswith("/" + STORE_MARKER, len(folder) + 1)]
    stores = tuple(marker.removesuffix(STORE_MARKER) for marker in markers)
    return [entry for entry in listed if not entry.uri.startswith(stores)]


def is_recording(uri: str) -> bool:
    name = base_name(uri)
    return RECORDING.search(name) is not None and not STRAY.match(name)


def locate(folder: str, path: str) -> str:
    """A description's path or pattern as an absolute one."""
    path = path.replace("\\", "/")
    if sys.getfilesystemencoding() == "ascii" and not filesystem.is_remote(folder) and "://" not in path:
        path = os.fsdecode(path.encode(errors="surrogateescape"))  # as a listing spells it in that locale
    if "://" in path or path.startswith(("/", "~/")):
        return filesystem.absolute(path)
    if filesystem.is_remote(folder):
        return filesystem.S3_PREFIX + posixpath.normpath(f"{folder.removeprefix(filesystem.S3_PREFIX)}/{path}")
    return posixpath.normpath(f"{folder}/{path}")


class Listing:
    """Files to match against patterns, in any letter case."""

    def __init__(self, entries: Iterable[ListedFile]) -> None:
        self._files = sorted((fold(entry.uri), entry) for entry in set(entries))

    def match(self, folder: str, pattern: str) -> list[ListedFile]:
        """The recordings that `pattern` means. It may also name one file, or a folder of recordings."""
        full = locate(folder, pattern)
        literal = fold(full)
        if named := [entry for key, entry in self._starting(literal) if key == literal]:
            return [entry for entry in named if entry.uri == full] or named
        inside = self._starting(literal + "/")
        if inside:
            return [entry for key, entry in inside if "/" not in key[len(literal) + 1 :] and is_recording(key)]
        # Brackets in the description's own folder are no wildcards.
        fixed = posixpath.commonprefix([fold(folder + "/"), literal]).rpartition("/")[0]
        # Only a whole `**/` spans folders. Any other run of stars is one.
        wild = re.sub(r"((?<=/)\*\*/)|\*+", lambda stars: stars[1] or "*", literal[len(fixed) :])
        first, expression = WILDCARD.split(wild)[0], re.compile(re.escape(fixed) + glob_translate(wild))
        name = base_name(literal)
        # A pattern that spells out an unusual suffix, or a name like a stray file's, means it.
        odd_suffix = re.search(r"\.[a-z]\w*$", name) is not None and not RECORDING.search(name)
        return [
            entry
            for key, entry in self._starting(fixed + first)
            if expression.fullmatch(key) and (odd_suffix or STRAY.match(name) or is_recording(key))
        ]

    def _starting(self, prefix: str) -> list[tuple[str, ListedFile]]:
        start, stop = (bisect_left(self._files, (key,)) for key in (prefix, prefix + "\U0010ffff"))
        return self._files[start:stop]
