"""Lets the UI's forms wait for SQLite's write lock.

Prefect often reads and then writes, in one deferred transaction. If anything else writes in between, SQLite cannot
wait and fails at once. That becomes a 503, which Prefect's Python client retries and its UI does not.
"""

from contextvars import ContextVar
from typing import Any

from prefect.server.database import provide_database_interface
from starlette.types import ASGIApp, Receive, Scope, Send

_locks_first = ContextVar("locks_first", default=False)


def with_patient_forms(app: ASGIApp) -> ASGIApp:
    """`app`, whose requests that change something take the write lock before they read."""
    database = provide_database_interface().database_config
    begin = database.begin_transaction

    def begin_transaction(session: Any, with_for_update: bool = False) -> Any:
        return begin(session, with_for_update=with_for_update or _locks_first.get())

    database.begin_transaction = begin_transaction  # type: ignore[method-assign]

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        _locks_first.set(scope.get("method") in ("POST", "PUT", "PATCH", "DELETE"))
        await app(scope, receive, send)

    return serve
