"""A guard in front of a database."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, Self, TypeAlias, TypeVar

from ._batches import Key
from ._gates import AllKeys, Gate, KeyFunction, KeyReader, filter_keys
from ._options import whole
from ._set_gate import SetGate
from ._sets import BaseSet

if TYPE_CHECKING:
    from redis import Redis, RedisCluster

K = TypeVar("K")
V = TypeVar("V")
Filter: TypeAlias = "BaseSet | str | Redis | RedisCluster"

_NEEDS_ASYNC_GUARD = "the loader is async, so it needs an AsyncGuard"


class GuardCounts(NamedTuple):
    blocked: int  # denied by the filter
    remembered: int  # denied as a known false positive
    leaked: int  # reached the loader, and was missing
    found: int  # reached the loader, and was there


def _begin_by_function(gate: Gate, function: KeyFunction, key: object) -> bytes | None:
    return gate.begin_as(function(key), key if isinstance(key, str | bytes | int) else None)


class BaseGuard(Generic[K]):
    def __init__(
        self,
        keys: Filter,
        function: Callable[[K], Key] | None,
        all_keys: Callable[[], Iterable[K]] | None,
        max_misses: int,
        name: str | bytes | None,
        options: Mapping[str, Any] | None,
    ) -> None:
        max_misses = whole("max_misses", max_misses, 2, 4_000_001)
        is_async = inspect.iscoroutinefunction(all_keys) or inspect.isasyncgenfunction(all_keys)
        if is_async or not (all_keys is None or callable(all_keys)):
            raise TypeError("all_keys must be a plain function that reads the database's keys")
        self._function = function
        self._reader = KeyReader(function)
        self._gate: Gate
        if isinstance(keys, BaseSet):
            if name is not None or options is not None:
                raise TypeError("name and options are for a filter in a server")
            self._gate = SetGate(keys, max_misses)
            if all_keys:
                self._reader.run(self._gate.begin_rebuild(False), all_keys)
        else:
            from ._guarded_filter import GuardedFilter  # only these need redis-py
            from ._server_gate import ServerGate

            refill = partial(self._reader.run, keys=all_keys) if all_keys else None
            self._gate = ServerGate(GuardedFilter(keys, name, options), refill)
        self._begin: Callable[[K], bytes | None] = (
            partial(_begin_by_function, self._gate, function) if function else self._gate.begin
        )

    def _filter_key(self, key: K) -> object:
        return self._function(key) if self._function else key

    def _filter_keys(self, keys: tuple[K, ...]) -> tuple[bytes, ...]:
        if any(key is None for key in keys):
            raise TypeError(
                "None is no key; a row that gets its key later needs it before the commit"
            )
        return filter_keys(keys, self._function)

    def forget(self) -> None:
        """Forgets all misses, as after an insert that did not go through a guard."""
        self._gate.forget()

    @property
    def counts(self) -> GuardCounts:
        return GuardCounts(*self._gate.counts()[:4])

    @property
    def unchecked(self) -> int:
        """The lookups that reached the loader because the filter was in doubt."""
        return self._gate.counts()[4]

    @property
    def is_whole(self) -> bool:
        """Whether the filter is known to have every key, and so is used. It asks the server."""
        return self._gate.is_whole()

    def close(self) -> None:
        """Lets go of the filter, so that it can be closed."""
        self._gate.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Guard(BaseGuard[K], Generic[K, V]):
    """Keeps lookups of missing keys from `load`, which returns a key's value or None.

    It never denies a key that `load` can find, if every insert goes through `adding`. `keys` is a
    set, the redis:// address of one, or a redis-py client with the set's `name`. `key` gives one
    form to all the keys that the database takes for equal. `all_keys` reads them from the database
    whenever the filter must be filled. Any thread may use a guard.
    """

    def __init__(
        self,
        keys: Filter,
        load: Callable[[K], V | None],
        *,
        key: Callable[[K], Key] | None = None,
        all_keys: Callable[[], Iterable[K]] | None = None,
        max_misses: int = 100_000,
        name: str | bytes | None = None,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        if inspect.iscoroutinefunction(load):
            raise TypeError(_NEEDS_ASYNC_GUARD)
        super().__init__(keys, key, all_keys, max_misses, name, options)
        self._load = load

    def get(self, key: K) -> V | None:
        ticket = self._begin(key)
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

    @contextmanager
    def adding(self, *keys: K) -> Iterator[None]:
        """Put it around the commit of new keys. If it cannot record them, it raises first."""
        insert = self._gate.begin_insert(self._filter_keys(keys))
        try:
            yield
        finally:
            self._gate.end_insert(insert)

    def add(self, key: K) -> None:
        """For a key that the database has already. Until it returns, the key may be denied."""
        self._gate.add(self._filter_key(key))

    def remove(self, key: K) -> None:
        """Call it once the database has lost the key. It needs a fingerprint table or a bitmap."""
        if not self._gate.remove(self._filter_key(key)):
            raise KeyError(key)

    def rebuild(self, keys: AllKeys) -> None:
        """Fills the filter anew with all the database's keys, while others look up and insert.

        `keys` is best a function that reads them, which is then called at the right moment.
        """
        self._reader.run(self._gate.begin_rebuild(not callable(keys)), keys)
