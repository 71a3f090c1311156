"""Train a small network with Lightning: seeded, silent and reproducible bit for bit."""

import logging
import os
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager

import numpy as np
import torch
from lightning.pytorch import LightningModule, Trainer
from lightning.pytorch.plugins.environments import LightningEnvironment
from lightning.pytorch.utilities.types import OptimizerLRScheduler
from torch import nn

from bearing_core.domain.errors import BearingError, InputError
from bearing_core.learning.networks import Learner, Weights, isolated


def train(
    build: Callable[[], nn.Module],
    loss: Callable[..., torch.Tensor] | None,
    tensors: Sequence[np.ndarray],
    *,
    steps: int,
    batch_size: int,
    learning_rate: float,
    weight_decay: float = 0.0,
    anneal: bool = False,
    seed: int,
) -> Weights:
    """Fit `build()` with AdamW on `steps` shuffled batches, and return its weights.

    `tensors` are arrays with one row an example, the network's input first. Each step minimises
    `loss(module(first), *others)`, or with no `loss` a `Learner`'s own. Floats become float32.
    With `anneal` the learning rate falls to zero along a cosine.
    It trains on the CPU, unless this process's BEARING_TRAINING_DEVICE is `cuda`.
    """
    gpu = wants_gpu()
    with isolated(), _silenced(), torch.random.fork_rng(devices=[0] if gpu else []):
        torch.manual_seed(seed)
        module = build()
        data = [torch.tensor(a, dtype=torch.float32 if a.dtype.kind == "f" else None) for a in tensors]
        trainer = Trainer(
            accelerator="cuda" if gpu else "cpu",
            devices=1,
            max_epochs=1,
            max_steps=steps,
            barebones=True,
            plugins=[LightningEnvironment()],  # or Lightning joins whatever SLURM or MPI job it finds
        )
        # Lightning has no switch for this: its handlers would take SIGTERM away from the worker.
        trainer._signal_connector.register_signal_handlers = lambda: None  # type: ignore[method-assign]
        trainer.fit(_Task(module, loss, learning_rate, weight_decay, anneal), _batches(data, batch_size, seed))
    weights = {name: value.cpu().numpy() for name, value in module.state_dict().items()}
    if not all(np.isfinite(value).all() for value in weights.values()):
        raise BearingError("a network's training diverged: lower its learning rate")
    return weights


def wants_gpu() -> bool:
    """It is for each machine to say: the networks are small, and its GPU may be someone else's."""
    device = os.environ.get("BEARING_TRAINING_DEVICE") or "cpu"
    if device not in ("cpu", "cuda"):
        raise InputError(f"BEARING_TRAINING_DEVICE takes cpu or cuda, not '{device}'")
    if device == "cuda" and not torch.cuda.is_available():
        raise InputError("BEARING_TRAINING_DEVICE is cuda, but torch sees no GPU")
    return device == "cuda"


class _Task(LightningModule):
    def __init__(
        self,
        module: nn.Module,
        loss: Callable[..., torch.Tensor] | None,
        learning_rate: float,
        weight_decay: float,
        anneal: bool,
    ) -> None:
        super().__init__()
        self.module = module
        self.loss = loss
        self.learning_rate = learning_rate
        self.weight_decay = weight_decay
        self.anneal = anneal

    def training_step(self, batch: list[torch.Tensor]) -> torch.Tensor:
        if self.loss is None:
            assert isinstance(self.module, Learner)
            return self.module.loss(*batch)
        return self.loss(self.module(batch[0]), *batch[1:])

    def configure_optimizers(self) -> OptimizerLRScheduler:
        optimizer = torch.optim.AdamW(
            self.module.parameters(), lr=self.learning_rate, weight_decay=self.weight_decay, fused=True
        )
        if not self.anneal:
            return optimizer
        schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, self.trainer.max_steps)
        return {"optimizer": optimizer, "lr_scheduler": {"scheduler": schedule, "interval": "step"}}


def _batches(data: list[torch.Tensor], size: int, seed: int) -> Iterator[list[torch.Tensor]]:
    """Batches without end; each pass shows every example once."""
    generator = torch.Generator().manual_seed(seed)
    while True:
        for rows in torch.randperm(len(data[0]), generator=generator).split(size):
            yield [tensor[rows] for tensor in data]


@contextmanager
def _silenced() -> Iterator[None]:
    with warnings.catch_warnings(), ExitStack() as stack:
        warnings.filterwarnings("ignore", module="lightning")
        for logger in map(logging.getLogger, ("lightning.pytorch", "lightning.fabric")):
            stack.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.ERROR)
        yield
