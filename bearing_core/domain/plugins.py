"""Features and networks by name.

A name is only ever looked up. What gets imported is up to whoever runs the program: the modules that installed
packages name as entry points, and those in BEARING_PLUGINS. So no form and no stored model can choose an import.
"""

import ast
import inspect
import os
import re
import secrets
import sys
import textwrap
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib import import_module, metadata, util
from pathlib import Path
from typing import Any, Generic, TypeVar

import xxhash

from bearing_core.domain.errors import InputError

VARIABLE, GROUP = "BEARING_PLUGINS", "bearing_flows.plugins"
NAME = r"^[A-Za-z][A-Za-z0-9_]{0,63}$"
SCRIPTS = ("__main__", "__mp_main__")

Value = TypeVar("Value")

_LOADING = threading.RLock()


@dataclass(frozen=True)
class _Entry(Generic[Value]):
    value: Value
    module: str
    revision: str


class Registry(Generic[Value]):
    """The features, or the networks: the product's own and the plug-ins."""

    def __init__(self, kind: str) -> None:
        self.kind = kind
        self._entries: dict[str, _Entry[Value]] = {}

    def add(self, name: str, value: Value, *, module: str, revision: str = "") -> None:
        """A module may define a name again, as a notebook does. It may not take another's."""
        if not re.fullmatch(NAME, name):
            raise InputError(f"{name!r} cannot name a {self.kind}: use letters, digits and _, and begin with a letter")
        owner = self._entries[name].module if name in self._entries else module
        if owner != module and owner not in SCRIPTS:
            raise InputError(f"{module} cannot name a {self.kind} '{name}': {owner} has one of that name")
        self._entries[name] = _Entry(value, module, revision)

    def get(self, name: str, revision: str | None = None) -> Value:
        """Raises InputError if this process lacks it or, where `revision` is given, has other code under its name."""
        entry = self._find(name)
        if revision not in (None, entry.revision):
            raise InputError(
                f"the {self.kind} '{name}' of {entry.module} is at revision {entry.revision}, and {revision} is "
                "needed: restore its code, or train again"
            )
        return entry.value

    def revision(self, name: str) -> str:
        return self._find(name).revision

    def _find(self, name: str) -> _Entry[Value]:
        if name not in self._entries:
            with _LOADING:
                _load_plugins(os.environ.get(VARIABLE, ""))
        if name not in self._entries:
            raise InputError(
                f"there is no {self.kind} '{name}' here, only {', '.join(self._entries)}: install its plug-in or list "
                f"its module in {VARIABLE}, on every machine that takes part"
            )
        return self._entries[name]


def revision_of(definition: Callable[..., Any], version: int) -> str:
    """Changes with `version` and with the code of a function or class, but not with its comments or layout."""
    try:
        code = ast.unparse(ast.parse(textwrap.dedent(inspect.getsource(definition))))
    except (OSError, TypeError, SyntaxError):  # typed at a prompt: nothing cached can be known to be its work
        code = secrets.token_hex()
    return f"{version}-{xxhash.xxh3_64_hexdigest(code.encode())[:8]}"


@cache
def _load_plugins(listed: str) -> None:
    installed = [entry.module for entry in metadata.entry_points(group=GROUP)]
    for module in [*installed, *filter(None, map(str.strip, listed.split(",")))]:
        try:
            _import_file(Path(module)) if module.endswith(".py") else import_module(module)
        except Exception as error:
            raise InputError(f"cannot import the plug-in {module}: {type(error).__name__}: {error}") from error


def _import_file(path: Path) -> None:
    """Under its path, so that a `random.py` hides no other module."""
    spec = util.spec_from_file_location(str(path), path.expanduser())
    assert spec and spec.loader
    sys.modules[spec.name] = util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[spec.name])
