"""A guard on a filter in a server, through each fault that a server can have."""

import contextlib
import os
import signal
import subprocess
import sys
import threading

import pytest
from bitsift import FullError, Guard, GuardCounts
from certificates import server_options, trust_them
from forking import in_child, start_child
from servers import assert_identical, describe, follow, free_port
from support import lines, output, wait_until

import redis


def filled(server, options="", keys=b"a\n"):
    output(f"create {server.address('keys')} {options} -", keys)
    return server.address("keys")


def insert(guard, rows, *keys):
    with guard.adding(*keys):
        rows.update(dict.fromkeys(keys, "row"))


def blocks(guard):
    before = guard.counts.blocked
    guard.get("never there")
    return guard.counts.blocked > before


@pytest.mark.parametrize("options", ["", "--shards 3", "--layout table"])
def test_a_key_that_one_worker_missed_and_another_inserted_is_found(shared, options):
    address, rows = filled(shared, f"-n 1000 {options}", b"a\ndeleted\n"), {"a": 1}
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
    with guard.adding("HTTP://a.test/#top"):
        pass
    guard.remove("http://a.test/")
    assert guard.get("http://a.test/")
    guard.remove("http://a.test/")
    assert guard.get("http://a.test/") is None
    with pytest.raises(KeyError):
        guard.remove("http://a.test/")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--window 1h", "window"),
        ("--window-keys 1k", "window"),
        ("--keys url --shards 2", "text keys"),
    ],
)
def test_a_filter_in_a_server_that_could_deny_a_key_is_refused(shared, options, cause):
    with pytest.raises(ValueError, match=cause):
        Guard(filled(shared, options, b""), str)


def test_mistakes_in_the_set_up_raise_at_once(shared):
    shared("SET text value")
    with pytest.raises(redis.ResponseError, match="WRONGTYPE"):
        Guard(shared.address("text"), str)
    with pytest.raises(redis.AuthenticationError):
        Guard(shared.address("keys", "bob:wrong@"), str)
    for client, name in [
        (shared.client(), None),
        (redis.asyncio.Redis(host="127.0.0.1", port=shared.port), "keys"),
    ]:
        with pytest.raises(TypeError, match="name="):
            Guard(client, str, name=name)
    with pytest.raises(ValueError, match="capcity"):
        Guard(shared.address("new"), str, options={"capcity": 5})
    with pytest.raises(ValueError, match="--layout table"):
        Guard(filled(shared), str).remove("a")


def test_over_tls(start, monkeypatch, caplog):
    port = free_port()
    start(*server_options(port))("BITSIFT.RESERVE keys")
    trust_them(monkeypatch)
    with Guard(f"rediss://127.0.0.1:{port}/keys", str) as guard:
        guard.add("a")
        assert (guard.get("a"), guard.get("b")) == ("a", None)

    def assert_refused(host, cause):
        with Guard(f"rediss://{host}:{port}/keys", str) as guard:
            assert guard.get("b") == "b" and cause in caplog.text
            with pytest.raises(redis.ConnectionError, match=cause):
                insert(guard, {}, "b")

    assert_refused("localhost", "mismatch")
    monkeypatch.delenv("BITSIFT_REDIS_CACERT")
    assert_refused("127.0.0.1", "verify failed")


@pytest.mark.parametrize("settings", [{"decode_responses": True, "protocol": 2}, {"protocol": 3}])
def test_a_client_on_a_unix_socket(shared, settings):
    shared.command += ["--unixsocket", "socket"]
    shared.restart()
    filled(shared, "--shards 2", b"a\nb\n")
    client = redis.Redis(unix_socket_path=os.path.relpath(shared.directory / "socket"), **settings)
    rows = {"a": 1}
    with Guard(client, rows.get, name="keys") as guard:
        insert(guard, rows, b"\xff")
        guard.rebuild(list(rows))
        assert [guard.get(key) for key in ("a", b"\xff", "b")] == [1, "row", None]
        assert guard.counts.blocked == 1
    assert client.ping()


def test_the_permissions_in_the_guide_are_enough(shared):
    commands = ("info", "reserve", "add", "guard", "guarded", "rebuild")
    shared("ACL SETUSER web on >secret ~keys ~keys:*", *(f"+bitsift.{name}" for name in commands))
    filled(shared, "--layout table")
    rows = {}
    with Guard(shared.address("keys", "web:secret@"), rows.get) as guard:
        insert(guard, rows, "b")
        guard.remove("a")
        guard.rebuild(lambda: rows)
        assert guard.get("b") and blocks(guard) and not guard.unchecked


# ---- Rebuilding ----


def check_rebuild_under_inserts(address):
    rows = {"a": 1}
    with Guard(address, rows.get) as guard, Guard(address, rows.get) as other:

        def read_slowly(snapshot):
            yield from snapshot
            insert(other, rows, "during")
            assert blocks(other)

        snapshot = list(rows)
        insert(other, rows, "before")
        with other.adding("after"):
            guard.rebuild(read_slowly(snapshot))
            rows["after"] = "row"
            assert all(map(guard.get, rows)) and len(rows) == 4
        assert guard.get("deleted") is None
        assert guard.counts == GuardCounts(blocked=1, remembered=0, leaked=0, found=4)


@pytest.mark.parametrize("options", ["", "--layout table"])
def test_a_rebuild_keeps_each_insert_that_it_did_not_read_and_reaches_the_replica(start, options):
    primary, replica = start(), start()
    follow(primary, replica)
    check_rebuild_under_inserts(filled(primary, options, b"a\ndeleted\n"))
    assert_identical(primary, replica)
    assert sorted(replica.contents()) == [b"keys", b"marker"] and replica("TTL keys") == ":-1"


@pytest.mark.parametrize("options", ["", "--shards 4"])
def test_a_rebuild_in_a_cluster(cluster, options):
    check_rebuild_under_inserts(filled(cluster[0], options, b"a\ndeleted\n"))


def test_a_rebuild_keeps_the_key_of_a_worker_that_was_killed_as_it_committed(shared):
    def insert_and_die():
        with guard.adding("b"):
            os.kill(os.getpid(), signal.SIGKILL)

    guard = Guard(filled(shared), str)
    assert os.waitpid(start_child(insert_and_die), 0)[1] == signal.SIGKILL
    guard.rebuild(lambda: [])
    assert (guard.get("a"), guard.get("b")) == (None, "b")


def test_a_rebuild_that_fails_leaves_the_filter_and_no_draft(shared):
    def fail():
        yield "b"
        raise OSError

    def add_directly():
        yield "b"
        shared("BITSIFT.ADD keys c")

    def lose_the_draft():
        yield "b"
        shared("DEL", *shared.client().keys("keys:draft:*"))

    guard = Guard(filled(shared), str)
    with pytest.raises(OSError):
        guard.rebuild(fail)
    with pytest.raises(redis.ResponseError, match="not through a guard"):
        guard.rebuild(add_directly)
    with pytest.raises(redis.ResponseError, match="evicted or deleted"):
        guard.rebuild(lose_the_draft)
    assert [guard.get(key) for key in "abc"] == ["a", None, "c"]
    assert list(shared.contents()) == [b"keys"]


def test_of_several_workers_one_fills_a_missing_filter(shared):
    readings = []

    def all_keys():
        readings.append(threading.current_thread())
        return ["a"]

    options = {"capacity": 5000, "error_rate": 0.001, "ignore_case": True}
    with contextlib.ExitStack() as stack:
        guards = [
            stack.enter_context(Guard(shared.address("k"), str, all_keys=all_keys, options=options))
            for _ in range(3)
        ]
        assert guards[0].get("b") == "b"
        wait_until(lambda: all(guard.is_whole for guard in guards))
        assert (guards[1].get("A"), guards[2].get("b"), len(readings)) == ("A", None, 1)
    assert describe(shared, "k")["initial_capacity"] == 5000


def test_a_filter_that_was_made_empty_in_advance_is_filled_from_all_keys(shared):
    with Guard(filled(shared, "-n 5000", b""), str, all_keys=lambda: ["a"]) as guard:
        assert guard.get("a")
        wait_until(lambda: blocks(guard))
        assert guard.get("a") and describe(shared, "keys")["capacity"] == 5000


# ---- A filter that is replaced or lost ----


def test_a_replaced_filter_is_followed_while_no_guard_inserts(shared):
    guard = Guard(filled(shared), str)
    for key, options in [("b", "--shards 2"), ("c", "--shards 5"), ("d", "")]:
        filled(shared, f"--force {options}", lines([key]))
        assert guard.get(key) == key
        wait_until(lambda: guard.get("a") is None)
        assert guard.get(key) == key


@pytest.mark.parametrize("options", ["", "--shards 2"])
def test_a_filter_that_replaces_one_with_inserts_is_not_trusted(shared, options):
    rows = {}
    address = filled(shared, options)
    with Guard(address, rows.get) as guard:
        insert(guard, rows, "b")
        filled(shared, f"--force {options}")
        with Guard(address, rows.get) as later:
            assert guard.get("b") and later.get("b") and not later.is_whole


def delete_a_shard(server):
    server("DEL", *server.client().keys("keys:*1"))


@pytest.mark.parametrize(
    ("options", "lose"),
    [
        ("", lambda server: server("DEL keys")),
        ("", lambda server: server("BITSIFT.CLEAR keys")),
        ("", lambda server: (server("FLUSHALL"), server("BF.ADD keys stray"))),
        ("", lambda server: server("DEBUG RELOAD NOSAVE")),
        ("--shards 2", delete_a_shard),
        ("--shards 2", lambda server: server("DEL keys")),
    ],
    ids=["deleted", "cleared", "made anew", "old snapshot", "a shard", "the list of shards"],
)
def test_a_lost_filter_denies_nothing_even_after_inserts(shared, options, lose, caplog):
    rows = {}
    address = filled(shared, options)
    shared("SAVE")
    with Guard(address, rows.get) as guard:
        insert(guard, rows, *range(20))
        lose(shared)
        assert all(map(guard.get, rows)) and not any(map(guard.get, "abcdefgh"))
        assert guard.unchecked and "asks the database" in caplog.text
        insert(guard, rows, *range(20, 40))
        with Guard(address, rows.get) as later:
            insert(later, rows, *range(40, 60))
            assert all(map(guard.get, rows)) and all(map(later.get, rows)) and not later.is_whole


@pytest.mark.slow
def test_a_lost_shard_is_filled_again(shared):
    keys = list(map(str, range(50)))
    with Guard(filled(shared, "--shards 2"), str, all_keys=lambda: keys) as guard:
        wait_until(lambda: guard.is_whole)
        delete_a_shard(shared)
        wait_until(lambda: guard.is_whole)
        assert all(map(guard.get, keys)) and not any(map(guard.get, "abcdefgh"))


@pytest.mark.slow
def test_an_evicted_filter_comes_back_with_its_rules(shared):
    rows = {"Bob": 1}
    address = filled(shared, "--ignore-case", b"Bob\n")
    with Guard(address, lambda key: rows.get(key.title()), all_keys=lambda: list(rows)) as guard:
        wait_until(lambda: blocks(guard))
        shared("CONFIG SET maxmemory-policy allkeys-random maxmemory 1")
        wait_until(lambda: shared("EXISTS keys") == ":0")
        insert(guard, rows, "Eve")
        assert guard.get("bob") and guard.get("eve")
        shared("CONFIG SET maxmemory 0")
        wait_until(lambda: blocks(guard))
        assert guard.get("bob") and guard.get("eve")


@pytest.mark.parametrize(
    ("options", "structure"),
    [
        ("--bitmap", b"bitmap"),
        ("--layout classic -n 10", b"blocked"),
        ("--layout table --keys email", b"table"),
        ("--keys url --url-rule sort-query,any-line", b"blocked"),
    ],
)
def test_a_lost_filter_is_made_again_with_its_keys(shared, options, structure):
    with Guard(filled(shared, options, b""), str) as guard:
        before = describe(shared, "keys")
        shared("DEL keys")
        guard.add("bob@a.test" if "email" in options else 7)
    after = describe(shared, "keys")
    kept = ("keys", "sort_query", "any_line", "keep_routes", "error_rate", "initial_capacity")
    assert [after[name] for name in kept] == [before[name] for name in kept]
    assert after["structure"] == structure


def test_a_full_filter_stops_an_insert_and_is_not_trusted_after_a_failed_add(shared):
    address = filled(shared, "-n 1 --no-grow")
    with Guard(address, str) as guard, Guard(address, str) as other:
        with pytest.raises(FullError):
            insert(guard, {}, "b")
        assert other.get("b") is None
        with pytest.raises(FullError):
            guard.add("b")
        assert other.get("b") == "b"


# ---- A server that fails ----


def test_while_the_server_is_down_lookups_go_on_and_inserts_do_not(shared, caplog):
    rows = {"a": 1}
    address = filled(shared)
    shared("SAVE")
    guard = Guard(address, rows.get)
    insert(guard, rows, "b")
    shared.kill()
    with guard, Guard(address, rows.get) as later:
        assert guard.get("b") and later.get("b") and guard.get("c") is None
        assert guard.unchecked == 2 and "ConnectionError" in caplog.text
        with pytest.raises(redis.ConnectionError):
            insert(guard, rows, "c")
        assert "c" not in rows
        shared.start()
        with Guard(address, rows.get) as fresh:
            assert fresh.get("b") and not fresh.is_whole
            fresh.rebuild(lambda: rows)
        wait_until(lambda: blocks(guard) and blocks(later))
        assert guard.get("b") and later.get("b")


def test_an_insert_that_spans_a_restart_and_a_rebuild_is_never_denied(shared):
    rows = {}
    with Guard(filled(shared), rows.get) as guard, guard.adding("b"):
        shared.restart()
        with Guard(shared.address("keys"), rows.get) as other:
            other.rebuild(lambda: list(rows))
            rows["b"] = "row"
            assert other.get("b") and blocks(other)


def test_an_add_that_cannot_reach_the_server_is_delivered_later_or_fails_the_close(shared):
    shared("ACL SETUSER web on >secret ~* +@all")
    filled(shared)
    guard, other = (
        Guard(shared.address("keys", "web:secret@"), str),
        Guard(shared.address("keys"), str),
    )
    shared("ACL SETUSER web -bitsift.guard")
    guard.add("b")
    assert guard.get("b")
    shared("ACL SETUSER web +bitsift.guard")
    wait_until(lambda: other.get("b") and blocks(guard))
    shared.kill()
    guard.add("c")
    with pytest.raises(redis.ConnectionError):
        guard.close()


@pytest.mark.parametrize("is_mended", [True, False])
def test_an_add_that_is_still_owed_is_tried_again_at_the_exit(shared, is_mended):
    shared("ACL SETUSER web on >secret ~* +@all")
    other = Guard(filled(shared), str)
    program = f"""
import bitsift, redis
admin = redis.Redis("127.0.0.1", {shared.port})
def insert():
    guard = bitsift.Guard("{shared.address("keys", "web:secret@")}", str)
    admin.execute_command("ACL SETUSER web -bitsift.guard")
    guard.add("b")
insert()
admin.execute_command("ACL SETUSER web {"+" if is_mended else "-"}bitsift.guard")
"""
    log = subprocess.run([sys.executable, "-c", program], stderr=subprocess.PIPE, text=True).stderr
    assert "cannot tell the filter 'keys' of a row" in log
    assert bool(other.get("b")) == is_mended == ("may deny rows" not in log)


def test_a_server_that_hangs_holds_up_one_lookup(shared, monkeypatch):
    monkeypatch.setenv("BITSIFT_REDIS_TIMEOUT", "0.3")
    with Guard(filled(shared), str) as guard:
        wait_until(lambda: blocks(guard))
        shared.process.send_signal(signal.SIGSTOP)
        assert all(map(guard.get, map(str, range(1000))))
        shared.process.send_signal(signal.SIGCONT)
        wait_until(lambda: blocks(guard))
    assert int(shared.client().info("commandstats")["cmdstat_bitsift.guarded"]["calls"]) < 10


def test_after_a_promotion_neither_server_denies_the_others_rows(start):
    primary, replica = start(), start()
    follow(primary, replica)
    rows = {}
    with Guard(filled(primary), rows.get) as old:
        assert_identical(primary, replica)
        assert blocks(old)
        replica("REPLICAOF NO ONE")
        wait_until(lambda: "connected_slaves:0" in primary("INFO replication"))
        insert(old, rows, "b")
        with Guard(replica.address("keys"), rows.get) as new:
            insert(new, rows, "c")
            assert new.get("b") and old.get("c")


def test_a_primary_whose_replica_is_silent_denies_nothing(start):
    primary, replica = start(), start()
    follow(primary, replica)
    with Guard(filled(primary), str) as guard:
        wait_until(lambda: blocks(guard))
        replica.process.send_signal(signal.SIGSTOP)
        wait_until(lambda: guard.get("b"))
        replica.process.send_signal(signal.SIGCONT)
        wait_until(lambda: blocks(guard))


def test_a_worker_that_was_forked_during_an_outage_recovers(shared):
    shared.kill()
    with Guard(shared.address("keys"), str, all_keys=lambda: ["a"]) as guard:
        assert guard.get("b")

        def recover():
            shared.start()
            try:
                wait_until(lambda: blocks(guard))
            finally:
                shared.kill()

        in_child(recover)
