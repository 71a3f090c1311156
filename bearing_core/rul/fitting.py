"""Train the network of one job."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from torch.nn import functional

from bearing_core.domain.life import History
from bearing_core.learning.training import train
from bearing_core.rul.inputs import TREND_INPUTS, feature_table, windows
from bearing_core.rul.layers import builder
from bearing_core.rul.monotonicity import rank_features, select_features
from bearing_core.rul.network import Network, network_series
from bearing_core.rul.plan import NetworkJob
from bearing_core.rul.settings import RulSettings
from bearing_core.rul.timeline import evenly, timelines

WINDOWS_A_LIFE = 512
BATCH = 64
TREND_JITTER, FEATURE_JITTER = 1.0, 7.0
"""In standard deviations, for one life. Features differ more between bearings than along a life."""


def train_network(job: NetworkJob, histories: Sequence[History], settings: RulSettings) -> Network:
    """Select features, scale them and train, all on `job.bearings` alone."""
    settings = settings.model_copy(update={"cell": job.cell, "denoise": job.denoise})
    found = timelines((h for h in histories if h.life.bearing.id in job.bearings), settings)
    lives = [found[name] for name in job.bearings]
    ranking = rank_features([feature_table(life, denoise=job.denoise) for life in lives])
    features = select_features(ranking, at_least=settings.features)

    examples, labels = [], []
    for life in lives:
        series, rows = network_series(life, features, settings)
        ends = evenly(np.flatnonzero(life.true_fraction[rows] >= 0), WINDOWS_A_LIFE)
        examples.append(windows(series, ends, settings.window))
        labels.append(life.true_fraction[rows[ends]])
    inputs, fractions = np.concatenate(examples), np.concatenate(labels)

    paper = settings.network == "paper"
    offset = inputs.min(axis=(0, 1)) if paper else inputs.mean(axis=(0, 1))
    scale = np.ptp(inputs, axis=(0, 1)) if paper else np.maximum(inputs.std(axis=(0, 1)), 0.1)
    network = Network(job.name, settings, features, offset, np.where(scale > 0, scale, 1), ())
    inputs = network.scaled(inputs)

    weights = []
    for seed in np.random.SeedSequence(job.seed).generate_state(settings.seeds).tolist():
        weights.append(
            train(
                builder(settings, len(scale)),
                functional.mse_loss if paper else functional.binary_cross_entropy_with_logits,
                [inputs if paper else _jittered(inputs, len(lives), seed), fractions],
                steps=settings.steps,
                batch_size=BATCH,
                learning_rate=settings.learning_rate,
                seed=seed,
            )
        )
    return replace(network, weights=tuple(weights))


def _jittered(inputs: np.ndarray, lives: int, seed: int) -> np.ndarray:
    """Shift each window's inputs at random, so that the network cannot tell its few lives apart by them.

    Like a ridge, the shift fades as lives are added.
    """
    count, _, width = inputs.shape
    jitter = np.where(np.arange(width) < TREND_INPUTS, TREND_JITTER, FEATURE_JITTER) / np.sqrt(lives)
    return inputs + np.random.default_rng(seed).normal(0, jitter, (count, 1, width))
