"""Commands for people who extend the methods."""

import sys
from typing import Annotated, Literal

from typer import Argument, Option

from bearing_cli.options import DEFAULT_STORE, Config, Data, Json, Overrides, Preset, StoreUri, Workers
from bearing_cli.output import SHOWN_REJECTIONS, print_json, print_lines, print_table


def features(
    data: Data,
    out: Annotated[str, Option(metavar="FILE", help="A .parquet or .csv file.")],
    per: Annotated[Literal["snapshot", "segment"], Option(help="What a row is.")] = "snapshot",
    store: StoreUri = DEFAULT_STORE,
    config: Config = None,
    preset: Preset = "default",
    overrides: Overrides = None,
    workers: Workers = None,
    as_json: Json = False,
) -> None:
    """Write every feature of every snapshot as one table. Runs share its cache."""
    from bearing_core.recordings.discovery import open_dataset
    from bearing_core.settings import load_settings
    from bearing_core.workbench.export import check_destination, write_features
    from bearing_core.workbench.features import features as tabulate

    settings, dataset = load_settings(preset=preset, config=config, overrides=overrides or ()), open_dataset(data)
    uri = check_destination(out, dataset)
    table = tabulate(dataset, per=per, store=store, settings=settings, workers=workers)
    rejected = table.attrs.pop("rejected")
    write_features(table, uri)
    if as_json:
        print_json({"uri": uri, "rows": len(table), "columns": list(table), "rejected": rejected})
        return
    if rejected:
        print(f"{len(rejected):,} snapshot(s) were set aside{', such as' * (len(rejected) > SHOWN_REJECTIONS)}:")
        print_lines(f"  {each['source']}: {each['reason']}" for each in rejected[:SHOWN_REJECTIONS])
    print(f"{len(table):,} rows of {len(table.columns)} columns: {uri}")


def compare(
    run_ids: Annotated[list[str], Argument(help="Runs from `bearing runs`.", metavar="ID ID...")],
    form: Annotated[
        Literal["csv", "markdown", "latex"] | None, Option("--format", help="Print the table in this form.")
    ] = None,
    store: StoreUri = DEFAULT_STORE,
    as_json: Json = False,
) -> None:
    """Runs' scores side by side, with the settings that differ."""
    from bearing_core.report.comparison import compare_runs, comparison_rows
    from bearing_core.report.formats import FORMATS
    from bearing_core.store.layout import open_store
    from bearing_core.store.runs import read_summary

    opened = open_store(store)
    compared = compare_runs([read_summary(opened, run_id) for run_id in dict.fromkeys(run_ids)])
    if as_json:
        print_json(compared)
        return
    rows = comparison_rows(compared, exact=form == "csv")
    if form:
        sys.stdout.write(FORMATS[form](rows, ""))
    else:
        print_table(rows)
    for note in compared["notes"]:
        print(note, file=sys.stderr if form else sys.stdout)
