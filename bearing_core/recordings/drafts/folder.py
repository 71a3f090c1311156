"""Whether a folder holds tables of trends or waveforms."""

from pathlib import PurePosixPath

from bearing_core.domain.errors import InputError
from bearing_core.filesystem import ListedFile
from bearing_core.recordings.drafts.layout import guess_order
from bearing_core.recordings.drafts.tables import draft_tables
from bearing_core.recordings.drafts.waveforms import draft_waveforms
from bearing_core.recordings.limits import TooLarge
from bearing_core.recordings.listing import STRAY, base_name, is_recording
from bearing_core.recordings.names import legible
from bearing_core.recordings.tables.files import READERS, WORKBOOKS, Reading, read_cells

SAMPLED_FILES = 5


class Undescribed(InputError):
    """A folder holds recordings, but nothing says how they were taken."""

    def __init__(self, message: str, template: str = "") -> None:
        super().__init__(legible(message))
        self.template = legible(template)
        """A description that is valid once the keys that it marks as required are filled in."""


def is_data(uri: str) -> bool:
    return is_recording(uri) or (uri.lower().endswith(WORKBOOKS) and not STRAY.match(base_name(uri)))


def draft_description(folder: str, files: list[ListedFile], encoding: str | None = None) -> str:
    """Raises InputError if its tables cannot be read."""
    recordings = [file for file in files if is_recording(file.uri)]
    filled = sorted((file for file in recordings if file.size), key=lambda file: file.size)
    # Beside waveforms there may be a log, and beside a table some notes.
    sample = filled[-1:] if len(filled) < SAMPLED_FILES else filled[:: len(filled) // SAMPLED_FILES]
    largest = max(files, key=lambda file: file.size)
    is_workbook = not is_recording(largest.uri) and len(files) > 2 * len(recordings) - 1
    if is_workbook or not recordings or 2 * sum(_is_table(file, encoding) for file in sample) > len(sample):
        return draft_tables(folder, [file for file in files if _suffix(file) in READERS], encoding)
    return draft_waveforms(folder, recordings, encoding)


def _suffix(file: ListedFile) -> str:
    return PurePosixPath(file.uri).suffix.lower()


def _is_table(file: ListedFile, encoding: str | None) -> bool:
    if _suffix(file) not in READERS:
        return False
    try:
        found = read_cells(file, Reading(encoding=encoding, is_glance=True))
    except TooLarge:
        return True  # Reading it as a table then gives the reason.
    except InputError:
        return False
    return any(guess_order(cells) for cells in found)
