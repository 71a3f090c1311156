"""Local folders and S3 behind one small interface, in which an outage never reads as "not there"."""

import errno
import os
import shutil
import stat
import time
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import fsspec

from bearing_core.domain.errors import Denied, InputError, Refused, StorageError

S3_PREFIX = "s3://"
# Twelve attempts with botocore's back-off ride out a restart of the server.
S3_ATTEMPTS = 12
# Amazon has no such answer. Servers on a plant's own disks do.
S3_FULL = ("XMinioStorageFull", "QuotaExceeded", "InsufficientStorage")


class ListedFile(NamedTuple):
    """A file in a listing."""

    uri: str
    size: int
    version: str
    """Changes whenever the file does."""


def is_remote(uri: str) -> bool:
    return uri.startswith(S3_PREFIX)


def absolute(location: str | os.PathLike[str]) -> str:
    """An absolute path or `s3://` URI with no trailing slash, which means the same in every process."""
    uri = os.fspath(location).removeprefix("file://")
    if "://" not in uri:
        return os.path.abspath(Path(uri).expanduser())  # noqa: PTH100 (resolve() would rename linked folders)
    scheme, _, rest = uri.partition("://")
    if scheme.lower() != "s3":
        raise InputError(f"{scheme}:// is not supported: use a local path or s3://")
    if "?" in rest or "@" in rest.partition("/")[0] or ":" in rest.partition("/")[0]:
        raise InputError(
            "an s3:// location is only a bucket and a prefix: put credentials in AWS_ACCESS_KEY_ID and "
            "AWS_SECRET_ACCESS_KEY, and the server in AWS_ENDPOINT_URL"
        )
    if not rest.strip("/"):
        raise InputError("s3:// needs a bucket name")
    return S3_PREFIX + rest.strip("/")


@contextmanager
def _filesystem(uri: str) -> Iterator[Any]:
    """The file system of `uri`. Credentials come from this process's environment, and are never passed on."""
    if not is_remote(uri):
        yield fsspec.filesystem("file")
        return
    from aiohttp import ClientError as TransportError
    from botocore.exceptions import BotoCoreError, NoCredentialsError

    attempts = int(os.environ.get("AWS_MAX_ATTEMPTS", S3_ATTEMPTS))
    config = {"retries": {"mode": "standard", "total_max_attempts": attempts}}
    try:
        endpoint = os.environ.get("AWS_ENDPOINT_URL_S3") or os.environ.get("AWS_ENDPOINT_URL")
        yield fsspec.filesystem("s3", use_listings_cache=False, endpoint_url=endpoint, config_kwargs=config)
    except (FileNotFoundError, FileExistsError):
        raise
    except NoCredentialsError:
        raise Refused(
            f"there are no AWS credentials for {uri}: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"
        ) from None
    except (BotoCoreError, TransportError, OSError) as error:
        raise _explained(error, uri) from None


class _Conflict(StorageError):
    """Another conditional write to the object was under way."""


class _Empty(StorageError):
    """S3 has no range to give of an empty object."""


def _explained(error: Exception, uri: str) -> Exception:
    """S3's own code says more than the errno that s3fs makes of it."""
    code = (getattr(error.__cause__, "response", None) or {}).get("Error", {}).get("Code", "")
    if code == "PreconditionFailed":
        return FileExistsError(uri)
    if code == "ConditionalRequestConflict":
        return _Conflict(f"S3 keeps reporting another write to {uri}")
    if code in ("InvalidRange", "416"):
        return _Empty(f"{uri} is empty")
    if code in S3_FULL:
        return OSError(errno.ENOSPC, "S3 has no space left", uri)
    if code == "InvalidObjectState":
        return Denied(f"{uri} is archived: restore it from its storage class")
    if isinstance(error, PermissionError):
        kind = Denied if code in ("AccessDenied", "403") else Refused
        return kind(
            f"access to {uri} was refused ({code}): check the AWS credentials in the environment, and what they allow"
        )
    return StorageError(f"S3 did not answer for {uri} ({code or type(error).__name__})")


def read(uri: str, *, limit: int | None = None) -> bytes:
    """A file's bytes, or its first `limit`. Raises FileNotFoundError if it is not there."""
    with suppress(_Empty), _filesystem(uri) as files:
        # In one request. s3fs would first ask for the size, and a refusal of that gives no reason.
        return files.cat_file(uri, end=limit, **({"max_concurrency": 1} if is_remote(uri) else {}))
    return b""


def write(uri: str, content: bytes, *, exclusive: bool = False) -> None:
    """Publish `content` whole or not at all. With `exclusive`, raise FileExistsError rather than replace."""
    if is_remote(uri):
        return _put(uri, content, "create" if exclusive else "overwrite")
    path = Path(uri)
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        partial.write_bytes(content)
        (os.link if exclusive else os.replace)(partial, path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, uri) from None  # a full disk's error names no file
    finally:
        with suppress(OSError):
            partial.unlink()
    return None


def _put(uri: str, content: bytes, mode: str, attempts: int = S3_ATTEMPTS) -> None:
    try:
        with _filesystem(uri) as files:
            files.pipe_file(uri, content, mode=mode)
    except _Conflict:  # botocore does not retry this one
        if attempts == 1:
            raise
        time.sleep(0.25)
        _put(uri, content, mode, attempts - 1)


def write_folder(uri: str, contents: Mapping[str, bytes]) -> None:
    """Publish a new folder. Locally it appears whole; on S3 its files appear in order, so put the manifest last."""
    parent, _, name = uri.rpartition("/")
    target = uri if is_remote(uri) else f"{parent}/.{name}.partial"
    try:
        for path, content in contents.items():
            write(f"{target}/{path}", content)
        if target != uri:
            Path(target).rename(uri)
    except OSError:  # such as a full disk, which a part of the folder would only keep full
        remove(target)
        raise


def remove(uri: str) -> None:
    """Delete a file or a folder, if it is there."""
    if not is_remote(uri) and Path(uri).is_dir():
        shutil.rmtree(uri, ignore_errors=True)
        return
    for entry in list_files(uri):  # one by one, since fsspec's `rm` would read a path as a pattern
        remove_file(entry.uri)


def remove_file(uri: str) -> None:
    """Delete one file, if it is there."""
    with _filesystem(uri) as files, suppress(FileNotFoundError):
        files.rm_file(uri)


def list_files(uri: str) -> list[ListedFile]:
    """Every file under a folder, or the one file that `uri` names, sorted. Hidden names are left out."""
    if not is_remote(uri):
        return sorted(_walk(uri, set()))
    root = uri.removeprefix(S3_PREFIX)
    with _filesystem(uri) as files:
        try:
            found = _list_s3(files, uri, delimiter="") or [files.info(root)]
        except FileNotFoundError:
            return []
    return sorted(
        ListedFile(S3_PREFIX + info["name"], info["size"], info.get("ETag", ""))
        for info in found
        if info["type"] == "file" and not info["name"].endswith("/") and "/." not in info["name"][len(root) :]
    )


def _list_s3(files: Any, uri: str, *, delimiter: str) -> list[dict[str, Any]]:
    """`find` takes an outage for an empty folder; `_lsdir` is the listing that raises."""
    return fsspec.asyn.sync(files.loop, files._lsdir, uri.removeprefix(S3_PREFIX), refresh=True, delimiter=delimiter)


def _walk(path: str, ancestors: set[tuple[int, int]]) -> Iterator[ListedFile]:
    try:
        status = os.stat(path)  # noqa: PTH116 (pathlib triples the time of a large listing)
    except (FileNotFoundError, NotADirectoryError):
        return
    identity = (status.st_dev, status.st_ino)
    if stat.S_ISREG(status.st_mode):
        # The change time also catches an edit that keeps the size and restores the modification time.
        yield ListedFile(path, status.st_size, f"{status.st_size}-{status.st_mtime_ns}-{status.st_ctime_ns}")
    elif stat.S_ISDIR(status.st_mode) and identity not in ancestors:
        for name in os.listdir(path):  # noqa: PTH208
            if not name.startswith("."):
                with suppress(PermissionError):  # such as a disk's lost+found
                    yield from _walk(f"{path}/{name}", ancestors | {identity})


def list_names(uri: str) -> list[str]:
    """The names directly inside a folder, sorted; none if it is not there. Hidden names are left out."""
    with _filesystem(uri) as files:
        try:
            # On S3, `ls` would go on to list the parent of an empty folder.
            paths = [each["name"] for each in _list_s3(files, uri, delimiter="/")] if is_remote(uri) else files.ls(uri)
        except FileNotFoundError:
            return []
    names = (path.rstrip("/").rpartition("/")[2] for path in paths)
    return sorted(name for name in names if not name.startswith("."))
