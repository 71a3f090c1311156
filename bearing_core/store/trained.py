"""Networks and stacks in the cache. Training repeats bit for bit, so what it has made of the same inputs is reused."""

from functools import cache
from importlib.metadata import version

from bearing_core import filesystem
from bearing_core.store.codec import digest
from bearing_core.store.layout import Store
from bearing_core.store.runs import inputs_key

LIBRARIES = ("numpy", "scipy", "numba", "pandas", "scikit-learn", "hmmlearn", "torch", "lightning")


def trained_name(purpose: object, *inputs: object) -> str:
    """Changes with the inputs, the code and the libraries."""
    return f"cache/trained/{digest(purpose)}/{inputs_key(_versions(), *inputs)}.npz"


def keep_trained(store: Store, name: str, result: object) -> None:
    """It replaces the last one with the same purpose, so that nightly runs do not fill the cache."""
    folder = store.at(name.rpartition("/")[0])
    for older in folder.names():
        filesystem.remove_file(folder.at(older).uri)
    store.save(name, result)


@cache
def _versions() -> list[str]:
    return [version(name) for name in LIBRARIES]
