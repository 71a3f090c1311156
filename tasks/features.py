"""Decomposing recordings."""

from itertools import groupby

from bearing_core.lives.measuring import fill_block
from tasks.fleet import Fleet, step


@step
def extract_features(fleet: Fleet, blocks: list[tuple[int, int]]) -> None:
    """Bring a batch of blocks, as (bearing, block) positions, into the cache."""
    for bearing, positions in groupby(blocks, key=lambda position: position[0]):
        plan = fleet.plan(bearing)
        for _, block in positions:
            fill_block(fleet.store, plan, block, run_id=fleet.run_id)
