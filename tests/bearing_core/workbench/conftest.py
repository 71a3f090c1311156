import pytest

from bearing_core.extractors.catalogue import FEATURES
from bearing_core.rul.kinds import NETWORKS
from tests.harness import describe, write_snapshot


@pytest.fixture(autouse=True)
def own_registries(monkeypatch):
    for registry in (FEATURES, NETWORKS):
        monkeypatch.setattr(registry, "_entries", dict(registry._entries))


@pytest.fixture
def data(tmp_path):
    """Three snapshots of a pump, and two longer ones of a fan."""
    for name, count, points in (("pump", 3, 4096), ("fan", 2, 9300)):
        for number in range(1, count + 1):
            write_snapshot(tmp_path / f"data/{name}/{number}.npy", severity=number - 1, seed=number, points=points)
    return describe(tmp_path / "data", [{"id": name, "files": f"{name}/*.npy"} for name in ("pump", "fan")])
