"""The pages' server that runs beside `serve`."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from bearing_core.domain.errors import InputError
from bearing_core.operations.serving import KEY, STORE, URL, serve_pages
from bearing_core.store.layout import Store
from flows.credentials import lasting_secret
from tasks.environment import LOOPBACK


@contextmanager
def pages_beside(store: str, home: Path, *, port: int | None, otherwise: int) -> Iterator[str]:
    """Serve on loopback, tell the flows where through the environment, and yield how to let a browser in."""
    key, held = pages_key(home)
    with ExitStack() as stack:
        try:
            found = stack.enter_context(serve_pages(Store(store), key, host=LOOPBACK, port=port or otherwise % 65536))
        except InputError:
            if port:
                raise
            found = stack.enter_context(serve_pages(Store(store), key, host=LOOPBACK, port=0))
        os.environ.update({KEY: key, STORE: store, URL: os.environ.get(URL) or f"http://{LOOPBACK}:{found}"})
        yield f"{os.environ[URL]}/?key=KEY, where KEY is {held}"


def pages_key(home: Path) -> tuple[str, str]:
    """The key, and where its owner finds it. Only the second is printed, since output often goes to a journal."""
    if key := os.environ.get(KEY):
        return key, f"the value of {KEY}"
    return lasting_secret(home / "pages.key"), f"the text in {home / 'pages.key'}"
