"""The errors that users are meant to read."""


class BearingError(Exception):
    """A failure whose message says it all, so that no traceback is shown."""


class InputError(BearingError, ValueError):
    """The data, a path or a setting is wrong. The message names the cause and the fix."""


class BadSnapshot(InputError):
    """One recording cannot be used. A run sets it aside and goes on."""


class Unreadable(BadSnapshot):
    """A recording could not be opened this time. That says nothing of its content, so it is never cached."""


class StorageError(BearingError):
    """Storage did not answer. This is never the same as an object being absent."""


class Refused(InputError):
    """S3 turned a request down. That says nothing of what is stored."""


class Denied(Refused):
    """It may be only this object, or only writing, that is not allowed."""


class Damaged(InputError):
    """A stored object does not decode, or fails its checksum."""


class Unsupported(BearingError):
    """The data cannot support a stage. A run skips it, with this message as the reason."""
