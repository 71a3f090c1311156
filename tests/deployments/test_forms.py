import pytest

from bearing_core.domain.errors import InputError
from deployments.forms import with_saved
from flows.grid import search_grid
from flows.parameters import FOLDER, located


def test_each_setting_keeps_the_newer_of_its_saved_and_its_given_value():
    before = {"rul": {"hidden": 8, "steps": 10, "gone": 1}, "workers": None}
    saved = {"rul": {"hidden": 16, "steps": 20, "gone": 2}, "workers": 3}
    given = {"rul": {"hidden": 8, "steps": 30, "new": 4}, "workers": None}
    assert with_saved(given, before, saved) == {"rul": {"hidden": 16, "steps": 30, "new": 4}, "workers": 3}


def test_only_a_relative_path_starts_at_the_services_folder(monkeypatch):
    monkeypatch.setenv(FOLDER, "/plant")
    monkeypatch.setenv("HOME", "/home/analyst")
    places = [located(each) for each in ("a/../b", "/c", "~/d", "s3://e/f/")]
    assert places == ["/plant/b", "/c", "/home/analyst/d", "s3://e/f"]


def test_a_grid_takes_typed_values_together_with_those_of_a_relative_file(tmp_path, monkeypatch):
    monkeypatch.setenv(FOLDER, str(tmp_path))
    (tmp_path / "grid.toml").write_text(f"seed = {list(range(101))}")
    with pytest.raises(InputError, match="10,100 points"):
        search_grid.fn("data", "store", "grid.toml", values=f"rul.steps = {list(range(1, 101))}")
