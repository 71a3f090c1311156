"""A draft as TOML, with a remark on each guess."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

REMARK_COLUMN = 28
LINE_WIDTH = 100


class Key(NamedTuple):
    """One line of a draft."""

    name: str
    value: Any
    remark: str = ""
    is_set: bool = True
    """If not, it is written as a comment, for the user to take up."""


def settings(keys: Sequence[Key]) -> dict[str, Any]:
    return {key.name: key.value for key in keys if key.is_set}


def render(top: Sequence[Key], bearings: Sequence[Sequence[Key]], tail: str = "") -> str:
    return "\n".join([_lines(top), *(f"[[bearing]]\n{_lines(keys)}" for keys in bearings), tail]).rstrip() + "\n"


def hoist(bearings: Sequence[list[Key]], *, but: Sequence[str]) -> tuple[list[Key], list[list[Key]]]:
    """The keys that all bearings share, and each one's others."""
    shared = [key for key in bearings[0] if key.name not in but and all(key in keys for keys in bearings)]
    return shared, [[key for key in keys if key not in shared] for keys in bearings]


def escape(path: str) -> str:
    """A path as a pattern that matches it."""
    return path.replace("[", "?").replace("]", "?")


def _lines(keys: Sequence[Key]) -> str:
    lines = []
    for key in keys:
        line = f"{'' if key.is_set else '# '}{key.name} = {_value(key.value)}".rstrip()
        remark = key.remark and "# " + re.sub(r"[\x00-\x1f\x7f]", " ", key.remark)
        if remark and len(line) + len(remark) > LINE_WIDTH:
            lines.append(f"{remark}\n{line}\n")
        else:
            lines.append(f"{line + '  ':<{REMARK_COLUMN}}{remark}".rstrip() + "\n")
    return "".join(lines)


def _name(name: str) -> str:
    return name if re.fullmatch(r"[a-z_]+", name) else _value(name)


def _value(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{_name(name)} = {_value(each)}" for name, each in value.items()) + " }"
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
