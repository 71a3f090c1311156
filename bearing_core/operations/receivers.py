"""Where notices go: the Apprise URLs in BEARING_NOTIFY. They are secrets, so they are never shown or stored."""

import hashlib
import logging
import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from bearing_core.domain.errors import BearingError, InputError
from bearing_core.operations.messages import Message

VARIABLE = "BEARING_NOTIFY"
TONES = {"alarm": "failure", "worse": "failure", "fault": "failure", "recovered": "success"}


@dataclass(frozen=True)
class Receiver:
    key: str
    """Names its records in the store."""
    label: str
    send: Callable[[Message], None]
    """Raises if the message may not have arrived."""
    is_for_people: bool = True
    """Otherwise it is sent only the events of bearings."""


def configured_receivers() -> list[Receiver]:
    if not (urls := os.environ.get(VARIABLE, "").strip()):
        return []
    import apprise

    logging.getLogger("apprise").disabled = True  # its messages quote the URL
    services = apprise.Apprise(asset=apprise.AppriseAsset(app_id="bearing-flows", image_url_mask="", image_url_logo=""))
    if not services.add(urls):
        raise InputError(f"{VARIABLE} holds a URL that Apprise does not accept; docs/monitoring.md has examples")
    return [
        Receiver(
            # Without its password, so that changing that sends nothing again; slow, so that the key gives little away.
            hashlib.pbkdf2_hmac("sha256", _identity(service).encode(), VARIABLE.encode(), 20_000).hex()[:16],
            f"{service.service_name} (number {number} in {VARIABLE})",
            partial(_send, apprise.Apprise(service)),
        )
        for number, service in enumerate(services, 1)
    ]


def _identity(service: Any) -> str:
    return service.url().replace(f":{service.password}@", "@")


def _send(service: Any, message: Message) -> None:
    tone = TONES.get(message.event.kind, "warning") if message.event else "info"
    if not service.notify(message.body, message.title, notify_type=tone, body_format="text"):
        raise BearingError("it refused, or did not answer")
