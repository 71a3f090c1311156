"""An automation that marks a run as crashed when its process has died, which Prefect would leave Running."""

from datetime import timedelta

from prefect.automations import Automation
from prefect.client.schemas.objects import StateType
from prefect.events.actions import ChangeFlowRunState
from prefect.events.schemas.automations import EventTrigger, Posture

from deployments.definitions import TAG

NAME = "bearing-flows: mark dead runs as crashed"
# Three missed heartbeats, at Prefect's default of one every three minutes.
SILENCE = timedelta(minutes=10)


def watch_heartbeats() -> None:
    """Create the automation, unless the server has it. It touches only runs of our deployments."""
    try:
        Automation.read(name=NAME)  # type: ignore[unused-coroutine]
    except ValueError:
        trigger = EventTrigger.model_validate(
            {
                "after": {"prefect.flow-run.heartbeat"},
                "expect": {"prefect.flow-run.*"},
                "match": {"prefect.resource.id": "prefect.flow-run.*"},
                "match_related": {"prefect.resource.id": f"prefect.tag.{TAG}"},
                "for_each": {"prefect.resource.id"},
                "posture": Posture.Proactive,
                "within": SILENCE,
            }
        )
        crash = ChangeFlowRunState(state=StateType.CRASHED, message="Its process stopped sending heartbeats.")
        Automation(name=NAME, trigger=trigger, actions=[crash]).create()
