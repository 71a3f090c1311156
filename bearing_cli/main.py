"""The `bearing` command. Each command imports what it needs when it runs, so that `--help` is quick."""

import io
import sys

import typer

from bearing_cli import data, diagnose, judging, monitoring, service, training, workbench
from bearing_core import __version__
from bearing_core.domain.errors import BearingError, InputError
from tasks.collector import collect_rarely

app = typer.Typer(
    help=f"Health, fault and remaining life of rolling bearings, from vibration recordings (version {__version__}).",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # its tracebacks show local variables, which may hold credentials
    rich_markup_mode=None,
)
for command in (
    training.demo,
    data.simulate,
    data.inspect,
    training.run,
    judging.predict,
    diagnose.diagnose,
    monitoring.monitor,
    monitoring.mark,
    monitoring.log,
    workbench.features,
    training.grid,
    service.runs,
    workbench.compare,
    service.promote,
    service.serve,
    service.deploy,
    service.pages,
):
    app.command()(command)


def main() -> None:
    """Exit with 0 when done, 2 when the input or the settings are wrong, and 1 for anything else."""
    collect_rarely()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # names survive an ASCII locale
    try:
        app(prog_name="bearing")
    except (BearingError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError | PermissionError) else 1)
