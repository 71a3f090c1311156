"""A run's `model/` folder: all that `predict` needs, as JSON and safetensors."""

import platform
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version

import safetensors.numpy
import xxhash

from bearing_core import __version__, storage
from bearing_core.diagnosis.results import Stack
from bearing_core.errors import Damaged
from bearing_core.facts import DataFacts
from bearing_core.features.settings import Recipe
from bearing_core.rul.model import RulModel
from bearing_core.settings import Settings
from bearing_core.store.codec import digest, from_parts, to_json, to_parts
from bearing_core.store.layout import FORMAT_VERSION, Store, check_format
from bearing_core.store.lives import LifePlan
from bearing_core.store.runs import run_folder

RECORDED_PACKAGES = (
    "numpy",
    "scipy",
    "pandas",
    "numba",
    "hmmlearn",
    "torch",
    "lightning",
    "prefect",
    "distributed",
)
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
    rul: RulModel | None
    stack: Stack | None
    versions: dict[str, str]


def assemble_model(
    run_id: str,
    data: DataFacts,
    settings: Settings,
    plan: LifePlan,
    *,
    fingerprints: Sequence[str],
    rul: RulModel | None,
    stack: Stack | None,
) -> Model:
    """A model with the record of how it was made. `plan` is any one of its lives'."""
    own = {"bearing-flows": __version__, "python": platform.python_version()}
    return Model(
        run_id=run_id,
        dataset=data.name,
        simulated=data.simulated,
        data_fingerprint=digest(fingerprints),
        settings=settings,
        recipe=plan.recipe,
        columns=tuple(plan.trend.values.columns) if plan.trend else (),
        level_columns=plan.level_columns,
        rul=rul,
        stack=stack,
        versions=own | {name: version(name) for name in RECORDED_PACKAGES},
    )


def model_files(model: Model) -> dict[str, bytes]:
    """The folder's files, by their path within the run."""
    document, arrays = to_parts(model)
    files = {DOCUMENT: document.encode(), ARRAYS: safetensors.numpy.save(arrays)}
    checksums = {name: xxhash.xxh3_128_hexdigest(content) for name, content in files.items()}
    return files | {MANIFEST: to_json({"format": FORMAT_VERSION, "xxh3_128": checksums})}


def read_model(store: Store, run_id: str) -> Model:
    """A run's model, or a clear error if it is damaged or from a newer format."""
    folder = run_folder(store, run_id)
    try:
        manifest = folder.read_json(MANIFEST)
        check_format(manifest, f"model {run_id}")
        files = {name: storage.read(folder.at(name).uri) for name in (DOCUMENT, ARRAYS)}
    except FileNotFoundError:
        raise Damaged(f"model {run_id} is missing or damaged: {folder.uri}/model lacks a file") from None
    if manifest.get("xxh3_128") != {name: xxhash.xxh3_128_hexdigest(content) for name, content in files.items()}:
        raise Damaged(f"model {run_id} is damaged: it fails its checksum. Train again, or promote another run")
    return from_parts(Model, files[DOCUMENT], safetensors.numpy.load(files[ARRAYS]))
