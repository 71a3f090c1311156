import shutil

import pytest

from bearing_core import load_model, open_dataset
from bearing_core.domain.durations import duration
from bearing_core.monitoring.findings import Findings, with_exhibits
from bearing_core.monitoring.prediction import judge_fleet, plan_for
from bearing_core.recordings.dataset import DataFacts
from bearing_core.report import papers
from bearing_core.report.page import render_report
from bearing_core.report.scores import comparison_rows
from flows.artifacts import code_span
from tests.harness import LIVES, MARKUP_NAME, RATE, bearing


def visit(browser, path, width=1200):
    """The page with every chart drawn, once it is known to have made no error, dialog or request."""
    page, trouble = browser.new_page(viewport={"width": width, "height": 800}), []
    page.on("console", lambda message: message.type == "error" and trouble.append(message.text))
    page.on("request", lambda request: request.url.startswith(path.parent.as_uri()) or trouble.append(request.url))
    for event in ("pageerror", "dialog"):
        page.on(event, lambda problem: trouble.append(problem))
    page.goto(path.as_uri())
    page.wait_for_selector(".chart")
    page.locator(".chart:not(.js-plotly-plot)").last.wait_for(state="detached")
    assert trouble == []
    return page


@pytest.mark.parametrize("width", [1200, 380])
def test_a_runs_report_is_whole_offline_and_shows_names_as_text(browser, trained, width):
    page = visit(browser, trained.folder / "report.html", width)
    assert page.locator("h2").all_inner_texts() == ["Fleet", "Bearings", "Scores", "Method", "Record"]
    assert sorted(page.locator(".fleet tbody th").all_inner_texts()) == sorted(life[0] for life in LIVES)
    held_out = page.locator("article", has_text=MARKUP_NAME).locator("figcaption").all_inner_texts()
    assert {"Health", "Time left", "Life left in the episode", "Envelope spectrum"} <= set(held_out)
    assert page.locator(".xtitle").count() == page.locator(".ytitle").count() == page.locator(".chart").count()
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert "Paper B reports" not in page.inner_text("main")


def test_predict_and_diagnose_write_their_parts(browser, store, fleet, tmp_path):
    bearing("predict", fleet, "--store", store, "--report", tmp_path / "fleet.html")
    assert visit(browser, tmp_path / "fleet.html").locator("h2").all_inner_texts() == ["Fleet", "Bearings", "Record"]
    facts = ("--sample-rate", RATE, "--rpm", 2100, "--geometry", "8,7.92,34.55")
    bearing("diagnose", fleet / "0/44.npy", *facts, "--report", tmp_path / "one.html")
    assert visit(browser, tmp_path / "one.html").inner_text("h1") == "Diagnosis: outer"


def test_the_papers_figures_stand_only_beside_the_whole_real_set():
    ours = {"rmse": 0.3, "mae": 0.2}
    comparison = {method: {**ours, "bearings": {"Bearing1_3": ours}} for method in papers.METHODS}
    scores = {"bearings": {"Bearing1_3": ours}, "comparison": comparison}
    assert comparison_rows(scores, beside_paper=True)[0]["EEMD-BiLSTM"] == "0.300 / 0.200 (paper: 0.086 / 0.134)"
    assert "paper" not in str(comparison_rows(scores, beside_paper=False))


def test_durations_and_code_spans():
    assert [duration(seconds) for seconds in (5, 150, 7200 * 6, 86400 * 30)] == ["5 s", "2.5 min", "12 h", "30 days"]
    assert code_span("a`b\n# c") == "`` a`b # c ``"


def test_a_report_is_drawn_with_the_recordings_gone(store, fleet, tmp_path):
    data = shutil.copytree(fleet, tmp_path / "data")
    dataset, predictor = open_dataset(data), load_model(store)
    model = predictor.model_for(dataset)
    plans = plan_for(predictor.store, model, dataset)

    def page():
        outlooks = judge_fleet(predictor.store, model, plans, workers=1)
        findings = Findings(DataFacts.of(dataset), model, outlooks, stages={"health": "done"})
        return render_report(with_exhibits(findings, predictor.store, plans)).decode()

    before = page()
    shutil.rmtree(data)
    assert page() == before
    assert before.count("<figcaption>Envelope spectrum") == len(LIVES)
    assert "the three that Kρ keeps" in before
