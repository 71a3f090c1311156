"""Train the network of one job."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from bearing_core.domain.life import History
from bearing_core.learning.training import train
from bearing_core.rul.features import feature_units
from bearing_core.rul.kinds import kind_of
from bearing_core.rul.monotonicity import select_features
from bearing_core.rul.network import Network
from bearing_core.rul.plan import NetworkJob
from bearing_core.rul.settings import RulSettings
from bearing_core.rul.timeline import timelines

BATCH = 64


def train_network(job: NetworkJob, histories: Sequence[History], settings: RulSettings) -> Network:
    """Select features, scale them and train, all on `job.bearings` alone."""
    settings = settings.model_copy(update={"cell": job.cell, "denoise": job.denoise})
    found = timelines((h for h in histories if h.life.bearing.id in job.bearings), settings)
    kind, lives = kind_of(settings), [found[name] for name in job.bearings]
    features = select_features(kind.rank(lives), at_least=settings.features)
    features = tuple(dict.fromkeys([*features, *lives[0].life.extra_columns]))
    units = feature_units(lives, features)

    examples = [kind.examples(life, kind.read(life, features, units)) for life in lives]
    windows, *targets = map(np.concatenate, zip(*examples, strict=True))
    network = Network(job.name, settings, features, *kind.scaling(windows), (), units)
    fit = partial(
        train,
        partial(kind.module, windows.shape[-1], len(lives)),
        None,
        [network.scaled(windows), *targets],
        steps=settings.steps,
        batch_size=BATCH,
        learning_rate=settings.learning_rate,
        anneal=kind.anneals,
    )
    seeds = np.random.SeedSequence(job.seed).generate_state(settings.seeds).tolist()
    return replace(network, weights=tuple(fit(seed=seed) for seed in seeds))
