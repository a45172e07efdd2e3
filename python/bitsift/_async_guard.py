"""The guard for asyncio."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Generic, Self, TypeVar

from ._guard import BaseGuard, K, V, open_gate
from ._sets import BaseSet

T = TypeVar("T")


@dataclass
class _Query(Generic[V]):
    task: asyncio.Task[V | None]
    waiters: int = 0


class AsyncGuard(BaseGuard, Generic[K, V]):
    """A Guard for an async `load`, and for one event loop at a time.

    Lookups of a key share the query that is under way for it, and so its value or its exception.
    """

    def __init__(
        self,
        keys: BaseSet | str,
        load: Callable[[K], Awaitable[V | None]],
        *,
        max_misses: int = 100_000,
    ) -> None:
        self._gate = open_gate(keys, max_misses)
        self._waits_for_server = isinstance(keys, str)
        self._load = load
        self._queries: dict[bytes, _Query[V]] = {}  # by ticket
        self.shared_lookups = 0

    async def _call(self, function: Callable[[K], T], key: K) -> T:
        return await asyncio.to_thread(function, key) if self._waits_for_server else function(key)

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
        ticket = await self._call(self._gate.begin, key)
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

    async def add(self, key: K) -> None:
        """Call it once the database has the key."""
        await self._call(self._gate.add, key)

    async def remove(self, key: K) -> None:
        """Call it once the database has lost the key. It needs a table or a bitmap."""
        if not await self._call(self._gate.remove, key):
            raise KeyError(key)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        self.close()
