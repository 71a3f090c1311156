"""Settings of the remaining-life stage."""

from typing import Literal

from pydantic import Field

from bearing_core.domain.plugins import NAME
from bearing_core.domain.strict import Strict

Cell = Literal["bilstm", "lstm", "gru", "rnn"]


class RulSettings(Strict):
    """How time left is learnt from the lives that failed."""

    cell: Cell = "bilstm"
    """The recurrent cell of the network."""
    network: str = Field("small", pattern=NAME)
    """`small`, or a plug-in's name, is blended with a regression. `paper` is paper A's full-size network, alone."""
    hidden: int = Field(8, ge=1, le=512)
    """Units in each direction of the small BiLSTM. A one-way cell gets twice as many."""
    window: int = Field(8, ge=1, le=256)
    """Moments of the episode that the small network reads, or consecutive segments that the paper's reads."""
    steps: int = Field(250, ge=1, le=100_000)
    """Training steps, of 64 windows each."""
    learning_rate: float = Field(0.04, gt=0, le=1)
    """Adam's step size. The small network's falls from this to zero."""
    seeds: int = Field(2, ge=1, le=50)
    """Trainings of each network. Predictions are averaged, and scores give their spread."""
    features: int = Field(6, ge=1, le=100)
    """The least number of features that monotonicity keeps."""
    denoise: bool = True
    """Take waveform features after EEMD denoising, not before."""
    onset: Literal["alarm", "sigma"] = "alarm"
    """Where degradation starts: where the present episode began (`alarm`), or at paper A's median + 3σ."""
    per_condition: bool = False
    """Train one network for each operating condition."""
    compare: bool = False
    """Also train and score paper A's rivals: RNN, LSTM and BiLSTM without denoising."""


PAPER: dict[str, object] = {
    "network": "paper",
    "window": 15,
    "steps": 300,
    "learning_rate": 0.001,
    "seeds": 1,
    "onset": "sigma",
    "per_condition": True,
    "compare": True,
}
