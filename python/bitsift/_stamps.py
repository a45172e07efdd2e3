"""Keeps a crawl's filter from knowing more than its frontier does.

A request is in the frontier before it is in the filter. But the server may evict the frontier, and
in a cluster its node may go back in time while the filter's shards do not. The filter would then
hide pages that nobody is going to fetch. So each shard has a note, its stamp, which says which
frontier its keys were recorded in, and how far that had got. A shard serves only the crawlers that
agree with its stamp.

The note is named crawl:SPIDER. It has the round and the term, as 16 hexadecimal digits each, and
the highest serial number that the shard has a key for, in decimal, with spaces between.
"""

import hashlib
from dataclasses import dataclass
from typing import Any

import redis


class OutOfStepError(Exception):
    """The server is not as it was when this crawler joined the crawl. Nothing was changed."""


@dataclass
class Stamp:
    name: bytes  # of the note; each spider has its own
    round: bytes = b""  # changes when the crawl starts over
    term: bytes = b""  # changes with the round, and when the frontier may have gone back in time
    inherited: int = 0  # the serial number that the term began with
    serial: int = 0  # counts the requests that were ever recorded


class Script:
    def __init__(self, source: str) -> None:
        self._source = source
        self._digest = hashlib.sha1(source.encode(), usedforsecurity=False).hexdigest()

    def run(self, client: Any, keys: list[bytes], *words: bytes | str | int) -> Any:
        """redis-py's own class needs every node of a cluster to be up, to load a script."""
        try:
            reply = client.evalsha(self._digest, len(keys), *keys, *words)
        except redis.exceptions.NoScriptError:
            reply = client.eval(self._source, len(keys), *keys, *words)
        if reply is None:
            raise OutOfStepError
        return reply


_ON_SHARD = Script("""
local shard = KEYS[1]
local name, round, term, inherited, serial, action, key = unpack(ARGV)
local its_round, its_term, its_serial =
    string.match(redis.call('BITSIFT.GETNOTE', shard, name), '(%x+) (%x+) (%d+)')
local function stamp(number)
    redis.call('BITSIFT.PUTNOTE', shard, name, round .. ' ' .. term .. ' ' .. number)
end

if action == 'adopt' then
    if its_round and its_round ~= round then
        redis.call('BITSIFT.CLEAR', shard)
        stamp(0)
        return 'emptied'
    end
    if its_round and its_term ~= term and tonumber(its_serial) > tonumber(inherited) then
        return 'ahead'
    end
    stamp(its_serial or 0)
    return 'kept'
end
if its_term ~= term then
    return false
end
local is_newer = tonumber(serial) >= tonumber(its_serial)
if action == 'release' then
    return is_newer and redis.call('BITSIFT.PUTNOTE', shard, name, '')
end
if is_newer and action ~= 'BITSIFT.CHECK' then
    stamp(serial)
end
return redis.call(action, shard, key)
""")


def on_shard(client: Any, shard: bytes, stamp: Stamp, action: str, key: bytes = b"") -> Any:
    """The action is "adopt", "release", or a command that takes the key."""
    fields = (stamp.name, stamp.round, stamp.term, stamp.inherited, stamp.serial)
    return _ON_SHARD.run(client, [shard], *fields, action, key)
