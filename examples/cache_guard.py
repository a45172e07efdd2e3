"""Guards an SQLite table against lookups of paths that it does not have.

python examples/cache_guard.py DATABASE < PATHS      where DATABASE has pages(path TEXT PRIMARY KEY)
"""

import sqlite3
import sys

from bitsift import BloomFilter, Guard

database = sqlite3.connect(sys.argv[1])


def load(path: str) -> object | None:
    row: object = database.execute("SELECT * FROM pages WHERE path = ?", [path]).fetchone()
    return row


paths = BloomFilter(error_rate=0.01)
paths.update(path for (path,) in database.execute("SELECT path FROM pages"))
guard = Guard(paths, load)

for line in sys.stdin:
    print(404 if guard.get(line.rstrip("\r\n")) is None else 200)
print(f"{guard.counts.leaked} queries for missing paths", file=sys.stderr)
