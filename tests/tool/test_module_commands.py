"""The module's replies, on the wire and through real clients."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest
from servers import WRONG_TYPE, check_replies, describe, dump_chunks
from support import PATIENCE, ROOT, wait_until

RATE_RANGE = "-ERR error rate must be in the range (0.000000, 1.000000)"
CAPACITY_RANGE = "-ERR capacity must be in the range [1, 1073741824]"

# What RedisBloom 8.8 answers. YES and NO differ by protocol; ARITY names the command.
REDISBLOOM = f"""
BF.RESERVE f 0.01 100                     => +OK
BF.RESERVE f 0.01 100                     => -ERR item exists
BF.RESERVE f x 100                        => -ERR bad error rate
BF.RESERVE f nan 100                      => -ERR bad error rate
BF.RESERVE f inf 100                      => {RATE_RANGE}
BF.RESERVE f 0 100                        => {RATE_RANGE}
BF.RESERVE f 1 100                        => {RATE_RANGE}
BF.RESERVE f 0.1 100.0                    => -ERR bad capacity
BF.RESERVE f 0.1 18446744073709551616     => -ERR bad capacity
BF.RESERVE f 0.1 0                        => {CAPACITY_RANGE}
BF.RESERVE f 0.1 -1                       => {CAPACITY_RANGE}
BF.RESERVE f 0.1 1000000000000000000      => {CAPACITY_RANGE}
BF.RESERVE f 0.1 9 EXPANSION              => -ERR no expansion
BF.RESERVE f 0.1 9 EXPANSION x            => -ERR bad expansion
BF.RESERVE f 0.1 9 EXPANSION 32769        => -ERR expansion must be in the range [0, 32768]
BF.RESERVE f 0.1 9 EXPANSION 2 NONSCALING => -Nonscaling filters cannot expand
BF.RESERVE f 0.1 9 a b c d                => ARITY
BF.RESERVE f 0.1                          => ARITY
BF.RESERVE loose 0.99 1 ignored           => +OK
BF.ADD loose x                            => YES
BF.EXISTS loose x                         => YES
BF.RESERVE n 1.0E-4 2 expansion 0 nonscaling => +OK
BF.MADD n a b c a d e                     => *3 YES YES -ERR non scaling filter is full
PING                                      => +PONG
BF.ADD n a                                => NO
BF.ADD n z                                => -ERR non scaling filter is full
BF.CARD n                                 => :2
BF.ADD f a                                => YES
BF.ADD f a                                => NO
BF.ADD f a b                              => ARITY
BF.MADD f a b b                           => *3 NO YES NO
BF.MADD f                                 => ARITY
BF.MEXISTS f a z                          => *2 YES NO
BF.EXISTS missing a                       => NO
BF.MEXISTS missing a b                    => *2 NO NO
BF.CARD missing                           => :0
BF.INFO missing x                         => -ERR not found
BF.INFO f x                               => -Invalid information value
BF.INFO f size items                      => ARITY
BF.INSERT i NOCREATE CAPACITY 5 ITEMS a   => -ERR not found
BF.INSERT i cap 7 err 0.1 ex 3 it a items => *2 YES YES
BF.INSERT i NOCREATE ERROR 0.5 ITEMS a    => *1 NO
BF.INSERT i CAPACITY 0 ITEMS a            => -Bad capacity
BF.INSERT i ERROR 1 ITEMS a               => -Bad error rate
BF.INSERT i EXPANSION x ITEMS a           => -Bad expansion
BF.INSERT i what ITEMS a                  => -Unknown argument received
BF.INSERT i NOCREATE CAPACITY             => ARITY
BF.INSERT i NOCREATE ITEMS                => ARITY
BF.INSERT i CAPACITY 5                    => ARITY
BF.INSERT j CAPACITY 1 EXPANSION 2 NONSCALING ITEMS a b => *2 YES -ERR non scaling filter is full
BF.SCANDUMP missing x                     => -ERR not found
BF.SCANDUMP f x                           => -Second argument must be numeric
BF.SCANDUMP f -1                          => *2 :0 $
BF.SCANDUMP f 99999                       => *2 :0 $
BF.LOADCHUNK missing x data               => -ERR Second argument must be numeric
BF.LOADCHUNK missing 9 data               => -ERR not found
BF.LOADCHUNK missing 1 data               => -ERR received bad data
BF.LOADCHUNK f 1 data                     => -ERR received bad data
SET s text                                => +OK
BF.RESERVE s 0.1 9                        => {WRONG_TYPE}
BF.MADD s a                               => {WRONG_TYPE}
BF.INSERT s ITEMS a                       => {WRONG_TYPE}
BF.MEXISTS s a                            => *1 NO
BF.CARD s                                 => {WRONG_TYPE}
BF.INFO s                                 => {WRONG_TYPE}
BF.SCANDUMP s 0                           => {WRONG_TYPE}
BF.LOADCHUNK s 1 data                     => {WRONG_TYPE}
"""

OURS = f"""
BITSIFT.CHECK missing a                   => -ERR not found
BITSIFT.ADD missing a                     => -ERR not found
BITSIFT.RESERVE d KEYS domain CAPACITY 99 => +OK
BITSIFT.ADD d Spam.test b.test spam.test  => *1 $110
BITSIFT.ADD d c.test / e.test             => *3 $1 :-5 +ERR the key is not of the set's kind
BF.MADD d / e.test                        => *2 -ERR the item is not of the filter's key kind YES
BITSIFT.ALLOW d ok.spam.test              => *1 $1
BITSIFT.CHECK d bob@x.spam.test ok.spam.test / => *1 $100
BF.EXISTS d ok.spam.test                  => NO
BITSIFT.ALLOWED d                         => *1 $ok.spam.test
BITSIFT.UNALLOW d ok.spam.test b.test     => *1 $10
BITSIFT.RESERVE e KEYS domain CAPACITY 99 => +OK
BITSIFT.ADD e other.test                  => *1 $1
BITSIFT.MERGE m d e                       => +OK
BITSIFT.CHECK m spam.test other.test      => *1 $11
BITSIFT.MERGE e d missing                 => -ERR not found
BITSIFT.CHECK e spam.test other.test      => *1 $01
BITSIFT.EXCEPT e a.test b.test            => *1 $11
BITSIFT.ALLOW e b.test                    => *1 $1
BITSIFT.ALLOWED e                         => *2 $a.test $b.test
BITSIFT.ALLOWED e BYUSER                  => *1 $b.test
BITSIFT.ALLOWED e OTHER                   => -ERR syntax error
BITSIFT.GETNOTE e source                  => $
BITSIFT.PUTNOTE e source list             => +OK
BITSIFT.GETNOTE e source                  => $list
BITSIFT.PUTNOTE missing source list       => -ERR not found
BF.ADD t a                                => YES
BITSIFT.REPLAY t 3 ADD a b                => *1 $01
BITSIFT.REPLAY t 5 ADD c                  => -ERR unknown format version; a later bitsift may have sent it
BITSIFT.REPLAY t 3 ALLOW a                => -ERR syntax error
BITSIFT.RESERVE b STRUCTURE bitmap        => +OK
BITSIFT.ADD b 7 007 -1                    => *3 $10 :-6 +ERR the integer is outside the set's range
BITSIFT.RESERVE x KEYS urls               => -ERR argument 2 is an unknown option, or has a bad value
BITSIFT.RESERVE x ERROR_RATE 2            => -ERR an argument is out of range or conflicts with another: error_rate is out of range
BITSIFT.RESERVE x STRUCTURE bitmap SEED 1 => -ERR an argument is out of range or conflicts with another: seed does not apply to this structure
BITSIFT.RESERVE x GROW 2                  => -ERR argument 2 is an unknown option, or has a bad value
BITSIFT.RESERVE x CAPACITY 1000000000000000000 => -ERR the set would pass its memory limit
BF.RESERVE x 1e-300 5                     => -ERR error rate must be at least 1e-24
BF.RESERVE nonscaling 0.1 1               => +OK
BF.MADD nonscaling a b                    => *2 YES YES
BITSIFT.SHARDS h 4 h:                     => +OK
BF.EXISTS h a                             => -ERR the filter is sharded; BITSIFT.INFO names the keys of its shards
SET s text                                => +OK
BITSIFT.CHECK s a                         => {WRONG_TYPE}
TYPE d                                    => +bitsift--
"""


@pytest.mark.parametrize("protocol", [2, 3])
@pytest.mark.parametrize("script", [REDISBLOOM, OURS], ids=["BF", "BITSIFT"])
def test_replies(server, protocol, script):
    check_replies(server, protocol, script)


def test_info_shapes(server):
    server("BF.MADD f a b")
    server("BF.RESERVE n 0.1 5 NONSCALING")
    fields = (
        r"\+Capacity :100 \+Size :\d+ \+Number of filters :1 "
        r"\+Number of items inserted :2 \+Expansion rate :2"
    )
    assert re.fullmatch(rf"\*10 {fields}", server("BF.INFO f"))
    assert server("BF.INFO f capacity") == "*1 :100"
    assert server("BF.INFO n EXPANSION") == "*1 $-1"
    server("HELLO 3")
    assert re.fullmatch(f"%5 {fields}", server("BF.INFO f"))
    assert server("BF.INFO f ITEMS") == "%1 +Number of items inserted :2"
    assert server("BF.INFO n EXPANSION") == "%1 +Expansion rate _"
    assert server("BITSIFT.INFO f").startswith("%44 +structure $blocked +keys $text")
    assert "+error_rate $0.01 +count :2" in server("BITSIFT.INFO f MEASURE")


@pytest.mark.parametrize("protocol", [2, 3])
def test_redis_py(server, protocol):
    bloom = server.client(protocol).bf()
    assert bloom.create("f", 1e-05, 1000, expansion=4)
    assert bloom.add("f", b"\0\xff") == 1
    assert bloom.madd("f", "", "b", "") == [1, 1, 0]
    assert bloom.insert("g", ["c"], capacity=50, error=0.001, noScale=True) == [1]
    assert bloom.mexists("f", b"\0\xff", "", "z") == [1, 1, 0]
    assert bloom.card("f") == 3
    info = bloom.info("f")
    info = info if isinstance(info, dict) else {b"Capacity": info.capacity}
    assert info[b"Capacity"] == 1000
    iterator, data = bloom.scandump("f", 0)
    while iterator:
        bloom.loadchunk("copy", iterator, data)
        iterator, data = bloom.scandump("f", iterator)
    assert bloom.exists("copy", "b") == 1


def run_node(*arguments):
    environment = {**os.environ, "NODE_PATH": "/usr/share/nodejs"}
    return subprocess.run(
        ["node", *arguments], env=environment, capture_output=True, text=True, timeout=PATIENCE
    )


@pytest.mark.slow
def test_the_client_in_the_guide(server):
    example = ROOT / "examples/seen.js"
    assert "/examples/seen.js)" in (ROOT / "docs/reference/server.md").read_text()
    url = f"redis://127.0.0.1:{server.port}"
    assert "not found" in run_node(example, url, "ids", "1").stderr
    server("BITSIFT.RESERVE ids KEYS int")
    done = run_node(example, url, "ids", "7", "8", "7")
    assert (done.returncode, done.stdout) == (0, "7\n8\n")
    failed = run_node(example, url, "ids", "8", "9", "x", "10")
    assert (failed.returncode, failed.stdout) == (1, "9\n")
    assert "x: ERR the key is not of the set's kind" in failed.stderr


@pytest.mark.slow
def test_node_redis(server):
    printed = run_node(ROOT / "tests/bloom_client.js", str(server.port)).stdout
    *results, info = json.loads(printed)
    assert results == ["OK", True, [False, True], [True], True, [True, False]]
    del info["size"]
    assert info == dict(capacity=1000, numberOfFilters=1, numberOfInsertedItems=2, expansionRate=4)


@pytest.mark.parametrize(("rate", "expansion"), [(0.01, 2), (1e-6, 2), (0.01, 1)])
def test_the_rate_holds_from_a_capacity_of_100(server, rate, expansion):
    server("BF.RESERVE f", rate, 100, "EXPANSION", expansion)
    assert "ERR" not in server("BF.MADD f", *range(102_300))
    assert ":0" not in server("BF.MEXISTS f", *range(102_300))
    hits = server("BITSIFT.CHECK f", *range(-300_000, 0))[4:].count("1")
    assert hits <= max(300_000 * rate, 2)
    assert float(describe(server, "f", "MEASURE")["current_error_rate"]) <= rate


def test_a_part_of_a_filter_never_answers(server):
    server("BF.RESERVE f 0.001 20000000")
    server("BF.MADD f", *range(5000))
    header, *chunks = dump_chunks(server.client(), "f")
    assert len(chunks) == 3
    assert server("BF.LOADCHUNK g", *header) == server("BF.LOADCHUNK g", *chunks[0]) == "+OK"
    assert "still being loaded" in server("BF.EXISTS g 1")
    assert "no link found" in server("BF.LOADCHUNK g", *chunks[2])
    assert server("BF.LOADCHUNK g", chunks[1][0], bytes(len(chunks[1][1]))) == "+OK"
    assert "Too big" in server("BF.LOADCHUNK g", chunks[2][0], chunks[2][1] + b"x")
    assert server("BF.LOADCHUNK g", *chunks[2]) == "-ERR received bad data"
    assert server("EXISTS g") == ":0"
    server("BF.ADD f another")
    assert "changed during the dump" in server("BF.SCANDUMP f", chunks[0][0])


def test_the_limit_for_one_filter(server):
    assert int(server("CONFIG GET bitsift.max-filter-bytes").split("$")[-1]) >= 2 << 30
    assert server("CONFIG SET bitsift.max-filter-bytes 100kb") == "+OK"
    assert server("BF.RESERVE f 0.01 1000000") == "-ERR Insufficient memory to create filter"
    assert "max-filter-bytes" in server("BITSIFT.RESERVE f CAPACITY 1000000")
    replies = server("BF.MADD f", *range(60_000), 0)
    assert replies.startswith("*60001 :1") and replies.endswith("inserting into filter :0")
    assert 20_000 < int(server("MEMORY USAGE f")[1:]) < 103_000


def test_maxmemory(start):
    server = start("--maxmemory", "64mb")
    assert server("BF.RESERVE f 0.01 1000000000") == "-ERR Insufficient memory to create filter"
    assert server("BF.RESERVE f 0.01 30000000") == "+OK"
    assert 37e6 < int(server("MEMORY USAGE f")[1:]) < 38e6
    assert "maxmemory" in server("BITSIFT.MERGE g f")
    assert server("COPY f g").startswith("-ERR")
    assert server("RESTORE g 0", server.client().dump("f")).startswith("-ERR")
    assert server("DBSIZE") == ":1"


def test_settings(start):
    server = start(module_arguments=["ERROR_RATE", "1e-5", "INITIAL_SIZE", "400"])
    server("BF.ADD f a")
    assert "+error_rate $1e-05 +count :1 +capacity :400" in server("BITSIFT.INFO f")
    assert server("CONFIG SET bitsift.error-rate 2").startswith("-ERR")
    assert server("CONFIG SET bitsift.error-rate 0.125 bitsift.expansion 0") == "+OK"
    server("BF.ADD g a")
    assert re.search(r"error_rate \$0.125 .*grows :0", server("BITSIFT.INFO g"))


def test_acl_categories(server):
    if server.flavour == "debian" and "bloom" not in server("ACL CAT"):
        pytest.skip("Redis 7.0 has no categories for modules")
    server("ACL SETUSER reader on nopass ~* +@bloom -@write")
    server("AUTH reader any")
    assert server("BF.EXISTS f a") == ":0"
    assert server("BF.ADD f a").startswith("-NOPERM")


def test_items_after_one_that_has_no_room_still_go_in(server):
    no_room = "-ERR problem inserting into filter"
    server("BITSIFT.RESERVE b STRUCTURE bitmap MAX_BYTES 400")
    server("BF.MADD b 10 11 12 13 14 15 16", *range(2**20, 2**27, 2**20))
    assert server("BF.MADD b 1", 2**39, "2", "x", 2**40, "1", "3") == (
        f"*7 :1 {no_room} :1 -ERR the item is not of the filter's key kind {no_room} :0 :1"
    )
    server("BITSIFT.RESERVE d KEYS domain CAPACITY 2")
    server("BF.MADD d a.test b.test")
    server("CONFIG SET bitsift.max-filter-bytes 1")
    assert server("BF.MADD d c.test x.a.test a.test") == f"*3 {no_room} {no_room} :0"
    server("CONFIG SET bitsift.max-filter-bytes 1mb")
    server("BITSIFT.ALLOW d b.test")
    server("CONFIG SET bitsift.max-filter-bytes 1")
    assert server("BF.MADD d c.test b.test") == f"*2 {no_room} :1"


@pytest.mark.parametrize("policy", ["volatile-lru", "volatile-ttl"])
def test_maxmemory_where_only_keys_that_expire_are_evicted(start, policy):
    server = start("--maxmemory", "32mb", "--maxmemory-policy", policy)
    reserve, no_memory = "BF.RESERVE {} 0.01 15000000", "-ERR Insufficient memory to create filter"
    server("SET lasting", bytes(18 << 20))
    assert server(reserve.format("f")) == no_memory
    server("DEL lasting")

    server("SELECT 3")
    for number in range(400):  # a full cache, which gives way to one filter
        server("SETEX", number, 100_000, bytes(100_000))
    server("SELECT 0")
    wait_until(lambda: server(reserve.format("f")) == "+OK")
    wait_until(lambda: server("SET a b") == "+OK")
    assert server(reserve.format("g")) == no_memory
    assert server("COPY f g").startswith("-ERR")
    assert server("BF.ADD f a") == ":1"
    server("DEL f")
    wait_until(lambda: server(reserve.format("g")) == "+OK")


def test_a_wrong_arity_aborts_a_transaction(server):
    for command in ("BF.ADD a", "BF.CARD a b", "BF.RESERVE a 0.1", "BITSIFT.CHECK a"):
        server("MULTI")
        server("SET t 1")
        assert "wrong number of arguments" in server(command)
        assert server("EXEC").startswith("-EXECABORT")
    assert server("EXISTS t") == ":0"


def test_read_and_write_permissions_on_keys(server):
    server("BF.ADD r a")
    server("ACL SETUSER ann on nopass +@all %W~w* %R~r*")
    server("AUTH ann any")
    for command in [
        "BF.ADD w a", "BF.EXISTS w a", "BITSIFT.ALLOW w b", "BITSIFT.INFO w", "BF.MEXISTS r a",
        "BITSIFT.CHECK r a", "BF.SCANDUMP r 0", "BITSIFT.MERGE w2 r r",
        "BITSIFT.REPLAYMERGE w2 3 r",
    ]:  # fmt: skip
        assert not server(command).startswith("-"), command
    for command in [
        "BF.ADD r b", "BITSIFT.UNALLOW r b", "BF.SCANDUMP w 0", "BITSIFT.ALLOWED w",
        "BITSIFT.MERGE w2 r w", "BITSIFT.MERGE r2 r", "BF.EXISTS other a",
        "BITSIFT.REPLAYMERGE w2 3 w",
    ]:  # fmt: skip
        assert server(command).startswith("-NOPERM"), command


@pytest.mark.skipif(
    not Path("/sys/kernel/mm/transparent_hugepage").exists(), reason="the kernel has no huge pages"
)
@pytest.mark.parametrize(
    ("disable_thp", "setting", "is_advised"),
    [("yes", None, False), ("no", None, True), ("yes", "yes", True), ("no", "no", False)],
)
def test_huge_pages_follow_the_server_unless_set(start, disable_thp, setting, is_advised):
    server = start("--disable-thp", disable_thp)
    assert not setting or server("CONFIG SET bitsift.huge-pages", setting) == "+OK"
    assert server("BF.RESERVE f 0.01 30000000") == "+OK"
    maps = Path(f"/proc/{server.process.pid}/smaps").read_text()
    assert bool(re.search(r"VmFlags:.* hg", maps)) == is_advised


def test_a_merge_is_an_estimate_and_a_refusal_names_its_obstacle(server):
    server("BF.MADD a", *range(40))
    server("BF.MADD b", *range(20, 60))
    assert server("BITSIFT.MERGE c a b") == "+OK"
    assert [describe(server, key)["count_estimated"] for key in "ac"] == [0, 1]
    server("BITSIFT.RESERVE seeded SEED 5")
    assert server("BITSIFT.MERGE c seeded").startswith("-ERR the sets differ in seed;")
