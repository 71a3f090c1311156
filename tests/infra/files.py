"""The deployment files, parsed."""

import re
from pathlib import Path

import yaml

ROOT = Path(__file__).parents[2]
INFRA = ROOT / "infra"
SECRET_NAME = re.compile("PASSWORD|SECRET|KEY|TOKEN|AUTH")


def read_yaml(path):
    return yaml.safe_load(path.read_text())


def instructions(keyword):
    """The arguments of each of the Dockerfile's instructions of one kind, in order."""
    lines = (INFRA / "Dockerfile").read_text().replace("\\\n", " ").splitlines()
    return [line.split()[1:] for line in lines if line.startswith(f"{keyword} ")]


def image_environment():
    return dict(pair.split("=", 1) for pairs in instructions("ENV") for pair in pairs)
