"""Reading a user's file whole, within the size limit."""

from bearing_core import storage
from bearing_core.errors import InputError, Unreadable
from bearing_core.recordings.limits import check_size


def read_whole(uri: str, name: str) -> bytes:
    """The bytes of one file that a user has named. Errors call it `name`."""
    listed = storage.list_files(uri)
    if [file.uri for file in listed] != [uri]:
        raise InputError(f"{name} is not a file, or does not exist")
    return read_listed(uri, listed[0].size)


def read_listed(uri: str, size: int) -> bytes:
    """The bytes of a file in a listing. An outage is an error of the run, but one file is only a bad snapshot."""
    check_size(uri, size)
    try:
        return storage.read(uri)
    except FileNotFoundError:
        raise Unreadable(f"{uri}: it was removed after the listing") from None
    except PermissionError:
        raise Unreadable(f"{uri}: permission to read it was denied") from None
