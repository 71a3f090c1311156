import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

from tests.harness import Process, options

ROOT = Path(__file__).parents[2]


def test_the_demo_runs_from_a_wheel_beside_a_users_own_tasks_and_flows(tmp_path):
    source = shutil.copytree(
        ROOT, tmp_path / "source", ignore=shutil.ignore_patterns(".*", "build", "bearing-*", "*.egg-info")
    )
    pip = (sys.executable, "-m", "pip", "--quiet")
    subprocess.run([*pip, "wheel", "--no-deps", "--no-build-isolation", "-w", tmp_path, source], check=True)
    # A new environment that borrows this one's dependencies, but not its link to the checkout.
    venv = tmp_path / "venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    subprocess.run([*pip, "--python", venv, "install", "--no-deps", *tmp_path.glob("*.whl")], check=True)
    (next(venv.glob("lib/*/site-packages")) / "borrowed.pth").write_text(sysconfig.get_path("purelib"))

    home = tmp_path / "home"
    for name in ("tasks.py", "flows/__init__.py", "deployments/__init__.py"):
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text("raise SystemExit('this is the code of a user')")
    with Process(venv / "bin/bearing", "demo", "--json", *options(), cwd=home) as demo:
        summary = demo.json()
    assert (len(summary["bearings"]), summary["simulated"]) == (23, True)
    assert set(summary["stages"].values()) == {"done"}
    assert Path(summary["report"]).is_relative_to(home / "bearing-store")
