"""Persistence and replication."""

import random
import re

import pytest
from servers import assert_identical, dump_chunks, finish_rewrite, follow
from support import wait_until


def populate(server):
    server("BF.MADD grown", *range(3000))
    server("BITSIFT.RESERVE tight CAPACITY 10 ERROR_RATE 1e-12")
    server("BITSIFT.ADD tight", *range(100))
    server("BF.RESERVE full 0.01 2 NONSCALING")
    server("BF.MADD full a b c d e f")
    server("BITSIFT.RESERVE domains KEYS domain SEED 18446744073709551615 MAX_BYTES 9000")
    server("BF.MADD domains a.test / b.test c.test")
    server("BITSIFT.ALLOW domains a.test b.test d.test")
    server("BITSIFT.UNALLOW domains d.test")
    server("BF.ADD domains b.test")
    server("BITSIFT.RESERVE bitmap STRUCTURE bitmap")
    server("BITSIFT.ADD bitmap", 2**40, 70_000, 0, 140_000, 200_000)
    server("BITSIFT.RESERVE classic STRUCTURE classic FUNNEL int BITS 640 HASHES 3")
    server("BF.MADD classic 1 2")
    server("CF.INSERT table CAPACITY 10 ITEMS", *range(200), *range(30))
    server("CF.DEL table 100")
    server("BITSIFT.ALLOW table 5 6")
    server("CF.INSERTNX table ITEMS 5 7 new")
    server("BITSIFT.REMOVE bitmap 70000")
    server("BITSIFT.MERGE merged grown grown")
    server("BITSIFT.SHARDS shards 3 prefix:")
    server("BF.LOADCHUNK upload 1", b"BITSIFT1" + (100).to_bytes(8, "little"))
    server("BF.LOADCHUNK upload 2 some")
    assert server("DBSIZE") == ":10"


@pytest.mark.parametrize("way", ["rdb", "aof", "aof-rewritten", "aof-with-preamble"])
def test_a_restart_gives_the_same_bytes_whatever_the_settings_are_by_then(start, way):
    preamble = "yes" if way == "aof-with-preamble" else "no"
    aof = ["--appendonly", "yes", "--appendfsync", "always", "--aof-use-rdb-preamble", preamble]
    server = start(*([] if way == "rdb" else aof))
    populate(server)
    if way.startswith("aof-"):
        finish_rewrite(server)
    server("BF.ADD grown later")
    assert server("EXPIRE grown 100000") == ":1"
    assert way != "rdb" or server("SAVE") == "+OK"
    before = server.contents()
    server.command += ["INITIAL_SIZE", "7", "MAX_FILTER_BYTES", "1000"]
    server.restart()
    assert server.contents() == before
    assert int(server("TTL grown")[1:]) > 0


@pytest.mark.parametrize("joins", ["before", "after"])
def test_a_replica_is_identical_whatever_its_settings(start, joins):
    primary = start()
    settings = ["ERROR_RATE", "0.2", "EXPANSION", "0", "MAX_FILTER_BYTES", "100"]
    replica = start(module_arguments=settings)
    if joins == "before":
        follow(primary, replica)
    populate(primary)
    if joins == "after":
        follow(primary, replica)
    primary("CONFIG SET bitsift.max-filter-bytes 50000")
    assert "problem inserting" in primary("BF.MADD grown", *range(100_000))
    assert primary("BF.LOADCHUNK upload 3", bytes(96)) == "-ERR received bad data"
    assert_identical(primary, replica)


def test_copy_dump_restore_and_expiry(server):
    populate(server)
    client = server.client()
    for key, payload in server.contents().items():
        assert server("COPY", key, "copied", "REPLACE") == ":1"
        assert server("RESTORE restored 0", payload, "REPLACE") == "+OK"
        assert client.dump("copied") == client.dump("restored") == payload
    server("COPY grown apart")
    server("PEXPIRE apart 100000")
    assert server("BF.ADD apart new") == ":1" and server("BF.EXISTS grown new") == ":0"
    assert int(server("PTTL apart")[1:]) > 0
    server("PEXPIRE apart 1")
    wait_until(lambda: server("BF.CARD apart") == ":0")


def test_a_changed_payload_is_refused_or_harmless(start):
    server = start("--rdbcompression", "no")
    server("DEBUG SET-SKIP-CHECKSUM-VALIDATION 1")  # so that it is the module that has to notice
    server("BF.MADD f a b")
    client = server.client()
    payload = client.dump("f")
    refusals = 0
    for at in [*range(10, 60), *range(8150, len(payload) - 10)]:
        changed = payload[:at] + bytes([payload[at] ^ 0x41]) + payload[at + 1 :]
        if server("RESTORE g 0", changed, "REPLACE") == "+OK":
            assert client.dump("g") == payload or "-ERR" in server("BF.EXISTS g a")
        else:
            refusals += 1
    assert refusals > 300


@pytest.mark.slow
def test_a_filter_over_512_mb_moves_in_chunks(start):
    server = start("--appendonly", "yes", "--aof-use-rdb-preamble", "no")
    assert server("BF.RESERVE f 0.01 440000000") == "+OK"
    server("BF.MADD f", *range(20_000))
    client = server.client()
    chunks = dump_chunks(client, "f")
    assert sum(len(data) for _, data in chunks) > 512 << 20
    server("DEL f")
    finish_rewrite(server)
    server("CONFIG SET auto-aof-rewrite-percentage 0")
    for chunk in chunks:
        assert server("BF.LOADCHUNK g", *chunk) == "+OK"
    finish_rewrite(server)
    server.restart()
    assert server("BITSIFT.CHECK g", *range(20_001)) == "*1 $" + "1" * 20_000 + "0"


def test_random_commands_break_neither_server_nor_replica_nor_snapshot(start):
    primary, replica = start(module_arguments=["MAX_FILTER_BYTES", "300000"]), start()
    follow(primary, replica)
    primary("BF.MADD seed a b")
    chunks = dump_chunks(primary.client(), "seed")
    chooser = random.Random(5)
    numbers = [
        "0",
        "1",
        "2",
        "3",
        "7",
        "64",
        "1000",
        "32768",
        "-1",
        "0.5",
        "1e-9",
        "nan",
        "4294967296",
        "9223372036854775807",
    ]
    words = [
        "CAPACITY",
        "ERROR",
        "EXPANSION",
        "NOCREATE",
        "NONSCALING",
        "ITEMS",
        "MAX_BYTES",
        "ERROR_RATE",
        "GROWTH",
        "SEED",
        "BITS",
        "HASHES",
        "GROW",
        "GUESS",
        "REFRESH",
        "KEYS",
        "STRUCTURE",
        "FUNNEL",
        "MEASURE",
        "SIZE",
        "url",
        "domain",
        "email",
        "int",
        "classic",
        "bitmap",
        "chars",
        "a",
        "b",
        "c",
    ]
    shapes = [
        "BF.RESERVE K 0.1 N", "BF.RESERVE K N N W N", "BF.ADD K I", "BF.MADD K I I I I I I",
        "BF.INSERT K W N ITEMS I I", "BF.MEXISTS K I I", "BF.EXISTS K I", "BF.CARD K",
        "BF.INFO K W",
        "BF.SCANDUMP K N", "BF.LOADCHUNK K C", "BF.LOADCHUNK K C", "BF.LOADCHUNK K N I",
        "BITSIFT.RESERVE K W N", "BITSIFT.RESERVE K KEYS W", "BITSIFT.RESERVE K STRUCTURE W W N",
        "BITSIFT.RESERVE K STRUCTURE classic BITS N HASHES N", "BITSIFT.SHARDS K N I",
        "BITSIFT.ADD K I I I", "BITSIFT.CHECK K I", "BITSIFT.ALLOW K I I", "BITSIFT.UNALLOW K I",
        "BITSIFT.ALLOWED K", "BITSIFT.MERGE K K K", "BITSIFT.INFO K MEASURE",
        "BITSIFT.REPLAY K N ADD I I", "BITSIFT.REPLAY K N RESERVE W N",
        "BITSIFT.REPLAYMERGE K N K", "BITSIFT.EXCEPT K I I", "BITSIFT.PUTNOTE K I I",
        "BITSIFT.RESERVE K WINDOW_KEYS N W N", "BITSIFT.RESERVE K STRUCTURE table KEYS W",
        "BITSIFT.ADDIFNEW K I I I", "BITSIFT.ADDPACKED K KEYS P", "BITSIFT.CHECKPACKED K F P",
        "BITSIFT.CLAIM K N FIRST N F P", "BITSIFT.CLAIM K 1 FIRST 0 KEYS P", "BITSIFT.CONFIRM K 1",
        "BITSIFT.REPLAY K 4 PUTEACH I I", "BITSIFT.GUARD K ADOPT", "BITSIFT.GUARDED K I",
        "BITSIFT.GUARD K BEGIN N I I", "BITSIFT.GUARD K END N I", "BITSIFT.GUARD K REMOVE N I",
        "BITSIFT.REBUILD K K N BEGIN", "BITSIFT.REBUILD K K N END", "BITSIFT.REBUILD K K N CANCEL",
        "BITSIFT.CONFIRM K N", "BITSIFT.REPLAY K 4 PUT F P", "BITSIFT.REPLAY K 4 PUT KEYS P 101 N",
        "DEL K", "UNLINK K", "SET K I", "COPY K K REPLACE", "MEMORY USAGE K",
    ]  # fmt: skip

    def item():
        long = b"HTTP://H.test/" + bytes(3000)
        odd = [b"", chooser.randbytes(5), long, "a@b\u00fc.test", chooser.choice(numbers)]
        return chooser.choice([*odd, *[chooser.randrange(500)] * 5])

    def packed():
        return b"".join(b"\3%03d" % chooser.randrange(500) for _ in range(3))

    makers = {
        "K": lambda: [f"key{chooser.randrange(12)}"],
        "N": lambda: [chooser.choice(numbers)],
        "W": lambda: [chooser.choice(words)],
        "I": lambda: [item()],
        "F": lambda: [chooser.choice(["KEYS", "DIGESTS", "DIGESTS:0:0:0:0:0"])],
        "P": lambda: [chooser.choice([packed(), packed(), chooser.randbytes(64)])],
        "C": lambda: chooser.choice(chunks),
    }
    for step in range(20_000):
        name, *shape = chooser.choice(shapes).split()
        arguments = [word for part in shape for word in makers.get(part, lambda p=part: [p])()]
        if name.startswith("B") and chooser.random() < 0.1:
            arguments = [*arguments[: chooser.randrange(len(arguments))], *[item()] * (step % 2)]
        primary(name, *arguments)
        assert primary("ECHO", step) == f"${step}"
        if step % 1000 == 999:
            assert_identical(primary, replica)
    before = primary.contents()
    assert primary("DEBUG RELOAD") == "+OK"
    assert primary.contents() == before


def test_slots_migrate_whole(cluster):
    source, target = cluster[0], cluster[1]
    if source.flavour != "valkey":
        pytest.skip("CLUSTER MIGRATESLOTS is Valkey's")
    target("CONFIG SET bitsift.max-filter-bytes 100")  # what the source accepted must arrive
    source("BF.MADD {b}grown", *range(3000))
    source("BITSIFT.SHARDS {b}shards 3 prefix:")
    slot = source("CLUSTER KEYSLOT b")[1:]
    before = source.contents()
    node = target("CLUSTER MYID")[1:]
    assert source("CLUSTER MIGRATESLOTS SLOTSRANGE", slot, slot, "NODE", node) == "+OK"
    wait_until(lambda: re.search(r"\$(success|failed)", source("CLUSTER GETSLOTMIGRATIONS")))
    assert len(before) == 2 and target.contents() == before


def test_a_replica_follows_a_bitmap_up_to_its_limit(start):
    """The replica's bitmap is loaded and the primary's has grown, so their memory differs."""
    primary, replica = start(), start()
    values = random.Random(1).sample(range(40 * 65536), 30_000)
    primary("BITSIFT.RESERVE b STRUCTURE bitmap MAX_BYTES 60000")
    primary("BF.MADD b", *sorted(values[:8000]))
    follow(primary, replica)
    for first in range(8000, len(values), 1000):
        last_reply = primary("BF.MADD b", *values[first : first + 1000])
    assert "-ERR" in last_reply
    assert_identical(primary, replica)
