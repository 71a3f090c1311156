import json
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from bearing_cli.main import app
from bearing_core import InputError, diagnose
from tests.bearing_core.diagnosis.builders import ORDERS, RATE, swept

FAULT_ORDERS = ("--fault-orders", ",".join(map(str, ORDERS.values())))


def run(*arguments):
    return CliRunner().invoke(app, ["diagnose", *map(str, arguments)], catch_exceptions=False).stdout


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    """A run-up with an outer-race fault on the second axis, with its times and a tachometer."""
    signal, turns = swept(ORDERS["bpfo"], "up")
    quiet = np.random.default_rng(1).normal(0, 0.3, len(signal))
    columns = {"Time (s)": np.arange(len(signal)) / RATE, "X": quiet, "Y": signal, "key": 5.0 * (2 * turns % 1 < 0.2)}
    path = tmp_path_factory.mktemp("diagnose") / "run-up.csv"
    pd.DataFrame(columns).to_csv(path, index=False)
    return path


def test_the_command_and_the_function_agree(recording):
    found = json.loads(run(recording, *FAULT_ORDERS, "--tacho-channel", "key", "--pulses-per-turn", 2, "--json"))
    table = pd.read_csv(recording).astype(np.float32)
    verdict = diagnose(table[["X", "Y"]], sample_rate=RATE, fault_orders=ORDERS, tacho=table["key"], pulses_per_turn=2)
    assert (found["fault"], found["shaft_source"], found["channel"]) == ("outer", "tacho", "Y")
    assert (found.pop("points"), found.pop("sample_rate")) == (3 * RATE, pytest.approx(RATE))
    assert found.pop("evidence")["outer"] == pytest.approx(verdict.evidence["outer"], rel=1e-3)
    for name in ("shaft_hz", "impact_order"):
        assert found.pop(name) == pytest.approx(getattr(verdict, name), rel=1e-3)
    assert found.items() <= asdict(verdict).items()


@pytest.mark.parametrize("orders", [FAULT_ORDERS, ()])
def test_the_text_and_the_page_say_where_the_speed_came_from(recording, tmp_path, orders):
    text = run(recording, *orders, "--channel", "Y", "--rpm-range", "1200,2400", "--report", tmp_path / "one.html")
    for shown in (text, (tmp_path / "one.html").read_text()):
        assert "from the spectrum" in shown
        assert ("outer race lines" if orders else "Bearing damage is probable") in shown


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--rpm", "1740", "--geometry", "6205"], "--fault-orders"),
        (["--rpm", "1740", "--geometry", "9,8"], "--geometry takes"),
        (["--rpm", "1740", "--fault-orders", "3.5,5.4"], "--fault-orders takes"),
        (["--rpm-range", "900"], "--rpm-range takes"),
        (["--rpm-range", "fast,slow"], "rpm_range"),
        ([], "--rpm, --rpm-range or --tacho-channel"),
    ],
)
def test_wrong_options_are_explained(recording, options, message):
    with pytest.raises(InputError, match=message):
        run(recording, *options)
