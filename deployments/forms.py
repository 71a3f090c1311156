"""A deployment's form in the Prefect UI: its order, its headings, and the values that people have saved in it."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from prefect.client.orchestration import SyncPrefectClient
from prefect.deployments.runner import RunnerDeployment
from prefect.exceptions import ObjectNotFound

# What people change comes first, in the flow's own order. These follow it.
SELDOM_CHANGED = ("grid", "settings", "data", "store", "workers", "scheduler")
# The settings that have a box of their own. With a box for each, the form would be six screens tall.
COMMON_SETTINGS: dict[str, Any] = {"seed": {}, "health": {"rise": {}, "alarm_rise": {}}, "rul": {"cell": {}}}
THE_OTHER_SETTINGS = "The common ones. To see and change them all, choose Use JSON Input in this field's ⋮ menu."
HEADINGS = {"rul": "Remaining life"}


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
    for name, field in schema.properties.items():
        field["title"] = _heading(name)
    if settings := schema.properties.get("settings"):
        whole = {"$ref": settings.pop("$ref")}
        # The UI draws `properties`, and sends on the values that it does not draw. The server checks `then` too.
        settings |= _only(COMMON_SETTINGS, whole, schema.definitions or {}) | {"if": {}, "then": whole}
        settings["description"] = THE_OTHER_SETTINGS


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


def _only(shown: Mapping[str, Any], field: dict[str, Any], sections: dict[str, Any]) -> dict[str, Any]:
    """`field`, cut down to the parts that `shown` names, if it names any."""
    if not shown:
        return field
    parts = sections[field["$ref"].rpartition("/")[2]]["properties"]
    return {
        "type": "object",
        "properties": {
            name: _only(inner, parts[name], sections) | {"title": _heading(name), "position": position}
            for position, (name, inner) in enumerate(shown.items())
        },
    }


def _heading(name: str) -> str:
    return HEADINGS.get(name, name.replace("_", " ").capitalize())
