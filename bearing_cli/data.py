"""Commands that make and examine recordings."""

import sys
from typing import Annotated, Literal

from typer import Argument, Option

from bearing_cli.options import Data, Json
from bearing_cli.output import print_json, print_lines, print_table
from bearing_core.domain.errors import InputError
from bearing_core.report.wording import NOTHING, SIMULATED


def simulate(
    directory: Annotated[str, Argument(help="A new or empty folder, or an s3:// prefix.", metavar="DIR")],
    size: Annotated[Literal["demo", "full"], Option(help="`full` is as large as XJTU-SY.")] = "demo",
    seed: Annotated[int, Option(min=0, help="Other seeds give other lives.")] = 0,
    as_json: Json = False,
) -> None:
    """Write 15 simulated lives in XJTU-SY's layout."""
    from bearing_core import filesystem
    from bearing_core.simulation import rig

    uri = filesystem.absolute(directory)
    rig.simulate(uri, size=size, seed=seed)
    if as_json:
        print_json({"uri": uri, "size": size, "seed": seed})
    else:
        print(f"Simulated lives: {uri}")


def inspect(
    data: Data,
    encoding: Annotated[
        str | None, Option(metavar="NAME", help="Of text files that have no description yet, such as cp1252.")
    ] = None,
    save: Annotated[
        bool, Option("--save", help="Save the draft as DATA/dataset.toml. An existing one is never replaced.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Show what DATA holds and what is wrong with it. With no description, print one to start from."""
    from bearing_core import filesystem
    from bearing_core.recordings.description import DESCRIPTION_NAME
    from bearing_core.recordings.discovery import Undescribed, open_dataset
    from bearing_core.recordings.inspection import inspect_dataset

    try:
        found = inspect_dataset(open_dataset(data, draft_encoding=encoding))
    except Undescribed as error:
        if save:
            uri = f"{filesystem.absolute(data)}/{DESCRIPTION_NAME}"
            try:
                filesystem.write(uri, error.template.encode(), exclusive=True)
            except FileExistsError:
                raise InputError(f"{uri} exists, though it is empty: delete it first") from None
            print(f'Saved {uri}. Fill in lines marked "required", and read those marked "CHECK".', file=sys.stderr)
        if as_json:
            print_json({"bearings": {}, "problems": [str(error)], "template": error.template})
        elif not save:
            # TOML is UTF-8, whatever the terminal's encoding.
            sys.stdout.buffer.write(error.template.encode())
            sys.stdout.flush()
            print(f"\nSave this as dataset.toml in {data}, and check the lines that it marks.", file=sys.stderr)
        return
    if as_json:
        print_json(found)
        return
    print(f"{found['name']}: {len(found['bearings'])} bearing(s), {found['snapshots']:,} snapshots of {found['kind']}")
    titles = {"Snapshots": "snapshots", "From": "first_time", "To": "last_time", "Points": "points"}
    titles |= {"Rate, Hz": "sample_rate", "rpm": "rpm", "Life": "life", "Fault": "fault", "Split": "split"}
    titles |= {"Condition": "condition"}
    known = {key for facts in found["bearings"].values() for key, value in facts.items() if value is not None}
    titles = {title: key for title, key in titles.items() if key in known}
    print_table(
        [
            {"Bearing": name} | {title: _cell(facts[key]) for title, key in titles.items()}
            for name, facts in found["bearings"].items()
        ]
    )
    if found["columns"]:
        print(f"Columns: {', '.join(found['columns'])}\nLevels: {', '.join(found['level_columns'])}")
    if found["simulated"]:
        print(SIMULATED)
    print_lines([f"Note: {problem}" for problem in found["problems"]] or ["No problems found."])


def _cell(value: object) -> str:
    return NOTHING if value is None else f"{value:g}" if isinstance(value, float) else str(value)
