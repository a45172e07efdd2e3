"""A shared crawl's frontier: the requests that are outstanding, kept in the filter's server.

Each request has a ticket, and a holder, which is the crawler that last had to do with it. Each
crawler has one lease for all that it holds, and every call renews that. A lease only spares
repeats, as any crawler may finish any request.
"""

import secrets
from dataclasses import dataclass
from typing import Any

import redis

from ._stamps import Script, Stamp

# Each with as many arguments as it needs, for a server may crash if asked about one with too few.
_COMMANDS = (
    "bitsift.addifnew KEY 0, bitsift.check KEY 0, bitsift.clear KEY, bitsift.getnote KEY 0, "
    "bitsift.putnote KEY 0 0, eval 0 0, evalsha 0 0, info, time, del KEY, hget KEY 0, hmget KEY 0, "
    "hgetall KEY, hset KEY 0 0, hdel KEY 0, hlen KEY, hincrby KEY 0 0, zadd KEY 0 0, zrem KEY 0, "
    "zcard KEY, zrangebylex KEY - +"
)
_MOST_TAKEN = 1000

_SCRIPT = Script("""
-- `requests` maps a ticket to its holder, a mark, its round and the request. `held` has each holder
-- and ticket, in order. All these names have 16 characters.
local QUEUED, TAKEN = 'q', 't'
local state, requests, held = unpack(KEYS)
local action, me, lease, my_term, fresh, argument = unpack(ARGV, 1, 6)
local round, term, server, count =
    unpack(redis.call('HMGET', state, 'round', 'term', 'server', 'count'))
local is_whole = tonumber(count) == redis.call('HLEN', requests)
    and tonumber(count) == redis.call('ZCARD', held)
-- A restart and a failover both change this.
local this_server = string.match(redis.call('INFO', 'replication'), 'master_replid:(%x+)')
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)

local function begin_term()
    redis.call('HSET', state, 'term', fresh, 'previous', term or '', 'server', this_server,
        'inherited', redis.call('HGET', state, 'serial'))
end

local function begin_empty()
    redis.call('DEL', state, requests, held)
    redis.call('HSET', state, 'round', fresh, 'count', 0, 'serial', 0)
    begin_term()
end

local function hold(ticket, rest)
    redis.call('HSET', requests, ticket, me .. rest)
    redis.call('ZADD', held, 0, me .. ticket)
end

local function take(ticket)
    local entry = redis.call('HGET', requests, ticket)
    if entry then
        redis.call('ZREM', held, entry:sub(1, 16) .. ticket)
        hold(ticket, TAKEN .. entry:sub(18))
    end
    return entry
end

local function living_others()
    local living, fields = {}, redis.call('HGETALL', state)
    for i = 1, #fields, 2 do
        local crawler = string.match(fields[i], '^lease:(%x+)')
        if crawler and tonumber(fields[i + 1]) < now then
            redis.call('HDEL', state, fields[i])
        elseif crawler and crawler ~= me then
            living[crawler] = true
        end
    end
    return living
end

local actions = {}

function actions.join()
    local scope = redis.call('HGET', state, 'scope')
    local is_unfinished = is_whole and (count ~= '0' or next(living_others()))
    if is_unfinished and scope and scope ~= argument then
        return redis.error_reply('OTHERSCOPE ' .. scope)
    end
    if not is_whole then
        begin_empty()
    elseif server ~= this_server then
        begin_term()
    end
    redis.call('HSET', state, 'scope', argument)
    return redis.call('HMGET', state, 'round', 'term', 'previous', 'inherited')
end

function actions.start_over()
    redis.call('HSET', state, 'round', fresh)
    begin_term()
end

function actions.discard()
    if not next(living_others()) then
        begin_empty()
    end
end

function actions.record()
    hold(fresh, QUEUED .. round .. argument)
    redis.call('HINCRBY', state, 'count', 1)
    redis.call('HINCRBY', state, 'serial', 1)
    return fresh
end

function actions.claim()
    local entry = redis.call('HGET', requests, argument)
    if entry and entry:sub(17, 17) == TAKEN and living_others()[entry:sub(1, 16)] then
        return 0
    end
    return take(argument) and 1 or 0
end

function actions.finish()
    for i = 6, #ARGV do
        local entry = redis.call('HGET', requests, ARGV[i])
        if entry then
            redis.call('HDEL', requests, ARGV[i])
            redis.call('ZREM', held, entry:sub(1, 16) .. ARGV[i])
            redis.call('HINCRBY', state, 'count', -1)
        end
    end
end

function actions.take_abandoned()
    local living, names, from = living_others(), {}, '-'
    while #names == 0 do
        local first = redis.call('ZRANGEBYLEX', held, from, '+', 'LIMIT', 0, 1)[1]
        if not first then
            break
        end
        local holder = first:sub(1, 16)
        from = '(' .. holder .. '~'
        if not living[holder] then
            names = redis.call('ZRANGEBYLEX', held, '[' .. holder, from, 'LIMIT', 0, argument)
        end
    end
    local taken = {}
    for i, name in ipairs(names) do
        local entry = take(name:sub(17))
        taken[i] = {name:sub(17), entry:sub(18, 33), entry:sub(34)}
    end
    return taken
end

if action ~= 'join' and not (is_whole and server == this_server and term == my_term) then
    return false
end
local result = actions[action]() or 0
if type(result) == 'table' and result.err then
    return result
end
redis.call('HSET', state, 'lease:' .. me, string.format('%.0f', now + lease))
local numbers = redis.call('HMGET', state, 'serial', 'count')
return {result, numbers[1], numbers[2]}
""")

_IS_PERMITTED = Script("""
for command in string.gmatch(ARGV[1], '[^,]+') do
    local words = {}
    for word in string.gmatch(command, '%S+') do
        words[#words + 1] = word == 'KEY' and KEYS[1] or word
    end
    if not redis.acl_check_cmd(unpack(words)) then
        return 0
    end
end
return 1
""")


def _new_name() -> str:
    return secrets.token_hex(8)


@dataclass(frozen=True)
class Entry:
    ticket: str
    round: bytes
    packed: bytes


class Frontier:
    """Any call but `join` may raise OutOfStepError."""

    def __init__(
        self, client: Any, key: bytes, spider: str, lease_seconds: int, scope: str = ""
    ) -> None:
        """Only crawlers of one scope work on it at a time, as they finish each other's requests."""
        self._client, self._key, self._scope = client, key, scope
        # The braces put these in the slot of a filter that has no shards.
        prefix = b"%s:{%s}:%s:" % (key, key, spider.encode())
        self._keys = [prefix + ending for ending in (b"state", b"requests", b"held")]
        self._crawler = _new_name()
        self._lease_milliseconds = lease_seconds * 1000
        self.stamp = Stamp(b"crawl:" + spider.encode())
        self.previous_term = b""
        self.outstanding = 0  # as of the last call

    def check_permissions(self) -> None:
        """Finds out at the start what would otherwise fail only when a crawler has died."""
        try:
            if _IS_PERMITTED.run(self._client, self._keys, _COMMANDS):
                return
        except redis.exceptions.NoPermissionError:
            pass
        rules = " ".join(f"+{command.split()[0]}" for command in _COMMANDS.split(","))
        raise PermissionError(
            "the server's user may not keep the crawl's outstanding requests. Add this to its ACL: "
            f"~{self._key.decode(errors='replace')}:* {rules}"
        )

    def _run(self, action: str, *words: bytes | str | int) -> Any:
        caller = (self._crawler, self._lease_milliseconds, self.stamp.term)
        result, serial, count = _SCRIPT.run(
            self._client, self._keys, action, *caller, _new_name(), *words
        )
        self.stamp.serial, self.outstanding = int(serial), int(count)
        return result

    def join(self) -> None:
        """Brings the stamp up to date. A frontier that is missing, or partly so, begins a round."""
        try:
            joined = self._run("join", self._scope)
        except redis.ResponseError as error:
            _, is_other, scope = str(error).partition("OTHERSCOPE")
            if not is_other:
                raise
            raise ValueError(
                "this spider has an unfinished crawl of other sites at this address, whose links "
                "this crawler might not follow. For a crawl of its own, add -a name=OTHER. If it "
                f"follows the same links, add -s BITSIFT_SCOPE={scope.strip()}"
            ) from None
        self.stamp.round, self.stamp.term, self.previous_term, inherited = joined
        self.stamp.inherited = int(inherited)

    def start_over(self) -> None:
        """Begins a round, and keeps the requests."""
        self._run("start_over")

    def discard(self) -> None:
        """Begins a round with no requests, unless another crawler is at work."""
        self._run("discard")

    def record(self, packed: bytes) -> str:
        """Returns the ticket."""
        return str(self._run("record", packed).decode())

    def claim(self, ticket: str) -> bool:
        """Makes this crawler the holder, unless the request is done or a living one has taken it.

        Returns whether it did.
        """
        return bool(self._run("claim", ticket))

    def finish(self, tickets: list[str]) -> None:
        self._run("finish", *tickets)

    def take_abandoned(self) -> list[Entry]:
        """Claims some requests that no other living crawler holds. So it is for an idle one."""
        taken = self._run("take_abandoned", _MOST_TAKEN)
        return [Entry(ticket.decode(), *rest) for ticket, *rest in taken]

    def leave(self) -> None:
        self._client.hdel(self._keys[0], f"lease:{self._crawler}")
