"""A store: one folder or S3 prefix that holds the cache, the runs and the champions.

store.json               the format version
runs/<run id>/           a run's summary, tables, report and model
champions/<dataset>/     one numbered record for each promotion; the highest is in force
histories/<dataset>/     what the monitor has measured on each bearing, so that old files may go
logs/<dataset>/          events and marks, in numbered batches
notices/<dataset>/       which events have reached each receiver
pages/<dataset>/         the fleet page, and one for each machine
grids/<run id>/          a grid's leaderboard, plot and best settings
cache/                   features, trained networks and grid points; all of it can be computed again
prefect/                 the keys and the database of `serve`
work/<run id>/           what a run's tasks hand to each other, removed when it ends
"""

import errno
import json
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from bearing_core import filesystem
from bearing_core.domain.errors import Damaged, Denied, InputError
from bearing_core.domain.spelling import spelt_like
from bearing_core.store.codec import Value, decode, digest, encode, to_json

FORMAT_VERSION = 2
MARKER = "store.json"
READ_ONLY, FULL = (errno.EACCES, errno.EPERM, errno.EROFS), (errno.ENOSPC, errno.EDQUOT)


@dataclass(frozen=True)
class Store:
    """A place in a store. Names are relative to it, and are never a user's text."""

    uri: str

    def at(self, name: str) -> "Store":
        return Store(f"{self.uri}/{name}")

    def names(self) -> list[str]:
        return filesystem.list_names(self.uri)

    def save(self, name: str, value: object) -> None:
        filesystem.write(self.at(name).uri, encode(value))

    def load(self, name: str, kind: type[Value]) -> Value:
        return decode(kind, filesystem.read(self.at(name).uri))

    def recall(self, name: str, kind: type[Value]) -> Value | None:
        """A cached value, or None if it is absent or damaged."""
        with suppress(FileNotFoundError, Damaged):
            return self.load(name, kind)
        return None

    def write_json(self, name: str, value: object, *, exclusive: bool = False) -> None:
        filesystem.write(self.at(name).uri, to_json(value), exclusive=exclusive)

    def read_json(self, name: str) -> dict[str, Any]:
        uri = self.at(name).uri
        content = filesystem.read(uri)
        with suppress(ValueError):
            if isinstance(document := json.loads(content), dict):
                return document
        raise Damaged(f"{uri} is damaged: it is not a JSON object")


def open_store(location: str, *, create: bool = False) -> Store:
    """The store at a folder or `s3://` prefix, once its format has been checked."""
    store = Store(filesystem.absolute(location))
    try:
        if create and MARKER not in store.names():
            store.write_json(MARKER, {"format": FORMAT_VERSION})
        marker = store.read_json(MARKER)
        check_format(marker, store.uri)
        if create:  # a run must not find out only at its end that it cannot write or promote
            probe = store.at(f"work/probe-{uuid.uuid4().hex}").uri
            filesystem.write(probe, b"probe", exclusive=True)
            filesystem.remove_file(probe)
            if marker["format"] < FORMAT_VERSION:  # older releases could not read what is about to be written
                store.write_json(MARKER, {"format": FORMAT_VERSION})
    except FileNotFoundError:
        problem = "its bucket does not exist" if create else "`bearing run DATA` makes one, and --store names another"
        raise InputError(f"there is no store at {store.uri}: {problem}{similar_store(store.uri)}") from None
    except OSError as error:
        needs = "" if error.errno in FULL else ", which needs writing and hard links"
        raise InputError(f"cannot use {store.uri} as a store{needs}: {error.strerror}") from None
    return store


def is_store(location: str) -> bool:
    with suppress(OSError):  # opening it will say what is wrong
        return MARKER in Store(filesystem.absolute(location)).names()
    return False


def similar_store(uri: str) -> str:
    """The end of a message that names a store beside `uri` and spelt much like it, if there is one."""
    parent, _, name = uri.rpartition("/")
    with suppress(OSError, InputError):
        others = set(filesystem.list_names(filesystem.absolute(parent))) - {name}
        for other in spelt_like(name, others):
            if is_store(f"{parent}/{other}"):
                return f". Did you mean {parent}/{other}?"
    return ""


@contextmanager
def if_writable() -> Iterator[None]:
    """Around a change to the cache, which `predict` can do without where the store is read-only or full."""
    try:
        yield
    except Denied:
        pass
    except OSError as error:
        if error.errno not in READ_ONLY + FULL:
            raise


def check_format(manifest: dict[str, Any], uri: str) -> None:
    """Raise unless this release can read what `manifest` describes."""
    version = manifest.get("format")
    if not isinstance(version, int):
        raise Damaged(f"{uri} is damaged: it has no format version")
    if version > FORMAT_VERSION:
        raise InputError(
            f"{uri} has format {version}, and this release reads up to format {FORMAT_VERSION}: upgrade bearing-flows"
        )


def pages_folder(store: Store, dataset: str, simulated: bool) -> Store:
    return store.at(f"pages/{slug(dataset, simulated)}")


def notices_folder(store: Store, dataset: str) -> Store:
    return store.at(f"notices/{slug(dataset)}")


def slug(*parts: object) -> str:
    """A name that is safe in a path or a Prefect key, readable, and different for different `parts`."""
    readable = re.sub(r"[^a-z0-9]+", "-", str(parts[0]).lower())[:40].strip("-")
    return f"{readable}-{digest(*parts)[:10]}".lstrip("-")
