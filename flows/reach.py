"""What a worker on another machine must be able to reach. This runs on the worker."""

from collections.abc import Sequence

from prefect.settings.models.api import APISettings

from bearing_core import __version__, filesystem
from bearing_core.domain.errors import BearingError
from flows.server import why_unusable


def what_is_out_of_reach(files: Sequence[str], api: APISettings, version: str) -> str | None:
    """The first problem and its fix, as the end of a sentence about this worker."""
    if version != __version__:
        return f"has bearing-flows {__version__}: install {version} there"
    for uri in files:
        try:
            filesystem.read(uri, limit=1)
        except (OSError, BearingError):
            if filesystem.is_remote(uri):
                return f"cannot read {uri}: give it the same AWS_ENDPOINT_URL and credentials as this machine"
            return f"cannot read {uri}: put the data and the store on s3://, or mount them at the same path there"
    if problem := why_unusable(api, seconds=10, if_silent="set it to a server that the workers can reach"):
        return f"cannot reach the Prefect server: {problem}"
    return None
