"""Guesses at what a table's columns measure, and at whose they are in a wide table."""

import re
from collections.abc import Iterable, Mapping, Sequence

from bearing_core.domain.errors import InputError
from bearing_core.recordings.drafts.text import Key
from bearing_core.recordings.names import SPEED_WORDS, TEMPERATURE_WORDS, is_context, terms
from bearing_core.recordings.tables.roles import LEVEL_NAME, NOT_A_LEVEL, SHAPE_NAME, likely_levels
from bearing_core.recordings.units import CONTEXT_UNITS, SPEED_UNITS, VIBRATION_UNITS, unit_in

VELOCITY = r"vel|velo|velocity|veloc\w+|vrms|[xyz] ?vel"
VIBRATION = re.compile(rf"\b({VELOCITY}|acc|accel\w*|vib\w*|schwing\w*|env|envelope|hf|high band)\b|^[xyz]( axis)?$")
NO_LEVEL = re.compile(
    r"\b(peak|pk|p 2 p|pp|max|min|mean|skew\w*|limit|threshold|setpoint|sp|alarm|warning|trip|phase|quality|status|"
    r"pressure|flow|humidity|battery|rssi)\b"
)
SPEED = re.compile(rf"\b({SPEED_WORDS})\b")
DRIVE_FREQUENCY = re.compile(r"\b(freq|frequency|frequen[zc]\w*|fréquence|frecuencia|hz)\b")
NOT_A_SPEED = re.compile(r"\b(wind|air|fluid|sampl\w+|grid|mains|dominant|peak|cent\w+|mean|median|std|rms|fault)\b")
LOAD = re.compile(r"\b(load|torque|drehmoment)\b(?! side)")
QUANTITY_WORD = re.compile(
    rf"{VELOCITY}|{SPEED_WORDS}|{TEMPERATURE_WORDS}|[xyzhvag]?rms(mg|g)?|acc|accel\w*|vib\w*|env|envelope|std|overall|"
    r"kurt\w*|crest|factor|skew\w*|peak|pk|max|min|mean|avg|level|value|pv|quality|status|load|torque|current|power|"
    r"[xyzhvag]|axis|horizontal|vertical|axial|radial|hor|vert|high|low|mid|band\d*|hf|lf|freq|frequency|hz|khz|"
    r"mm|mms|mg|m|s|s2|sec|ips|db|total|raw|filtered|disp\w*|bpf[oi]|bsf|ftf|\dx|\d+k?hz|"
    r"iso|demod\w*|hfd|ge|schwing\w*|\w*geschwindigkeit|beschleunigung|pressure|flow|vibra\w*",
    re.IGNORECASE,
)
MACHINE_WORD = re.compile(r"\d|pump|motor|fan|bearing|gear|compressor|lager|\bn?de\b", re.IGNORECASE)

Units = Mapping[str, str | None]
"""Columns, each with its unit where that is known."""


def is_summary_name(name: str) -> bool:
    """Whether it names a statistic of a recording, which no waveform's column is."""
    return bool(LEVEL_NAME.search(terms(name)) or SHAPE_NAME.search(terms(name)))


def is_measure_name(name: str) -> bool:
    found = terms(name)
    is_other = SPEED.search(found) or re.search(rf"\b({TEMPERATURE_WORDS}|load|torque|current)\b", found)
    return bool(is_summary_name(name) or VIBRATION.search(found) or is_other or unit_in(name) in VIBRATION_UNITS)


def guess_levels(units: Units) -> list[str]:
    """Every axis and band of vibration, the RMS ones first. Raises InputError if all are something else."""
    plain = [
        name
        for name, unit in units.items()
        if not (NO_LEVEL.search(terms(name)) or SHAPE_NAME.search(terms(name)) or NOT_A_LEVEL.search(terms(name)))
        and unit not in CONTEXT_UNITS
        and (unit in VIBRATION_UNITS or not is_context(name))
        and not re.search(rf"\b({TEMPERATURE_WORDS})\b", terms(name))
    ]
    named = [name for name in plain if units[name] in VIBRATION_UNITS or VIBRATION.search(terms(name))]
    summaries = [name for name in plain if LEVEL_NAME.search(terms(name))]
    others = [name for name in named if not LEVEL_NAME.search(terms(name))]
    if found := [*(likely_levels(summaries) if summaries else ()), *others]:
        return found
    # Where no name says what it is, leaving one out could hide a failure.
    return plain or likely_levels(list(units))


def guess_measures(units: Units, levels: Sequence[str]) -> list[Key]:
    """The keys for one bearing's levels, velocities, speed and load."""
    doubt = "" if any(map(is_measure_name, levels)) else "CHECK: "
    keys = [Key("level_columns", list(levels), f"{doubt}these rise with damage; the main one first")]
    stated = [name for name in levels if units[name] == "mm/s"]
    unstated = [name for name in levels if not units[name] and re.search(rf"\b({VELOCITY})\b", terms(name))]
    if stated:
        keys.append(Key("velocity_columns", stated, "RMS velocity in mm/s, for the zones of ISO 20816"))
    elif unstated:
        keys.append(Key("velocity_columns", unstated, "if these are RMS in mm/s, for ISO 20816", is_set=False))
    others = {name: unit for name, unit in units.items() if name not in levels}
    keys += guess_speed(others) or _drive_frequency(others)
    if loads := [name for name in others if LOAD.search(terms(name))]:
        keys.append(Key("load_columns", loads))
    return keys


def guess_speed(units: Units) -> list[Key]:
    """The keys for a column of the shaft's speed, if there is one."""
    for name in _speed_candidates(units):
        unit = units[name] or "rpm"
        if (SPEED.search(terms(name)) or (units[name] and SPEED_UNITS.get(unit) == 1)) and unit not in VIBRATION_UNITS:
            scale = Key("speed_scale", SPEED_UNITS.get(unit, 15.0), f"CHECK: rpm for 1 {unit}")
            return [Key("speed_column", name), *([scale] if scale.value != 1 else [])]
    return []


def _drive_frequency(units: Units) -> list[Key]:
    for name in _speed_candidates(units):
        if DRIVE_FREQUENCY.search(terms(name)) or units[name] == "hz":
            remark = "CHECK: rpm for 1 Hz: 60 with two poles, 30 with four, 20 with six"
            return [Key("speed_column", name), Key("speed_scale", 30, remark)]
    return []


def _speed_candidates(units: Units) -> list[str]:
    """A measured value comes before a set point."""
    names = [name for name in units if not NOT_A_SPEED.search(terms(name)) and not VIBRATION.search(terms(name))]
    return sorted(names, key=lambda name: re.search(r"\b(set\w*|sp|ref\w*|soll\w*)\b", terms(name)) is not None)


def split_wide(units: Units) -> dict[str, list[str]]:
    """Each bearing's columns, where the names of the levels say whose they are. Otherwise nothing."""
    try:
        levels = guess_levels(units)
    except InputError:
        return {}
    owned = [name for name in levels if owner_in(name) and (is_measure_name(name) or MACHINE_WORD.search(name))]
    ids = group_by_owner(owned)
    # Bearings are measured alike, whereas `rms` and `front_rms` are two views of one.
    quantities = [name.replace(owner_in(name), "", 1) for name in owned]
    is_alike = len(set(quantities)) < len(quantities) or all(map(MACHINE_WORD.search, ids))
    if len(ids) < 2 or 3 * len(owned) <= 2 * len(levels) or not is_alike:
        return {}
    by_owner = group_by_owner(units)

    def columns_of(bearing: str) -> list[str]:
        # `P101.RPM` is that of `P101.DE` and of `P101.NDE`; so is a plain `RPM`. A bearing's own come first.
        starts = (bearing[:length] for length in reversed(range(len(bearing))))
        machines = [start for start in starts if start in by_owner and start not in ids and is_part(start, bearing)]
        return [name for owner in (bearing, *machines) for name in by_owner[owner]]

    return {each: columns_of(each) for each in ids}


def group_by_owner(names: Iterable[str]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for name in names:
        groups.setdefault(owner_in(name), []).append(name)
    return groups


def is_part(machine: str, bearing: str) -> bool:
    return not machine or re.match(rf"{re.escape(machine)}([\W_]|(?<=[a-z])[A-Z])", bearing) is not None


def owner_in(name: str) -> str:
    """What is left of a column's name without its quantity and unit: `P101` of `P101.VEL_RMS (mm/s)`."""
    bare = re.sub(r"[(\[][^)\]]*[)\]]\s*$", "", name) if unit_in(name) or is_context(name) else name
    tokens = list(re.finditer(r"[^\W_]+", bare))
    own = [
        token
        for before, token in zip([None, *tokens], tokens, strict=False)
        if (
            not all(map(QUANTITY_WORD.fullmatch, terms(token[0]).split()))
            and not QUANTITY_WORD.fullmatch(token[0])
            and not (before and before[0].lower() == "band")
        )
        # The A of `Pump A` is no axis.
        or (token[0] == "A" and before and MACHINE_WORD.fullmatch(before[0]) and not before[0].isdigit())
    ]
    return bare[own[0].start() : own[-1].end()] if own else ""
