"""What the README promises of installing."""

import subprocess
import tomllib
from importlib.metadata import requires

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.infra.files import ROOT
from tests.servers import program

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
EXTRAS = {name: list(map(Requirement, lines)) for name, lines in PROJECT["optional-dependencies"].items()}
PINS = {
    canonicalize_name(name): version
    for name, _, version in (line.partition("==") for line in (ROOT / "constraints.txt").read_text().splitlines())
    if version
}


def planned(target):
    """What `make` would run in a new clone."""
    return subprocess.check_output([program("make"), "--dry-run", "--always-make", target], cwd=ROOT, text=True)


def test_the_demo_installs_without_the_tools_of_developers():
    assert "pip install" in planned("demo")
    assert "[dev]" not in planned("demo")
    assert "[dev]" in planned("test")


def test_a_mac_is_asked_for_nothing_of_cuda():
    mac = {"sys_platform": "darwin", "platform_system": "Darwin", "platform_machine": "arm64"}
    wanted = [*map(Requirement, PROJECT["dependencies"]), *EXTRAS["dev"]]
    assert [each for each in wanted if "cuda" in each.name and (not each.marker or each.marker.evaluate(mac))] == []


def test_the_pins_meet_the_gpu_extra_and_what_its_version_of_cuda_asks_for():
    pytest.importorskip("numba_cuda")
    ((extra,),) = (each.extras for each in EXTRAS["gpu"] if each.name == "numba-cuda")
    brought = [each for each in map(Requirement, requires("numba-cuda")) if each.marker]
    wanted = [*EXTRAS["gpu"], *(each for each in brought if each.marker.evaluate({"extra": extra}))]
    pinned = [(each, PINS[name]) for each in wanted if (name := canonicalize_name(each.name)) in PINS]
    assert {"numba-cuda", "numpy", "cuda-bindings"} <= {each.name for each, _ in pinned}
    assert [(each, version) for each, version in pinned if version not in each.specifier] == []
