"""A guard's gate on a filter in a server.

It remembers no misses. Another worker may insert such a key at any moment. The filter claims that
key already, so nothing in the server would show the insert, and the key would be denied for good.
"""

import threading
import zlib

import redis

from ._native import key_bytes
from ._shared import SharedFilter

_STRIPES = 1024


class ServerGate:
    def __init__(self, address: str) -> None:
        self._filter: SharedFilter | None = SharedFilter(address, None, takes_any_keys=True)
        self._refuse_window(self._filter)
        self._lock = threading.Lock()
        self._blocked = self._leaked = self._found = 0
        self._adds = [0] * _STRIPES  # so that a lookup shares no query from before an add

    def _refuse_window(self, shared: SharedFilter) -> None:
        if shared.window or shared.window_keys:
            self.close()
            raise ValueError("a filter with a window would come to deny the database's keys")

    def _ask(self, command: str, key: bytes) -> bool:
        shared = self._filter
        if shared is None:
            raise ValueError("the guard is closed")
        try:
            return shared.ask(command, key)
        except redis.ResponseError as error:
            # The command has done nothing. The filter is gone, or was replaced by other shards.
            if str(error) != "not found" and "is sharded" not in str(error):
                raise
        try:
            shared.find()
            self._refuse_window(shared)
            return shared.ask(command, key)
        except redis.ResponseError as error:
            if str(error) == "not found":
                raise LookupError("a shard of the filter was deleted or evicted") from None
            raise

    def begin(self, key: object, /) -> bytes | None:
        item = key_bytes(key)
        is_found = self._ask("BITSIFT.CHECK", item)
        with self._lock:
            self._blocked += not is_found
            adds = self._adds[zlib.crc32(item) % _STRIPES]
        # 7 and "7" are one key to the filter, but a database may have only one of them.
        return b"%d %d %s" % (adds, id(type(key)), item) if is_found else None

    def end(self, ticket: bytes, was_found: bool | None, /) -> None:
        with self._lock:
            self._found += was_found is True
            self._leaked += was_found is False

    def add(self, key: object, /) -> bool:
        item = key_bytes(key)
        with self._lock:
            self._adds[zlib.crc32(item) % _STRIPES] += 1
        return self._ask("BITSIFT.ADD", item)

    def remove(self, key: object, /) -> bool:
        return self._ask("BITSIFT.REMOVE", key_bytes(key))

    def forget(self) -> None:
        with self._lock:
            self._adds = [adds + 1 for adds in self._adds]

    def counts(self) -> tuple[int, int, int, int]:
        return self._blocked, 0, self._leaked, self._found

    def close(self) -> None:
        if self._filter is not None:
            self._filter.close()
        self._filter = None
