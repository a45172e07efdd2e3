"""Copies every Bloom filter of RedisBloom's to a server that has bitsift's module.

python examples/move_from_redisbloom.py redis://old:6379 redis://new:6379

Each keeps its name and its expiry. The script stops at the first that it cannot copy whole.
"""

import sys
from typing import Any

import redis


def move(name: bytes, old: Any, new: Any) -> None:
    iterator, header = old.execute_command("BF.SCANDUMP", name, 0)
    chunk = header
    while iterator:
        new.execute_command("BITSIFT.LOADCHUNK", name, iterator, chunk)
        iterator, chunk = old.execute_command("BF.SCANDUMP", name, iterator)
    # The header counts the keys, so it shows whether one was added meanwhile.
    if old.execute_command("BF.SCANDUMP", name, 0)[1] != header:
        new.unlink(name)
        raise redis.RedisError("it changed during the copy; pause its writers")
    if (milliseconds := old.pttl(name)) >= 0:
        new.pexpire(name, milliseconds)


def main(old_url: str, new_url: str) -> None:
    old: Any = redis.Redis.from_url(old_url)
    new: Any = redis.Redis.from_url(new_url)
    names = sorted({name for name in old.scan_iter() if old.type(name) == b"MBbloom--"})
    if taken := [name for name in names if new.exists(name)]:
        sys.exit(f"the new server already has {len(taken)} of the names, such as {taken[0]!r}")
    for name in names:
        try:
            move(name, old, new)
        except redis.RedisError as error:
            sys.exit(f"{name!r}: {error}")
    print(f"moved {len(names)} filters")


if __name__ == "__main__":
    main(*sys.argv[1:])
