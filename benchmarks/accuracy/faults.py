"""Verdicts on the 40 recordings of `cwru` and `hit` when the speed is wrong, unknown or changing; and the stack."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.signal import resample_poly

from bearing_core import diagnose, open_dataset
from bearing_core.diagnosis.evidence import measure_evidence
from bearing_core.diagnosis.stack.examples import label_examples
from bearing_core.diagnosis.stack.scores import summarise
from bearing_core.diagnosis.stack.settings import DiagnosisSettings
from bearing_core.diagnosis.stack.stacking import run_trial
from bearing_core.diagnosis.verdict import Verdict
from bearing_core.domain.bearing import Bearing
from bearing_core.domain.life import History, Life, Segments
from bearing_core.extractors.imfs import COLUMNS, measure_imfs
from bearing_core.extractors.settings import SHORT_POINTS, EemdSettings
from bearing_core.health.assess import assess
from bearing_core.health.settings import HealthSettings
from bearing_core.recordings.waveforms import read_recording, read_waveform

RIGS = ("cwru", "hit")
SPEED_ERRORS = [percent / 100 for percent in range(-25, 26, 5) if percent]
SWEEP = 0.2
# The stack reads the same length of each rig at the same rate, or either would give the rig away.
STACK_SECONDS, STACK_RATE, HOP = 3, 12_000, SHORT_POINTS // 4
SHARED_CLASSES = ("normal", "inner", "outer")
SCALE_FREE = tuple(name for name in COLUMNS if name.endswith(("skewness", "kurtosis", "factor", "entropy")))


class Recording(NamedTuple):
    rig: str
    bearing: Bearing
    signal: np.ndarray
    sample_rate: float
    rpm: float

    def diagnose(self, signal: np.ndarray | None = None, **given: Any) -> Verdict:
        given = {"geometry": self.bearing.geometry} | given
        return diagnose(self.signal if signal is None else signal, sample_rate=self.sample_rate, **given)


def main(data: Path) -> None:
    recordings = [recording for rig in RIGS for recording in load(data, rig)]
    true = [each.diagnose(rpm=each.rpm) for each in recordings]
    right = {each.bearing.id for each, verdict in zip(recordings, true, strict=True) if _is_right(each, verdict)}
    others = other_sensors(data, recordings)
    _print(
        [
            _tally("true speed", [(each, each.diagnose(rpm=each.rpm)) for each in recordings], right),
            *(_tally(trial, verdicts, right) for trial, verdicts in _trials(recordings, true).items()),
            _tally(
                "`cwru`'s fan-end and base sensors, true speed",
                [(each, each.diagnose(rpm=each.rpm)) for each in others],
            ),
            _tally("the same, stated 25% low to 25% high", _misstated(others)),
        ]
    )
    print(
        "Not named at the true speed:",
        ", ".join(each.bearing.id for each in recordings if each.bearing.id not in right),
    )
    named = [
        (each, verdict)
        for each, verdict in zip(recordings, true, strict=True)
        if verdict.fault != "normal" and _is_right(each, verdict)
    ]
    healthy = [each for each in recordings if each.bearing.fault == "normal"]
    found = sum(_finds_order(each, verdict) for each, verdict in named)
    false = sum(each.diagnose(rpm=each.rpm, geometry=None).impact_order is not None for each in healthy)
    print(
        f"\nWith no geometry: impacts within 2% of the fault's order on {found} of the {len(named)} named faults,",
        end=" ",
    )
    print(f"and impacts reported on {false} of {len(healthy)} healthy recordings.\n")
    _print(_across_rigs([each for each in recordings if each.bearing.fault in SHARED_CLASSES], right))


def load(data: Path, rig: str) -> list[Recording]:
    dataset, recordings = open_dataset(data / rig), []
    for bearing in dataset.bearings:
        assert bearing.sensor and bearing.rpm
        uri = dataset.files[bearing.id][0].uri
        signal = read_waveform(Path(uri).read_bytes(), uri, bearing.sensor)[0]
        recordings.append(Recording(rig, bearing, signal, bearing.sensor.sample_rate, bearing.rpm))
    return recordings


def other_sensors(data: Path, recordings: Sequence[Recording]) -> list[Recording]:
    """The same CWRU faults as heard from further off."""
    files = open_dataset(data / "cwru").files
    return [
        each._replace(signal=signal)
        for each in recordings
        if each.rig == "cwru"
        for name, signal in read_recording(files[each.bearing.id][0].uri, sample_rate=each.sample_rate).channels.items()
        if name.endswith(("_FE_time", "_BA_time"))
    ]


def sweep(signal: np.ndarray, turns_per_point: float, change: float) -> tuple[np.ndarray, np.ndarray]:
    """`signal` warped so that its speed changes evenly by `change` about the same mean; and a tachometer's pulses."""
    time = np.linspace(0, 1, len(signal))
    places = (time + change / 2 * (time**2 - time)) * (len(signal) - 1)
    fine = resample_poly(signal, 8, 1)
    return np.interp(8 * places, np.arange(len(fine)), fine), 5.0 * (places * turns_per_point % 1 < 0.1)


def _trials(recordings: Sequence[Recording], true: Sequence[Verdict]) -> dict[str, list[tuple[Recording, Verdict]]]:
    ranged = [(each, each.diagnose(rpm_range=(0.7 * each.rpm, 1.25 * each.rpm))) for each in recordings]
    with_tacho, without = [], []
    for each, verdict in zip(recordings, true, strict=True):
        for change in (SWEEP, -SWEEP):
            # The rigs have no tachometer, so the pulses are made at the speed of the unwarped spectrum.
            signal, pulses = sweep(each.signal, (verdict.shaft_hz or 0) / each.sample_rate, change)
            with_tacho.append((each, each.diagnose(signal, tacho=pulses)))
            without.append((each, each.diagnose(signal, rpm=each.rpm)))
    return {
        "stated 25% low to 25% high, in steps of 5%": _misstated(recordings),
        "only a range of 0.7 to 1.25 times the truth": ranged,
        "20% sweep up, and down, with a tachometer": with_tacho,
        "the same without one": without,
    }


def _misstated(recordings: Sequence[Recording]) -> list[tuple[Recording, Verdict]]:
    return [(each, each.diagnose(rpm=each.rpm * (1 + error))) for each in recordings for error in SPEED_ERRORS]


def _is_right(recording: Recording, verdict: Verdict) -> bool:
    return verdict.fault == recording.bearing.fault


def _finds_order(recording: Recording, named: Verdict) -> bool:
    order = recording.diagnose(rpm=recording.rpm, geometry=None).impact_order
    expected_hz = named.evidence[str(named.fault)]["hz"]
    return bool(order and named.shaft_hz and expected_hz and abs(order * named.shaft_hz / expected_hz - 1) <= 0.02)


def _tally(
    trial: str, verdicts: Sequence[tuple[Recording, Verdict]], right: set[str] | None = None
) -> dict[str, object]:
    missed = [verdict.fault for each, verdict in verdicts if not _is_right(each, verdict)]
    kept = [_is_right(each, verdict) for each, verdict in verdicts if right and each.bearing.id in right]
    return {
        "speed": trial,
        "verdicts": len(verdicts),
        "right": len(verdicts) - len(missed),
        "`uncertain`": missed.count("uncertain"),
        "wrong element": sum(fault not in ("uncertain", "normal") for fault in missed),
        "fault called `normal`": missed.count("normal"),
        "right ones kept": f"{np.mean(kept):.0%}" if kept else "",
        "speed within 4%": sum(abs(60 * (verdict.shaft_hz or 0) / each.rpm - 1) <= 0.04 for each, verdict in verdicts),
    }


def _across_rigs(recordings: Sequence[Recording], right: set[str]) -> list[dict[str, object]]:
    """Train on one rig and score on the other. Accuracy is each recording's own, averaged."""
    histories = [_history(each) for each in recordings]
    inputs = {
        "IMF and envelope features (default)": (COLUMNS, True),
        "IMF features alone (the paper's)": (COLUMNS, False),
        "scale-free IMF features alone": (SCALE_FREE, False),
    }
    rows: dict[str, dict[str, object]] = {}
    for train, test in (RIGS, RIGS[::-1]):
        column, cells = f"`{train}` → `{test}`", {}
        for title, (names, envelope) in inputs.items():
            settings = DiagnosisSettings(faults=("inner", "outer"), envelope_features=envelope)
            examples = [
                label_examples(
                    _dealt(history, names, trains=each.rig == train), settings, overlap=SHORT_POINTS // HOP - 1
                )
                for each, history in zip(recordings, histories, strict=True)
            ]
            trials = [run_trial(examples, settings, seed=0, repeat=repeat) for repeat in range(settings.repeats)]
            scores = summarise(trials).scores
            cells[f"stack, {title}"] = f"{scores['accuracy']:.0%} ± {100 * scores['spread']['accuracy']:.0f}"
            cells[f"base learners, {title}"] = f"{scores['base_accuracy']:.0%}"
        tested = [each for each in recordings if each.rig == test]
        cells["envelope rule, with `uncertain` as wrong"] = (
            f"{np.mean([each.bearing.id in right for each in tested]):.0%}"
        )
        labels = pd.Series([each.bearing.fault for each in tested])
        cells["commonest class of the tested rig"] = f"{labels.value_counts(normalize=True).max():.0%}"
        for model, cell in cells.items():
            rows.setdefault(model, {"model": model})[column] = cell
    return list(rows.values())


def _history(recording: Recording) -> History:
    signal, rate = recording.signal, recording.sample_rate
    evidence = measure_evidence(signal, sample_rate=rate, rpm=recording.rpm, geometry=recording.bearing.geometry)
    values = measure_imfs(signal[: int(STACK_SECONDS * rate)], rate, STACK_RATE, EemdSettings(), "first", HOP)
    clock, levels = pd.DataFrame({"snapshot": [1], "age_seconds": [0.0]}), pd.DataFrame({"level": [signal.std()]})
    segments = Segments(COLUMNS, values.astype(np.float32), np.zeros(len(values), int))
    # With no sensor, the detector reads only this level, and takes no quiet recording for a standstill.
    bearing = replace(recording.bearing, sensor=None)
    life = Life(bearing, clock, levels, levels, imf_segments=segments, evidence=pd.DataFrame([evidence]))
    return assess(life, HealthSettings(), seed=0)


def _dealt(history: History, names: tuple[str, ...], *, trains: bool) -> History:
    """The recording on one side of the split, with only these features."""
    life, segments = history.life, history.life.imf_segments
    assert segments
    chosen = Segments(names, segments.values[:, [COLUMNS.index(name) for name in names]], segments.rows)
    bearing = replace(life.bearing, split="train" if trains else "test")
    return replace(history, life=replace(life, bearing=bearing, imf_segments=chosen))


def _print(rows: Iterable[dict[str, object]]) -> None:
    first, *others = rows
    lines = [first.keys(), ["---"] * len(first), first.values(), *(row.values() for row in others)]
    print("\n".join(f"| {' | '.join(map(str, line))} |" for line in lines) + "\n")
