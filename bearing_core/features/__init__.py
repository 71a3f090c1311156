"""Features of one snapshot, and their ranking."""
