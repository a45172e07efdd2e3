"""The library's status numbers as exceptions."""

import errno
import os
from typing import NoReturn


class FullError(OverflowError):
    """One more key would break a filter's promised rate, or pass a set's limit."""


class DamagedError(ValueError):
    """The data is damaged, cut short, of another format, or from a later version."""


_CLASSES: dict[int, type[Exception]] = {
    -2: MemoryError,
    -3: FullError,
    -4: FullError,
    -9: FullError,
    -11: DamagedError,
    -12: DamagedError,
    -13: DamagedError,
}
_IO = -10
_ERRNOS = {-14: errno.EEXIST, -15: errno.EWOULDBLOCK, -16: errno.EACCES}


def raise_status(status: int, text: str, cause: int, subject: object = None) -> NoReturn:
    if status == _IO:
        raise OSError(cause, os.strerror(cause), subject)
    if status in _ERRNOS:
        raise OSError(_ERRNOS[status], text, subject)
    raise _CLASSES.get(status, ValueError)(text if subject is None else f"{subject!r:.200}: {text}")
