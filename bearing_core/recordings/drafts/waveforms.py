"""A draft for a folder of waveforms."""

import re
from collections import Counter, defaultdict

from bearing_core.domain.errors import BadSnapshot
from bearing_core.filesystem import ListedFile
from bearing_core.recordings.drafts.measures import guess_speed
from bearing_core.recordings.drafts.text import Key, escape, hoist, render
from bearing_core.recordings.listing import Listing, base_name
from bearing_core.recordings.numbering import LAST_NUMBER, SUFFIX, natural_key
from bearing_core.recordings.survey import Survey, survey, time_inside
from bearing_core.recordings.timestamps import find_stamp
from bearing_core.recordings.units import VIBRATION_UNITS

DATE_FOLDERS = re.compile(r"(?:^|/)(?:19|20)\d\d(?:[-_./]?\d\d){0,2}$")
CHANNEL_TAIL = re.compile(r"[-_ ](ch|chan|channel|axis|sensor)\d+$", re.IGNORECASE)
NO_RATE = Key("sample_rate", None, "required: the logger's rate in Hz", is_set=False)
NO_UNIT = Key("amplitude_unit", "g", 'or "m/s2" or "mm/s"; limits in mm/s apply once it is set', is_set=False)
NO_CHANNEL = Key("channel", 1, "number from 0, name or MAT variable; default: first vibration column", is_set=False)
INTERVAL = Key("interval_seconds", 60, "CHECK: the time from one file number to the next")
SHAFT = [
    Key("rpm", 1500, "or rpm_range = [900, 1800]; with geometry, the fault is named", is_set=False),
    Key("geometry", {"balls": 8, "ball_diameter": 7.92, "pitch_diameter": 34.55}, "or fault_orders", is_set=False),
]
LIFE = Key("life", "running", '"failed" if it ran to failure, "none" for a test recording')
TAIL = """\
# For a table of trends, delete the bearings above and name the table instead:
# table = "trends.csv"
# order_column = "time"
"""


def draft_waveforms(folder: str, recordings: list[ListedFile], encoding: str | None) -> str:
    """One bearing for each series of files in each folder, with what its first file states."""
    patterns, listing = _patterns([file.uri[len(folder) + 1 :] for file in recordings]), Listing(recordings)
    taken: Counter[str] = Counter()
    bearings = []
    for pattern in sorted(patterns, key=natural_key):
        name = patterns[pattern] or base_name(folder)
        taken[name] += 1
        files = sorted(listing.match(folder, pattern), key=lambda file: natural_key(file.uri))
        keys = [Key("id", name if taken[name] == 1 else f"{name} ({taken[name]})"), Key("files", pattern), LIFE]
        try:
            keys += _stated_keys(survey(files, None, encoding))
        except BadSnapshot as error:
            keys[1] = Key("files", pattern, f"CHECK: {str(error).removeprefix(folder + '/')}")
            keys += [NO_RATE, NO_UNIT, NO_CHANNEL]
        is_named = all(find_stamp(file.uri[len(folder) :]) for file in files)
        if not is_named and not _have_times(files, encoding):
            keys.append(INTERVAL)
        bearings.append(keys)
    shared, bearings = hoist(bearings, but=("id", "files", "life"))
    top = [Key("name", base_name(folder)), *([Key("encoding", encoding)] if encoding else []), *shared]
    has_speed = any(key.name in ("speed_column", "tacho_channel") and key.is_set for key in top)
    return render([*top, *SHAFT[has_speed:]], bearings, TAIL if NO_RATE in shared else "")


def _have_times(files: list[ListedFile], encoding: str | None) -> bool:
    """Whether the files state times that tell them apart."""
    ends = dict.fromkeys(files[:2] + files[-2:])
    times = [time for file in ends if (time := time_inside(file, encoding))]
    return 2 * len(times) > len(ends) and len(set(times)) == len(times)


def _stated_keys(stated: Survey) -> list[Key]:
    keys = [Key("sample_rate", stated.sample_rate, "as the files state it") if stated.sample_rate else NO_RATE]
    if unit := VIBRATION_UNITS.get(stated.unit or ""):
        keys.append(Key("amplitude_unit", unit.base, "as the files state it"))
        if unit.scale != 1 and not stated.is_unit_applied:
            keys.append(Key("scale", unit.scale, f"from {stated.unit}"))
    else:
        keys.append(NO_UNIT)
    # CWRU's variables carry their file's number, as in X105_DE_time.
    main, *others = (re.sub(r"^X\d+_", "*_", each) if isinstance(each, str) else each for each in stated.axes)
    if others or isinstance(main, str):
        keys.append(Key("channel", main))
    if others:
        keys.append(Key("level_channels", others, "CHECK: this bearing's other axes"))
    if stated.tacho:
        keys += [Key("tacho_channel", stated.tacho), Key("pulses_per_turn", 1, "CHECK")]
    return keys + guess_speed({re.sub(r"^X\d+RPM", "*RPM", name): unit for name, unit in stated.others.items()})


def _patterns(paths: list[str]) -> dict[str, str]:
    """A name for each pattern. Files are one series if they differ only in their time or number."""
    series: dict[str, set[tuple[str, str, str]]] = defaultdict(set)
    loose = []
    for path in paths:
        folder, _, name = path.rpartition("/")
        stem = SUFFIX.sub("", name)
        dated = DATE_FOLDERS.search(folder)
        if ends := _fixed_ends(stem, in_date_folder=dated is not None):
            folder = f"{folder[: dated.start()]}/**".lstrip("/") if dated else folder
            series[folder].add((*ends, name[len(stem) :].lower()))
        else:
            loose.append((folder, name))
    # Beside a series, or above the folders of several, a file with no number is someone's notes.
    loose = [(folder, name) for folder, name in loose if folder or not series]
    named = {f"{folder}/{name}": (folder, SUFFIX.sub("", name)) for folder, name in loose if folder not in series}
    for folder, found in series.items():
        place = folder.removesuffix("**")
        for before, after, suffix in found:
            if sum(other == suffix for *_, other in found) == 1 and not CHANNEL_TAIL.search(after):
                named[escape(f"{folder}/*{suffix}")] = place, "" if place else before
            else:
                named[f"{escape(f'{folder}/{before}')}[0-9]*{escape(after)}{suffix}"] = (
                    place,
                    before + after,
                )
    return {
        pattern.lstrip("/"): "-".join(filter(None, [*place.split("/"), label.strip("-_. ")]))
        for pattern, (place, label) in named.items()
    }


def _fixed_ends(stem: str, *, in_date_folder: bool) -> tuple[str, str] | None:
    """What comes before and after the time or number in a name; None if it has neither."""
    if stamp := find_stamp(stem):
        return stem[: stamp.start()], re.sub(r"^[-_ ]\d+$", "", stem[stamp.end() :])
    if number := LAST_NUMBER.search(CHANNEL_TAIL.sub("", stem)):
        return ("", "") if in_date_folder else (stem[: number.start(1)], stem[number.end(1) :])
    return None
