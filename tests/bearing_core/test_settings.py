import re
from pathlib import Path

import pytest

from bearing_core import InputError
from bearing_core.retraining.grid import settings_toml
from bearing_core.settings import Settings, flatten, load_settings


def test_overrides_beat_the_file_which_beats_the_preset(tmp_path):
    (tmp_path / "c.toml").write_text("\ufeffseed = 3\r\n[diagnosis]\r\nrepeats = 7\r\n[rul]\r\ncell = 'rnn'", "utf-8")
    settings = load_settings(preset="paper", config=str(tmp_path / "c.toml"), overrides=["rul.cell = lstm"])
    assert (settings.seed, settings.diagnosis.repeats, settings.rul.cell) == (3, 7, "lstm")
    assert settings.rul.network == "paper"


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("eemd.trails=5", "did you mean 'trials'"),
        ("emd.trials=5", "did you mean 'eemd'"),
        ("eemd.trials=0", "eemd.trials: .* 1"),
        ("rul.cell=tcn", "'bilstm'"),
        ("eemd.noise=nan", "finite"),
        ("seed.x=1", "seed"),
        ("eemd=3", "eemd"),
        ("seed", "section.key=value"),
    ],
)
def test_a_wrong_setting_is_named(override, message):
    with pytest.raises(InputError, match=message):
        load_settings(overrides=[override])


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_written_settings_read_back_the_same(tmp_path, preset):
    (tmp_path / "best.toml").write_bytes(settings_toml(load_settings(preset=preset)))
    assert load_settings(config=str(tmp_path / "best.toml")) == load_settings(preset=preset)


def test_the_manual_lists_every_setting():
    page = (Path(__file__).parents[2] / "docs/settings.md").read_text("utf-8")
    assert set(re.findall(r"^\| `([\w.]+)` \|", page, re.MULTILINE)) == set(flatten(Settings().model_dump()))
