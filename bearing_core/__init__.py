"""Health, remaining life and diagnosis of rolling bearings.

Names load on first use, so importing this package is quick, and brings in neither Prefect nor torch.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bearing_core.diagnosis.recording import diagnose
    from bearing_core.diagnosis.stack.classifier import StackClassifier
    from bearing_core.domain.errors import BearingError, InputError
    from bearing_core.extractors.catalogue import feature
    from bearing_core.health.tables import assess_table as assess
    from bearing_core.learning.hmm import GMMHMM
    from bearing_core.monitoring.prediction import load_model
    from bearing_core.recordings.discovery import open_dataset
    from bearing_core.rul.kinds import network
    from bearing_core.signals.denoising import denoise
    from bearing_core.signals.eemd import eemd
    from bearing_core.signals.entropy import entropies
    from bearing_core.workbench.features import features
    from bearing_core.workbench.waveforms import load_waveform

__version__ = "0.1.0"
__all__ = [
    "GMMHMM",
    "BearingError",
    "InputError",
    "StackClassifier",
    "assess",
    "denoise",
    "diagnose",
    "eemd",
    "entropies",
    "feature",
    "features",
    "load_model",
    "load_waveform",
    "network",
    "open_dataset",
]

_MODULES = {
    "BearingError": "domain.errors",
    "GMMHMM": "learning.hmm",
    "InputError": "domain.errors",
    "StackClassifier": "diagnosis.stack.classifier",
    "assess": "health.tables:assess_table",
    "denoise": "signals.denoising",
    "diagnose": "diagnosis.recording",
    "eemd": "signals.eemd",
    "entropies": "signals.entropy",
    "feature": "extractors.catalogue",
    "features": "workbench.features",
    "load_model": "monitoring.prediction",
    "load_waveform": "workbench.waveforms",
    "network": "rul.kinds",
    "open_dataset": "recordings.discovery",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module, _, own_name = _MODULES[name].partition(":")
    return getattr(import_module(f"{__name__}.{module}"), own_name or name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
