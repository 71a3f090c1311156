"""Parameters that the flows share, described once for the Prefect UI's form."""

from typing import Annotated

from pydantic import Field

from bearing_core.settings import Settings

DEFAULT_SETTINGS = Settings()

Data = Annotated[str, Field(description="A folder, an s3:// prefix or a dataset.toml.")]
StoreUri = Annotated[str, Field(description="The folder or s3:// prefix that holds features, models and reports.")]
Workers = Annotated[
    int | None,
    Field(ge=1, le=1024, description="How many local workers to use. By default, one for each core."),
]
Scheduler = Annotated[
    str | None, Field(description="A Dask scheduler, like tcp://host:8786, to use in place of local workers.")
]
