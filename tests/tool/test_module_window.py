"""A window in a server: its clock, its replicas and its log."""

import time

import pytest
from servers import assert_identical, check_replies, describe, finish_rewrite, follow
from support import info, lines, output, run, wait_until

DAY = 86400


def expire(server, key, days):
    """What an add does first, so many days from now."""
    milliseconds = int((time.time() + days * DAY) * 1000)
    assert server("BITSIFT.REPLAY", key, 3, "EXPIRE", milliseconds) == "+OK"


def test_options_and_refusals(server):
    check_replies(
        server,
        2,
        """
BITSIFT.RESERVE week WINDOW 7d REFRESH 1 => +OK
BITSIFT.RESERVE minute WINDOW 60 => +OK
BITSIFT.RESERVE two WINDOW_KEYS 2 => +OK
BITSIFT.ADD two a b a c d e a => *1 $1101111
BF.MEXISTS two b e => *2 NO YES
BITSIFT.CLEAR two => +OK
BF.CARD two => :0
BITSIFT.CLEAR none => -ERR not found
BITSIFT.RESERVE bad WINDOW 7days => -ERR argument 2 is an unknown option, or has a bad value
BITSIFT.REPLAY week 3 EXPIRE soon => -ERR syntax error
BITSIFT.REPLAY none 3 EXPIRE 5 => -ERR not found
""",
    )
    assert {"window": 7 * DAY, "refresh": 1}.items() <= describe(server, "week").items()
    assert "refresh needs window" in server("BITSIFT.RESERVE bad REFRESH 1")
    assert "sets with a window do not merge" in server("BITSIFT.MERGE week minute")


def test_a_replica_sees_keys_expire_while_its_primary_is_idle(start):
    primary, replica = start(), start()
    follow(primary, replica)
    primary("BITSIFT.RESERVE f WINDOW 1s")
    assert primary("BF.ADD f a") == ":1"
    assert_identical(primary, replica)
    before = primary.contents()[b"f"]
    for server in (replica, primary):
        wait_until(lambda server=server: server("BF.EXISTS f a") == ":0")
        assert server("BF.CARD f") == ":0" and server.contents()[b"f"] == before
    assert primary("BF.ADD f a") == ":1"
    assert_identical(primary, replica)


def churn(server):
    """Generations pass by the server's clock, with a burst in the first."""
    server("BITSIFT.RESERVE once WINDOW 1s CAPACITY 50 ERROR_RATE 0.1")
    server("BITSIFT.RESERVE refreshed WINDOW 1s CAPACITY 50 ERROR_RATE 0.1 REFRESH 1")
    server("BITSIFT.RESERVE counted WINDOW_KEYS 70 ERROR_RATE 0.1")
    for turn in range(12):
        for key in ("once", "refreshed", "counted"):
            command = ("BF.MADD", "BITSIFT.ADD", "BITSIFT.ADDIFNEW")[turn % 3]
            server(command, key, *range(10), *range(turn * 5, turn * 5 + 9 if turn else 5000))
            server("BITSIFT.ALLOW", key, turn)
        time.sleep(0.15)
    server("COPY once cleared")
    assert server("BITSIFT.CLEAR cleared") == "+OK"


def test_a_replica_that_lags_and_answers_lookups_ends_as_its_primary(start):
    primary, replica = start(), start()
    follow(primary, replica)
    replica("CLIENT PAUSE 60000 WRITE")
    churn(primary)
    time.sleep(1.3)
    replica("CLIENT UNPAUSE")
    assert_identical(primary, replica)
    assert replica("BF.EXISTS once 1") == ":0"
    primary("BF.MADD once 1 2")
    assert_identical(primary, replica)


@pytest.mark.parametrize("rewrites", [False, True])
def test_a_log_that_is_replayed_after_the_window_ends_as_it_did(start, rewrites):
    server = start("--appendonly", "yes", "--appendfsync", "always", "--aof-use-rdb-preamble", "no")
    churn(server)
    if rewrites:
        finish_rewrite(server)
    server("BF.MADD once late")
    before = server.contents()
    time.sleep(1.3)
    server.restart()
    assert server.contents() == before
    assert server("BF.EXISTS once late") == ":0"


def test_a_burst_gives_its_memory_back(server):
    """It adds three stages. Two are large enough to be freed on another thread."""

    def used_memory():
        return server.client().info("memory")["used_memory"]

    server("BITSIFT.RESERVE f WINDOW 1h CAPACITY 1000 GROWTH 14")
    empty, before = server("MEMORY USAGE f"), used_memory()
    output(f"add {server.address('f')}", lines(range(300_000)))
    assert describe(server, "f")["stages"] == 4
    expire(server, "f", 1)
    assert server("MEMORY USAGE f") == empty
    wait_until(lambda: used_memory() < before + 1_000_000)


def test_a_sharded_window_of_time(server):
    address = server.address("seen")
    output(f"create {address} --shards 4 --window 7d -", lines(range(100)))
    assert output(f"dedup -s {address} --window 7d", lines(range(110))) == lines(range(100, 110))
    assert {"window": 7 * DAY, "count": 110, "shards": 4}.items() <= info(address).items()
    for shard in server.client().keys("seen:*"):
        expire(server, shard, 8.75)
    assert output(f"dedup -s {address}", lines(range(5))) == lines(range(5))


def test_a_sharded_window_of_keys_keeps_at_least_that_many(server):
    address = server.address("seen")
    output(f"create {address} --shards 4 --window-keys 20000")
    for end in range(30_000, 100_000, 7001):
        output(
            f"add {address} --window-keys 20000",
            lines(range(end - 7001 if end > 30_000 else 0, end)),
        )
        assert output(f"check -c {address}", lines(range(end - 20_001, end))) == b"20001\n"
        assert output(f"check -c {address}", lines(range(end - 30_000)), status=1) == b"0\n"


def test_a_copy_to_and_from_a_file_keeps_the_ages(server, monkeypatch):
    now = int(time.time())
    for days_ago, key in ((9, "old"), (6, "recent")):
        monkeypatch.setenv("BITSIFT_TIME", str(now - days_ago * DAY))
        output("dedup --window 7d -s s.bsf", lines([key]))
    output(f"copy s.bsf {server.address('seen')}")
    assert b"BITSIFT_TIME has no effect" in run(f"info {server.address('seen')}").stderr
    monkeypatch.delenv("BITSIFT_TIME")
    assert server("BITSIFT.CHECK seen old recent") == "*1 $01"
    output(f"copy {server.address('seen')} back.bsf")
    assert output("check back.bsf", b"old\nrecent\n") == b"recent\n"
