"""Made-up evidence, lives and fleets whose right answers are known."""

import zlib

import numpy as np
import pandas as pd

from bearing_core.diagnosis.stack.examples import label_examples
from bearing_core.diagnosis.stack.learners import fit_learner
from bearing_core.diagnosis.stack.settings import DiagnosisSettings
from bearing_core.diagnosis.stack.stacking import fit_stack
from bearing_core.diagnosis.stack.trials import LEARNERS, plan_trial
from bearing_core.domain.bearing import Bearing, Geometry
from bearing_core.domain.life import History, Life, Segments
from bearing_core.extractors.envelope import KEYS, SHAFT_SOURCES
from tests.bearing_core.health.lives import health_table

XJTU_SY = Geometry(balls=8, ball_diameter=7.92, pitch_diameter=34.55)
CWRU = Geometry(balls=9, ball_diameter=7.94, pitch_diameter=39.04)
IMS = Geometry(balls=16, ball_diameter=8.407, pitch_diameter=71.501, contact_angle=15.17)
ORDERS = {"bpfo": 3.585, "bpfi": 5.415, "bsf": 2.357, "ftf": 0.398}
RATE = 12_800
SETTINGS = DiagnosisSettings(inputs_per_class=40, selected_features=4)
NAMES = ("inner_mark", "outer_mark", "cage_mark", "noise_1", "noise_2", "noise_3")


def swept(order, shape, *, modulated=False, shaft_hz=29.0, seconds=3):
    """Impacts at `order` on a shaft whose speed changes by 20%, under a fixed resonance and hum; and its turns."""
    time = np.arange(seconds * RATE) / RATE
    ramp = 2 * time / seconds - 1
    change = {"up": ramp, "down": -ramp, "wave": np.sin(np.pi * ramp), "steady": 0 * ramp}[shape]
    speed = shaft_hz * (1 + 0.1 * change)
    turns = np.cumsum(speed) / RATE
    elapsed = (turns * order % 1) / (order * speed)
    impacts = 3 * np.exp(-900 * elapsed) * np.sin(2 * np.pi * 3300 * elapsed)
    impacts *= 1 + 0.8 * modulated * np.cos(2 * np.pi * turns)
    tones = 0.2 * np.sin(2 * np.pi * turns) + 0.1 * np.sin(2 * np.pi * 50 * time)
    return impacts + tones + np.random.default_rng(0).normal(0, 0.3, len(time)), turns


def evidence(**changes):
    """The evidence of a calm recording. An element's name stands for its ratio."""
    lines = {"outer": 108.0, "inner": 172.0, "ball": 145.0, "cage": 13.5}
    calm = dict.fromkeys(KEYS, np.nan) | {"shaft_hz": 35.0, "shaft_source": SHAFT_SOURCES.index("spectrum"), "axis": 0}
    calm |= {"kurtosis": 4.0, "clutter": 0.2, "discounted_ratio": 0.0, "series_ratio": 1.0}
    for element, hz in lines.items():
        calm |= {f"{element}_hz": hz, f"{element}_ratio": changes.pop(element, 2.5)}
    return calm | changes


def history(rows, *, alarm=None, stopped=(), status="healthy", segments=None, name="b", **bearing):
    """A life with these rows of evidence, which alarms at row `alarm`."""
    count = len(rows)
    clock = pd.DataFrame({"snapshot": np.arange(count) + 1, "age_seconds": np.arange(count) * 60.0})
    levels = pd.DataFrame({"level": np.ones(count)})
    entry = Bearing(id=name, **{"unit": name} | bearing)
    life = Life(entry, clock, levels, levels, imf_segments=segments, evidence=pd.DataFrame(rows))
    alarmed = np.arange(count) >= (count if alarm is None else alarm)
    statuses = np.select([np.isin(np.arange(count), stopped), alarmed], ["stopped", "alarm"], status)
    return History(life, health_table(alarmed, statuses))


def marked_life(name, fault, *, snapshots=24, alarm=16, shows=None, lines=2.5, **options):
    """Four segments a snapshot. From the alarm on, the feature that marks the fault `shows` rises."""
    shows = shows or fault
    rows = np.repeat(np.arange(snapshots), 4)
    values = np.random.default_rng(zlib.crc32(name.encode())).normal(size=(len(rows), len(NAMES)))
    if f"{shows}_mark" in NAMES:
        values[rows >= (alarm or 0), NAMES.index(f"{shows}_mark")] += 6
    damaged = evidence(**{fault: lines}) if fault in ("inner", "outer") else evidence()
    table = [evidence() if row < (alarm or 0) else damaged for row in range(snapshots)]
    segments = Segments(NAMES, values.astype(np.float32), rows)
    return history(table, alarm=alarm, segments=segments, name=name, fault=fault, **{"life": "failed"} | options)


def recording(name, fault, **options):
    return marked_life(name, fault, snapshots=60, alarm=None, life="none", **options)


def fleet(**options):
    """Three training lives and one test life of each race."""
    return [
        marked_life(f"{fault}-{number}", fault, split="test" if number == 3 else "train", **options)
        for fault in ("inner", "outer")
        for number in range(4)
    ]


def plan(histories, settings=SETTINGS, *, overlap=0, repeat=0):
    examples = [label_examples(life, settings, overlap=overlap) for life in histories]
    return plan_trial(examples, settings, seed=0, repeat=repeat)


def fit(histories, settings=SETTINGS, **options):
    trial = plan(histories, settings, **options)
    return fit_stack(trial, [fit_learner(trial, index) for index in range(LEARNERS)], settings)
