"""What a mistyped name may have been meant as."""

from collections.abc import Iterable
from difflib import get_close_matches


def spelt_like(name: str, known: Iterable[str]) -> list[str]:
    """The few known names that are nearly `name`, whatever their case. The nearest is first."""
    folded = {each.casefold(): each for each in known}
    return [folded[each] for each in get_close_matches(name.casefold(), folded)]


def did_you_mean(name: str, known: Iterable[str], *, otherwise: str) -> str:
    """The end of a message that refuses `name`."""
    close = spelt_like(name, known)
    return f"did you mean {close[0]!r}?" if close else otherwise
