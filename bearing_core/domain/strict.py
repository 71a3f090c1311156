"""Strict models for what users write by hand, and readable messages when it is wrong."""

import tomllib
from collections.abc import Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from bearing_core.domain.errors import InputError
from bearing_core.domain.spelling import did_you_mean


class Strict(BaseModel):
    """A frozen model that refuses unknown keys. Attribute docstrings become field descriptions."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, validate_default=True, use_attribute_docstrings=True
    )

    @model_validator(mode="before")
    @classmethod
    def _suggest_keys(cls, values: Any) -> Any:
        for key in values if isinstance(values, Mapping) else ():
            if key not in cls.model_fields:
                hint = did_you_mean(str(key), cls.model_fields, otherwise=f"use {', '.join(cls.model_fields)}")
                raise ValueError(f"unknown key '{key}'; {hint}")
        return values


StrictModel = TypeVar("StrictModel", bound=Strict)


def validate(model: type[StrictModel], values: Mapping[str, Any], *, source: str) -> StrictModel:
    """Build `model`, or raise one InputError that names `source` and each wrong key."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        problems = []
        for problem in error.errors():
            where = ".".join(map(str, problem["loc"]))
            message = problem["msg"].removeprefix("Value error, ")
            if isinstance(problem["input"], str | int | float):
                message += f" (got {problem['input']!r})"
            problems.append(f"{where}: {message}" if where else message)
        raise InputError(f"{source}: {'; '.join(problems)}") from None


def parse_toml(content: bytes, *, source: str) -> dict[str, Any]:
    """Parse a TOML file's bytes, or raise an InputError that names `source`."""
    try:
        return tomllib.loads(content.decode("utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{source} is not valid UTF-8 TOML: {error}") from None
