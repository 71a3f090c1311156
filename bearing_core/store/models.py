"""A run's `model/` folder: all that `predict` needs, as JSON and safetensors."""

from dataclasses import dataclass, replace

import safetensors.numpy
import xxhash

from bearing_core import filesystem
from bearing_core.diagnosis.stack.results import Stack
from bearing_core.domain.errors import Damaged, InputError
from bearing_core.domain.life import History, Life
from bearing_core.extractors.catalogue import extras_of
from bearing_core.extractors.settings import Recipe
from bearing_core.rul.format_1.model import FractionModel
from bearing_core.rul.kinds import NETWORKS
from bearing_core.rul.model import RulModel
from bearing_core.settings import Settings
from bearing_core.store.codec import from_parts, to_json, to_parts
from bearing_core.store.layout import FORMAT_VERSION, Store, check_format
from bearing_core.store.model_forms import ModelForm
from bearing_core.store.runs import run_folder

MANIFEST, DOCUMENT, ARRAYS = "model/manifest.json", "model/model.json", "model/weights.safetensors"


@dataclass(frozen=True)
class Model:
    """What a run learnt. Health needs only its settings, since each bearing is its own baseline."""

    run_id: str
    dataset: str
    simulated: bool
    data_fingerprint: str
    settings: Settings
    recipe: Recipe | None
    """None if it was trained on a trend table."""
    columns: tuple[str, ...]
    """The trend table's features."""
    level_columns: tuple[str, ...]
    rul: RulModel | FractionModel | None
    stack: Stack | None
    versions: dict[str, str]

    def misfit(self, life: Life) -> str | None:
        """Why its networks and its classifier cannot read this life, if so."""
        sensor = life.bearing.sensor
        if (self.recipe is None) != (sensor is None):
            return f"Model {self.run_id} was trained on another kind of data, so it is not used here."
        if self.recipe and sensor and sensor.sample_rate < self.recipe.sample_rate:
            return f"Model {self.run_id} needs a rate of {self.recipe.sample_rate:g} Hz, so it is not used here."
        return None

    def require_plugins(self) -> None:
        """Raise InputError unless this process has the very plug-ins that it was trained with."""
        network = self.settings.rul.network
        try:
            if self.recipe:
                extras_of(self.recipe)
            if self.rul:
                NETWORKS.get(network, self.versions.get(f"network {network}"))
        except InputError as error:
            raise InputError(f"model {self.run_id} cannot be used: {error}") from None

    def with_its_columns(self, history: History) -> History:
        """The history with a table's columns spelt as they were in training. Letter case does not matter."""
        spelling = {name.casefold(): name for name in self.columns}
        features = history.life.features.rename(columns=lambda name: spelling.get(name.casefold(), name))
        return replace(history, life=replace(history.life, features=features))


def model_files(model: Model) -> dict[str, bytes]:
    """The folder's files, by their path within the run."""
    document, arrays = to_parts(ModelForm.model_validate(model).model_dump())
    files = {DOCUMENT: document.encode(), ARRAYS: safetensors.numpy.save(arrays)}
    checksums = {name: xxhash.xxh3_128_hexdigest(content) for name, content in files.items()}
    return files | {MANIFEST: to_json({"format": FORMAT_VERSION, "xxh3_128": checksums})}


def read_model(store: Store, run_id: str) -> Model:
    """A run's model, or a clear error if it is damaged or from a newer format."""
    folder = run_folder(store, run_id)
    try:
        manifest = folder.read_json(MANIFEST)
        check_format(manifest, f"model {run_id}")
        files = {name: filesystem.read(folder.at(name).uri) for name in (DOCUMENT, ARRAYS)}
    except FileNotFoundError:
        raise Damaged(f"model {run_id} is missing or damaged: {folder.uri}/model lacks a file") from None
    if manifest.get("xxh3_128") != {name: xxhash.xxh3_128_hexdigest(content) for name, content in files.items()}:
        raise Damaged(f"model {run_id} is damaged: it fails its checksum. Train again, or promote another run")
    form = from_parts(ModelForm, files[DOCUMENT], safetensors.numpy.load(files[ARRAYS]))
    return Model(
        run_id=form.run_id,
        dataset=form.dataset,
        simulated=form.simulated,
        data_fingerprint=form.data_fingerprint,
        settings=form.settings,
        recipe=form.recipe,
        columns=form.columns,
        level_columns=form.level_columns,
        rul=form.rul.build() if form.rul else None,
        stack=form.stack.build() if form.stack else None,
        versions=form.versions,
    )
