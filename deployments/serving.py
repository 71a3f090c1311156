"""Serving the deployments from this process."""

import tempfile
from contextlib import chdir

import prefect

from deployments.definitions import define_deployments
from deployments.heartbeat import watch_heartbeats
from deployments.service import Service


def serve(service: Service) -> None:
    """Run the deployments' flows until interrupted. Their schedules pause then, and resume on the next start."""
    # Prefect puts the working folder on each run's import path, where a user's `tasks.py` would shadow ours.
    with tempfile.TemporaryDirectory(prefix="bearing-serve-") as empty, chdir(empty):
        watch_heartbeats()
        prefect.serve(*define_deployments(service), print_starting_message=False)
