"""The module's commands for a guard's filter, sharded or not. Each call raises if the server fails.

The module knows whether a set is whole. What it cannot know is whether a client's shards are still
those of the filter. So with shards, each "no" and each insert is followed by a look at their list.
"""

import itertools
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import redis
from redis.crc import key_slot

from ._address import parse_address
from ._errors import raise_status
from ._native import OPTIONS, STRUCTURES
from ._options import Ability, choice
from ._server import by_shard, connect, describe, run, shard_names, shard_of

SERVER_ERRORS = (redis.RedisError, redis.exceptions.RedisClusterException)

# A lookup that waits longer is better off with the database.
_TIMEOUT_SECONDS = 2
_SECONDS_BETWEEN_RECONNECTS = 1
_UNSUPPORTED = -8
_NO_REMOVAL = "a Bloom filter cannot remove keys; make it with --layout table"
# A table can also remove keys, which a program may count on.
_DEFAULT_OPTIONS = {"structure": "table"}
_KEPT_FLAGS = ("ignore_case", "sort_query", "drop_tracking", "drop_routes", "any_line", "guess")


def _has_moved(error: redis.ResponseError) -> bool:
    """The command has done nothing, as the set is gone or was replaced by shards."""
    return str(error) == "not found" or "is sharded" in str(error)


def _options_like(info: dict[bytes, Any], shards: int) -> dict[str, Any]:
    """For a set that takes the place of a lost one. It is one that can grow."""
    options: dict[str, Any] = {flag: 1 for flag in _KEPT_FLAGS if info[flag.encode()]}
    options["keys"] = info[b"keys"]
    if not STRUCTURES[info[b"structure"].decode()] & (Ability.MATCHES_GUAVA | Ability.IS_IMPORTED):
        options["structure"] = info[b"structure"]
    if info[b"initial_capacity"]:
        options |= {
            "capacity": info[b"initial_capacity"] * shards,
            "error_rate": info[b"error_rate"],
        }
    return options


class GuardedFilter:
    def __init__(
        self, server: object, name: str | bytes | None, options: Mapping[str, Any] | None
    ) -> None:
        self._connect: Callable[[], Any] | None = None
        self._client: Any = None
        if isinstance(server, str) and name is None:
            address = parse_address(server)
            self._connect, name = partial(connect, address, _TIMEOUT_SECONDS), address.key
        elif isinstance(server, redis.Redis | redis.RedisCluster) and name is not None:
            self._client = server
        else:
            raise TypeError(
                "a guard takes a set, an address, or a client of redis-py with the filter's name=; "
                "an AsyncGuard too needs a plain client, not one of redis.asyncio"
            )
        self._name = name.encode() if isinstance(name, str) else name
        self.shards = [self._name]
        self._given_options = {
            choice("a name in options", name.lower(), OPTIONS): value
            for name, value in (options or {}).items()
        }
        self._found_options: Mapping[str, Any] = _DEFAULT_OPTIONS
        self._has_inserted = False
        self._next_reconnect = 0.0

    def __str__(self) -> str:
        return repr(self._name.decode(errors="replace"))

    def _connected(self) -> Any:
        if self._client is None:
            assert self._connect
            self._client = self._connect()
        return self._client

    def run(self, *words: object) -> Any:
        return run(self._connected(), *words)

    def reconnect(self, *, at_once: bool = False) -> bool:
        """Makes the client ask Sentinel or the DNS again, as a replaced primary may live on.

        A cluster redirects its clients itself. Says whether it did anything.
        """
        now = time.monotonic()
        if not isinstance(self._client, redis.Redis) or (
            now < self._next_reconnect and not at_once
        ):
            return False
        self._next_reconnect = now + _SECONDS_BETWEEN_RECONNECTS
        self._client.connection_pool.disconnect(inuse_connections=False)
        return True

    def close(self) -> None:
        if self._connect and self._client is not None:
            self._client.close()

    # ---- Where the filter is, and whether it is whole ----

    def are_current(self, shards: list[bytes]) -> bool:
        return shards == [self._name] or shards == shard_names(
            describe(self._connected(), self._name)
        )

    def find(self) -> None:
        """Learns where the filter's keys are, which changes when it is replaced."""
        info = describe(self._connected(), self._name)
        shards = shard_names(info)
        if shards:
            info = describe(self._connected(), shards[0])
        if info.get(b"window") or info.get(b"window_keys"):
            raise ValueError("a filter with a window would come to deny the database's keys")
        if info.get(b"near") or info.get(b"paragraphs") or info.get(b"ngram"):
            raise ValueError("a filter that compares texts cannot be a guard")
        # A key's shard follows from its normal form, which only the server would know.
        if info and shards and (info[b"keys"] != b"text" or info[b"ignore_case"]):
            raise ValueError("a sharded filter must have text keys, and heed their case")
        if info:
            self._found_options = _options_like(info, len(shards) or 1)
        if self._has_inserted:
            self.run("BITSIFT.GUARD", self._name, "INSERTING")
        self.shards = shards or [self._name]

    def make_missing(self) -> None:
        """An empty set, which is in doubt, keeps track of the inserts until it is rebuilt."""
        options = dict(self._given_options or self._found_options)
        if "capacity" in options:
            options["capacity"] = -(-int(options["capacity"]) // len(self.shards))
        for shard in self.shards:
            if self.run("BITSIFT.GUARD", shard, "INSERTING") == b"missing":
                self._reserve(shard, options)

    def _reserve(self, name: bytes, options: dict[str, Any]) -> None:
        words = [int(word) if isinstance(word, bool) else word for word in sum(options.items(), ())]
        try:
            self.run("BITSIFT.RESERVE", name, *words)
        except redis.ResponseError as error:
            if "item exists" not in str(error):  # another guard was first
                raise

    def adopt(self, *, at_start: bool) -> None:
        """Takes the word of whoever made the filter, if no guard has inserted keys at its name.

        Later than at the start, one that did not come by a rename may still be being filled.
        """
        status = self.run("BITSIFT.GUARD", self._name, "STATUS")
        if status == b"renamed" or (status == b"new" and at_start):
            for shard in self.shards:
                self.run("BITSIFT.GUARD", shard, "ADOPT")

    def status(self) -> bytes:
        """That of the first shard that is not whole, if there is one."""
        statuses = (self.run("BITSIFT.GUARD", shard, "STATUS") for shard in self.shards)
        return next((status for status in statuses if status != b"whole"), b"whole")

    def draft_name(self, shard: bytes, rebuild: int) -> bytes:
        """In a cluster it must lie in the shard's slot."""
        names = (b"%s:draft:%x:%d" % (shard, rebuild, number) for number in itertools.count())
        slot, has_slots = key_slot(shard), isinstance(self._client, redis.RedisCluster)
        return next(name for name in names if not has_slots or key_slot(name) == slot)

    # ---- Keys ----

    def look_up(self, key: bytes) -> bytes | int | None:
        """A ticket, or 0 for a key that the database lacks, or None if the filter is in doubt."""
        shards = self.shards
        answer: bytes | int | None = self.run("BITSIFT.GUARDED", shard_of(key, shards), key)
        return None if answer == 0 and not self.are_current(shards) else answer

    def _tell_shards(self, step: str, insert: int, keys: tuple[bytes, ...]) -> list[Any]:
        """Gives each shard's status, or its refusal of a key, or None if it has moved."""
        shards = self.shards
        replies = []
        for shard, its_keys in by_shard(keys, shards).items():
            try:
                replies.append(self.run("BITSIFT.GUARD", shard, step, insert, *its_keys))
            except redis.ResponseError as error:
                if not _has_moved(error):
                    raise
                replies.append(None)
        return replies if self.are_current(shards) else [None]

    def tell(self, step: str, insert: int, keys: tuple[bytes, ...]) -> bool:
        """Begins, renews or ends an insert, and says whether its shards are whole."""
        if not self._has_inserted:
            self.run("BITSIFT.GUARD", self._name, "INSERTING")
            self._has_inserted = True
        replies = self._tell_shards(step, insert, keys)
        if any(reply != b"whole" for reply in replies) and self.reconnect():
            replies = self._tell_shards(step, insert, keys)
        if None in replies:
            self.find()
            # No guard trusts a missing set, so an insert can do without it if there is no room.
            with suppress(redis.ResponseError):
                self.make_missing()
            replies = self._tell_shards(step, insert, keys)
        if None in replies and self.status() == b"whole":
            raise LookupError(f"the filter {self} was replaced twice during one insert")
        for reply in replies:
            if isinstance(reply, list):
                raise_status(reply[0], reply[1].decode(), 0)
        return all(reply == b"whole" for reply in replies)

    def remove(self, task: int, key: bytes) -> bool:
        """False only if a whole filter lacks the key."""
        shard = shard_of(key, self.shards)
        self.run("BITSIFT.GUARD", shard, "BEGIN", task)
        reply = self.run("BITSIFT.GUARD", shard, "REMOVE", task, key)
        if isinstance(reply, list):
            status, text = reply
            raise_status(status, _NO_REMOVAL if status == _UNSUPPORTED else text.decode(), 0)
        return bool(reply)
