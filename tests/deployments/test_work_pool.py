from tests.harness import bearing
from tests.servers import ask


def test_deploying_twice_leaves_one_pool_and_four_deployments(prefect_env, tmp_path):
    for cron in ("0 0 1 1 *", "0 0 29 2 *"):
        schedules = ("--cron", cron, "--monitor-cron", cron)
        bearing("deploy", "data", "--pool", "plant", "--name", "hall", *schedules, env=prefect_env, cwd=tmp_path)
    deployments = {each["name"]: each for each in ask(prefect_env, "deployments/filter")}
    assert set(deployments) == {"retrain-hall", "monitor-hall", "mark-hall", "grid-hall"}
    retrain = deployments["retrain-hall"]
    assert (retrain["work_pool_name"], retrain["global_concurrency_limit"]["limit"]) == ("plant", 1)
    assert [each["schedule"]["cron"] for each in retrain["schedules"]] == ["0 0 29 2 *"]
    assert retrain["parameters"]["data"] == str(tmp_path / "data")
    assert len(ask(prefect_env, "automations/filter")) == 2
