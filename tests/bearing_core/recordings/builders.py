"""Small recordings and descriptions for the tests."""

import io
import zipfile
from datetime import datetime, timedelta

import numpy as np
import pytest
from nptdms import ChannelObject, RootObject, TdmsWriter

from bearing_core.domain.bearing import Sensor
from bearing_core.recordings.discovery import Undescribed, open_dataset
from bearing_core.recordings.waveforms import read_waveform

SIGNAL = np.random.default_rng(0).normal(0, 0.5, (2, 600)).round(4).astype(np.float32)
DEFAULTS = "sample_rate = 1000\ninterval_seconds = 60\n"
PUMP = '[[bearing]]\nid = "pump"\nfiles = "pump/*.csv"\n'


def rows(pattern="{x},{y}\n", signal=SIGNAL):
    """One line a point, with the channels as x and y, a counter as i and seconds as t."""
    return "".join(
        pattern.format(i=index, t=f"{index / 1000:.3f}", x=f"{x:.4f}", y=f"{y:.4f}")
        for index, (x, y) in enumerate(signal.T)
    )


def read(content, *channels, name="1.csv", **sensor):
    content = content.encode() if isinstance(content, str) else content
    return read_waveform(content, name, Sensor(1000, channels or (None,), **sensor))


def saved(save):
    """The bytes that `save` writes to a file."""
    stream = io.BytesIO()
    save(stream)
    return stream.getvalue()


def put(folder, names, content=""):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content, encoding="utf-8")


def described(folder, description):
    put(folder, ["dataset.toml"], description)
    return open_dataset(folder)


def clock(dataset, bearing="pump"):
    return [(file.snapshot, file.age_seconds) for file in dataset.files[bearing]]


def draft(folder, **options):
    with pytest.raises(Undescribed) as caught:
        open_dataset(folder, **options)
    return caught.value.template


def workbook(**sheets):
    """An .xlsx file. A datetime is stored as Excel does, as days in a date's format."""
    main = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
    links = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"

    def cell(value, place):
        if isinstance(value, datetime):
            return f'<c r="{place}" s="1"><v>{(value - datetime(1899, 12, 30)) / timedelta(days=1)}</v></c>'
        if isinstance(value, str):
            return f'<c r="{place}" t="inlineStr"><is><t>{value}</t></is></c>'
        return "" if value is None else f'<c r="{place}"><v>{value}</v></c>'

    def sheet(lines):
        numbered = lines.items() if isinstance(lines, dict) else enumerate(lines, 1)
        return "".join(
            f'<row r="{n}">{"".join(cell(x, f"{chr(65 + at)}{n}") for at, x in enumerate(row))}</row>'
            for n, row in numbered
        )

    def related(targets):
        each = (
            f'<Relationship Id="r{n}" Type="{links}/{kind}" Target="{to}"/>' for n, (kind, to) in enumerate(targets)
        )
        space = "http://schemas.openxmlformats.org/package/2006/relationships"
        return f'<Relationships xmlns="{space}">{"".join(each)}</Relationships>'

    names = "".join(f'<sheet name="{name}" sheetId="{n + 1}" r:id="r{n}"/>' for n, name in enumerate(sheets))
    parts = {
        "_rels/.rels": related([("officeDocument", "xl/workbook.xml")]),
        "xl/workbook.xml": f'<workbook xmlns="{main}" xmlns:r="{links}"><sheets>{names}</sheets></workbook>',
        "xl/_rels/workbook.xml.rels": related(("worksheet", f"worksheets/{n}.xml") for n in range(len(sheets))),
        "xl/styles.xml": '<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="22"/></cellXfs></styleSheet>',
    }
    for n, lines in enumerate(sheets.values()):
        parts[f"xl/worksheets/{n}.xml"] = f'<worksheet xmlns="{main}"><sheetData>{sheet(lines)}</sheetData></worksheet>'
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return stream.getvalue()


def tdms(channels, start="2024-03-01T08:00:00", **properties):
    """A TDMS file at 1,000 Hz. Each channel is its values and its unit."""
    facts = {"wf_increment": 0.001, "wf_start_time": np.datetime64(start, "us")}
    objects = [ChannelObject("pump", name, x, facts | {"unit_string": unit}) for name, (x, unit) in channels.items()]
    stream = io.BytesIO()
    with TdmsWriter(stream) as writer:
        writer.write_segment([RootObject(properties), *objects])
    return stream.getvalue()
