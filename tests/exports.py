"""A historian's rolling export, and receivers of notices on loopback."""

import json
import threading
from datetime import UTC, datetime, timedelta
from email import message_from_bytes, policy
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pandas as pd
import tomli_w
from aiosmtpd.controller import Controller

from tests.servers import free_ports


class Export:
    """Hourly levels by bearing. The longest series ends at the present hour."""

    def __init__(self, folder, keys=None, **levels):
        self.folder, self.store = folder / "hall", folder / "store"
        self.folder.mkdir(parents=True)
        count = max(map(len, levels.values()))
        self.times = pd.date_range(
            end=datetime.now(UTC).replace(minute=0, second=0, microsecond=0), periods=count, freq="h"
        )
        noise = np.random.default_rng(0).lognormal(0, 0.02, (len(levels), count))
        self.table = pd.concat(
            pd.DataFrame({"time": self.times[: len(own)], "tag": name, "rms": (own * scatter[: len(own)]).round(4)})
            for (name, own), scatter in zip(levels.items(), noise, strict=True)
        )
        self.describe(**keys or {})
        self.show()

    def describe(self, **keys):
        shared = {"table": "t.csv", "bearing_column": "tag", "order_column": "time", "level_columns": ["rms"]}
        (self.folder / "dataset.toml").write_text(tomli_w.dumps(shared | keys))

    def show(self, start=0, stop=None, *, without=()):
        """Export only these rows of each bearing. Returns a time just after the last."""
        rows = self.table.index
        shown = self.table[(rows >= start) & (rows < (stop or len(self.times))) & ~rows.isin(without)]
        shown.to_csv(self.folder / "t.csv", index=False)
        return self.times[(stop or len(self.times)) - 1].to_pydatetime() + timedelta(minutes=1)

    @property
    def where(self):
        return self.folder, "--store", self.store


class Mailbox:
    """An SMTP server. `messages` outlasts `stop` and `start`."""

    def __init__(self):
        self.messages, (self.port,) = [], free_ports(1)
        self.url = f"mailto://127.0.0.1:{self.port}?from=monitor@plant.test&to=analyst@plant.test"

    def start(self):
        self._server = Controller(self, hostname="127.0.0.1", port=self.port)
        self._server.start()

    def stop(self):
        self._server.stop()

    async def handle_DATA(self, _server, _session, envelope):
        mail = message_from_bytes(envelope.content, policy=policy.default)
        self.messages.append((mail["Subject"], mail.get_body(("plain", "html")).get_content()))
        return "250 OK"


class Webhook:
    """The same, for JSON posts."""

    def __init__(self):
        self.messages, (self.port,) = [], free_ports(1)
        self.url = f"json://user:hunter2@127.0.0.1:{self.port}/secret-path"

    def start(self):
        messages = self.messages

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                posted = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                messages.append((posted["title"], posted["message"]))
                self.send_response(200)
                self.end_headers()

        self._server = HTTPServer(("127.0.0.1", self.port), Handler)
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    def stop(self):
        self._server.shutdown()
        self._server.server_close()
