import httpx

from bearing_core.operations.cycle import run_cycle
from bearing_core.operations.monitor import announce
from bearing_core.operations.serving import serve_pages
from tests.bearing_core.health.lives import steps
from tests.exports import Export


def test_only_pages_are_served_and_only_with_the_key(tmp_path):
    export = Export(tmp_path, pump=steps((1, 30)))
    result = run_cycle(str(export.folder), str(export.store))
    fleet = announce(result, [], digest_at=None)["page"].removeprefix(result.store.uri)
    machine = fleet.replace("index.html", result.board.tiles["pump"].page)
    with (
        serve_pages(result.store, "right", host="127.0.0.1", port=0) as port,
        httpx.Client(base_url=f"http://127.0.0.1:{port}") as client,
    ):
        assert [client.get(fleet + query).status_code for query in ("", "?key=", "?key=wröng")] == [401] * 3
        assert "pump" in client.get(f"{fleet}?key=right", follow_redirects=True).text
        assert [client.get(path).status_code for path in ("/", "/store.json", "/pages/x/%2e%2e/%2e%2e/store.json")] == [
            200,
            404,
            404,
        ]
        linked, whole = client.get(machine).text, client.get(f"{machine}?save").text
    assert '<script src="' in linked
    assert len(whole) > len(linked) + 1e6
