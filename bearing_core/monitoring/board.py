"""The fleet as the last cycle left it, so that a bearing with nothing new costs nothing."""

from dataclasses import dataclass, field

from bearing_core.domain.state import BearingState
from bearing_core.store.layout import Store, slug


@dataclass(frozen=True)
class Tile:
    """One bearing."""

    inputs: str
    """Changes with its machine's listings, descriptions and marks, with the model and with the code."""
    state: BearingState
    page: str
    heard: float
    """When its newest snapshot was taken or, if that has no time, first seen. In seconds since 1970."""
    allowed_silence: float


@dataclass(frozen=True)
class Board:
    """By bearing id."""

    tiles: dict[str, Tile] = field(default_factory=dict)
    time: float = 0.0
    logged: int = 0
    """The log's last batch. Should the log lose it, every bearing is judged and announced anew."""


def board_name(dataset: str, simulated: bool) -> str:
    return f"cache/boards/{slug(dataset, simulated)}.npz"


def read_board(store: Store, dataset: str, simulated: bool) -> Board:
    return store.recall(board_name(dataset, simulated), Board) or Board()
