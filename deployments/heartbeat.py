"""Automations that end the runs which Prefect would leave waiting or Running for ever."""

from datetime import timedelta

from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.objects import StateType
from prefect.events.actions import ChangeFlowRunState
from prefect.events.schemas.automations import AutomationCore, EventTrigger, Posture

from deployments.definitions import MONITOR_TAG, TAG

# Three missed heartbeats, at Prefect's default of one every three minutes.
SILENCE = timedelta(minutes=10)


def watch_heartbeats(client: SyncPrefectClient, silence: timedelta = SILENCE) -> None:
    """Create or update the automations. They touch only runs of our deployments."""

    def end(name: str, tag: str, after: set[str], state: StateType, message: str) -> None:
        trigger = EventTrigger.model_validate(
            {
                "after": {f"prefect.flow-run.{event}" for event in after},
                "expect": {"prefect.flow-run.*"},
                "match": {"prefect.resource.id": "prefect.flow-run.*"},
                "match_related": {"prefect.resource.id": f"prefect.tag.{tag}"},
                "for_each": {"prefect.resource.id"},
                "posture": Posture.Proactive,
                "within": silence,
            }
        )
        name, action = f"bearing-flows: {name}", ChangeFlowRunState(state=state, message=message)
        automation = AutomationCore(name=name, trigger=trigger, actions=[action])
        if known := client.read_automations_by_name(name):
            client.update_automation(known[0].id, automation.model_copy(update={"enabled": known[0].enabled}))
        else:
            client.create_automation(automation)

    # A process can die before its first heartbeat.
    started = {"Pending", "Submitting", "Running", "heartbeat"}
    end("mark dead runs as crashed", TAG, started, StateType.CRASHED, "Its process stopped sending heartbeats.")
    # Or a worker that comes back after a day would start them all at once.
    end("drop missed cycles", MONITOR_TAG, {"Late"}, StateType.CANCELLED, "The next cycle does its work.")
