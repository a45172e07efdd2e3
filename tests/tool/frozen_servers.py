"""The sets in each release's folder `server`, and their keys.

Run as `frozen_servers.py RELEASE`, it made them. tests/release/README.md says how.
"""

import json
import shutil
import sys
import zlib

from frozen_edits import EDITED
from redisbloom_dumps import recorded_chunks
from servers import Server, dump_chunks, finish_rewrite
from support import ROOT

# Loose rates and small capacities: many added keys are false positives, and the filters grow often.
SETS = {
    "grown": "CAPACITY 50 ERROR_RATE 0.2",
    "doubled": "CAPACITY 20 ERROR_RATE 0.25 GROWTH 2",
    "seeded": "CAPACITY 100 ERROR_RATE 0.2 KEYS int SEED 7",
    "tight": "CAPACITY 100 ERROR_RATE 1e-12",
    "allowlisted": "CAPACITY 100 ERROR_RATE 0.05 KEYS domain",
    "classic": "STRUCTURE classic CAPACITY 900 ERROR_RATE 0.2",
    "bitmap": "STRUCTURE bitmap",
}
LATE = {
    "late": "CAPACITY 450 ERROR_RATE 0.5",
    "late-tight": "CAPACITY 30 ERROR_RATE 1e-12",
    "merged": "CAPACITY 200 ERROR_RATE 0.2",
}
# The commands that made the further sets of 0.2. The window outlasts the tests.
NEWER = {
    "table": "BITSIFT.RESERVE {} STRUCTURE table CAPACITY 50 ERROR_RATE 0.2",
    "window": "BITSIFT.RESERVE {} WINDOW 2000w CAPACITY 100 ERROR_RATE 0.2",
    "window-keys": "BITSIFT.RESERVE {} WINDOW_KEYS 6000 ERROR_RATE 0.2 REFRESH 1",
    "bf": "BF.RESERVE {} 0.2 50",
    "cf": "CF.RESERVE {} 50",
}
SHARD = "CAPACITY 50 ERROR_RATE 0.2"
# The destination's capacity, and each source's capacity and number of keys.
MERGES = {
    "uneven": (200, [(70, 30), (300, 60)]),
    "overflowing": (150, [(150, 40)] * 8),
    "grown": (40, [(40, 90), (40, 60)]),
}
ADDED, PROBED = 600, 4000


def frozen(release):
    return ROOT / "tests/release" / release / "server"


def keys_of(name, numbers):
    return [f"n{n}.test" if name == "allowlisted" else str(n * 997) for n in numbers]


def add(server, names, numbers):
    for name in names:
        assert server("BITSIFT.ADD", name, *keys_of(name, numbers)).startswith("*1 ")


def add_to_shards(server, numbers):
    keys = keys_of("sharded", numbers)
    for shard in range(2):
        server(
            f"BITSIFT.ADD shard{shard}", *(k for k in keys if zlib.crc32(k.encode()) % 2 == shard)
        )


def make_edited(server, prefix):
    for name, (options, edits, _) in EDITED.items():
        words = [word for pair in options.items() for word in pair]
        words = [int(word) if word is True else word for word in words]
        assert server("BITSIFT.RESERVE", prefix + name, *words) == "+OK", name
        for verb, keys in edits:
            assert server(f"BITSIFT.{verb.upper()}", prefix + name, *keys).startswith("*1 "), name


def make_newer(server):
    """Through each family of commands."""

    def send(command, name, *words):
        reply = server(command, name, *words)
        assert "-ERR" not in reply and "-WRONGTYPE" not in reply, (command, reply)

    for name, command in NEWER.items():
        assert server(command.format(name)) == "+OK"
    for chunk in recorded_chunks()["grown"]:
        send("BF.LOADCHUNK", "redisbloom", *chunk)
    keys = keys_of("", range(ADDED))
    for name in ("table", "window", "window-keys", "redisbloom"):
        send("BITSIFT.ADD", name, *keys)
        send("BITSIFT.ALLOW", name, "allowed")
    send("BITSIFT.ADDIFNEW", "table", *keys[:20], "gone")
    send("BITSIFT.REMOVE", "table", "gone")
    send("BF.MADD", "bf", *keys)
    send("BF.ADD", "bf-unasked", keys[0])
    send("BF.INSERT", "bf-unasked", "ITEMS", *keys)
    send("CF.INSERT", "cf", "ITEMS", *keys)
    send("CF.ADD", "cf", keys[0])
    send("CF.DEL", "cf", keys[0])
    send("CF.ADDNX", "cf", "more")
    send("CF.INSERTNX", "cf", "ITEMS", *keys[:20], "most")
    send("BITSIFT.MERGE", "tables", "table")
    send("BITSIFT.MERGE", "tables", "table")

    make_edited(server, "")
    send("BF.ADD", "hosts", "eve@e.example")
    send("CF.ADD", "hosts-table", "info")
    send("CF.DEL", "hosts-table", "biz")
    send("BITSIFT.MERGE", "senders-merged", "senders")
    send("BITSIFT.MERGE", "folded-merged", "folded")
    send("BITSIFT.MERGE", "pages-merged", "pages")
    send("BITSIFT.MERGE", "pages-cleared", "pages")
    send("BITSIFT.CLEAR", "pages-cleared")
    send("BITSIFT.ADD", "pages-cleared", *EDITED["pages"].probes[::6])


def edited_as(name):
    """The entry of EDITED that a key was made from, or None."""
    return EDITED.get(name.removeprefix("early-").removesuffix("-merged").removesuffix("-cleared"))


def populate(server, release):
    """Half goes before the AOF's rewrite, and half after it."""
    if release != "0.1":
        make_edited(server, "early-")
    server("BITSIFT.SHARDS sharded 2 shard")
    for name, options in {**SETS, "shard0": SHARD, "shard1": SHARD}.items():
        assert server(f"BITSIFT.RESERVE {name} {options}") == "+OK"
    add(server, SETS, range(100))
    add_to_shards(server, range(100))
    server("BITSIFT.ALLOW allowlisted ok.n1.test gone.n1.test")
    finish_rewrite(server)
    if release != "0.1":
        make_newer(server)
    for name, options in LATE.items():
        assert server(f"BITSIFT.RESERVE {name} {options}") == "+OK"
    add(server, LATE, range(10))
    server("BITSIFT.RESERVE part", *LATE["merged"].split())
    server("BITSIFT.ADD part", *keys_of("merged", range(5, 80)))
    assert server("BITSIFT.MERGE merged part") == "+OK"
    server("DEL part")
    add(server, SETS, range(100, ADDED))
    add(server, LATE, range(ADDED))
    add_to_shards(server, range(100, ADDED))
    server("BITSIFT.ALLOW allowlisted ok.n2.test")
    server("BITSIFT.UNALLOW allowlisted gone.n1.test")


def answers_of(server, name):
    """A bit for each probe, in hexadecimal."""
    probes = edited.probes if (edited := edited_as(name)) else keys_of(name, range(PROBED))
    digits = server("BITSIFT.CHECK", name, *probes).removeprefix("*1 $")
    return f"{int(digits, 2):x}"


def write_merges(folder):
    """Each kind of union, and then adds, of which the log leaves out the false positives."""
    server = Server("debian", "--appendonly", "yes", "--appendfsync", "always")
    for name, (capacity, parts) in MERGES.items():
        server(f"BITSIFT.RESERVE {name} CAPACITY {capacity} ERROR_RATE 0.3")
        taken = 0
        for part_capacity, count in parts:
            server(f"BITSIFT.RESERVE part CAPACITY {part_capacity} ERROR_RATE 0.3")
            server("BITSIFT.ADD part", *keys_of(name, range(taken, taken + count)))
            assert server(f"BITSIFT.MERGE {name} part") == "+OK", name
            server("DEL part")
            taken += count
        add(server, [name], range(taken, ADDED))
    shutil.copytree(server.directory / "appendonlydir", folder / "merges/appendonlydir")
    answers = {name: answers_of(server, name) for name in MERGES}
    (folder / "merges/answers.json").write_text(json.dumps(answers, indent=1) + "\n")
    server.remove()


def main(release):
    write_merges(frozen(release))
    for way, preamble in [("aof", "no"), ("aof-with-preamble", "yes")]:
        aof = ["--appendonly", "yes", "--appendfsync", "always", "--aof-use-rdb-preamble", preamble]
        server = Server("debian", *aof)
        populate(server, release)
        shutil.copytree(server.directory / "appendonlydir", frozen(release) / way / "appendonlydir")
        if preamble == "yes":
            write_the_rest(server, frozen(release))
        server.remove()


def write_the_rest(server, folder):
    for way in ("rdb", "payloads", "chunks"):
        (folder / way).mkdir()
    server("SAVE")
    shutil.copy(server.directory / "dump.rdb", folder / "rdb")
    for name, payload in server.contents().items():
        (folder / "payloads" / name.decode()).write_bytes(payload)
    for name in ("grown", "allowlisted"):
        for iterator, data in dump_chunks(server.client(), name):
            (folder / "chunks" / f"{name}.{iterator}").write_bytes(data)
    names = sorted(name.decode() for name in server.contents().keys() - {b"sharded"})
    answers = {name: answers_of(server, name) for name in names}
    (folder / "answers.json").write_text(json.dumps(answers, indent=1) + "\n")


if __name__ == "__main__":
    main(sys.argv[1])
