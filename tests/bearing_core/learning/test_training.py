import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from torch import nn

from bearing_core.domain.errors import BearingError, Damaged, InputError
from bearing_core.learning.networks import restore
from bearing_core.learning.training import train, wants_gpu

INPUTS = np.random.default_rng(0).normal(size=(64, 3))
TARGETS = INPUTS @ np.array([[1.0], [-2.0], [0.5]]) + 0.3


def line():
    return nn.Linear(3, 1)


def with_dropout():
    return nn.Sequential(nn.Linear(3, 8), nn.Dropout(0.5), nn.Linear(8, 1))


def fit(build=with_dropout, *, seed=0, steps=20, loss=nn.functional.mse_loss):
    return train(build, loss, [INPUTS, TARGETS], steps=steps, batch_size=16, learning_rate=0.05, seed=seed)


def same(first, second):
    return all(np.array_equal(first[name], second[name]) for name in first)


def test_finds_the_least_squares_line():
    module = restore(line, fit(line, steps=200))
    assert module(torch.tensor(INPUTS, dtype=torch.float32)).numpy() == pytest.approx(TARGETS, abs=0.01)


def test_weights_depend_on_the_seed_alone_even_in_threads():
    serial = [fit(seed=seed) for seed in range(3)]
    with ThreadPoolExecutor(3) as pool:
        threaded = list(pool.map(lambda seed: fit(seed=seed), range(3)))
    assert all(map(same, serial, threaded))
    assert not same(serial[0], serial[1])


def test_leaves_the_process_as_it_was():
    handlers = []

    def loss(output, target):
        handlers.append(signal.getsignal(signal.SIGTERM))
        return nn.functional.mse_loss(output, target)

    state, threads = torch.get_rng_state(), torch.get_num_threads()
    restore(with_dropout, fit(loss=loss, steps=7))
    assert handlers == [signal.getsignal(signal.SIGTERM)] * 7
    assert torch.equal(state, torch.get_rng_state())
    assert torch.get_num_threads() == threads


def test_prints_and_writes_nothing_even_inside_a_slurm_job(tmp_path):
    script = """
import os, numpy, torch
os.environ.update(SLURM_NTASKS="4", SLURM_JOB_NAME="job")
from bearing_core.learning.training import train
train(lambda: torch.nn.Linear(1, 1), torch.nn.MSELoss(), [numpy.ones((4, 1))] * 2,
      steps=2, batch_size=2, learning_rate=0.1, seed=0)
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert not list(tmp_path.iterdir())


def test_divergence_is_an_error():
    with pytest.raises(BearingError, match="diverged"):
        fit(loss=lambda output, target: output.sum() * torch.nan)


def test_weights_of_another_network_are_refused():
    with pytest.raises(Damaged):
        restore(line, fit())


def test_a_gpu_is_taken_only_where_it_is_asked_for(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    assert not wants_gpu()
    monkeypatch.setenv("BEARING_TRAINING_DEVICE", "cuda")
    assert wants_gpu()
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(InputError, match="sees no GPU"):
        fit()
