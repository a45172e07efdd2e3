"""What the module of release 0.1 stored or sent opens whole."""

import json
import runpy
import socket

import pytest
from servers import FROZEN, assert_identical, describe, follow
from support import PATIENCE, info, lines, run, wait_until

RECIPE = runpy.run_path(str(FROZEN / "make.py"))
keys_of, answers_of, ADDED = RECIPE["keys_of"], RECIPE["answers_of"], RECIPE["ADDED"]
ANSWERS = json.loads((FROZEN / "answers.json").read_text())
AOF = ["--appendonly", "yes", "--appendfsync", "always"]


def assert_as_released(server):
    assert {name: answers_of(server, name) for name in ANSWERS} == ANSWERS
    assert server("BITSIFT.CHECK allowlisted ok.n1.test ok.n2.test gone.n1.test") == "*1 $001"
    assert describe(server, "sharded") == {"shards": 2, "shard_prefix": b"shard"}
    assert "CRITICAL" not in server.log()


def test_the_logs_leave_out_added_keys():
    """Otherwise a replay by any rules would find them all."""
    log = (FROZEN / "aof/appendonlydir/appendonly.aof.2.incr.aof").read_bytes().split(b"\r\n*")
    logged = b"\r\n".join(command for command in log if b"\r\nlate\r\n" in command).split(b"\r\n")
    assert 20 < sum(key.encode() not in logged for key in keys_of("late", range(ADDED))) < 200


@pytest.mark.parametrize("way", ["rdb", "aof", "aof-with-preamble"])
def test_files_give_the_same_answers_and_take_more_keys(start, way):
    server = start(*([] if way == "rdb" else AOF), files=FROZEN / way)
    assert_as_released(server)
    replica = start()
    follow(server, replica)
    old = describe(server, "late")
    assert old["old_stages"] == old["stages"] > 1
    for name in ANSWERS.keys() - {"classic"}:
        server("BITSIFT.ADD", name, *keys_of(name, range(ADDED, 6000)))
    grown = describe(server, "late")
    assert grown["stages"] > grown["old_stages"] == old["old_stages"]
    assert_identical(server, replica)

    before = server.contents()
    assert way != "rdb" or server("SAVE") == "+OK"
    server.restart()  # an AOF now has commands of both releases
    assert server.contents() == before
    for name in ANSWERS.keys() - {"classic", "shard0", "shard1"}:
        assert server("BITSIFT.CHECK", name, *keys_of(name, range(6000))) == "*1 $" + "1" * 6000


def test_payloads_and_chunks(server):
    for path in (FROZEN / "payloads").iterdir():
        assert server("RESTORE", path.name, 0, path.read_bytes()) == "+OK"
    assert_as_released(server)
    for name, command in [("grown", "BF.LOADCHUNK"), ("allowlisted", "BITSIFT.LOADCHUNK")]:
        server("DEL", name)
        chunks = {int(path.suffix[1:]): path for path in FROZEN.glob(f"chunks/{name}.*")}
        for iterator, path in sorted(chunks.items()):
            assert server(command, name, iterator, path.read_bytes()) == "+OK"
    assert_as_released(server)


def test_old_sets_merge_with_new_ones(start):
    server = start(files=FROZEN / "rdb")
    for name, options in RECIPE["SETS"].items():
        server(f"BITSIFT.RESERVE new {options}")
        server("BITSIFT.ADD new", *keys_of(name, range(ADDED, ADDED + 50)))
        for sources in ([name, "new"], ["new", name]):
            assert server("BITSIFT.MERGE union", *sources) == "+OK", sources
            assert "0" not in server("BITSIFT.CHECK union", *keys_of(name, range(ADDED + 50)))
            server("DEL union")
        server("DEL new")


def test_old_merges_are_repeated_as_they_were(start):
    server = start(*AOF, files=FROZEN / "merges")
    answers = json.loads((FROZEN / "merges/answers.json").read_text())
    assert {name: answers_of(server, name) for name in answers} == answers
    assert server("BITSIFT.MERGE union uneven grown") == "+OK"
    before = server.contents()
    server.restart()  # with a merge of each release in the log
    assert server.contents() == before


def test_the_tool_reads_old_shards(start):
    address = start(files=FROZEN / "rdb").address("sharded")
    added = lines(keys_of("sharded", range(ADDED)))
    assert run(f"check {address}", added).stdout == added
    found = info(address)
    assert found["old_stages"] == found["stages"] > 1


def act_as_the_old_primary(connection):
    """Sends a snapshot and then the commands that followed it, as they are in the frozen AOF."""
    folder = FROZEN / "aof-with-preamble/appendonlydir"
    snapshot = (folder / "appendonly.aof.2.base.rdb").read_bytes()
    with connection.makefile("rb") as requests:
        while (line := requests.readline()) != b"PSYNC\r\n":
            assert line, "the replica hung up"
            if line in (b"PING\r\n", b"REPLCONF\r\n"):
                connection.sendall(b"+OK\r\n")
    connection.sendall(b"+FULLRESYNC %s 0\r\n$%d\r\n%s" % (b"a" * 40, len(snapshot), snapshot))
    return (folder / "appendonly.aof.2.incr.aof").read_bytes()


def test_a_replica_of_an_old_primary_and_its_own_log(start):
    replica = start(*AOF)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(PATIENCE)
        replica("REPLICAOF", *listener.getsockname())
        with listener.accept()[0] as connection:
            stream = act_as_the_old_primary(connection)
            wait_until(lambda: "master_link_status:up" in replica("INFO replication"))
            wait_until(lambda: "aof_rewrite_in_progress:0" in replica("INFO persistence"))
            connection.sendall(stream)
            wait_until(lambda: f"master_repl_offset:{len(stream)}" in replica("INFO replication"))
            assert_as_released(replica)
            replica.restart()
    assert_as_released(replica)
