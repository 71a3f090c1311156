"""A deployment's form in the Prefect UI: its order, its headings, and the values that people have saved in it."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from prefect.client.orchestration import SyncPrefectClient
from prefect.deployments.runner import RunnerDeployment
from prefect.exceptions import ObjectNotFound

# What people change comes first, in the flow's own order. These follow it.
SELDOM_CHANGED = ("grid", "data", "store", "workers", "scheduler", "settings")
HEADINGS = {
    "eemd": "EEMD",
    "imfs": "IMFs",
    "imf_choice": "IMF choice",
    "rul": "Remaining life",
    "settings": "Every setting",
}


def prepare_form(client: SyncPrefectClient, deployment: RunnerDeployment) -> None:
    """The form's defaults record what the command line gave, so that a saved value is told apart at the next start."""
    schema, given = deployment._parameter_openapi_schema, deployment.parameters
    with suppress(ObjectNotFound):
        old = client.read_deployment_by_name(deployment.full_name)
        fields = (old.parameter_openapi_schema or {}).get("properties", {})
        given_before = {name: field["default"] for name, field in fields.items() if "default" in field}
        if "data" in given_before:  # else it is from a release that kept no record
            saved = {name: value for name, value in old.parameters.items() if name in schema.properties}
            deployment.parameters = saved | with_saved(given, given_before, saved)
    for name, field in schema.properties.items():
        if name in given:
            field["default"] = given[name]
        if name in SELDOM_CHANGED:
            field["position"] = len(schema.properties) + SELDOM_CHANGED.index(name)
    schema.properties = dict(sorted(schema.properties.items(), key=lambda item: item[1]["position"]))
    _name_headings(schema.properties, schema.definitions or {})


def with_saved(given: Mapping[str, Any], given_before: Mapping[str, Any], saved: Mapping[str, Any]) -> dict[str, Any]:
    """For each value the newer word counts: the command line's if that has changed, and else the form's."""
    merged = dict(given)
    for name in given.keys() & given_before.keys() & saved.keys():
        values = (given[name], given_before[name], saved[name])
        if all(isinstance(value, Mapping) for value in values):
            merged[name] = with_saved(*values)
        elif given[name] == given_before[name]:
            merged[name] = saved[name]
    return merged


def _name_headings(fields: dict[str, Any], sections: dict[str, Any]) -> None:
    """Pydantic heads a section with its class's name."""
    for position, (name, field) in enumerate(fields.items()):
        field["title"] = HEADINGS.get(name, name.replace("_", " ").capitalize())
        field.setdefault("position", position)
        if section := sections.get(field.get("$ref", "").rpartition("/")[2]):
            section["title"] = field["title"]
            _name_headings(section.get("properties", {}), sections)
