"""The values that every other part speaks of: bearings, snapshots, lives, states and errors."""
