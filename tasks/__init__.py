"""Thin Prefect tasks: read from the store, call the core, write to the store."""
