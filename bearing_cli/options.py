"""Arguments and options that several commands share."""

from typing import Annotated

from typer import Argument, Option

DEFAULT_STORE = "./bearing-store"

Data = Annotated[str, Argument(help="A folder, an s3:// prefix or a dataset.toml.", metavar="DATA")]
StoreUri = Annotated[str, Option("--store", metavar="URI", help="The folder or s3:// prefix for features and results.")]
Config = Annotated[str | None, Option("--config", metavar="FILE", help="A TOML file of settings.")]
Preset = Annotated[str, Option("--preset", metavar="default|paper", help="The settings to start from.")]
Overrides = Annotated[
    list[str] | None, Option("--set", metavar="SECTION.KEY=VALUE", help="Change one setting. Repeatable.")
]
Workers = Annotated[int | None, Option("--workers", min=1, max=1024, help="Local workers. By default, one a core.")]
Scheduler = Annotated[
    str | None,
    Option("--scheduler", metavar="ADDRESS", help="Use this Dask cluster in place of local workers."),
]
Json = Annotated[bool, Option("--json", help="Print one JSON object and nothing else.")]
Report = Annotated[str | None, Option("--report", metavar="FILE", help="Also write an HTML report there.")]


Horizon = Annotated[float | None, Option(help="Give notice when a lower bound of time left falls under this.")]
Digest = Annotated[str | None, Option(metavar="HH:MM", help="Also send a daily digest, from this time in UTC.")]
