"""Watching a fleet in service: the monitor's cycle, marks, sending notices, and serving the pages."""
