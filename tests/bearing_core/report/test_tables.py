import io

import pandas as pd

from bearing_core.report.comparison import compare_runs, describe_settings
from bearing_core.report.formats import as_csv, as_latex, as_markdown
from bearing_core.report.papers import paper_tables
from bearing_core.settings import load_settings

ROWS = [{"Bearing": "=a_1|<b>\n50%", "RMSE": "-0.5"}, {"Bearing": "[\\x]", "RMSE": "–"}]


def summary(*overrides, preset="default", protocol="split"):
    errors = {"rmse": 0.25, "mae": 0.125, "bearings": {"b": {"rmse": 0.25, "mae": 0.125}}}
    rul = errors | {"protocol": protocol, "comparison": {"RNN": errors}, "baselines": {"constant": errors}}
    settings = load_settings(preset=preset, overrides=overrides).model_dump(mode="json")
    facts = {"run_id": "id", "dataset": "rig", "simulated": False, "versions": {}, "out_of_fold": {}}
    return facts | {"settings": settings, "rul": rul, "diagnosis": None}


def test_a_name_stays_text_in_every_format():
    table = pd.read_csv(io.StringIO(as_csv(ROWS, "")))
    assert (table["Bearing"][0], table["RMSE"].dropna().tolist()) == ("'=a_1|<b>\n50%", [-0.5])
    assert as_markdown(ROWS, "").splitlines()[2] == r"| =a_1\|\<b\> 50% | -0.5 |"
    assert as_latex(ROWS, "").splitlines()[4:6] == [
        r"=a\_1$|$$<$b$>$ 50\% & -0.5 \\",
        r"{[}\textbackslash{}x] & -- \\",
    ]


def test_a_comparison_says_what_differs_and_when_scores_are_unlike():
    alike = compare_runs([summary(), summary("rul.cell=gru")])
    assert (alike["settings"], alike["notes"]) == ({"rul.cell": ["bilstm", "gru"]}, [])
    (note,) = compare_runs([summary(), summary("health.rise=1.5", protocol="leave_one_out")])["notes"]
    assert "protocols; onsets" in note


def test_settings_are_told_from_the_nearest_preset():
    assert describe_settings(summary("rul.denoise=false", preset="paper")["settings"]) == "paper; rul.denoise=false"


def test_the_papers_own_figures_stand_only_beside_its_own_data():
    ours, beside = (paper_tables(summary(), beside_papers=each)["paper-a"]["rows"] for each in (False, True))
    assert [list(row.values()) for row in ours] == [[name, *["0.250", "0.125"] * 2] for name in ("b", "Mean")]
    assert list(beside[-1].values()) == ["Mean in the paper", "0.399", "0.404", "–", "–"]
