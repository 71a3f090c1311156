"""The recipe that suits a dataset."""

from bearing_core.errors import InputError
from bearing_core.features.settings import SHORT_POINTS, Recipe
from bearing_core.recordings.dataset import Dataset
from bearing_core.settings import Settings


def choose_recipe(dataset: Dataset, settings: Settings) -> Recipe | None:
    """One recipe for every bearing, or else rate and hop would give a class away. None for a trend table."""
    rates = [bearing.sensor.sample_rate for bearing in dataset.bearings if bearing.sensor]
    if not rates:
        return None
    # A test recording lasts seconds. Its segments overlap, or a class would have too few to split.
    labelled = {bearing.life for bearing in dataset.bearings if bearing.fault}
    recipe = Recipe(
        eemd=settings.eemd,
        imf_choice=settings.features.imf_choice,
        sample_rate=settings.features.sample_rate or min(rates),
        hop=SHORT_POINTS // 4 if labelled == {"none"} else SHORT_POINTS,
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
