"""Hands tasks to the user's executor, and waits for them."""

import contextlib
import time
from collections.abc import Callable, Mapping
from typing import Any, Protocol

from ._tasks import Order, Receipt, perform

_LEAST_PAUSE_SECONDS = 0.002
_MOST_PAUSE_SECONDS = 2
MOST_IN_ARRAY = 1000  # Slurm's default limit on a job array


class Future(Protocol):
    def done(self) -> bool: ...
    def result(self) -> Any: ...
    def cancel(self) -> object: ...


class Executor(Protocol):
    """A concurrent.futures.Executor, or one that is as much like it as submitit's are."""

    def submit(self, function: Callable[[Order], Receipt], order: Order, /) -> Future: ...


def perform_all(
    executor: Executor, orders: Mapping[int, Order], take: Callable[[int, Receipt], None]
) -> None:
    """Gives each receipt to `take` as it comes. At a failure it cancels the other tasks."""
    numbers = list(orders)
    waiting: dict[int, Future] = {}
    started_at = time.monotonic()
    try:
        for first in range(0, len(numbers), MOST_IN_ARRAY):
            # submitit then makes one job array of them.
            with getattr(executor, "batch", contextlib.nullcontext)():
                for number in numbers[first : first + MOST_IN_ARRAY]:
                    waiting[number] = executor.submit(perform, orders[number])
        # concurrent.futures.wait takes only its own futures.
        while waiting:
            pause = (time.monotonic() - started_at) / 100
            time.sleep(min(max(pause, _LEAST_PAUSE_SECONDS), _MOST_PAUSE_SECONDS))
            for number in [number for number, future in waiting.items() if future.done()]:
                take(number, waiting.pop(number).result())
    finally:
        for future in waiting.values():
            with contextlib.suppress(Exception):  # the first failure is the one to tell
                future.cancel()
