"""The secrets of this machine's own servers, which only their owner can read."""

import os
import secrets
from contextlib import suppress
from pathlib import Path

from bearing_core.domain.errors import InputError
from tasks.environment import CLIENT_LOGIN, SERVER_LOGIN

LOGIN_FILE = "login.key"


def private_folder(path: Path) -> Path:
    """Also closes a folder that an earlier release left open."""
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.chmod(0o700)
    return path


def lasting_secret(path: Path, *, prefix: str = "") -> str:
    """Made once, and kept in `path`."""
    private_folder(path.parent)
    with suppress(FileExistsError), open(path, "x", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(prefix + secrets.token_urlsafe(24))
    if not (secret := path.read_text().strip()):
        raise InputError(f"{path} is empty: delete it, and a new key is made")
    return secret


def chosen_login() -> str | None:
    """The name of the variable in which the user has set a login for Prefect."""
    return next((name for name in (SERVER_LOGIN, CLIENT_LOGIN) if os.environ.get(name)), None)


def server_login(home: Path) -> str:
    """What a server of ours asks for, as `user:password`."""
    return os.environ[name] if (name := chosen_login()) else lasting_secret(home / LOGIN_FILE, prefix="admin:")
