"""Roaring's formats against pyroaring, and Redis's bitmaps against a real server."""

import os
import random

import pytest
from pyroaring import BitMap, BitMap64
from redisbloom_dumps import recorded_chunks
from support import PACKERS, info, lines, output, pack, read, refused, write

PAGE = 65536


def shapes():
    chooser = random.Random(1)
    dense = chooser.sample(range(5 * PAGE, 7 * PAGE), 30_000)
    return {
        "empty": [],
        "three pages with runs": [*range(10, 110), PAGE, 9 * PAGE],
        "four pages with runs": [*range(10, 110), PAGE, 9 * PAGE, 2**32 - 1],
        "a tie of forms": [1, 2, 3, *range(PAGE, PAGE + 8192, 2), *range(3 * PAGE, 4 * PAGE, 15)],
        "the most runs": [3 * n + i + n // 2047 * PAGE for n in range(4095) for i in (0, 1)],
        "every form": [*dense, *range(8 * PAGE - 5, 12 * PAGE + 5), *range(0, 2**32, 2**21 + 1)],
    }


SHAPES = shapes()


def spread(values):
    return [*values, *(value + 2**32 for value in values), *(2**63 - 1 - v for v in values[:99])]


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("name", "peer"), [("roaring", BitMap), ("roaring64", BitMap64)])
def test_both_ways_against_pyroaring(name, peer, shape):
    values = spread(SHAPES[shape]) if peer is BitMap64 else SHAPES[shape]
    plain, optimized = peer(values, optimize=False), peer(values)
    optimized.run_optimize()
    for theirs in (plain, optimized):
        output(f"import --force --from {name} - s.bsf", theirs.serialize())
        assert output("list s.bsf") == lines(sorted(set(values)))
    output(f"export --to {name} s.bsf out")
    assert peer.deserialize(read("out")) == plain
    assert len(read("out")) <= len(optimized.serialize())


def test_each_width_names_the_other():
    narrow, wide = BitMap([1, 2, 2**20]).serialize(), BitMap64([7, 2**32]).serialize()
    refused("import --from roaring64 - s.bsf", "use --from roaring\n", data=narrow)
    refused("import --from roaring - s.bsf", "use --from roaring64", data=wide)
    legacy = bytes.fromhex("00 00000001 00000005") + narrow
    refused("import --from roaring64 - s.bsf", "SERIALIZATION_MODE_PORTABLE", data=legacy)
    # This 64-bit file starts with the bytes of an empty 32-bit one.
    twin = BitMap64(n << 32 for n in range(12346)).serialize()
    refused("import --from roaring - s.bsf", "more follows", data=twin)
    output("import --from roaring64 - s.bsf", twin)
    assert info("s.bsf")["count"] == 12346
    refused("export --to roaring s.bsf out", "2^32 - 1", "roaring64")
    refused("export --to redis-bitmap s.bsf out", "2^32 - 1")


@pytest.mark.parametrize(
    "digits",
    [
        "3a300000 01000000 0000 0100 10000000 0200 0100",  # values that fall
        "3a300000 01000000 0000 0100 10000000 0100 0100",  # a value twice
        "3a300000 01000000 0000 0000 11000000 0100",  # a wrong offset
        "3a300000 02000000 0100 0000 0100 0000 18000000 1a000000 0100 0200",  # a page twice
        "3a300000 ffffffff",
        "3a300000 01000000 0000 0010 10000000" + "01" * 8192,  # bits that belie their count
        "3b30 0000 01 0000 6400 0100 0a00 6300",  # runs that do
        "3b30 0000 01 0000 0000 0000",  # no run
        "3b30 0000 01 0000 0100 0100 ffff 0100",  # a run past its page
        "3b30 0000 01 0000 0300 0200 0000 0100 0100 0100",  # runs that overlap
        "3b30 0000 01 0000 6300 0100 0a00 63",
        "3b30 0000 01 0000 6300 0100 0a00 6300 0a",
    ],
    ids=range(12),
)
def test_damage_is_refused(digits):
    refused(f"import --from roaring {write('in', bytes.fromhex(digits))} s.bsf", "damaged")


def test_what_other_writers_may_do_is_read():
    touching = "3b30 0000 01 0000 0300 0200 0000 0100 0200 0100"
    empty_bucket = "0200000000000000 00000000 3a300000 00000000 01000000"
    output("import --from roaring64 - s.bsf", bytes.fromhex(empty_bucket + touching))
    assert output("list s.bsf") == lines(range(2**32, 2**32 + 4))


def test_limits():
    refused("import --from roaring64 - s.bsf", "2^63", data=BitMap64([2**63]).serialize())
    dense = BitMap(range(0, 100 * PAGE, 2)).serialize()
    refused("import --from roaring -m 100kB - s.bsf", "--memory", data=dense)
    refused("import --from roaring - s.bsf", "not a 32-bit Roaring", data=b"1\n2\n")
    refused("import --from roaring - s.bsf", "not a 32-bit Roaring")
    output("create filter.bsf")
    refused("export --to roaring filter.bsf out", "only a bitmap")


def test_both_ways_against_setbit(server):
    values = sorted({0, 1, 7, 9, 23, *random.Random(2).sample(range(3 * PAGE), 500)})
    with server.client() as client:
        for value in values:
            client.setbit("theirs", value, 1)
        string = client.get("theirs")
        client.setbit("theirs", 4 * PAGE, 0)
        output(f"import --from redis-bitmap {server.address('theirs')} s.bsf")
        assert output("list s.bsf") == lines(values)
        assert output("export --to redis-bitmap s.bsf -") == string
        output(f"export --to redis-bitmap s.bsf {server.address('ours')}")
        assert client.bitcount("ours") == len(values)
        assert all(client.getbit("ours", value) for value in values)
        refused(f"export --to roaring s.bsf {server.address('ours')}", "--force")
        output(f"export --to roaring --force s.bsf {server.address('ours')}")
        assert list(BitMap.deserialize(client.get("ours"))) == values
        client.sadd("set", 1)
    refused(f"import --from redis-bitmap {server.address('missing')} t.bsf", "no such key")
    refused(f"import --from redis-bitmap {server.address('set')} t.bsf", "not hold a string")


def test_the_newline_of_redis_cli_is_refused(server):
    refused("import --from redis-bitmap - s.bsf", "redis-cli", "12 and 14", data=b"\xc1\n")
    output("import --from redis-bitmap - s.bsf", b"\xc1\n\0")
    server("SET key", b"\xc1\n")
    output(f"import --from redis-bitmap {server.address('key')} t.bsf")
    assert output("list s.bsf") == output("list t.bsf") == lines([0, 1, 7, 12, 14])


def other_files():
    """Each with the words that name it."""
    values = random.Random(1).sample(range(1_000_000), 50_000)
    output("create --bitmap set.bsf -", b"1\n")
    output("create --layout classic -n 1k -p 1% classic.bsf -", b"1\n")
    runs = BitMap(range(10, 110))
    runs.run_optimize()
    for bitmap in (BitMap(), BitMap(values), runs):
        yield bitmap.serialize(), "--from roaring"
        yield bytes.fromhex("00 00000001 00000005") + bitmap.serialize(), "PORTABLE"
    yield BitMap64([7, 2**40]).serialize(), "--from roaring64"
    yield read("set.bsf"), "needs no import"
    yield output("export --to guava classic.bsf -"), "--from guava"
    yield b"".join(chunk for _, chunk in recorded_chunks()["grown"]), "--from redisbloom"
    yield bytes.fromhex("aced0005 7372 0010") + b"java.util.BitSet" + bytes(40), "toByteArray"
    for program in PACKERS:
        for text in (b"", bytes(300_000), lines(values), random.Random(2).randbytes(999)):
            yield pack(program, text), "unpack it"


@pytest.mark.parametrize("plain", ["bitset", "redis-bitmap"])
@pytest.mark.slow
def test_another_kind_of_file_is_not_taken_for_plain_bits(plain):
    for data, words in other_files():
        refused(f"import --from {plain} - s.bsf", words, data=data)
        assert not os.path.exists("s.bsf")
        alike = data[:8] + b"\xff" * 99
        output(f"import --from {plain} - s.bsf", alike)
        assert info("s.bsf")["count"] == int.from_bytes(alike, "little").bit_count()
        os.remove("s.bsf")
    refused("import --from roaring set.bsf s.bsf", "needs no import")
    refused("import --from roaring - s.bsf", "unpack it", data=pack("gzip", BitMap().serialize()))
