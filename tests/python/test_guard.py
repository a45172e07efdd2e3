import sqlite3
import subprocess
import sys
import threading

import pytest
from bitsift import BloomFilter, Guard, GuardCounts
from support import BUILD, PATIENCE, ROOT, lines

EXAMPLES = [[sys.executable, ROOT / "examples/cache_guard.py"], [BUILD / "tests/cache_guard"]]


def replay(example, existing, asked):
    """Returns the number of queries for missing paths."""
    with sqlite3.connect("pages.db") as database:
        database.execute("CREATE TABLE pages (path TEXT PRIMARY KEY)")
        database.executemany("INSERT INTO pages VALUES (?)", ([path] for path in existing))
    result = subprocess.run(
        [*example, "pages.db"], input=lines(asked), capture_output=True, check=True
    )
    assert result.stdout == lines(200 if path in existing else 404 for path in asked)
    return int(result.stderr.split()[0])


@pytest.mark.parametrize("example", EXAMPLES, ids=["python", "c"])
def test_the_examples_on_sqlite(example):
    existing = {f"/page/{n}" for n in range(60_000)}
    asked = [f"/page/{n}" for n in range(59_000, 80_000)] * 20
    assert 0 < replay(example, existing, asked) <= 20_000 * 0.01


def test_an_add_that_races_with_the_lookup_that_missed():
    rows, has_missed, was_added = {}, threading.Event(), threading.Event()

    def load(key):
        row = rows.get(key)
        has_missed.set()
        assert was_added.wait(PATIENCE)
        return row

    keys = BloomFilter()
    keys.add(7)  # as a false positive would be
    guard = Guard(keys, load)
    lookup = threading.Thread(target=guard.get, args=[7])
    lookup.start()
    assert has_missed.wait(PATIENCE)
    rows[7] = "row"
    guard.add(7)
    was_added.set()
    lookup.join()
    assert guard.get(7) == "row" and guard.get(8) is None
    assert guard.counts == GuardCounts(blocked=1, remembered=0, leaked=1, found=1)


def test_a_loader_that_fails_is_asked_again_and_a_false_value_is_a_value():
    answers = iter([OSError(), 0, None])

    def load(key):
        if isinstance(answer := next(answers), OSError):
            raise answer
        return answer

    keys = BloomFilter()
    with Guard(keys, load) as guard:
        guard.add("a")
        with pytest.raises(OSError):
            guard.get("a")
        assert [guard.get("a") for _ in range(4)] == [0, None, None, None]
        with pytest.raises(ValueError, match="Guard"):
            keys.close()
    keys.close()
    with pytest.raises(ValueError, match="closed"):
        guard.get("a")
