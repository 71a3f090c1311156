"""The command that names the fault in one recording."""

from dataclasses import asdict
from typing import Annotated

from typer import Argument, Option

from bearing_cli.options import Json, Report
from bearing_cli.output import check_report, print_json, print_table, write_report
from bearing_core.domain.errors import InputError
from bearing_core.report.wording import evidence_rows

GEOMETRY = "BALLS,BALL_MM,PITCH_MM[,ANGLE]"


def diagnose(
    file: Annotated[str, Argument(help="One recording.", metavar="FILE")],
    sample_rate: Annotated[float, Option(metavar="HZ", help="Samples a second.")],
    rpm: Annotated[float, Option(metavar="N", help="The shaft's speed.")],
    geometry: Annotated[str, Option(metavar=GEOMETRY, help="Count, diameters, and the contact angle in degrees.")],
    channel: Annotated[
        str | None, Option(metavar="C", help="A column number from 0, a column name or a MAT variable.")
    ] = None,
    report: Report = None,
    as_json: Json = False,
) -> None:
    """Name the fault in one recording from its envelope spectrum. Needs no model."""
    from bearing_core import filesystem
    from bearing_core.diagnosis.verdict import judge_recording
    from bearing_core.domain.bearing import Bearing, Geometry, Sensor
    from bearing_core.domain.strict import validate
    from bearing_core.extractors.envelope import measure_evidence
    from bearing_core.recordings.limits import read_whole
    from bearing_core.recordings.waveforms import read_waveform

    check_report(report)
    if not (1 <= sample_rate <= 1e9 and 0.01 <= rpm <= 1e7):
        raise InputError("--sample-rate must be from 1 to 1e9 Hz, and --rpm from 0.01 to 1e7")
    parts = geometry.split(",")
    if len(parts) not in (3, 4):
        raise InputError(f"--geometry takes {GEOMETRY}, like 8,7.92,34.55")
    shape = validate(Geometry, dict(zip(Geometry.model_fields, parts, strict=False)), source="--geometry")
    sensor = Sensor(sample_rate, (int(channel) if channel and channel.isdecimal() else channel,))
    signal = read_waveform(read_whole(filesystem.absolute(file), file), file, sensor)[0]
    verdict = judge_recording(measure_evidence(signal, sample_rate=sample_rate, rpm=rpm, geometry=shape))
    summary = {name: value for name, value in asdict(verdict).items() if not name.startswith("stack_")}
    if report:
        from bearing_core.domain.snapshot import Snapshot
        from bearing_core.extractors.exhibits import exhibit_recording
        from bearing_core.report.page import render_recording

        bearing = Bearing(file, file, rpm=rpm, geometry=shape, sensor=sensor)
        exhibit = exhibit_recording(Snapshot({"main": signal}, sample_rate), bearing)
        summary["report"] = write_report(report, render_recording(exhibit, bearing, verdict, points=len(signal)))
    if as_json:
        print_json(summary)
        return
    print(f"Verdict: {verdict.fault}. {verdict.reason}\nShaft speed: {verdict.shaft_hz:.2f} Hz")
    print_table(evidence_rows(verdict.evidence))
    if report:
        print(f"Report: {summary['report']}")
