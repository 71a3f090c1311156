"""Settings of the decomposition and the features."""

from typing import Annotated, Literal

from pydantic import Field

from bearing_core.domain.plugins import NAME
from bearing_core.domain.strict import Strict

# Of the features that models are trained on. A model that needs a later one is refused.
FULL_RATE_VERSION, ALGORITHM_VERSION = 1, 2
LONG_POINTS = 4096
SHORT_POINTS = 1024
IMFS_DESCRIBED = 4


class EemdSettings(Strict):
    """Ensemble empirical mode decomposition."""

    trials: int = Field(100, ge=1, le=10_000)
    """Noisy copies of each segment that are decomposed and averaged."""
    noise: float = Field(0.3, ge=0, le=10)
    """The added noise, as a share of the segment's standard deviation."""
    imfs: int = Field(9, ge=IMFS_DESCRIBED, le=16)
    """Intrinsic mode functions per segment."""
    siftings: int = Field(10, ge=1, le=1000)
    """Siftings per IMF."""
    seed: int = Field(0, ge=0, lt=2**32)
    """Seeds the added noise. It is apart from the run's seed, so that a new seed reuses the features."""
    engine: Literal["native", "pyemd"] = "native"
    """`pyemd` is the slow reference."""
    device: Literal["auto", "cpu", "cuda"] = "auto"
    """Where the native engine runs. `auto` is the CPU; `cuda` needs the `gpu` extra."""


class FeatureSettings(Strict):
    """What is measured on each snapshot."""

    imf_choice: Literal["first", "correlated"] = "first"
    """The four IMFs described for health and diagnosis: the first, or each segment's most correlated."""
    full_rate: bool = False
    """Sift slow IMFs at the full rate too, and decompose each short segment on its own, as the papers do."""
    sample_rate: float | None = Field(None, gt=0)
    """The rate in Hz that all recordings are brought to. By default, the dataset's lowest."""
    extra: tuple[Annotated[str, Field(pattern=NAME)], ...] = ()
    """Plug-in features to measure on each snapshot, by name. The network reads them, and the classifier may."""


PAPER: dict[str, object] = {"imf_choice": "correlated", "full_rate": True}


class Recipe(Strict):
    """How a dataset's snapshots are decomposed. A model keeps it, so that it gets the features it was trained on."""

    eemd: EemdSettings
    imf_choice: Literal["first", "correlated"]
    sample_rate: float
    hop: int
    """Points from one short segment to the next."""
    version: int = ALGORITHM_VERSION
    extra: tuple[tuple[str, str], ...] = ()
    """Each plug-in feature's name and revision."""

    @property
    def full_rate(self) -> bool:
        return self.version == FULL_RATE_VERSION

    def on_any_device(self) -> "Recipe":
        """The same features, for a machine that may have no GPU."""
        return self.model_copy(update={"eemd": self.eemd.model_copy(update={"device": "auto"})})
