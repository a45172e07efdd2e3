"""A guard in front of a database."""

import inspect
from collections.abc import Callable
from typing import Generic, NamedTuple, Protocol, Self, TypeVar

from . import _native
from ._batches import Key
from ._options import whole
from ._sets import BaseSet

K = TypeVar("K", bound=Key)
V = TypeVar("V")

_NEEDS_ASYNC_GUARD = "the loader is async, so it needs an AsyncGuard"


class GuardCounts(NamedTuple):
    blocked: int  # denied by the filter
    remembered: int  # denied as a known false positive
    leaked: int  # reached the loader, and was missing
    found: int  # reached the loader, and was there


class Gate(Protocol):
    """Decides which lookups reach the database.

    `begin` gives a ticket to one that may, and `end` must then get that. Lookups that have equal
    tickets may share a query.
    """

    def begin(self, key: object, /) -> bytes | None: ...
    def end(self, ticket: bytes, was_found: bool | None, /) -> None: ...
    def add(self, key: object, /) -> bool: ...
    def remove(self, key: object, /) -> bool: ...
    def forget(self) -> None: ...
    def counts(self) -> tuple[int, int, int, int]: ...
    def close(self) -> None: ...


def open_gate(keys: BaseSet | str, max_misses: int) -> Gate:
    max_misses = whole("max_misses", max_misses, 2, 4_000_001)
    if not isinstance(keys, str):
        return _native.Gate(keys, max_misses)
    from ._server_gate import ServerGate  # only this needs redis-py

    return ServerGate(keys)


class BaseGuard:
    _gate: Gate

    def forget(self) -> None:
        """Forgets all misses: for when keys came into the filter by another way than add."""
        self._gate.forget()

    @property
    def counts(self) -> GuardCounts:
        return GuardCounts(*self._gate.counts())

    def close(self) -> None:
        """Lets go of the filter, so that it can be closed."""
        self._gate.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Guard(BaseGuard, Generic[K, V]):
    """Keeps lookups of missing keys from `load`, which returns a key's value or None.

    `keys` must hold every key that `load` can find. It is a set, or the redis:// address of one.
    Any thread may use a guard.
    """

    def __init__(
        self, keys: BaseSet | str, load: Callable[[K], V | None], *, max_misses: int = 100_000
    ) -> None:
        if inspect.iscoroutinefunction(load):
            raise TypeError(_NEEDS_ASYNC_GUARD)
        self._gate = open_gate(keys, max_misses)
        self._load = load

    def get(self, key: K) -> V | None:
        ticket = self._gate.begin(key)
        if ticket is None:
            return None
        was_found = None
        try:
            value = self._load(key)
            if inspect.iscoroutine(value):  # from a plain function around an async one
                value.close()
                raise TypeError(_NEEDS_ASYNC_GUARD)
            was_found = value is not None
            return value
        finally:
            self._gate.end(ticket, was_found)

    def add(self, key: K) -> None:
        """Call it once the database has the key."""
        self._gate.add(key)

    def remove(self, key: K) -> None:
        """Call it once the database has lost the key. It needs a table or a bitmap."""
        if not self._gate.remove(key):
            raise KeyError(key)
