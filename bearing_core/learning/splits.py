"""Which bearings train. Remaining life, diagnosis and grids all ask here, so that none can leak on its own."""

from collections.abc import Iterable

from bearing_core.domain.bearing import Bearing


def training_bearings(bearings: Iterable[Bearing], *, resplit: bool = False) -> set[str]:
    """The ids of the bearings that anything may be fitted, selected or calibrated on.

    That leaves out every entry of a unit that is marked `test`. `resplit` is for a protocol that the user chose in
    place of the dataset's split, and that holds bearings out in its own way: it may also draw on the marked ones
    whose record is complete. A running one could never be scored, so it stays out even then.
    """
    bearings = list(bearings)
    test_units = {bearing.unit for bearing in bearings if bearing.split == "test"}
    return {each.id for each in bearings if each.unit not in test_units or (resplit and each.life != "running")}
