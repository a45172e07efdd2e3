"""What the module of each release stored or sent opens whole."""

import json
import socket

import pytest
from frozen_servers import ADDED, SETS, answers_of, edited_as, frozen, keys_of
from servers import assert_identical, describe, follow
from support import PATIENCE, info, lines, run, wait_until

pytestmark = pytest.mark.parametrize("release", ["0.1", "0.2"])
AOF = ["--appendonly", "yes", "--appendfsync", "always"]


def recorded(release):
    return json.loads((frozen(release) / "answers.json").read_text())


def assert_as_released(server, release):
    assert {name: answers_of(server, name) for name in recorded(release)} == recorded(release)
    assert server("BITSIFT.CHECK allowlisted ok.n1.test ok.n2.test gone.n1.test") == "*1 $001"
    assert describe(server, "sharded") == {"shards": 2, "shard_prefix": b"shard"}
    assert "CRITICAL" not in server.log()


def test_the_logs_leave_out_added_keys(release):
    """Otherwise a replay by any rules would find them all."""
    log = (
        (frozen(release) / "aof/appendonlydir/appendonly.aof.2.incr.aof")
        .read_bytes()
        .split(b"\r\n*")
    )
    logged = b"\r\n".join(command for command in log if b"\r\nlate\r\n" in command).split(b"\r\n")
    assert 20 < sum(key.encode() not in logged for key in keys_of("late", range(ADDED))) < 200


@pytest.mark.parametrize("way", ["rdb", "aof", "aof-with-preamble"])
def test_files_give_the_same_answers_and_take_more_keys(start, release, way):
    server = start(*([] if way == "rdb" else AOF), files=frozen(release) / way)
    assert_as_released(server, release)
    replica = start()
    follow(server, replica)
    old = describe(server, "late")
    assert old["stages"] > 1 and old["old_stages"] == old["stages"] * (release == "0.1")
    growing = {name for name in recorded(release) if not edited_as(name)} - {"classic"}
    for name in growing:
        server("BITSIFT.ADD", name, *keys_of(name, range(ADDED, 6000)))
    grown = describe(server, "late")
    assert grown["stages"] > old["stages"] and grown["old_stages"] == old["old_stages"]
    assert_identical(server, replica)

    before = server.contents()
    assert way != "rdb" or server("SAVE") == "+OK"
    server.restart()  # an AOF now has commands of both releases
    assert server.contents() == before
    for name in growing - {"shard0", "shard1"}:
        assert server("BITSIFT.CHECK", name, *keys_of(name, range(6000))) == "*1 $" + "1" * 6000


def test_payloads_and_chunks(server, release):
    for path in (frozen(release) / "payloads").iterdir():
        assert server("RESTORE", path.name, 0, path.read_bytes()) == "+OK"
    assert_as_released(server, release)
    for name, command in [("grown", "BF.LOADCHUNK"), ("allowlisted", "BITSIFT.LOADCHUNK")]:
        server("DEL", name)
        chunks = {int(path.suffix[1:]): path for path in frozen(release).glob(f"chunks/{name}.*")}
        for iterator, path in sorted(chunks.items()):
            assert server(command, name, iterator, path.read_bytes()) == "+OK"
    assert_as_released(server, release)


def test_old_sets_merge_with_new_ones(start, release):
    server = start(files=frozen(release) / "rdb")
    for name, options in SETS.items():
        server(f"BITSIFT.RESERVE new {options}")
        server("BITSIFT.ADD new", *keys_of(name, range(ADDED, ADDED + 50)))
        for sources in ([name, "new"], ["new", name]):
            assert server("BITSIFT.MERGE union", *sources) == "+OK", sources
            assert "0" not in server("BITSIFT.CHECK union", *keys_of(name, range(ADDED + 50)))
            server("DEL union")
        server("DEL new")


def test_old_merges_are_repeated_as_they_were(start, release):
    server = start(*AOF, files=frozen(release) / "merges")
    answers = json.loads((frozen(release) / "merges/answers.json").read_text())
    assert {name: answers_of(server, name) for name in answers} == answers
    assert server("BITSIFT.MERGE union uneven grown") == "+OK"
    before = server.contents()
    server.restart()  # with a merge of each release in the log
    assert server.contents() == before


def test_the_tool_reads_old_shards(start, release):
    address = start(files=frozen(release) / "rdb").address("sharded")
    added = lines(keys_of("sharded", range(ADDED)))
    assert run(f"check {address}", added).stdout == added
    found = info(address)
    assert found["stages"] > 1 and found.get("old_stages", 0) == found["stages"] * (
        release == "0.1"
    )


def act_as_the_old_primary(connection, release):
    """Sends a snapshot and then the commands that followed it, as they are in the frozen AOF."""
    folder = frozen(release) / "aof-with-preamble/appendonlydir"
    snapshot = (folder / "appendonly.aof.2.base.rdb").read_bytes()
    with connection.makefile("rb") as requests:
        while (line := requests.readline()) != b"PSYNC\r\n":
            assert line, "the replica hung up"
            if line in (b"PING\r\n", b"REPLCONF\r\n"):
                connection.sendall(b"+OK\r\n")
    connection.sendall(b"+FULLRESYNC %s 0\r\n$%d\r\n%s" % (b"a" * 40, len(snapshot), snapshot))
    return (folder / "appendonly.aof.2.incr.aof").read_bytes()


def test_a_replica_of_an_old_primary_and_its_own_log(start, release):
    replica = start(*AOF)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(PATIENCE)
        replica("REPLICAOF", *listener.getsockname())
        with listener.accept()[0] as connection:
            stream = act_as_the_old_primary(connection, release)
            wait_until(lambda: "master_link_status:up" in replica("INFO replication"))
            wait_until(lambda: "aof_rewrite_in_progress:0" in replica("INFO persistence"))
            connection.sendall(stream)
            wait_until(lambda: f"master_repl_offset:{len(stream)}" in replica("INFO replication"))
            assert_as_released(replica, release)
            replica.restart()
    assert_as_released(replica, release)
