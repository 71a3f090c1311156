"""The stored form of a model: the keys of `model.json`, and how each part is built from them.

These classes are the format. A dataclass may be renamed or rearranged freely, as long as they still describe it;
a change to them needs a new FORMAT_VERSION, and must go on reading the older ones.
"""

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from bearing_core.diagnosis.stack.results import Selection, Stack
from bearing_core.extractors.settings import Recipe
from bearing_core.learning.hmm_parameters import HMMParameters
from bearing_core.rul.format_1.model import Curve, FractionModel
from bearing_core.rul.lifetime import Weibull
from bearing_core.rul.model import RulModel
from bearing_core.rul.network import Network
from bearing_core.rul.regression import Regression
from bearing_core.rul.settings import RulSettings
from bearing_core.settings import Settings


class Form(BaseModel):
    """Filled from the attributes of the same names; a `validation_alias` follows one that has been renamed."""

    model_config = ConfigDict(from_attributes=True, arbitrary_types_allowed=True, extra="forbid", defer_build=True)


class WeibullForm(Form):
    shape: float
    scale_seconds: float
    failures: float

    def build(self) -> Weibull:
        return Weibull(self.shape, self.scale_seconds, self.failures)


class RegressionForm(Form):
    intercept: float
    slopes: tuple[float, ...]
    lowest: tuple[float, ...]
    highest: tuple[float, ...]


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
    units: np.ndarray = Field(default_factory=lambda: np.empty(0))
    """Format 1 has none."""

    def build(self) -> Network:
        return Network(self.job, self.settings, self.features, self.offset, self.scale, self.weights, self.units)


class BlendForm(Form):
    """What the remaining life of every format has."""

    settings: RulSettings
    fleet: WeibullForm
    networks: dict[str, NetworkForm]
    network_weight: float

    def built_networks(self) -> dict[str, Network]:
        return {condition: network.build() for condition, network in self.networks.items()}


class RulForm(BlendForm):
    fleet_by_condition: dict[str, WeibullForm]
    regression: RegressionForm
    log_interval: tuple[float, float]

    def build(self) -> RulModel:
        form = self.regression
        return RulModel(
            self.settings,
            self.fleet.build(),
            {condition: fleet.build() for condition, fleet in self.fleet_by_condition.items()},
            Regression(form.intercept, form.slopes, form.lowest, form.highest),
            self.built_networks(),
            self.network_weight,
            self.log_interval,
        )


class Format1RulForm(BlendForm):
    curve: CurveForm
    log_errors: tuple[float, ...]

    def build(self) -> FractionModel:
        curve, networks = Curve(self.curve.intercept, self.curve.slopes), self.built_networks()
        return FractionModel(self.settings, self.fleet.build(), curve, networks, self.network_weight, self.log_errors)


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
    rul: RulForm | Format1RulForm | None
    stack: StackForm | None
    versions: dict[str, str]
