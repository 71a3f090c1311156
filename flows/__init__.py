"""The retrain, monitor and grid flows, and the server and cluster they run on."""
