import re
import tomllib

from flows.cluster import LOCAL_CONFIG
from tasks.environment import PRIVATE
from tests.infra.files import ROOT, SECRET_NAME, image_environment, instructions


def test_the_image_runs_as_a_numbered_user_who_is_not_root():
    user, group = instructions("USER")[-1][0].split(":")
    assert int(user) > 0
    assert int(group) > 0


def test_the_base_image_is_pinned():
    assert re.match(r"python:\d+\.\d+\.\d+-", instructions("FROM")[0][0])


def test_the_image_has_the_privacy_switches_of_the_command():
    assert PRIVATE.items() <= image_environment().items()


def test_the_image_sets_threads_and_malloc_as_the_local_cluster_does():
    local = {name: str(value) for name, value in LOCAL_CONFIG["distributed.nanny.pre-spawn-environ"].items()}
    assert local.items() <= image_environment().items()


def test_the_image_holds_no_secret():
    names = [*image_environment(), *(words[0] for words in instructions("ARG"))]
    assert not list(filter(SECRET_NAME.search, names))


def test_every_install_is_constrained():
    commands = [command for words in instructions("RUN") for command in " ".join(words).split("&&")]
    installs = [command for command in commands if "pip install" in command]
    assert installs
    assert all("--constraint constraints.txt" in command for command in installs)


def test_the_build_context_is_the_package_and_nothing_else():
    rules = [line for line in (ROOT / ".dockerignore").read_text().splitlines() if not line.startswith("#")]
    packages = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]["find"]["include"]
    needed = {"README.md", "constraints.txt", "pyproject.toml", *(package.rstrip("*") for package in packages)}
    assert rules[0] == "*"
    assert {rule[1:] for rule in rules if rule.startswith("!")} == needed
