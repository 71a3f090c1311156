import pytest
import yaml

from bearing_core import __version__
from tests.infra.files import INFRA, SECRET_NAME, instructions, read_yaml

FOLDER = INFRA / "kubernetes"
FILES = read_yaml(FOLDER / "kustomization.yaml")["resources"]
MANIFESTS = [manifest for name in FILES for manifest in yaml.safe_load_all((FOLDER / name).read_text())]
BY_KIND = {manifest["kind"]: manifest for manifest in MANIFESTS}
WORKER, PAGES = (manifest["spec"] for manifest in MANIFESTS if manifest["kind"] == "Deployment")
SETTINGS, DASK_SETTINGS = (manifest["data"] for manifest in MANIFESTS if manifest["kind"] == "ConfigMap")
CLUSTER = BY_KIND["DaskCluster"]
PODS = {
    "dask-worker": CLUSTER["spec"]["worker"]["spec"],
    "dask-scheduler": CLUSTER["spec"]["scheduler"]["spec"],
    "prefect-worker": WORKER["template"]["spec"],
    "pages": PAGES["template"]["spec"],
    "deploy": BY_KIND["Job"]["spec"]["template"]["spec"],
}
each_pod = pytest.mark.parametrize("pod", PODS.values(), ids=list(PODS))


def test_every_file_is_applied_and_none_adds_a_secret_or_a_way_in():
    assert {path.name for path in FOLDER.glob("*.yaml")} == {*FILES, "kustomization.yaml"}
    kinds = sorted(manifest["kind"] for manifest in MANIFESTS)
    assert kinds == [
        *["ConfigMap"] * 2,
        "DaskAutoscaler",
        "DaskCluster",
        *["Deployment"] * 2,
        "Job",
        "NetworkPolicy",
        "Service",
    ]
    assert CLUSTER["spec"]["scheduler"]["service"]["type"] == BY_KIND["Service"]["spec"]["type"] == "ClusterIP"


@each_pod
def test_pods_run_our_image_as_its_user_without_privileges(pod):
    (container,) = pod["containers"]
    user = pod["securityContext"]
    assert container["image"] == f"bearing-flows:{__version__}"
    assert user["runAsNonRoot"]
    assert [f"{user['runAsUser']}:{user['runAsGroup']}"] == instructions("USER")[-1]
    assert container["securityContext"]["allowPrivilegeEscalation"] is False
    assert container["securityContext"]["capabilities"] == {"drop": ["ALL"]}


def test_secrets_are_given_by_reference():
    containers = {name: pod["containers"][0] for name, pod in PODS.items()}
    inline = [each["name"] for container in containers.values() for each in container.get("env", []) if "value" in each]
    assert not list(filter(SECRET_NAME.search, [*inline, *SETTINGS, *DASK_SETTINGS]))
    for name in ("dask-worker", "prefect-worker", "pages", "deploy"):
        assert {"secretRef": {"name": "bearing"}} in containers[name]["envFrom"]


def test_dask_workers_have_one_thread_and_never_scale_to_none():
    assert "--nthreads=1" in PODS["dask-worker"]["containers"][0]["args"]
    assert BY_KIND["DaskAutoscaler"]["spec"]["minimum"] >= 1


def test_the_manifests_agree_on_the_cluster_and_who_may_reach_it():
    name, policy = CLUSTER["metadata"]["name"], BY_KIND["NetworkPolicy"]["spec"]
    assert name == f"bearing-{__version__.replace('.', '-')}"  # or a new image would never reach it
    assert BY_KIND["DaskAutoscaler"]["spec"]["cluster"] == name
    assert CLUSTER["spec"]["scheduler"]["service"]["selector"]["dask.org/cluster-name"] == name
    assert f"--scheduler=tls://{name}-scheduler:8786" in PODS["deploy"]["containers"][0]["args"]
    assert f"tls://{name}-scheduler:8786" in PODS["dask-worker"]["containers"][0]["args"]
    assert policy["podSelector"] == {"matchExpressions": [{"key": "dask.org/cluster-name", "operator": "Exists"}]}
    assert {"podSelector": WORKER["selector"]} in policy["ingress"][0]["from"]


def test_dask_asks_for_its_key_as_under_compose_and_only_its_users_hold_it():
    assert read_yaml(INFRA / "compose.yaml")["x-dask-tls"] == DASK_SETTINGS
    assert "--protocol=tls" in PODS["dask-scheduler"]["containers"][0]["args"]
    for name, pod in PODS.items():
        (container,) = pod["containers"]
        parts = (
            {"configMapRef": {"name": "bearing-dask"}} in container["envFrom"],
            {"name": "dask-key", "secret": {"secretName": "bearing-dask"}} in pod["volumes"],
            {"name": "dask-key", "mountPath": "/var/lib/dask", "readOnly": True} in container["volumeMounts"],
        )
        assert set(parts) == {name in ("dask-worker", "dask-scheduler", "prefect-worker")}


def test_the_service_of_the_pages_leads_to_the_port_that_they_listen_on():
    service, (container,) = BY_KIND["Service"]["spec"], PODS["pages"]["containers"]
    assert service["selector"] == PAGES["template"]["metadata"]["labels"] == PAGES["selector"]["matchLabels"]
    assert service["ports"] == [container["readinessProbe"]["tcpSocket"]]
    assert f"--port={service['ports'][0]['port']}" in container["args"]
