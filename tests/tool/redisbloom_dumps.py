"""Dumps that RedisBloom made, and its answers about them.

To record them again, give this script the port of a server on loopback that runs RedisBloom. The
present ones are from its source of June 2026, in Redis 8.8.
"""

import json
import sys

from servers import Wire, dump_chunks
from support import ROOT

import redis

COMMANDS = ROOT / "tests/golden/redisbloom.resp"
ANSWERS = ROOT / "tests/golden/redisbloom.json"
# They have every length up to 44, and bytes above 127.
MEMBERS = [b"", *(b"%d" % n + b"\xff/x" * (n % 14) + b"y" * (n % 3) for n in range(1, 1500))]
OTHERS = [b"other-%d" % n for n in range(50_000)]
# The arguments of BF.RESERVE, and how many of the members each filter has.
FILTERS = {
    "grown": ((0.01, 100), 1500),
    "fixed": ((0.01, 2000, "NONSCALING"), 1500),
    "tight": ((1e-9, 20, "EXPANSION", 1), 100),
    "empty": ((0.001, 50), 0),
}


def recorded_chunks():
    """Each filter's pairs of an iterator and a chunk."""
    chunks = {name: [] for name in FILTERS}
    with COMMANDS.open("rb") as file:
        while file.readline():
            _, name, iterator, chunk = (
                file.read(int(file.readline()[1:]) + 2)[:-2] for _ in range(4)
            )
            chunks[name.decode()].append((int(iterator), chunk))
    return chunks


def as_commands(name, chunks):
    return b"".join(Wire.encode("BF.LOADCHUNK", name, *pair) for pair in chunks)


def ask(client, name):
    """All that a client can tell of a filter, but for its size in memory."""
    answers = client.execute_command("BF.MEXISTS", name, *MEMBERS, *OTHERS)
    return {
        "absent_members": sum(not answer for answer in answers[: FILTERS[name][1]]),
        "false_positives": [i for i, found in enumerate(answers) if found][FILTERS[name][1] :],
        "count": client.execute_command("BF.CARD", name),
        "capacity": client.execute_command("BF.INFO", name, "CAPACITY")[0],
    }


def record(port):
    client = redis.Redis("127.0.0.1", port, protocol=2)
    for name, (arguments, members) in FILTERS.items():
        client.execute_command("BF.RESERVE", name, *arguments)
        for member in MEMBERS[:members]:
            client.execute_command("BF.ADD", name, member)
    COMMANDS.write_bytes(b"".join(as_commands(name, dump_chunks(client, name)) for name in FILTERS))
    ANSWERS.write_text(json.dumps({name: ask(client, name) for name in FILTERS}) + "\n")


if __name__ == "__main__":
    record(int(sys.argv[1]))
