"""Judging a fleet: each bearing's state, its urgency and advice, and what to announce."""
