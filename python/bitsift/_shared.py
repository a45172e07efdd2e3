"""A filter of text keys in a Redis or Valkey server, sharded or not, through redis-py."""

import os
import re
import zlib
from typing import Any
from urllib.parse import unquote, unquote_to_bytes

import redis

from ._errors import raise_status

_ADDRESS = re.compile(
    r"redis://(?:(?P<user>[^:]*)(?::(?P<password>.*))?@)?"
    r"(?:\[(?P<ipv6>[^\]/]+)\]|(?P<host>[^:/@]+))(?::(?P<port>\d+))?/(?P<key>[^@]+)"
)


class SharedFilter:
    """Creates the filter if it is missing. From then on, a missing one is an error."""

    def __init__(self, address: str, capacity: int | None, error_rate: float | None) -> None:
        parts = _ADDRESS.fullmatch(address)
        if not parts:
            raise ValueError("the address must be redis://[USER:PASSWORD@]HOST:PORT/KEY")
        settings: dict[str, Any] = {
            "host": parts["ipv6"] or parts["host"],
            "port": int(parts["port"] or 6379),
            "username": unquote(parts["user"] or "") or os.getenv("BITSIFT_REDIS_USER"),
            "password": unquote(parts["password"] or "") or os.getenv("BITSIFT_REDIS_PASSWORD"),
            "socket_timeout": float(os.getenv("BITSIFT_REDIS_TIMEOUT", "30")),
            "protocol": 3,
            # An add that is sent twice answers "seen" to its own first try.
            "retry": redis.retry.Retry(redis.backoff.NoBackoff(), 0),
        }
        self._client: Any = redis.Redis(**settings)
        if self._client.info("cluster")["cluster_enabled"]:
            self._client.close()
            self._client = redis.RedisCluster(**settings)
        key = unquote_to_bytes(parts["key"])
        if not self._client.exists(key):
            self._reserve(key, capacity, error_rate)
        info = self._client.execute_command("BITSIFT.INFO", key)
        self._shards = [info[b"shard_prefix"] + b"%d" % n for n in range(info.get(b"shards", 0))]
        self._shards = self._shards or [key]
        if self._client.execute_command("BITSIFT.INFO", self._shards[0])[b"keys"] != b"text":
            raise ValueError("the shared filter must have text keys")

    def _reserve(self, key: bytes, capacity: int | None, error_rate: float | None) -> None:
        try:
            options = ["CAPACITY", capacity or 0, "ERROR_RATE", error_rate or 0]
            self._client.execute_command("BITSIFT.RESERVE", key, *options)
        except redis.ResponseError as error:
            if "item exists" not in str(error):  # another crawler was first
                raise

    def _shard_of(self, key: bytes) -> bytes:
        shard: bytes = self._shards[zlib.crc32(key) % len(self._shards)]
        return shard

    def _add_to(self, shard: bytes, keys: list[bytes]) -> bytes:
        answers: bytes
        answers, *failure = self._client.execute_command("BITSIFT.ADD", shard, *keys)
        if failure:
            raise_status(failure[0], failure[1].decode(), 0)
        return answers

    def add(self, key: bytes) -> bool:
        """Returns whether the key was new."""
        return self._add_to(self._shard_of(key), [key]) == b"1"

    def update(self, keys: list[bytes]) -> None:
        by_shard: dict[bytes, list[bytes]] = {}
        for key in keys:
            by_shard.setdefault(self._shard_of(key), []).append(key)
        for shard, its_keys in by_shard.items():
            self._add_to(shard, its_keys)

    def close(self) -> None:
        self._client.close()
