"""`bearing serve`, with its own Prefect server and UI."""

import json
import os
import re
import shutil
import signal
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest

from bearing_core.settings import Settings
from tasks.environment import CLIENT_LOGIN
from tests.exports import Webhook
from tests.harness import LIVES, MARKUP_NAME, QUICK, bearing_json, describe, options, start, wait_until
from tests.servers import ask, free_ports, responds

YEARLY = "0 0 29 2 *"


@pytest.fixture(scope="module")
def service(fleet, tmp_path_factory):
    """Retrains every minute, from a folder that has a `flows.py` of its own. One more bearing is still running."""
    home, (port,) = tmp_path_factory.mktemp("serve"), free_ports(1)
    data = shutil.copytree(fleet, home / "data")
    lives = [
        {"id": name, "files": f"{n}/*.npy", "fault": fault, "split": split, "life": "failed"}
        for n, (name, fault, split, _) in enumerate(LIVES[:-1])
    ]
    describe(data, [*lives, {"id": "pump", "files": "5/*.npy", "until": 25}])
    (home / "flows.py").write_text("raise SystemExit('this is the code of a user')")
    schedules = ("--cron", "* * * * *", "--monitor-cron", YEARLY, "--port", port)
    login = {CLIENT_LOGIN: "analyst:chosen-by-the-user"}
    env = {"PREFECT_API_URL": f"http://127.0.0.1:{port}/api", **login}
    quick_polls = {"PREFECT_RUNNER_POLL_FREQUENCY": "1", "PREFECT_SERVER_SERVICES_SCHEDULER_LOOP_SECONDS": "5"}
    with start(
        "serve", "data", *schedules, *options(), cwd=home, log=home / "serve.log", env=quick_polls | login
    ) as process:
        wait_until(lambda: responds(f"{env['PREFECT_API_URL']}/health") and len(ask(env, "deployments/filter")) == 4)
        ids = {deployment["name"]: deployment["id"] for deployment in ask(env, "deployments/filter")}
        yield SimpleNamespace(env=env, ids=ids, data=data, lives=lives, store=home / "bearing-store", port=port)
        listening = [c.laddr.ip for each in process.family() for c in each.net_connections() if c.status == "LISTEN"]
        assert set(listening) == {"127.0.0.1"}
        os.killpg(process.popen.pid, signal.SIGINT)
        wait_until(lambda: not process.family(), seconds=60)


def ended(service, **criteria):
    """The first flow run with these properties, once it has completed."""
    criteria["state"] = {"type": {"any_": ["COMPLETED", "FAILED", "CRASHED"]}}
    (run, *_) = wait_until(
        lambda: ask(service.env, "flow_runs/filter", {"flow_runs": criteria, "sort": "START_TIME_ASC"})
    )
    assert run["state_type"] == "COMPLETED", run["state"]["message"]
    return run


def trigger(service, name, **parameters):
    run = ask(service.env, f"deployments/{service.ids[name]}/create_flow_run", {"parameters": parameters})
    return ended(service, id={"any_": [run["id"]]})


@pytest.fixture(scope="module")
def scheduled_run(service):
    run = ended(service, deployment_id={"any_": [service.ids["retrain"]]})
    ask(service.env, f"deployments/{service.ids['retrain']}/pause_deployment")
    return run


def test_a_schedule_fires_and_promotes_and_then_has_nothing_to_do(service, scheduled_run):
    assert scheduled_run["auto_scheduled"]
    trigger(service, "retrain")
    (run,) = bearing_json("runs", "--store", service.store)["runs"]
    assert run["champion"]


@pytest.fixture(scope="module")
def webhook(service):
    """A receiver behind the automation that the manual describes."""
    manual, receiver = (Path(__file__).parents[2] / "docs/monitoring.md").read_text("utf-8"), Webhook()
    trigger, data = (json.loads(re.search(rf'{{"{key}": .*}}', manual)[0]) for key in ("type", "title"))
    subject, body = re.findall(r"{{ event\.payload\.\w+ }}", manual)
    (schema,) = [
        each for each in ask(service.env, "block_schemas/filter") if each["block_type"]["slug"] == "custom-webhook"
    ]
    block = {"name": "plant", "url": f"http://127.0.0.1:{receiver.port}", "json_data": data}
    kinds = {"block_schema_id": schema["id"], "block_type_id": schema["block_type_id"]}
    document = ask(service.env, "block_documents/", {"name": "plant", "data": block, **kinds})
    action = {"type": "send-notification", "block_document_id": document["id"], "subject": subject, "body": body}
    ask(service.env, "automations/", {"name": "plant", "trigger": trigger, "actions": [action]})
    receiver.start()
    yield receiver
    receiver.stop()


@pytest.fixture(scope="module")
def monitor_run(service, scheduled_run, webhook):
    """The second run to see the pump in alarm."""
    trigger(service, "monitor")
    describe(service.data, [*service.lives, {"id": "pump", "files": "5/*.npy", "until": 45}])
    return [trigger(service, "monitor", horizon_hours=1) for _ in range(2)][-1]


def test_the_monitor_announces_each_thing_once(service, monitor_run, webhook):
    events = ask(service.env, "events/filter", {"filter": {"event": {"prefix": ["bearing."]}}})["events"]
    assert sorted((event["event"], event["payload"]["bearing"]) for event in events) == [
        ("bearing.alarm", "pump"),
        ("bearing.fault", "pump"),
        ("bearing.horizon", "pump"),
    ]
    wait_until(lambda: len(webhook.messages) == len(events))
    assert "hall: pump is in ALARM" in dict(webhook.messages)
    assert all("What to do: " in text for _, text in webhook.messages)


@pytest.fixture
def page(browser, service):
    with browser.new_context(viewport={"width": 1400, "height": 1000}) as context:
        context.route(lambda url: not url.startswith("http://127.0.0.1:"), lambda route: route.abort())
        page = context.new_page()
        page.goto(f"http://127.0.0.1:{service.port}")
        page.locator("input[type=password]").fill(service.env[CLIENT_LOGIN])
        page.keyboard.press("Enter")
        page.get_by_role("link", name="Deployments").first.wait_for()
        yield page


def open_form(page, service, name):
    page.goto(f"http://127.0.0.1:{service.port}/deployments/deployment/{service.ids[name]}")
    page.get_by_role("button", name="Run", exact=True).first.click()
    page.get_by_text("Custom run").click()


def submit_form(page, service):
    """The run, once it has completed."""
    with page.expect_response("**/create_flow_run") as answer:
        page.get_by_role("button", name="Submit").click()
    created = answer.value
    assert created.ok, created.text()
    return ended(service, id={"any_": [created.json()["id"]]})


def open_artifact(page, service, run, key):
    page.goto(f"http://127.0.0.1:{service.port}/runs/flow-run/{run['id']}")
    page.get_by_role("tab", name="Artifacts").click()
    page.get_by_text(f"{key}-hall-").click()


def test_clicks_lead_from_a_run_to_the_pages_which_show_a_mark_from_the_form(service, monitor_run, page):
    def fleet_page(run):
        open_artifact(page, service, run, "fleet-page")
        page.get_by_role("link", name="Fleet page").click()
        page.get_by_text("Since yesterday").wait_for()

    fleet_page(monitor_run)
    assert "key" not in page.url
    assert httpx.get(page.url, trust_env=False).status_code == 401
    page.get_by_role("link", name="Run ").first.click()
    page.get_by_role("heading", name="Scores").wait_for()
    page.go_back()
    page.get_by_role("link", name="pump").first.click()
    page.locator(".js-plotly-plot").first.wait_for()
    assert "WO <17>" not in page.inner_text("main")

    open_form(page, service, "mark")
    page.get_by_label("Bearing", exact=True).fill("pump")
    page.get_by_label("Note (Optional)").first.fill("WO <17>")
    submit_form(page, service)
    fleet_page(trigger(service, "monitor"))
    page.get_by_role("link", name="pump").first.click()
    page.get_by_text("WO <17>").wait_for()
    page.get_by_role("link", name="Back to the fleet").click()
    page.get_by_text("Since yesterday").wait_for()


def test_a_run_from_the_uis_form_completes_and_shows_its_artifacts(service, scheduled_run, page):
    for name in ("grid", "retrain"):
        open_form(page, service, name)
        page.get_by_text("Seeds every fit").wait_for()
        assert page.get_by_role("button", name="Submit").bounding_box()["y"] < 1800
        assert not re.search(r"[a-z]Settings", page.inner_text("form"))
    page.get_by_label("Seed (Optional)").fill("7")
    page.get_by_role("button", name="Open menu").nth(1).click()
    page.get_by_role("menuitem", name="Use JSON Input").click()
    page.get_by_text('"trials": 4').wait_for()
    run = submit_form(page, service)
    assert Settings(**run["parameters"]["settings"]) == Settings().changed(QUICK | {"seed": 7})
    for key, shown in (("report", "report.html"), ("remaining-life", "Log time error"), ("fleet", MARKUP_NAME)):
        open_artifact(page, service, run, key)
        page.get_by_text(shown).first.wait_for()
    open_artifact(page, service, run, "health")
    page.wait_for_function("[...document.images].some((image) => image.naturalWidth === 960)")
