"""Every setting of a run, and how a preset, a file and overrides combine into them."""

import tomllib
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from pydantic import Field

from bearing_core import filesystem
from bearing_core.diagnosis.stack import settings as diagnosis_settings
from bearing_core.domain.errors import InputError
from bearing_core.domain.strict import Strict, parse_toml, validate
from bearing_core.extractors import settings as feature_settings
from bearing_core.health import settings as health_settings
from bearing_core.rul import settings as rul_settings

MAX_TOML_BYTES = 2**20
PRESETS: dict[str, dict[str, Any]] = {
    "default": {},
    "paper": {
        "features": feature_settings.PAPER,
        "health": health_settings.PAPER,
        "rul": rul_settings.PAPER,
        "diagnosis": diagnosis_settings.PAPER,
    },
}


class EvaluationSettings(Strict):
    """Which bearings are held out for scoring."""

    protocol: Literal["auto", "split", "leave_one_out"] = "auto"
    """`auto` follows the dataset's split if a failed life is marked `test`, and else leaves one out."""


class PromotionSettings(Strict):
    """When a new model replaces the champion."""

    tolerance: float = Field(0.1, ge=0)
    """How far its out-of-fold log time error may be over the best champion's. 0.1 is about 10% in time left."""
    diagnosis_tolerance: float = Field(0.05, ge=0, le=1)
    """How far its classifier's out-of-fold accuracy may be under the best champion's."""


class Settings(Strict):
    """Every setting of a run."""

    seed: int = Field(0, ge=0, lt=2**31)
    """Seeds every fit and random draw after the features."""
    eemd: feature_settings.EemdSettings = feature_settings.EemdSettings()
    features: feature_settings.FeatureSettings = feature_settings.FeatureSettings()
    health: health_settings.HealthSettings = health_settings.HealthSettings()
    rul: rul_settings.RulSettings = rul_settings.RulSettings()
    diagnosis: diagnosis_settings.DiagnosisSettings = diagnosis_settings.DiagnosisSettings()
    evaluation: EvaluationSettings = EvaluationSettings()
    promotion: PromotionSettings = PromotionSettings()

    def changed(self, changes: Mapping[str, Any], *, source: str = "settings") -> "Settings":
        """These settings with `changes`, which are nested by section or keyed like `rul.cell`."""
        values = self.model_dump()
        for key, value in flatten(changes).items():
            section, _, name = key.partition(".")
            if name and isinstance(values.setdefault(section, {}), dict):
                values[section][name] = value
            else:
                values[key] = value
        return validate(Settings, values, source=source)


def load_settings(*, preset: str = "default", config: str | None = None, overrides: Sequence[str] = ()) -> Settings:
    """A preset, changed by a TOML file and then by `section.key=value` overrides."""
    if preset not in PRESETS:
        raise InputError(f"there is no preset '{preset}'; use {' or '.join(PRESETS)}")
    settings = Settings().changed(PRESETS[preset])
    if config is not None:
        settings = settings.changed(read_toml(config), source=config)
    return settings.changed(dict(map(_parse_override, overrides)), source="--set")


def read_toml(location: str) -> dict[str, Any]:
    """A settings or grid file, local or on S3."""
    try:
        content = filesystem.read(filesystem.absolute(location), limit=MAX_TOML_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read {location}: {error.strerror or 'no such file'}") from None
    if len(content) > MAX_TOML_BYTES:
        raise InputError(f"{location} is past the limit of {MAX_TOML_BYTES:,} bytes")
    return parse_toml(content, source=location)


def flatten(values: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """{"rul": {"cell": x}} -> {"rul.cell": x}"""
    flat: dict[str, Any] = {}
    for key, value in values.items():
        flat |= flatten(value, f"{prefix}{key}.") if isinstance(value, Mapping) else {prefix + key: value}
    return flat


def _parse_override(text: str) -> tuple[str, Any]:
    key, equals, value = map(str.strip, text.partition("="))
    if not equals:
        raise InputError(f"--set takes section.key=value, not '{text}'")
    try:
        return key, tomllib.loads(f"value = {value}")["value"]
    except tomllib.TOMLDecodeError:
        return key, value  # a word needs no quotes
