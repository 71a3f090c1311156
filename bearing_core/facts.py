"""What a run or a report says about its data."""

from dataclasses import dataclass

from bearing_core.recordings.dataset import Dataset


@dataclass(frozen=True)
class DataFacts:
    """What a dataset says about itself, without its listing."""

    name: str
    uri: str
    simulated: bool
    is_whole_xjtu_sy: bool
    notes: tuple[str, ...]

    @classmethod
    def of(cls, dataset: Dataset) -> "DataFacts":
        whole = dataset.published == "XJTU-SY" and dataset.complete and not dataset.simulated
        return cls(dataset.name, dataset.uri, dataset.simulated, whole, dataset.notes)
