"""The command that names the fault in one recording."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Annotated

from typer import Argument, Option

from bearing_cli.options import Json, Report
from bearing_cli.output import check_report, print_json, print_table, write_report
from bearing_core.domain.errors import InputError
from bearing_core.report.wording import evidence_rows

GEOMETRY, ORDERS, RANGE = "BALLS,BALL_MM,PITCH_MM[,ANGLE]", "BPFO,BPFI,BSF,FTF", "LOW,HIGH"


def diagnose(
    file: Annotated[str, Argument(help="One recording.", metavar="FILE")],
    sample_rate: Annotated[
        float | None, Option(metavar="HZ", help="Samples a second, unless the file states it.")
    ] = None,
    rpm: Annotated[float | None, Option(metavar="N", help="The shaft's speed. The spectrum checks it.")] = None,
    rpm_range: Annotated[str | None, Option(metavar=RANGE, help="Find the speed between these.")] = None,
    tacho_channel: Annotated[str | None, Option(metavar="C", help="A channel of pulses that gives the speed.")] = None,
    pulses_per_turn: Annotated[float, Option(metavar="N", help="Of the tachometer.")] = 1,
    geometry: Annotated[
        str | None, Option(metavar=GEOMETRY, help="Count, diameters, and the contact angle in degrees.")
    ] = None,
    fault_orders: Annotated[
        str | None, Option(metavar=ORDERS, help="In place of --geometry: the maker's frequencies over the shaft's.")
    ] = None,
    channel: Annotated[
        str | None,
        Option(metavar="C", help="A column number from 0, a column name or a MAT variable. By default, every axis."),
    ] = None,
    unit: Annotated[str | None, Option(metavar="g|m/s2|mm/s", help="The unit, unless the file states it.")] = None,
    encoding: Annotated[str | None, Option(metavar="NAME", help="Of a text file that is not UTF-8.")] = None,
    report: Report = None,
    as_json: Json = False,
) -> None:
    """Name the fault in one recording from its envelope spectrum. Needs no model."""
    from bearing_core.diagnosis.recording import Facts, diagnose_snapshot
    from bearing_core.domain.bearing import FaultOrders, Geometry
    from bearing_core.domain.strict import validate
    from bearing_core.recordings.waveforms import read_recording

    check_report(report)
    given: dict[str, object] = {"sample_rate": sample_rate, "rpm": rpm, "pulses_per_turn": pulses_per_turn}
    if rpm_range is not None:
        given["rpm_range"] = _split(rpm_range, (2,), f"--rpm-range takes {RANGE}, like 900,1800")
    if fault_orders is not None:
        parts = _split(fault_orders, (4,), f"--fault-orders takes {ORDERS}, like 3.585,5.415,2.357,0.398")
        given["fault_orders"] = dict(zip(FaultOrders.model_fields, parts, strict=True))
    if geometry is not None and "," in geometry:
        parts = _split(geometry, (3, 4), f"--geometry takes {GEOMETRY}, like 8,7.92,34.55")
        given["geometry"] = dict(zip(Geometry.model_fields, parts, strict=False))
    else:
        given["geometry"] = geometry  # a designation, which is refused with directions
    facts = validate(Facts, given, source="options")
    if rpm is None and rpm_range is None and tacho_channel is None:
        raise InputError("the shaft's speed is needed: give --rpm, --rpm-range or --tacho-channel")

    snapshot = read_recording(
        file,
        sample_rate=sample_rate,
        channel=_channel(channel),
        unit=unit,
        encoding=encoding,
        tacho_channel=_channel(tacho_channel),
    )
    bearing, points = facts.bearing(file, snapshot, unit_stated=unit is not None), len(snapshot.main)
    verdict = diagnose_snapshot(snapshot, bearing)
    summary = {name: value for name, value in asdict(verdict).items() if not name.startswith("stack_")}
    summary |= {"points": points, "sample_rate": snapshot.sample_rate}
    if report:
        from bearing_core.extractors.exhibits import exhibit_recording
        from bearing_core.report.page import render_recording

        page = render_recording(exhibit_recording(snapshot, bearing), bearing, verdict, points=points)
        summary["report"] = write_report(report, page)
    if as_json:
        print_json(summary)
        return
    print(f"Verdict: {verdict.fault}. {verdict.reason}")
    if verdict.observation:
        print(f"Observation: {verdict.observation}")
    print(f"Shaft speed: {verdict.describe_speed()}")
    if tacho_channel is not None and verdict.shaft_source != "tacho":
        print(f"Channel {tacho_channel} holds no regular pulses, so it was not used.")
    if len(snapshot.channels) > 1:
        print(f"Axis: {verdict.channel}, of {', '.join(snapshot.channels)}")
    print_table(evidence_rows(verdict.evidence))
    if report:
        print(f"Report: {summary['report']}")


def _split(text: str, counts: Sequence[int], usage: str) -> list[str]:
    parts = [part.strip() for part in text.split(",")]
    if len(parts) not in counts:
        raise InputError(usage)
    return parts


def _channel(text: str | None) -> int | str | None:
    return int(text) if text and text.isdecimal() else text
