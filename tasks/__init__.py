"""Thin Prefect tasks: read from the store, call the core, write to the store.

Each task imports the science that it needs when it runs, so that the driver never loads torch.
"""

from tasks.environment import keep_private

keep_private()
