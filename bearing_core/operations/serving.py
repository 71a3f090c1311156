"""Serving a store's pages and reports over HTTP, to whoever holds the key."""

import hmac
import os
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http import HTTPStatus
from http.cookies import SimpleCookie
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qs, urlsplit

from bearing_core import filesystem
from bearing_core.domain.errors import BearingError, InputError
from bearing_core.report import plant
from bearing_core.store.layout import Store

URL, KEY, STORE = "BEARING_PAGES_URL", "BEARING_PAGES_KEY", "BEARING_PAGES_STORE"
SERVED = re.compile(
    r"/(pages/[a-z\d-]+/[a-z\d-]+(\.html|[\d.]+\.js)|runs/[a-f\d-]+/report\.html|grids/[a-f\d-]+/leaderboard\.html)"
)
COOKIE_SECONDS = 365 * 86400
LOCKED = "This page needs a key. Follow a link in the Prefect UI once, or add ?key= as the server said at its start."


def page_link(store: Store, uri: str, *, with_key: bool = False) -> str:
    """Where a browser finds a page of the store: its URL if it is served, else its location."""
    base = os.environ.get(URL, "").rstrip("/")
    if not base or os.environ.get(STORE, store.uri) != store.uri:
        return uri
    return base + uri.removeprefix(store.uri) + (f"?key={os.environ[KEY]}" if with_key and KEY in os.environ else "")


@contextmanager
def serve_pages(store: Store, key: str, *, host: str, port: int) -> Iterator[int]:
    """Serve from a thread, and yield the port."""
    try:
        server = ThreadingHTTPServer((host, port), partial(_Handler, store, key))
    except OSError as error:
        raise InputError(f"cannot serve the pages on port {port} ({error.strerror}): choose another") from None
    with server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()


class _Handler(BaseHTTPRequestHandler):
    timeout = 30

    def __init__(self, store: Store, key: str, *given: Any) -> None:
        self._store, self._key = store, key
        super().__init__(*given)

    def do_GET(self) -> None:
        url, cookie = urlsplit(self.path), f"bearing-pages-{self.connection.getsockname()[1]}"
        query, held = (
            parse_qs(url.query, keep_blank_values=True),
            SimpleCookie(self.headers.get("Cookie", "")).get(cookie),
        )
        if not hmac.compare_digest(query.get("key", [held.value if held else ""])[0].encode(), self._key.encode()):
            return self._answer(HTTPStatus.UNAUTHORIZED, LOCKED.encode())
        if url.path != "/" and not SERVED.fullmatch(url.path):
            return self._answer(HTTPStatus.NOT_FOUND, b"There is no such page.")
        if "key" in query:  # it moves into a cookie, and out of the address bar
            kept = f"{cookie}={self._key}; Path=/; Max-Age={COOKIE_SECONDS}; HttpOnly; SameSite=Lax"
            return self._answer(HTTPStatus.SEE_OTHER, b"", {"Location": url.path, "Set-Cookie": kept})
        try:
            self._show(url.path, as_file="save" in query)
        except FileNotFoundError:
            self._answer(
                HTTPStatus.NOT_FOUND,
                b"This page has not been written yet. The monitor's next cycle writes the fleet's.",
            )
        except (BearingError, OSError):
            self._answer(HTTPStatus.BAD_GATEWAY, b"The store cannot be read.")

    def _show(self, path: str, *, as_file: bool) -> None:
        if path == "/":
            if not (fleets := self._store.at("pages").names()):
                raise FileNotFoundError
            return self._answer(HTTPStatus.OK, plant.render_index(fleets), {"Content-Type": "text/html; charset=utf-8"})
        content = filesystem.read(self._store.uri + path)
        if path.endswith(".js"):
            return self._answer(
                HTTPStatus.OK, content, {"Content-Type": "text/javascript", "Cache-Control": "private, max-age=86400"}
            )
        saved = {"Content-Disposition": f"attachment; filename={path.rpartition('/')[2]}"} if as_file else {}
        return self._answer(
            HTTPStatus.OK,
            plant.as_one_file(content) if as_file else content,
            {"Content-Type": "text/html; charset=utf-8", **saved},
        )

    def _answer(self, status: HTTPStatus, body: bytes, headers: dict[str, str] | None = None) -> None:
        self.send_response(status)
        plain = {
            "Content-Type": "text/plain; charset=utf-8",
            "Cache-Control": "no-store",
            "X-Content-Type-Options": "nosniff",
        }
        for name, value in (plain | (headers or {}) | {"Content-Length": str(len(body))}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: Any) -> None:
        """A request's line may hold the key."""
