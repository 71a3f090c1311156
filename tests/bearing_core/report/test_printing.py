"""What a page holds once it is on paper."""

import io
import re
import unicodedata

import pytest
from pypdf import PdfReader, mult

from bearing_core.operations.cycle import run_cycle
from tests.bearing_core.health.lives import steps
from tests.bearing_core.report.test_page import visit
from tests.exports import Export

AXIS_ENDS = """() => [...document.querySelectorAll(".chart")].map((chart) => {
  const isShown = (tick) => tick.checkVisibility({opacityProperty: true});
  const shown = [...chart.querySelectorAll(".xtick text")].filter(isShown);
  const ticks = shown.map((tick) => (tick.firstElementChild ?? tick).textContent);
  const marks = [...chart.querySelectorAll(".shape-label-text")].map((label) => label.textContent);
  return [chart.ariaLabel, [ticks[0], ticks.at(-1), ...marks.filter((mark) => mark === "alarm")]];
})"""


def top_down(sheet):
    """The text that lies on the paper, in the order of its height."""
    found = []

    def note(text, outer, inner, *_):
        x, y = mult(inner, outer)[4:]
        if 0 <= x < sheet.mediabox.width:
            found.append((-round(y), x, unicodedata.normalize("NFKC", text).strip()))

    sheet.extract_text(visitor_text=note)
    return "\n".join(text for *_, text in sorted(found))


def printed(page):
    """Each sheet's text, and by chart what its part of the text must hold."""
    sheets = [top_down(sheet) for sheet in PdfReader(io.BytesIO(page.pdf(format="A4"))).pages]
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    return sheets, page.evaluate(AXIS_ENDS)


def check_charts(sheets, charts):
    rest = "\n".join(sheets)
    for (title, wanted), (following, _) in zip(charts, [*charts[1:], (None, None)], strict=True):
        _, rest = re.split(f"^{re.escape(title)}$", rest, maxsplit=1, flags=re.MULTILINE)
        own = re.split(f"^{re.escape(following)}$", rest, maxsplit=1, flags=re.MULTILINE)[0] if following else rest
        assert [text for text in wanted if text not in own] == [], title
    assert any("alarm" in wanted for _, wanted in charts)


@pytest.mark.parametrize("width", [960, 1280])
def test_a_machines_page_prints_whole(browser, tmp_path, width):
    export = Export(tmp_path, pump=steps((1, 2000), (4, 6)))
    pages = run_cycle(str(export.folder), str(export.store)).pages
    (path,) = (tmp_path / pages.uri).glob("pump-*.html")
    check_charts(*printed(visit(browser, path, width)))


@pytest.mark.parametrize("width", [960, 1280])
def test_a_report_prints_whole_and_each_bearing_begins_a_sheet(browser, trained, width):
    page = visit(browser, trained.folder / "report.html", width)
    sheets, charts = printed(page)
    check_charts(sheets, charts)
    starts = [sheet.strip().removeprefix("Bearings").strip() for sheet in sheets]
    for name in page.locator(".fleet tbody th").all_inner_texts():
        assert any(start.startswith(name.split()[0]) for start in starts), name
