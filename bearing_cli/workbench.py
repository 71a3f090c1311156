"""Commands for people who extend the methods."""

from typing import Annotated, Literal

from typer import Option

from bearing_cli.options import DEFAULT_STORE, Config, Data, Json, Overrides, Preset, StoreUri, Workers
from bearing_cli.output import SHOWN_REJECTIONS, print_json, print_lines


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
