"""Writes the files of this folder. README.md says how it was run."""

import json
import shutil
import zlib

from servers import FROZEN, Server, dump_chunks, finish_rewrite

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
SHARD = "CAPACITY 50 ERROR_RATE 0.2"
# The destination's capacity, and each source's capacity and number of keys.
MERGES = {
    "uneven": (200, [(70, 30), (300, 60)]),
    "overflowing": (150, [(150, 40)] * 8),
    "grown": (40, [(40, 90), (40, 60)]),
}
ADDED, PROBED = 600, 4000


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


def populate(server):
    """Half goes before the AOF's rewrite, and half after it."""
    server("BITSIFT.SHARDS sharded 2 shard")
    for name, options in {**SETS, "shard0": SHARD, "shard1": SHARD}.items():
        assert server(f"BITSIFT.RESERVE {name} {options}") == "+OK"
    add(server, SETS, range(100))
    add_to_shards(server, range(100))
    server("BITSIFT.ALLOW allowlisted ok.n1.test gone.n1.test")
    finish_rewrite(server)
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
    digits = server("BITSIFT.CHECK", name, *keys_of(name, range(PROBED))).removeprefix("*1 $")
    return f"{int(digits, 2):x}"


def write_merges():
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
    shutil.copytree(server.directory / "appendonlydir", FROZEN / "merges/appendonlydir")
    answers = {name: answers_of(server, name) for name in MERGES}
    (FROZEN / "merges/answers.json").write_text(json.dumps(answers, indent=1) + "\n")
    server.remove()


def main():
    write_merges()
    for folder, preamble in [("aof", "no"), ("aof-with-preamble", "yes")]:
        aof = ["--appendonly", "yes", "--appendfsync", "always", "--aof-use-rdb-preamble", preamble]
        server = Server("debian", *aof)
        populate(server)
        shutil.copytree(server.directory / "appendonlydir", FROZEN / folder / "appendonlydir")
        if preamble == "yes":
            write_the_rest(server)
        server.remove()


def write_the_rest(server):
    for folder in ("rdb", "payloads", "chunks"):
        (FROZEN / folder).mkdir()
    server("SAVE")
    shutil.copy(server.directory / "dump.rdb", FROZEN / "rdb")
    for name, payload in server.contents().items():
        (FROZEN / "payloads" / name.decode()).write_bytes(payload)
    for name in ("grown", "allowlisted"):
        for iterator, data in dump_chunks(server.client(), name):
            (FROZEN / "chunks" / f"{name}.{iterator}").write_bytes(data)
    answers = {name: answers_of(server, name) for name in [*SETS, *LATE, "shard0", "shard1"]}
    (FROZEN / "answers.json").write_text(json.dumps(answers, indent=1) + "\n")


if __name__ == "__main__":
    main()
