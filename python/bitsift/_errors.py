"""The library's status numbers as exceptions, and the package's warning."""

import errno
import inspect
import os
import warnings
from typing import NoReturn


class FullError(OverflowError):
    """One more key would break a filter's error rate, or pass a set's limit."""


class DamagedError(ValueError):
    """The data is damaged, cut short, of another format, or from a later version."""


class ForkedError(RuntimeError):
    """A forked process tried to commit its parent's set, or to use one that the fork tore."""


class BitsiftWarning(UserWarning):
    """The call does what is documented, which is probably not what was meant."""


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
_ERRNOS = {-14: errno.EEXIST, -15: errno.EWOULDBLOCK, -16: errno.EACCES}


def raise_status(status: int, text: str, cause: int, subject: object = None) -> NoReturn:
    if status == _IO and cause == errno.EBUSY:
        raise OSError(cause, f"{os.strerror(cause)}; {_BUSY_CURE}", subject)
    if status == _IO:
        raise OSError(cause, os.strerror(cause), subject)
    if status in _ERRNOS:
        raise OSError(_ERRNOS[status], text, subject)
    if isinstance(subject, os.PathLike):
        subject = os.fspath(subject)
    raise _CLASSES.get(status, ValueError)(text if subject is None else f"{subject!r:.200}: {text}")


def warn(message: str) -> None:
    """Blames the first caller outside the package."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, BitsiftWarning, stacklevel=level)
