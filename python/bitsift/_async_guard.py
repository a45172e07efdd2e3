"""The guard for asyncio."""

import asyncio
import inspect
from collections.abc import AsyncIterable, AsyncIterator, Awaitable, Callable, Iterable, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, Self, TypeAlias, TypeVar

from ._batches import Key
from ._gates import KeyReader
from ._guard import BaseGuard, Filter, K, V
from ._set_gate import SetGate

T = TypeVar("T")
AnyIterable: TypeAlias = Iterable[T] | AsyncIterable[T]


@dataclass
class _Query(Generic[V]):
    task: asyncio.Task[V | None]
    waiters: int = 0


def _on_thread(function: Callable[..., T], *arguments: object) -> asyncio.Future[T]:
    return asyncio.get_running_loop().run_in_executor(None, function, *arguments)


@asynccontextmanager
async def _paired(begin: Callable[[], T], end: Callable[[T], None]) -> AsyncIterator[T]:
    """Runs both on other threads. Once `begin` has started, no cancellation keeps `end` from it."""

    def end_later(begun: asyncio.Future[T]) -> None:
        if not begun.cancelled() and not begun.exception():
            _on_thread(end, begun.result())

    beginning = _on_thread(begin)
    try:
        result = await asyncio.shield(beginning)
    except asyncio.CancelledError:
        beginning.add_done_callback(end_later)
        raise
    try:
        yield result
    finally:
        await asyncio.shield(_on_thread(end, result))


async def _batches(
    reader: KeyReader, keys: AnyIterable[T], size: int
) -> AsyncIterator[tuple[bytes, ...]]:
    if not isinstance(keys, AsyncIterable):
        for converted in reader.batches(keys, size):
            yield converted
        return
    batch: list[T] = []
    async for key in keys:
        if len(batch) == size:
            yield reader.convert(batch)
            batch = []
        batch.append(key)
    if batch:
        yield reader.convert(batch)
    else:
        reader.vet_no_keys(keys)


class AsyncGuard(BaseGuard[K], Generic[K, V]):
    """A Guard for an async `load`, and for one event loop at a time.

    Lookups of a key share the query that is under way for it, and so its value or its exception.
    """

    def __init__(
        self,
        keys: Filter,
        load: Callable[[K], Awaitable[V | None]],
        *,
        key: Callable[[K], Key] | None = None,
        all_keys: Callable[[], Iterable[K]] | None = None,
        max_misses: int = 100_000,
        name: str | bytes | None = None,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        super().__init__(keys, key, all_keys, max_misses, name, options)
        self._waits_for_server = not isinstance(self._gate, SetGate)
        self._load = load
        self._queries: dict[bytes, _Query[V]] = {}  # by ticket
        self.shared_lookups = 0

    async def _run_loader(self, key: K) -> V | None:
        loading = self._load(key)
        if not inspect.isawaitable(loading):
            raise TypeError("the loader is not async, so it needs a plain Guard")
        return await loading

    def _join_query(self, key: K, ticket: bytes) -> _Query[V]:
        query = self._queries.get(ticket)
        if query:
            self.shared_lookups += 1
        else:
            query = self._queries[ticket] = _Query(asyncio.create_task(self._run_loader(key)))
        query.waiters += 1
        return query

    def _leave_query(self, query: _Query[V], ticket: bytes) -> None:
        """The last lookup to leave reports the result, or gives up a query that nobody wants."""
        query.waiters -= 1
        task, was_found = query.task, None
        if not query.waiters:
            del self._queries[ticket]
            if task.done() and not task.cancelled() and not task.exception():
                was_found = task.result() is not None
            task.cancel()
        self._gate.end(ticket, was_found)

    async def get(self, key: K) -> V | None:
        ticket = await _on_thread(self._begin, key) if self._waits_for_server else self._begin(key)
        if ticket is None:
            return None
        query = self._join_query(key, ticket)
        try:
            # Waiting for a finished query would let a stream of lookups keep its value for ever.
            if not query.task.done():
                await asyncio.wait([query.task])  # unlike a plain await, it never cancels the task
            return query.task.result()
        finally:
            self._leave_query(query, ticket)

    @asynccontextmanager
    async def adding(self, *keys: K) -> AsyncIterator[None]:
        """Put it around the commit of new keys. If it cannot record them, it raises first."""
        begin = partial(self._gate.begin_insert, self._filter_keys(keys))
        async with _paired(begin, self._gate.end_insert):
            yield

    async def add(self, key: K) -> None:
        """For a key that the database has already. Until it returns, the key may be denied."""
        await asyncio.shield(_on_thread(self._gate.add, self._filter_key(key)))

    async def remove(self, key: K) -> None:
        """Call it once the database has lost the key. It needs a fingerprint table or a bitmap."""
        if not await _on_thread(self._gate.remove, self._filter_key(key)):
            raise KeyError(key)

    async def rebuild(
        self, keys: AnyIterable[K] | Callable[[], AnyIterable[K] | Awaitable[AnyIterable[K]]]
    ) -> None:
        """As Guard's. The keys, and the function that reads them, may be async."""
        begin = partial(self._gate.begin_rebuild, not callable(keys))
        async with _paired(begin, lambda rebuild: rebuild.close()) as rebuild:
            reading = keys() if callable(keys) else keys
            read = await reading if inspect.isawaitable(reading) else reading
            async for batch in _batches(self._reader, read, rebuild.batch_size):
                await _on_thread(rebuild.add, batch)
            await _on_thread(rebuild.finish)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        self.close()
