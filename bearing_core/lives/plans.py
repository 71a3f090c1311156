"""What it takes to load each life of a dataset, worked out from its listing alone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from bearing_core.domain.bearing import Bearing
from bearing_core.domain.errors import InputError
from bearing_core.extractors.catalogue import extractors_for, revisions
from bearing_core.extractors.settings import ALGORITHM_VERSION, FULL_RATE_VERSION, SHORT_POINTS, Recipe
from bearing_core.health.limits import own_limits
from bearing_core.recordings.dataset import Dataset, SnapshotFile, Trend
from bearing_core.recordings.waveforms import READER_VERSION
from bearing_core.rul.kinds import kind_of
from bearing_core.settings import Settings
from bearing_core.store.codec import digest
from bearing_core.store.histories import histories_name
from bearing_core.store.layout import slug

# A block is a few seconds of work.
BLOCK_POINTS, BLOCK_FILES = 2**20, 256
BYTES_PER_POINT = {".npy": 4, ".wav": 2, ".mat": 8, ".parquet": 4, ".tdms": 4}
TEXT_BYTES_PER_POINT = 16


@dataclass(frozen=True)
class BlockPlan:
    """Consecutive files of one bearing, and the name of their block."""

    name: str
    files: tuple[SnapshotFile, ...]
    points: int
    """About how many they hold."""


@dataclass(frozen=True)
class Marks:
    """What people have said of one life, as moments: see `Life.moments`."""

    after: int | None = None
    until: int | None = None
    """The snapshots up to `after` and past `until` are of other bearings, in the same place."""
    normal: tuple[int, ...] = ()
    seen: int | None = None


@dataclass(frozen=True)
class LifePlan:
    """All that a worker needs to load one life: blocks and their recipe, or rows of a trend table."""

    bearing: Bearing
    recipe: Recipe | None
    blocks: tuple[BlockPlan, ...]
    trend: Trend | None
    archive: str
    """The folder of the store in which the monitor keeps its older snapshots."""
    marks: Marks = Marks()

    @property
    def files(self) -> list[SnapshotFile]:
        return [file for block in self.blocks for file in block.files]

    @property
    def overlap(self) -> int:
        """How many following short segments share points with each one."""
        return SHORT_POINTS // self.recipe.hop - 1 if self.recipe else 0


def plan_lives(dataset: Dataset, recipe: Recipe | None) -> list[LifePlan]:
    """One plan for each bearing. Nothing is read. A sensor that is too slow for `recipe` keeps its own rate."""
    plans, histories = [], histories_name(dataset.name, dataset.simulated, recipe is None)
    for bearing in dataset.bearings:
        archive = f"{histories}/{slug(bearing.id)}"
        if recipe and bearing.sensor:
            own = recipe.model_copy(update={"sample_rate": float(min(recipe.sample_rate, bearing.sensor.sample_rate))})
            plans.append(
                LifePlan(bearing, own, tuple(_plan_blocks(bearing, dataset.files[bearing.id], own)), None, archive)
            )
        else:
            plans.append(LifePlan(bearing, None, (), dataset.trends[bearing.id], archive))
    return plans


def choose_recipe(dataset: Dataset, settings: Settings) -> Recipe | None:
    """One recipe for every bearing, or else rate and hop would give a class away. None for a trend table."""
    kind_of(settings.rul)  # a wrong name is refused before any work
    for bearing in dataset.bearings:
        own_limits(bearing)
    rates = [bearing.sensor.sample_rate for bearing in dataset.bearings if bearing.sensor]
    if not rates:
        if settings.features.extra:
            raise InputError(f"features.extra needs waveforms, and {dataset.name} is a trend table: add a column to it")
        return None
    # A test recording lasts seconds. Its segments overlap, or a class would have too few to split.
    labelled = {bearing.life for bearing in dataset.bearings if bearing.fault}
    recipe = Recipe(
        eemd=settings.eemd,
        version=FULL_RATE_VERSION if settings.features.full_rate else ALGORITHM_VERSION,
        imf_choice=settings.features.imf_choice,
        sample_rate=settings.features.sample_rate or min(rates),
        hop=SHORT_POINTS // 4 if labelled == {"none"} else SHORT_POINTS,
        extra=revisions(settings.features.extra),
    )
    check_rates(dataset, recipe, wanted_by="features.sample_rate")
    return recipe


def check_rates(dataset: Dataset, recipe: Recipe, *, wanted_by: str) -> None:
    """Raise InputError if a bearing was recorded too slowly for `recipe`."""
    for bearing in dataset.bearings:
        if bearing.sensor and bearing.sensor.sample_rate < recipe.sample_rate:
            raise InputError(
                f"{bearing.id} has a sample rate of {bearing.sensor.sample_rate:g} Hz, and {wanted_by} needs "
                f"{recipe.sample_rate:g} Hz or more: resampling cannot restore the missing band"
            )


def reading_key(bearing: Bearing, recipe: Recipe) -> str:
    """Changes with anything but the files themselves that could change what is measured on them."""
    versions = {extractor.name: extractor.version for extractor in extractors_for(recipe)}
    shaft = bearing.rpm, bearing.rpm_range, bearing.pulses_per_turn, bearing.geometry, bearing.fault_orders
    return digest(READER_VERSION, versions, recipe.on_any_device(), bearing.sensor, shaft)


def place_of(name: str) -> str:
    """What a block shares with those that it supersedes: how it was read, and its first file."""
    return name.partition("-")[0]


def _plan_blocks(bearing: Bearing, files: Sequence[SnapshotFile], recipe: Recipe) -> Iterator[BlockPlan]:
    """Cut a life into blocks, from its start, so that a new snapshot changes only the last."""
    reading = reading_key(bearing, recipe)
    start = points = 0
    for end, file in enumerate(files, 1):
        points += (bearing.sensor and bearing.sensor.points) or _likely_points(file)
        if points >= BLOCK_POINTS or end - start == BLOCK_FILES or end == len(files):
            members = tuple(files[start:end])
            listing = digest([(member.uri, member.version, member.conditions) for member in members])
            yield BlockPlan(f"{digest(reading, members[0].uri)}-{listing}.npz", members, points)
            start, points = end, 0


def _likely_points(file: SnapshotFile) -> int:
    suffix = file.uri[file.uri.rfind(".") :].lower()
    return file.size // BYTES_PER_POINT.get(suffix, TEXT_BYTES_PER_POINT) + 1
