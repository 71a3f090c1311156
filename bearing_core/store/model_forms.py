"""The stored form of a model: the keys of `model.json`, and how each part is built from them.

These classes are the format. A dataclass may be renamed or rearranged freely, as long as they still describe it;
a change to them needs a new FORMAT_VERSION, and must go on reading the older ones.
"""

import numpy as np
from pydantic import BaseModel, ConfigDict

from bearing_core.diagnosis.stack.results import Selection, Stack
from bearing_core.extractors.settings import Recipe
from bearing_core.learning.hmm import HMMParameters
from bearing_core.rul.curve import Curve
from bearing_core.rul.lifetime import Weibull
from bearing_core.rul.model import RulModel
from bearing_core.rul.network import Network
from bearing_core.rul.settings import RulSettings
from bearing_core.settings import Settings


class Form(BaseModel):
    """Filled from the attributes of the same names; a `validation_alias` follows one that has been renamed."""

    model_config = ConfigDict(from_attributes=True, arbitrary_types_allowed=True, extra="forbid", defer_build=True)


class WeibullForm(Form):
    shape: float
    scale_seconds: float
    failures: float


class CurveForm(Form):
    intercept: float
    slopes: tuple[float, ...]


class NetworkForm(Form):
    job: str
    settings: RulSettings
    features: tuple[str, ...]
    offset: np.ndarray
    scale: np.ndarray
    weights: tuple[dict[str, np.ndarray], ...]

    def build(self) -> Network:
        return Network(self.job, self.settings, self.features, self.offset, self.scale, self.weights)


class RulForm(Form):
    settings: RulSettings
    fleet: WeibullForm
    curve: CurveForm
    networks: dict[str, NetworkForm]
    network_weight: float
    log_errors: tuple[float, ...]

    def build(self) -> RulModel:
        fleet = Weibull(self.fleet.shape, self.fleet.scale_seconds, self.fleet.failures)
        curve = Curve(self.curve.intercept, self.curve.slopes)
        networks = {condition: network.build() for condition, network in self.networks.items()}
        return RulModel(self.settings, fleet, curve, networks, self.network_weight, self.log_errors)


class SelectionForm(Form):
    names: tuple[str, ...]
    centre: np.ndarray
    spread: np.ndarray


class HmmForm(Form):
    startprob: np.ndarray
    transmat: np.ndarray
    weights: np.ndarray
    means: np.ndarray
    covars: np.ndarray
    covariance_type: str

    def build(self) -> HMMParameters:
        return HMMParameters(self.startprob, self.transmat, self.weights, self.means, self.covars, self.covariance_type)


class StackForm(Form):
    classes: tuple[str, ...]
    selections: tuple[SelectionForm, ...]
    models: tuple[tuple[HmmForm, ...], ...]
    weights: dict[str, np.ndarray]
    proven: bool

    def build(self) -> Stack:
        selections = tuple(Selection(each.names, each.centre, each.spread) for each in self.selections)
        models = tuple(tuple(hmm.build() for hmm in learner) for learner in self.models)
        return Stack(self.classes, selections, models, self.weights, self.proven)


class ModelForm(Form):
    run_id: str
    dataset: str
    simulated: bool
    data_fingerprint: str
    settings: Settings
    recipe: Recipe | None
    columns: tuple[str, ...]
    level_columns: tuple[str, ...]
    rul: RulForm | None
    stack: StackForm | None
    versions: dict[str, str]
