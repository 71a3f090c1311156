"""From recordings to a DataFrame, a plot and a verdict: python explore.py DATA"""

import sys

import plotly.express as px

import bearing_core

dataset = bearing_core.open_dataset(sys.argv[1])
table = bearing_core.features(dataset, store="bearing-store")
print(table.groupby("bearing")[["raw_rms", "denoised_rms", "imf1_sample_entropy"]].last())

bearing = dataset.bearings[0]
life = table[table["bearing"] == bearing.id]
life = life.join(bearing_core.assess(life, level_columns="raw_std")[["health", "severity"]])
px.scatter(life.fillna({"severity": "learning"}), "snapshot", "raw_std", color="severity").write_html("life.html")

signal = bearing_core.load_waveform(dataset, bearing.id, life["snapshot"].iloc[-1])
verdict = bearing_core.diagnose(
    signal,
    sample_rate=bearing.sensor.sample_rate,
    rpm=bearing.rpm,
    rpm_range=bearing.rpm_range,
    geometry=bearing.geometry,
    fault_orders=bearing.fault_orders,
)
print(f"{bearing.id}: {life['severity'].iloc[-1]}, {verdict.fault}. {verdict.reason} The plot is in life.html.")
