"""The commands for a monitor that cron or a work pool runs."""

import httpx
import numpy as np

from tests.exports import Export
from tests.harness import bearing, start, wait_until
from tests.servers import assert_closed_to_strangers, free_ports, responds


def test_a_new_store_is_announced_and_its_pages_are_served_to_whoever_can_read_the_key(tmp_path):
    export, (port,) = Export(tmp_path, pump=np.ones(40)), free_ports(1)
    (tmp_path / "stoer").mkdir()
    (tmp_path / "stoer/store.json").write_text('{"format": 2}')
    said = bearing("monitor", *export.where).err
    assert f"Began a new store at {export.store}" in said
    assert f"Did you mean {tmp_path}/stoer?" in said

    (page,) = export.store.glob("pages/*/index.html")
    url, log = f"http://127.0.0.1:{port}/{page.relative_to(export.store)}", tmp_path / "log"
    with start("pages", *export.where, "--port", port, log=log) as pages:
        wait_until(lambda: responds(url) and log.read_text())
        assert_closed_to_strangers(pages)
        key = (export.store / "prefect/pages.key").read_text()
        assert httpx.get(url, params={"key": key}, follow_redirects=True).content == page.read_bytes()
    assert key not in log.read_text()
