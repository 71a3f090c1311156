"""`make public-model`: fit the remaining-life model that ships in the package, on every failed public life."""

import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path

from bearing_core.domain.life import History
from bearing_core.health.assess import assess
from bearing_core.health.settings import HealthSettings
from bearing_core.rul.public import FILE, PublicModel, fit_public
from benchmarks.accuracy.lives import Labelled, labelled_lives

Assessed = tuple[Labelled, History]


def failed_lives(data: Path) -> list[Assessed]:
    return [(each, assess(each.life, HealthSettings(), seed=0)) for each in labelled_lives(data) if each.failed]


def fit(lives: Iterable[Assessed]) -> PublicModel:
    """It learns from the episodes that the product finds, and never from the labelled onsets."""
    rigs = defaultdict(list)
    for labelled, history in lives:
        rigs[labelled.rig].append(history)
    return fit_public(rigs)


def write(model: PublicModel) -> None:
    rounded = json.loads(json.dumps(asdict(model)), parse_float=lambda text: round(float(text), 5))
    FILE.write_text(json.dumps(rounded) + "\n")


def main(data: Path) -> None:
    lives = failed_lives(data)
    write(fit(lives))
    print(f"Fitted on {len(lives)} lives, and wrote {FILE}")
