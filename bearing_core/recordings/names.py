"""What the name of a column says, and which column a name means."""

import fnmatch
import re
import unicodedata
from collections.abc import Callable, Sequence

CLOCK_NAME = re.compile(
    r"((elapsed|relative|rel|sample|row|record|run|running|operating|unix|epoch|utc|local|date) ?)?"
    r"(t|time|times|timestamp|time stamp|date|zeit|temps|tiempo|epoch|elapsed|index|idx|counter|number|no|nr|"
    r"row|seq|sequence|snapshot|cycles?|days?|hours?|minutes?|(milli|micro)?sec(ond)?s?|unnamed( \d+)?)"
    r"( (s|ms|us|ns|h|min|sec|seconds|utc|no|nr|id|number))?"
)
SPEED_WORDS = r"rpm|speed|spd|drehzahl|giri"
TEMPERATURE_WORDS = r"temp|tmp|temperature?|temperatura"
TACHO_WORDS = r"tacho?|tachometer|keyphasor"
CONTEXT_NAME = re.compile(
    rf"\b({SPEED_WORDS}|{TEMPERATURE_WORDS}|{TACHO_WORDS}|load|torque|id|status|label|rate|fs|current|trigger)\b"
)
VIBRATION_NAME = re.compile(r"\b(acc|vib)|rms")


def tidy(text: str) -> str:
    """Text without what cannot be seen: odd, doubled and outer spaces, and the encoding of accents."""
    visible = re.sub("[\u200b\ufeff]", "", unicodedata.normalize("NFC", text))
    return " ".join(re.sub("[\x00-\x1f]", " ", visible).split())


def legible(text: str) -> str:
    """Text with a file's name in it, which in an ASCII locale holds undecoded bytes."""
    return text.encode(errors="surrogateescape").decode(errors="replace")


def fold(text: str) -> str:
    """Text as it is compared: letter case, outer spaces and the encoding of accents do not count."""
    return unicodedata.normalize("NFC", text).strip().casefold()


def words(label: str) -> str:
    """A label's words in lower case, without a bracketed unit: `Elapsed_Time [s]` gives `elapsed time`."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"[(\[].*", "", fold(label))))


def terms(label: str) -> str:
    """As `words`, with those that are run together parted: `MotorTemp2` gives `motor temp 2`."""
    return words(re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Za-z])(?=\d)|(?<=\d)(?=[A-Za-z])", " ", label))


def is_context(label: str) -> bool:
    """Whether a column's name says that it holds speed, temperature or the like, and not vibration."""
    return bool(CONTEXT_NAME.search(terms(label))) and not VIBRATION_NAME.search(terms(label))


def matching(labels: Sequence[Sequence[str]], pattern: str) -> list[int]:
    """The positions whose labels match: exactly, else in any case, else without a unit or by wildcard."""
    tests: tuple[Callable[[str], bool], ...] = (
        lambda label: label == pattern,
        lambda label: fold(tidy(label)) == fold(tidy(pattern)),
        lambda label: fnmatch.fnmatchcase(fold(label), fold(pattern)),
        lambda label: words(label) == words(pattern) != "" and not set(pattern) & set("*?"),
    )
    for test in tests:
        if found := [index for index, names in enumerate(labels) if any(map(test, names))]:
            return found
    return []
