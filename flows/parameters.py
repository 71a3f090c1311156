"""Parameters that the flows share, described once for the Prefect UI's form."""

import os
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, Field

from bearing_core import filesystem
from bearing_core.settings import Settings

DEFAULT_SETTINGS = Settings()
# Where `serve` or `deploy` was started. A run starts in a temporary folder, where no path may lead.
FOLDER = "BEARING_FOLDER"
# The store that `deploy` was given, which may not exist yet.
DEPLOYED_STORE = "BEARING_DEPLOYED_STORE"


def located(location: str) -> str:
    if not location.strip():
        raise ValueError("it is empty: give a path or an s3:// URI")
    return filesystem.absolute(
        location if "://" in location else Path(os.environ.get(FOLDER, ""), Path(location).expanduser())
    )


Data = Annotated[str, AfterValidator(located), Field(description="A folder, an s3:// prefix or a dataset.toml.")]
StoreUri = Annotated[
    str,
    AfterValidator(located),
    Field(description="The folder or s3:// prefix that holds features, models and reports."),
]
Workers = Annotated[
    int | None,
    Field(ge=1, le=1024, description="How many local workers to use. By default, one for each core."),
]
Scheduler = Annotated[
    str | None, Field(description="A Dask scheduler, like tcp://host:8786, to use in place of local workers.")
]
