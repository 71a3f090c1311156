"""From a folder, an `s3://` prefix or a description to a dataset."""

import os
from collections.abc import Collection
from contextlib import suppress

from bearing_core import filesystem
from bearing_core.domain.errors import InputError
from bearing_core.filesystem import ListedFile
from bearing_core.recordings.dataset import Dataset
from bearing_core.recordings.description import DESCRIPTION_NAME, DescriptionFile, read_description
from bearing_core.recordings.drafts.folder import Undescribed, draft_description, is_data
from bearing_core.recordings.formats.readers import READERS
from bearing_core.recordings.listing import base_name, is_recording, list_data
from bearing_core.recordings.public.layouts import recognise
from bearing_core.recordings.series import open_described
from bearing_core.recordings.tables.trends import open_trends

__all__ = ["Undescribed", "open_dataset"]


def open_dataset(
    uri: str | os.PathLike[str],
    *,
    draft_encoding: str | None = None,
    is_archived: bool = False,
    tables: Collection[int] | None = None,
    partly: bool = False,
) -> Dataset:
    """Find the bearings in a folder, an `s3://` prefix or a `dataset.toml`.

    A waveform is read only for a rate, a unit or a time that the description leaves to the files.

    Raises InputError if the location or its description is wrong, and its subclass `Undescribed`, with a
    description to start from, if the folder has none and is in no published layout. `draft_encoding` is that of
    such a folder's text. With `is_archived`, snapshots that must be there may have gone. With `tables`, only
    those trend tables are read, by their order in the description. With `partly`, those that cannot be read are left
    out, and `unread` says why.
    """
    location = filesystem.absolute(uri)
    try:
        if location.lower().endswith(".toml"):
            dataset = _open_description(location, tables, partly)
        else:
            dataset = _open_folder(location, draft_encoding, tables, partly)
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError, PermissionError) as error:
        reason = "permission denied" if isinstance(error, PermissionError) else "no such file"
        raise InputError(f"cannot read {error.filename or location}: {reason}") from None
    if dataset.missing and not is_archived:
        raise InputError(dataset.missing[0])
    return dataset


def description_of(location: str) -> DescriptionFile | None:
    """The description that `location` is, or has at its top. Where there is none to read, `open_dataset` knows more."""
    with suppress(OSError, InputError):
        return read_description(location if location.lower().endswith(".toml") else f"{location}/{DESCRIPTION_NAME}")
    return None


def _open_description(uri: str, only: Collection[int] | None, partly: bool) -> Dataset:
    description = read_description(uri)
    if description.keys.has_trends:
        return open_trends(uri, description, only, partly)
    return open_described(uri, [description], list_data(description.folder))


def _open_folder(folder: str, draft_encoding: str | None, only: Collection[int] | None, partly: bool) -> Dataset:
    listed = list_data(folder)
    if not listed:
        raise InputError(f"{folder} does not exist, or holds no files")
    if listed[0].uri == folder:
        raise InputError(f"{folder} is one file: give its folder or a {DESCRIPTION_NAME}, or use `bearing diagnose`")
    descriptions = _outermost_descriptions(listed)
    # Described files are never taken for a public set: simulated lives share XJTU-SY's layout.
    described = tuple(description.folder + "/" for description in descriptions)
    others = [file for file in listed if not file.uri.startswith(described)]
    public = recognise(folder, others)
    names = sorted({description.name for description in descriptions}) + [dataset.name for dataset in public]
    tables = [description for description in descriptions if description.keys.has_trends]
    if len(names) > 1 or (tables and len(descriptions) > 1):
        raise InputError(f"{folder} holds several data sets ({', '.join(names)}): give the folder of one")
    if public:
        return public[0]
    recordings = [file for file in others if is_data(file.uri)]
    # A workbook beside described folders is someone's notes.
    if any(is_recording(file.uri) or not descriptions for file in recordings):
        raise Undescribed(
            f"{folder} has no {DESCRIPTION_NAME} and is in no published layout; "
            "`bearing inspect` prints one to start from",
            draft_description(folder, recordings, draft_encoding),
        )
    if tables:
        return open_trends(folder, tables[0], only, partly)
    if descriptions:
        return open_described(folder, descriptions, listed)
    raise InputError(f"{folder} holds no recordings ({', '.join(READERS)}) and no table")


def _outermost_descriptions(listed: list[ListedFile]) -> list[DescriptionFile]:
    found: list[DescriptionFile] = []
    # An empty one is none: `bearing inspect DATA > DATA/dataset.toml` makes it first.
    uris = [file.uri for file in listed if base_name(file.uri).lower() == DESCRIPTION_NAME and file.size]
    for uri in sorted(uris, key=lambda uri: (uri.count("/"), uri)):
        if not any(uri.startswith(outer.folder + "/") for outer in found):
            found.append(read_description(uri))
    return found
