"""The names that the manual shows, now or in a release, import."""

import re
from pathlib import Path
from pkgutil import resolve_name

import pytest

ROOT = Path(__file__).parents[1]
PAGES = "\n".join(page.read_text("utf-8") for page in (ROOT / "README.md", *ROOT.glob("docs/**/*.md")))
RELEASED = ("bearing_core.health.assess.assess", "bearing_core.diagnosis.evidence.measure_evidence")


@pytest.mark.parametrize("name", sorted({*re.findall(r"bearing_core(?:\.\w+)+", PAGES), *RELEASED}))
def test_a_name_imports(name):
    assert resolve_name(name)


def test_every_source_file_that_is_named_exists():
    named = set(re.findall(r"`((?:\w+/)+\w+\.py)`", PAGES))
    assert named
    assert [path for path in named if not any((top / path).exists() for top in (ROOT, ROOT / "bearing_core"))] == []
