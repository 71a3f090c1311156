"""The networks, as torch modules. Each maps (batch, window, inputs) to (batch,)."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import torch
from torch import nn
from torch.nn import functional

from bearing_core.domain.errors import InputError
from bearing_core.learning.networks import Learner
from bearing_core.rul.settings import RulSettings

FAST = 3.0
"""The gates and the line learn this much faster, which leaves the recurrent layer what a line cannot explain."""
GATE_COST = 0.4
"""What a nat of input costs against one life's loss."""
FRACTION_WEIGHT = 40.0


class SmallNetwork(Learner):
    """A recurrent layer along time corrects a line through the newest inputs. Gives log(time left / clock).

    In training each input passes a gate and then gets noise, and an open gate has a cost (an information
    bottleneck). So an input that tells the answer is read sharply, and one that only tells lives apart is shut out.
    """

    def __init__(self, settings: RulSettings, inputs: int, lives: int) -> None:
        super().__init__()
        self.lives = lives
        self.log_gates = nn.Parameter(torch.zeros(inputs))
        self.recurrent = recurrent_layer(settings, inputs, 2 * settings.hidden)
        self.correction = nn.Linear(2 * settings.hidden, 1)
        self.line = nn.Linear(inputs, 1)
        nn.init.zeros_(self.line.weight)

    def forward(self, windows: torch.Tensor) -> torch.Tensor:
        share = torch.sigmoid(2 * FAST * self.log_gates)  # of the variance that passes
        windows = windows * share.sqrt()
        if self.training:
            windows = windows + (1 - share).sqrt() * torch.randn_like(windows[:, :1])
        return FAST * (self.line(windows[:, -1]) + self.correction(last_state(self.recurrent, windows)))[:, 0]

    def loss(self, windows: torch.Tensor, *targets: torch.Tensor) -> torch.Tensor:
        fit = time_left_loss(self(windows), *targets)
        nats = functional.softplus(2 * FAST * self.log_gates).sum() / 2
        return fit + GATE_COST * nats / self.lives


class PaperNetwork(Learner):
    """Paper A's Table 3, which steps through the features and takes the window as their input.

    Gives the life fraction, as the mean of one output a feature.
    """

    def __init__(self, settings: RulSettings) -> None:
        super().__init__()
        self.first = recurrent_layer(settings, settings.window, 650)
        self.second = recurrent_layer(settings, 650, 300)
        last = nn.Linear(25, 1)
        nn.init.constant_(last.bias, 0.5)  # or its ReLU can be dead from the start
        self.head = nn.Sequential(nn.Linear(300, 25), nn.ReLU(), nn.Dropout(0.5), last, nn.ReLU())

    def forward(self, windows: torch.Tensor) -> torch.Tensor:
        outputs, _ = self.second(self.first(windows.transpose(1, 2))[0])
        return self.head(outputs).mean(dim=(1, 2))

    def loss(self, windows: torch.Tensor, *targets: torch.Tensor) -> torch.Tensor:
        return functional.mse_loss(self(windows), targets[0])


class PluggedNetwork(Learner):
    """A user's module in the small network's place. Its failures name it."""

    def __init__(self, build: Callable[[int, RulSettings], nn.Module], settings: RulSettings, inputs: int) -> None:
        super().__init__()
        self.name = settings.network
        with self._named():
            self.inner = build(inputs, settings)
            if not list(self.inner.parameters()):
                raise ValueError("it has no weights to train")

    def forward(self, windows: torch.Tensor) -> torch.Tensor:
        with self._named():
            outputs = self.inner(windows)
            if outputs.shape not in ((len(windows),), (len(windows), 1)):
                raise ValueError(f"it must give one number a window, not {[*outputs.shape]} for {[*windows.shape]}")
        return outputs.flatten()

    def loss(self, windows: torch.Tensor, *targets: torch.Tensor) -> torch.Tensor:
        outputs, own = self(windows), getattr(self.inner, "loss", None)
        with self._named():
            return own(outputs, targets[0]) if own else time_left_loss(outputs, *targets)

    @contextmanager
    def _named(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            raise InputError(f"the network '{self.name}' failed: {type(error).__name__}: {error}") from error


def time_left_loss(outputs: torch.Tensor, true: torch.Tensor, gone: torch.Tensor) -> torch.Tensor:
    """The log error is largest in a life's last minutes. The fraction keeps the rest of the episode in view."""
    predicted, fraction = (torch.sigmoid(each - gone.clamp(min=1e-6).log()) for each in (outputs, true))
    return functional.huber_loss(outputs, true) + FRACTION_WEIGHT * functional.mse_loss(predicted, fraction)


def recurrent_layer(settings: RulSettings, inputs: int, outputs: int) -> nn.RNNBase:
    if settings.cell == "bilstm":
        return nn.LSTM(inputs, outputs // 2, batch_first=True, bidirectional=True)
    return {"lstm": nn.LSTM, "gru": nn.GRU, "rnn": nn.RNN}[settings.cell](inputs, outputs, batch_first=True)


def last_state(layer: nn.RNNBase, windows: torch.Tensor) -> torch.Tensor:
    """(batch, outputs): each direction's state once it has read the whole window."""
    _, state = layer(windows)
    return (state[0] if isinstance(state, tuple) else state).transpose(0, 1).flatten(1)
