"""The library's status numbers as exceptions."""

import errno
import os
from typing import NoReturn

from ._address import may_hold_a_password


class FullError(OverflowError):
    """One more key would break a filter's error rate, or pass a set's limit."""


class DamagedError(ValueError):
    """The data is damaged, cut short, of another format, or from a later version."""


class ForkedError(RuntimeError):
    """A forked process tried to commit its parent's set, or to use one that the fork tore."""


class BitsiftWarning(UserWarning):
    """The category of the package's warnings. They are those that the tool would give."""


_CLASSES: dict[int, type[Exception]] = {
    -2: MemoryError,
    -3: FullError,
    -4: FullError,
    -9: FullError,
    -11: DamagedError,
    -12: DamagedError,
    -13: DamagedError,
    -17: ForkedError,
}
_IO = -10
_BUSY_CURE = "a mounted file cannot be replaced, so mount its directory, not the file alone"
_NO_FILE_BUT_AN_ADDRESS = (
    "no such file; its name is not shown, as it looks like an address with a password, and only a "
    "guard or a crawl takes a server's address"
)
_ERRNOS = {-14: errno.EEXIST, -15: errno.EWOULDBLOCK, -16: errno.EACCES}


def raise_status(status: int, text: str, cause: int, subject: object = None) -> NoReturn:
    if status == _IO and cause == errno.EBUSY:
        raise OSError(cause, f"{os.strerror(cause)}; {_BUSY_CURE}", subject)
    if status == _IO and cause == errno.ENOENT and may_hold_a_password(subject):
        raise OSError(cause, _NO_FILE_BUT_AN_ADDRESS)
    if status == _IO:
        raise OSError(cause, os.strerror(cause), subject)
    if status in _ERRNOS:
        raise OSError(_ERRNOS[status], text, subject)
    if isinstance(subject, os.PathLike):
        subject = os.fspath(subject)
    raise _CLASSES.get(status, ValueError)(text if subject is None else f"{subject!r:.200}: {text}")
