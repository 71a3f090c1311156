"""Finding, describing, reading and simulating vibration recordings."""
