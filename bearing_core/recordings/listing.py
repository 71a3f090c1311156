"""Which files of a listing are recordings, and which of those a pattern means."""

import posixpath
import re
from bisect import bisect_left
from collections.abc import Iterable

from bearing_core import storage
from bearing_core.recordings.columns import fold
from bearing_core.storage import Entry

RECORDING = re.compile(r"\.(csv|tsv|txt|mat|npy|wav|parquet)$|^[^.]*\d[^.]*$|\.\d+$", re.IGNORECASE)
STRAY = re.compile(r"readme|licen[cs]e|temp_.*\.csv$|~\$", re.IGNORECASE)
NOT_DATA = re.compile(r"/(bearing-store|__MACOSX|@eaDir)/")
STORE_MARKER = "store.json"
WILDCARD = re.compile(r"(\*\*/|\*+|\?|\[!?[^\]\[/\\]+\])")


def base_name(uri: str) -> str:
    return uri.rpartition("/")[2]


def list_data(folder: str) -> list[Entry]:
    """The files under a folder, but for those of a store or an archiver."""
    listed = [entry for entry in storage.list_files(folder) if not NOT_DATA.search(entry.uri, len(folder))]
    markers = [entry.uri for entry in listed if entry.uri.endswith("/" + STORE_MARKER, len(folder) + 1)]
    stores = tuple(marker.removesuffix(STORE_MARKER) for marker in markers)
    return [entry for entry in listed if not entry.uri.startswith(stores)]


def is_recording(uri: str) -> bool:
    name = base_name(uri)
    return RECORDING.search(name) is not None and not STRAY.match(name)


def locate(folder: str, path: str) -> str:
    """A description's path or pattern as an absolute one."""
    path = path.replace("\\", "/")
    if "://" in path or path.startswith(("/", "~/")):
        return storage.absolute(path)
    if storage.is_remote(folder):
        return storage.S3_PREFIX + posixpath.normpath(f"{folder.removeprefix(storage.S3_PREFIX)}/{path}")
    return posixpath.normpath(f"{folder}/{path}")


class Listing:
    """Files to match against patterns, in any letter case."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        self._files = sorted((fold(entry.uri), entry) for entry in set(entries))

    def match(self, folder: str, pattern: str) -> list[Entry]:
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
        first, *rest = WILDCARD.split(literal[len(fixed) :])
        expression = re.compile(re.escape(fixed + first) + "".join(map(_translate, rest)))
        name = base_name(literal)
        # A pattern that spells out an unusual suffix, or a name like a stray file's, means it.
        odd_suffix = re.search(r"\.[a-z]\w*$", name) is not None and not RECORDING.search(name)
        return [
            entry
            for key, entry in self._starting(fixed + first)
            if expression.fullmatch(key) and (odd_suffix or STRAY.match(name) or is_recording(key))
        ]

    def _starting(self, prefix: str) -> list[tuple[str, Entry]]:
        start, stop = (bisect_left(self._files, (key,)) for key in (prefix, prefix + "\U0010ffff"))
        return self._files[start:stop]


def _translate(part: str) -> str:
    if not WILDCARD.fullmatch(part):
        return re.escape(part)
    if part.startswith("["):
        return part.replace("[!", "[^", 1)
    return {"**/": "(?:[^/]+/)*", "?": "[^/]"}.get(part, "[^/]*")
