"""A filter that may fail, for a caller that must go on without it."""

import logging
import math
import time
from collections.abc import Callable

logger = logging.getLogger("bitsift")

# A try at a silent server blocks for the whole time-out. Resting this many times as long leaves
# the caller most of its time, and costs next to nothing where a failure comes at once.
_REST_FACTOR = 4
_SECONDS_BETWEEN_LOGS = 60


class Fallible:
    """Logs the errors of `add`. After one, `repair` runs before the next try."""

    def __init__(
        self, name: str, add: Callable[[bytes], bool], repair: Callable[[], None] = lambda: None
    ) -> None:
        self._name, self._add, self._repair = name, add, repair
        self._is_failing = self._was_reported = False
        self._next_try = self._next_log = -math.inf

    def add(self, key: bytes) -> bool | None:
        """Whether the key was new, or None if the filter cannot say."""
        started = time.monotonic()
        if started < self._next_try:
            return None
        try:
            if self._is_failing:
                self._repair()
            is_new = self._add(key)
        except Exception as error:
            self._note_failure(error, started)
            return None
        if self._was_reported:
            logger.info("The %s works again", self._name)
        self._is_failing = self._was_reported = False
        return is_new

    def _note_failure(self, error: Exception, started: float) -> None:
        now = time.monotonic()
        self._is_failing = True
        self._next_try = now + _REST_FACTOR * (now - started)
        if now >= self._next_log:
            self._next_log = now + _SECONDS_BETWEEN_LOGS
            self._was_reported = True
            logger.error(
                "The %s failed, so pages may be fetched again; none is skipped. %s: %s",
                self._name,
                type(error).__name__,
                error,
            )
