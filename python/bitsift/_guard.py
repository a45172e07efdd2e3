"""A guard in front of a database."""

from collections.abc import Callable
from typing import Generic, NamedTuple, Self, TypeVar

from . import _native
from ._options import whole
from ._sets import BaseSet, Key

K = TypeVar("K", bound=Key)
V = TypeVar("V")


class GuardCounts(NamedTuple):
    blocked: int  # denied by the filter
    remembered: int  # denied as a known false positive
    leaked: int  # reached the loader, and was missing
    found: int  # reached the loader, and was there


class Guard(Generic[K, V]):
    """Keeps lookups of missing keys from `load`, which returns a key's value or None.

    `keys` must hold every key that `load` can find. Any thread may use a guard.
    """

    def __init__(
        self, keys: BaseSet, load: Callable[[K], V | None], *, max_misses: int = 100_000
    ) -> None:
        self._guard = _native.Guard(keys, whole("max_misses", max_misses, 2, 4_000_001))
        self._load = load

    def get(self, key: K) -> V | None:
        return self._guard.get(key, self._load)

    def add(self, key: K) -> None:
        """Call it once the database has the key."""
        self._guard.add(key)

    def remove(self, key: K) -> None:
        """Call it once the database has lost the key. It needs a table or a bitmap."""
        if not self._guard.remove(key):
            raise KeyError(key)

    def forget(self) -> None:
        """Forgets all misses: for when keys came into the filter by another way than add."""
        self._guard.forget()

    @property
    def counts(self) -> GuardCounts:
        return GuardCounts(*self._guard.counts())

    def close(self) -> None:
        """Lets go of the filter, so that it can be closed."""
        self._guard.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
