"""Removal, and the other calls of a table."""

import pickle
import random
from array import array
from collections import Counter

import pytest
from bitsift import Bitmap, BloomFilter, Guard
from support import output


def test_each_add_needs_a_removal():
    table = BloomFilter(layout="table")
    assert [table.add("a"), table.add(b"a"), table.add_if_new("a")] == [True, False, False]
    assert (table.count_copies("a"), len(table), table.info.repeats) == (2, 2, 1)
    table.remove("a")
    assert "a" in table
    table.discard("a")
    table.discard("a")
    with pytest.raises(KeyError):
        table.remove("a")
    assert "a" not in table


def test_batches_agree_with_a_counter_where_fingerprints_collide():
    table, live = BloomFilter(100, 0.5, keys="int", layout="table"), Counter()
    chooser = random.Random(1)
    for _ in range(30):
        added = chooser.choices(range(50_000), k=3000)
        table.update(array("q", added))
        live.update(added)
        removed = chooser.sample(list(live.elements()), 2000)
        assert all(table.remove_many(removed))
        live.subtract(removed)
    table = pickle.loads(pickle.dumps(table))
    assert all(table.contains_many(+live)) and len(table) == live.total()
    assert any(table.count_copies(key) > count for key, count in live.items())


def test_only_new_keys_are_added_in_a_batch():
    table = BloomFilter(layout="table")
    assert list(table.add_many_if_new(["a", 1, "a", "1"])) == [1, 1, 0, 0]
    assert list(table.remove_many(["a", "a", 1])) == [1, 0, 1]


def test_a_key_that_cannot_be_a_member_is_absent():
    table = BloomFilter(keys="int", layout="table")
    table.discard("x")
    assert table.count_copies("x") == 0
    with pytest.raises(ValueError, match="'x'"):
        table.remove_many([1, "x"])


def test_a_bloom_filter_says_what_to_do_instead():
    with pytest.raises(ValueError, match='layout="table"'):
        BloomFilter().discard("a")


def test_a_bitmap_removes_many():
    bitmap = Bitmap([1, 2, 3])
    assert list(bitmap.remove_many([2, 2, "3"])) == [1, 0, 1] and list(bitmap) == [1]


def test_the_tool_sees_a_committed_removal():
    with BloomFilter.open("s.bsf", "c", layout="table") as table:
        table.update(["a", "b"])
    with BloomFilter.open("s.bsf", "w") as table:
        table.remove("a")
    assert output("check s.bsf", b"a\nb\n") == b"b\n"
    with pytest.raises(ValueError, match="layout='table'"):
        BloomFilter.open("s.bsf", layout="blocked")
    with BloomFilter.open("s.bsf") as reader, pytest.raises(PermissionError):
        reader.remove("b")


def test_a_guard_makes_no_query_for_a_removed_key():
    database = {"a": 1}
    guard = Guard(BloomFilter(layout="table"), database.get)
    guard.add("a")
    del database["a"]
    guard.remove("a")
    assert guard.get("a") is None and guard.counts.blocked == 1
    with pytest.raises(KeyError):
        guard.remove("a")


@pytest.mark.parametrize(
    "remove", [BloomFilter.remove, lambda table, key: table.remove_many([key])]
)
def test_a_mail_address_does_not_remove_its_whole_domain(remove):
    table = BloomFilter(keys="domain", layout="table")
    table.add("spam.example")
    with pytest.raises(ValueError, match="all of its domain"):
        remove(table, "bob@spam.example")
    assert len(table) == 1
