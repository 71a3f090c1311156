"""Running a trained network, which needs torch but not Lightning."""

import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import TypeVar

import numpy as np
import torch
from torch import nn

from bearing_core.domain.errors import Damaged

Weights = dict[str, np.ndarray]
Module = TypeVar("Module", bound=nn.Module)

# Torch's random state and thread count belong to the process, so its threads take turns.
_TURN = threading.RLock()


class Learner(nn.Module):
    """A module that knows its own loss, which may then depend on its weights."""

    def loss(self, inputs: torch.Tensor, *targets: torch.Tensor) -> torch.Tensor:
        raise NotImplementedError


def restore(build: Callable[[], Module], weights: Mapping[str, np.ndarray]) -> Module:
    """The module that `train` fitted: on the CPU, in evaluation mode, with no gradients."""
    with _TURN, torch.random.fork_rng(devices=[]):
        module = build()
    try:
        module.load_state_dict({name: torch.tensor(value) for name, value in weights.items()})
    except RuntimeError as error:
        raise Damaged("a stored network's weights do not fit its layers") from error
    return module.eval().requires_grad_(False)


@contextmanager
def isolated() -> Iterator[None]:
    """Have torch to this thread alone, on one core, so that sums keep their order."""
    with _TURN:
        threads = torch.get_num_threads()
        torch.set_num_threads(1)
        try:
            yield
        finally:
            torch.set_num_threads(threads)
