import functools
import sqlite3
import subprocess
import sys
import threading

import pytest
from bitsift import BloomFilter, Guard, GuardCounts
from certificates import server_options, trust_them
from servers import free_port
from support import BUILD, PATIENCE, ROOT, lines, output

import redis

EXAMPLES = [[sys.executable, ROOT / "examples/cache_guard.py"], [BUILD / "tests/cache_guard"]]


def replay(example, existing, asked):
    """Returns the number of queries for missing paths."""
    with sqlite3.connect("pages.db") as database:
        database.execute("CREATE TABLE pages (path TEXT PRIMARY KEY)")
        database.executemany("INSERT INTO pages VALUES (?)", ([path] for path in existing))
    result = subprocess.run(
        [*example, "pages.db"], input=lines(asked), capture_output=True, check=True
    )
    assert result.stdout == lines(200 if path in existing else 404 for path in asked)
    return int(result.stderr.split()[0])


@pytest.mark.parametrize("example", EXAMPLES, ids=["python", "c"])
def test_the_examples_on_sqlite(example):
    existing = {f"/page/{n}" for n in range(60_000)}
    asked = [f"/page/{n}" for n in range(59_000, 80_000)] * 20
    assert 0 < replay(example, existing, asked) <= 20_000 * 0.01


def test_an_add_that_races_with_the_lookup_that_missed():
    rows, has_missed, was_added = {}, threading.Event(), threading.Event()

    def load(key):
        row = rows.get(key)
        has_missed.set()
        assert was_added.wait(PATIENCE)
        return row

    keys = BloomFilter()
    keys.add(7)  # as a false positive would be
    guard = Guard(keys, load)
    lookup = threading.Thread(target=guard.get, args=[7])
    lookup.start()
    assert has_missed.wait(PATIENCE)
    rows[7] = "row"
    guard.add(7)
    was_added.set()
    lookup.join()
    assert guard.get(7) == "row" and guard.get(8) is None
    assert guard.counts == GuardCounts(blocked=1, remembered=0, leaked=1, found=1)


def test_a_loader_that_fails_is_asked_again_and_a_false_value_is_a_value():
    answers = iter([OSError(), 0, None])

    def load(key):
        if isinstance(answer := next(answers), OSError):
            raise answer
        return answer

    keys = BloomFilter()
    with Guard(keys, load) as guard:
        guard.add("a")
        with pytest.raises(OSError):
            guard.get("a")
        assert [guard.get("a") for _ in range(4)] == [0, None, None, None]
        with pytest.raises(ValueError, match="Guard"):
            keys.close()
    keys.close()
    with pytest.raises(ValueError, match="closed"):
        guard.get("a")


def test_a_miss_of_one_type_hides_no_key_of_another():
    keys = BloomFilter()
    keys.add(7)
    guard = Guard(keys, {7: "row"}.get)
    assert [guard.get(key) for key in (7, "7", "7", 7, b"7", 7)] == [
        "row",
        None,
        None,
        "row",
        None,
        "row",
    ]
    assert guard.counts.remembered == 1
    with pytest.raises(ValueError, match='layout="table"'):
        guard.remove(7)


async def load_later(key):
    return key


@pytest.mark.parametrize("load", [load_later, functools.partial(load_later)])
def test_an_async_loader_is_refused(load):
    with pytest.raises(TypeError, match="AsyncGuard"):
        Guard(BloomFilter(), load)
    with Guard(BloomFilter(), lambda key: load(key)) as guard:
        guard.add("a")
        with pytest.raises(TypeError, match="AsyncGuard"):
            guard.get("a")
        assert guard.counts.found == 0


# ---- On a filter in a server ----


@pytest.mark.parametrize("options", ["", "--shards 3", "--layout table"])
def test_a_key_that_one_worker_missed_and_another_inserted_is_found(shared, options):
    address, rows = shared.address("keys"), {"a": 1}
    output(f"create {address} -n 1000 {options} -", b"a\ndeleted\n")
    with Guard(address, rows.get) as first, Guard(address, rows.get) as second:
        assert [first.get(key) for key in ("a", "deleted", "deleted", 7)] == [1, None, None, None]
        assert first.counts == GuardCounts(blocked=1, remembered=0, leaked=2, found=1)
        rows.update({"deleted": 2, 7: 3})
        second.add("deleted")
        second.add(7)
        assert (first.get("deleted"), first.get(7)) == (2, 3)
    with pytest.raises(ValueError, match="closed"):
        first.get("a")


def test_a_table_in_a_server_counts_each_add(shared):
    shared("BITSIFT.RESERVE keys STRUCTURE table KEYS url")
    guard = Guard(shared.address("keys"), str)
    guard.add("http://a.test/")
    guard.add("HTTP://a.test/#top")
    guard.remove("http://a.test/")
    assert guard.get("http://a.test/")
    guard.remove("http://a.test/")
    assert guard.get("http://a.test/") is None
    with pytest.raises(KeyError):
        guard.remove("http://a.test/")


def test_a_replaced_filter_is_followed_and_a_lost_one_is_never_a_no(shared):
    address = shared.address("keys")
    with pytest.raises(LookupError):
        Guard(address, str)
    output(f"create {address} -", b"a\n")
    guard = Guard(address, str)
    for key, options in [("b", "--shards 2"), ("c", "--shards 5"), ("d", "")]:
        output(f"create --force {address} {options} -", lines([key]))
        assert (guard.get(key), guard.get("a")) == (key, None)
    output(f"create --force {address} --shards 1")
    shared("DEL", *shared.client().keys("keys:*"))
    with pytest.raises(LookupError, match="shard"):
        guard.get("d")
    shared("DEL keys")
    for call in (guard.get, guard.add):
        with pytest.raises(LookupError):
            call("d")
    shared.kill()
    with pytest.raises(redis.ConnectionError):
        guard.get("d")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--window 1h", "window"),
        ("--window-keys 1k", "window"),
        ("--keys url --shards 2", "text keys"),
    ],
)
def test_a_filter_in_a_server_that_could_deny_a_key_is_refused(shared, options, cause):
    output(f"create {shared.address('keys')} {options}")
    with pytest.raises(ValueError, match=cause):
        Guard(shared.address("keys"), str)


def test_over_tls(start, monkeypatch):
    port = free_port()
    start(*server_options(port))("BITSIFT.RESERVE keys")
    trust_them(monkeypatch)
    guard = Guard(f"rediss://127.0.0.1:{port}/keys", str)
    guard.add("a")
    assert (guard.get("a"), guard.get("b")) == ("a", None)
    with pytest.raises(redis.ConnectionError, match="mismatch"):
        Guard(f"rediss://localhost:{port}/keys", str)
    monkeypatch.delenv("BITSIFT_REDIS_CACERT")
    with pytest.raises(redis.ConnectionError, match="verify failed"):
        Guard(f"rediss://127.0.0.1:{port}/keys", str)
