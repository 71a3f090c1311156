"""Templates, with everything that they print escaped."""

from functools import cache
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from bearing_core.domain.durations import when
from bearing_core.monitoring.advice import standing
from bearing_core.report import wording


def render(template: str, **values: Any) -> bytes:
    return _environment().get_template(template).render(values).encode(errors="replace")


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("bearing_core.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    environment.globals.update(wording=wording, standing=standing, when=when, plotly_js=plotly_js)
    return environment


def plotly_js() -> str:
    """Reports carry their own copy, so that they work offline."""
    return (files("plotly") / "package_data" / "plotly.min.js").read_text("utf-8")
