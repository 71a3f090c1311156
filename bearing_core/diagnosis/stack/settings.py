"""Settings of the fault classifier. The envelope verdict has none."""

from typing import Literal

from pydantic import Field

from bearing_core.domain.strict import Strict


class DiagnosisSettings(Strict):
    """How the stack of HMM classifiers is trained and scored."""

    repeats: int = Field(3, ge=1, le=1000)
    """How often training and scoring are repeated with new random draws. The first repeat's stack is kept."""
    faults: tuple[Literal["inner", "outer", "ball", "cage", "mixed"], ...] = Field(
        ("inner", "outer", "ball", "cage"), min_length=2, max_length=5
    )
    """The fault labels that become classes, beside normal."""
    split: Literal["dataset", "random"] = "dataset"
    """dataset: its own split, or with none a third of each fault's bearings held out.
    random: one random bearing of each fault trains, and all others test."""
    inputs_per_class: int = Field(200, ge=20, le=5000)
    """The most inputs drawn for each class, for training and again for testing."""
    envelope_features: bool = True
    """Whether the snapshot's envelope evidence joins the 76 features of each segment."""
    selected_features: int = Field(20, ge=1, le=100)
    """How many features the Fisher score keeps."""
    variance_floor: float = Field(0.3, ge=1e-6, le=10)
    """The least variance of a Gaussian, in standardised units. A high floor leaves room for new bearings."""
    proof_accuracy: float = Field(0.9, ge=0.5, le=1)
    """What every class must reach on left-out training bearings before the stack may decide a verdict."""


PAPER: dict[str, object] = {
    "repeats": 50,
    "faults": ("inner", "outer"),
    "split": "random",
    "envelope_features": False,
    "variance_floor": 1e-3,
}
