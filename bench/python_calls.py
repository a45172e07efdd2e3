"""Times calls within one Python process:  python_calls.py filters|masks|guards

Runs where the package and its peers are installed. Prints a contender, a job and nanoseconds a key
for each round.
"""

import hashlib
import sqlite3
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

from bitsift import BloomFilter, Guard
from measure import scaled
from warm_memory import warm_memory

KEYS, ROWS, RATE, ROUNDS = scaled(1_000_000), scaled(5_000_000), 0.01, 5


@contextmanager
def timed(name: str, job: str, keys: int) -> Iterator[None]:
    start = time.perf_counter()
    yield
    print(name, job, (time.perf_counter() - start) / keys * 1e9, sep="\t")


def urls(numbers: Iterable[int]) -> list[str]:
    return [f"https://shop.example/{hashlib.sha1(b'%d' % n).hexdigest()}" for n in numbers]


def time_filter(name: str, make: Callable[[], Any], members: list[str], others: list[str]) -> None:
    bloom = make()
    with timed(name, "`add`", KEYS):
        for key in members:
            bloom.add(key)
    for job, keys in (("`in`, hit", members), ("`in`, miss", others)):
        with timed(name, job, KEYS):
            for key in keys:
                key in bloom  # noqa: B015
    assert sum(key in bloom for key in others) < KEYS * RATE * 1.5, name
    bloom = make()
    with timed(name, "`update`", KEYS):
        bloom.update(members)
    with timed(name, "Many hits", KEYS):
        if isinstance(bloom, BloomFilter):
            found: Iterable[object] = bloom.contains_many(members)
        else:
            found = list(map(bloom.__contains__, members))
    assert all(found), name


def filters(folder: str) -> None:
    """Each is in a mode whose filters can be saved."""
    abloom, rbloom, mapped = map(import_module, ["abloom", "rbloom", "pybloomfilter"])
    xxh3 = import_module("xxhash").xxh3_128_intdigest
    makers: dict[str, Callable[[], Any]] = {
        "bitsift": lambda: BloomFilter(KEYS, RATE),
        "abloom": lambda: abloom.BloomFilter(KEYS, RATE, serializable=True),
        # It saves only with a hash of the caller's, and this is the quickest at hand.
        "rbloom": lambda: rbloom.Bloom(KEYS, RATE, lambda key: xxh3(key.encode()) >> 1),
        "pybloomfiltermmap3": lambda: mapped.BloomFilter(KEYS, RATE, f"{folder}/filter"),
    }
    members, others = urls(range(KEYS)), urls(range(KEYS, 2 * KEYS))
    for _ in range(ROUNDS):
        for name, make in makers.items():
            time_filter(name, make, members, others)


def masks(_: str) -> None:
    """Marks the first of each URL in a column. Making the filter is part of bitsift's time."""
    np, pa, pd, pl = map(import_module, ["numpy", "pyarrow", "pandas", "polars"])
    distinct = ROWS * 3 // 4
    order = np.random.default_rng(1).permutation(ROWS) % distinct
    arrow = pa.array(urls(range(distinct)), pa.large_string()).take(order)
    of_polars, of_pandas = pl.Series(arrow), pd.Series(arrow, dtype="str")
    runs: dict[str, Callable[[], Any]] = {
        "bitsift": lambda: BloomFilter(ROWS).new_mask(of_polars),
        "Polars": of_polars.is_first_distinct,
        "pandas": lambda: ~of_pandas.duplicated(),
    }
    expected = of_polars.is_first_distinct().to_numpy()
    for name, run in [*runs.items()] * ROUNDS:
        with warm_memory(), timed(name, "mask", ROWS):
            mask = run()
        assert (np.asarray(mask) == expected).all(), name


def guards(folder: str) -> None:
    """Beside the cheapest store that a guard could stand before: SQLite, in the same process."""
    paths = [f"/page/{number}" for number in range(KEYS)]
    bloom = BloomFilter(2 * KEYS, RATE)
    bloom.update(paths)
    bloom.save(f"{folder}/paths.bsf")
    store = sqlite3.connect(f"{folder}/paths.db")
    store.execute("PRAGMA journal_mode = WAL")
    with store:
        store.execute("CREATE TABLE pages (path TEXT PRIMARY KEY) WITHOUT ROWID")
        store.executemany("INSERT INTO pages VALUES (?)", ((path,) for path in paths))
    in_file: Guard[str, str] = Guard(BloomFilter.open(f"{folder}/paths.bsf"), str)
    lookups: dict[str, Callable[[str], object]] = {
        "memory": Guard(bloom, str).get,
        "file": in_file.get,
        "SQLite": lambda key: store.execute("SELECT 1 FROM pages WHERE path = ?", [key]).fetchone(),
    }
    for number in range(ROUNDS):
        missing = [key for path in paths[::10] if (key := f"{path}/other") not in bloom]
        for name, look_up in lookups.items():
            with timed(name, "miss", len(missing)):
                found = sum(1 for key in missing if look_up(key))
            assert found < len(missing) * RATE / 10, name  # the file has had a few more keys
        new = [f"/new/{number}/{row}" for row in range(max(KEYS // 5000, 2))]
        with timed("file", "insert", len(new)):
            for key in new:
                with in_file.adding(key):
                    pass
        with timed("SQLite", "insert", len(new)):
            for key in new:
                with store:
                    store.execute("INSERT INTO pages VALUES (?)", [key])
        assert all(map(in_file.get, new))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(dir=".") as scratch:
        {"filters": filters, "masks": masks, "guards": guards}[sys.argv[1]](scratch)
