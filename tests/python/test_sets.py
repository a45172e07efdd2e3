import array
import copy
import ctypes
import operator
import os
import pickle
import random
import subprocess
import sys
import typing

import numpy
import pytest
from bitsift import Bitmap, BloomFilter, DamagedError, FullError, _native, _options
from support import ROOT, lines, output, read, refused, write


def test_a_filter_feels_like_a_set():
    seen = BloomFilter(1e3, 1e-6)
    assert not seen and "a" not in seen
    assert seen.add("a") is True and seen.add(b"a") is False
    seen.update(["b", 7], (bytearray(b"c"), memoryview(b"d")))
    assert len(seen) == 5 and all(key in seen for key in ["a", b"b", "7", numpy.int8(7), "d"])
    other = BloomFilter(1000, 1e-6)
    other.add("e")
    both = seen | other
    assert "e" in both and "a" in both and "e" not in seen
    seen |= other
    for twin in (pickle.loads(pickle.dumps(seen)), copy.copy(seen), copy.deepcopy(seen), both):
        assert type(twin) is BloomFilter and twin.to_bytes() == seen.to_bytes()
    assert 0 < seen.current_error_rate() < 1e-6
    seen.clear()
    assert "a" not in seen and "a" in both


@pytest.mark.parametrize("kind", ["text", "int"])
def test_keys_mean_what_they_do_to_the_tool(kind):
    keys = [0, -1, 2**63, 2**64 - 1, -(2**63), "12", b"13", True]
    keys += ["caf\u00e9", b"\xff\x80", "\udcfe", "", 10**30, "x" * 70] * (kind == "text")
    typed = b"".join(
        (
            key
            if isinstance(key, bytes)
            else f"{key + 0 if key is True else key}".encode(errors="surrogateescape")
        )
        + b"\n"
        for key in keys
    )
    output(f"create tool.bsf --keys {kind} -n 100 -p 1% -", typed)
    one_by_one, batched = BloomFilter(100, 0.01, keys=kind), BloomFilter(100, 0.01, keys=kind)
    assert all([one_by_one.add(key) for key in keys])
    batched.update(iter(keys))
    batched.save("python.bsf")
    assert read("tool.bsf") == read("python.bsf") == one_by_one.to_bytes()


@pytest.mark.parametrize("dtype", ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", ">i4"])
def test_integer_buffers(dtype):
    limits = numpy.iinfo(dtype)
    values = [limits.min, limits.max, *random.Random(1).choices(range(127), k=9000)]
    for buffer in (numpy.array(values, dtype), numpy.array(values, dtype)[::-3]):
        seen, twin = BloomFilter(keys="int"), BloomFilter(keys="int")
        assert list(seen.add_many(buffer)) == [twin.add(int(value)) for value in buffer]
        assert seen.to_bytes() == twin.to_bytes()
    assert Bitmap((ctypes.c_int64 * 2)(5, 6)) == {5, 6}
    assert list(Bitmap(array.array("H", [9, 3])).contains_many(range(4))) == [0, 0, 0, 1]


def test_errors_are_ordinary_exceptions():
    for options in [
        {"capacity": 0},
        {"capacity": -1},
        {"capacity": 2**64},
        {"error_rate": 0},
        {"error_rate": float("nan")},
        {"keys": "urls"},
        {"seed": -1},
    ]:
        with pytest.raises(ValueError, match=next(iter(options))):
            BloomFilter(**options)
    seen = BloomFilter(3, grow=False, keys="int")
    for call in (
        lambda: seen.add(1.0),
        lambda: None in seen,
        lambda: seen.update("12"),
        lambda: seen.update(numpy.zeros(2)),
        lambda: seen | {1},
        lambda: seen.update(5),
    ):
        with pytest.raises(TypeError):
            call()
    with pytest.raises(ValueError, match="'x'"):
        seen.update([1, "x", 2])
    with pytest.raises(ZeroDivisionError):
        seen.update(6 // n for n in (2, 0))
    assert list(seen.contains_many([1, 2, 3, "x"])) == [1, 0, 1, 0]
    with pytest.raises(FullError, match="5"):
        seen.update(numpy.arange(3, 9))
    with pytest.raises(ValueError, match="differ"):
        seen |= BloomFilter()
    with pytest.raises(DamagedError):
        BloomFilter.from_bytes(seen.to_bytes()[:-1])
    with pytest.raises(ValueError, match="bitmap"):
        BloomFilter.from_bytes(Bitmap().to_bytes())
    seen.close()
    with pytest.raises(ValueError, match="closed"):
        seen.add(1)


def test_saved_sets():
    with pytest.raises(FileNotFoundError, match="s.bsf"):
        BloomFilter.open("s.bsf")
    with BloomFilter.open("s.bsf", "c", keys="domain") as spam:
        spam.add("Spam.example")
        assert spam.allow("OK.spam.example") and spam.allowed() == [b"ok.spam.example"]
        with pytest.raises(BlockingIOError):
            BloomFilter.open("s.bsf", "w", wait=False)
    assert output("check s.bsf", b"a@spam.example\nok.spam.example\n") == b"a@spam.example\n"
    with pytest.raises(KeyError), BloomFilter.open("s.bsf", "w") as spam:
        spam.add("dropped.example")
        raise KeyError
    with BloomFilter.open("s.bsf", shared=True) as reader:
        output("add s.bsf -k later.example")
        assert "later.example" not in reader and reader.refresh() and "later.example" in reader
        assert "dropped.example" not in reader
        with pytest.raises(PermissionError):
            reader.add("a.example")
        reader.update([])
        with pytest.raises(PermissionError, match="0.example"):
            reader.update(f"{n}.example" for n in range(5000))
        with pytest.raises(FileExistsError):
            reader.save("s.bsf")
    with pytest.raises(ValueError, match="domain"):
        BloomFilter.open("s.bsf", keys="text")


def test_guava_exchange():
    """The bytes are from Guava 33.6."""
    expected = bytes.fromhex("01 07 00000002 0210000828040182 20000c8100c01030")
    fruit = BloomFilter(10, 0.01, layout="classic")
    fruit.update(["apple", "banana", "cherry"])
    assert fruit.to_guava() == expected
    assert list(BloomFilter.from_guava(expected, "utf8").contains_many(["apple", "durian"])) == [
        1,
        0,
    ]
    with pytest.raises(DamagedError):
        BloomFilter.from_guava(expected + b"x", "utf8")
    with pytest.raises(ValueError, match="classic"):
        BloomFilter().to_guava()
    grown = BloomFilter.from_guava(expected, "utf8", capacity=3)
    grown.update(range(100))
    assert all(grown.contains_many(["apple", *range(100)]))
    with pytest.raises(ValueError, match="has grown"):
        grown.to_guava()
    with pytest.raises(FullError):
        BloomFilter.from_guava(expected, "utf8", capacity=3, grow=False).update(range(100))


def test_a_bitmap_agrees_with_set():
    chooser = random.Random(2)
    a, b = ({*chooser.sample(range(200_000), 5000), 2**42 - 1} for _ in range(2))
    for operation in (operator.or_, operator.and_, operator.xor, operator.sub):
        assert list(operation(Bitmap(a), Bitmap(b))) == sorted(operation(a, b))
    bits = Bitmap(a)
    assert bits == a and bits == pickle.loads(pickle.dumps(bits)) and len(bits) == len(a)
    assert Bitmap(a & b) < bits and not bits <= Bitmap(b) and bits.isdisjoint(Bitmap(b - a))
    assert bits.select(bits.rank(max(a))) == max(a) and -1 not in bits
    bits.add_range(10, 20)
    bits.discard_range(12, 2**50)
    bits.remove(10)
    bits.discard(-5)
    assert bits == {value for value in a if value < 10} | {11}
    assert Bitmap([0, 9]).to_bitset() == b"\1\2" and Bitmap.from_bitset(b"\1\2") == {0, 9}
    with pytest.raises(ValueError, match="range"):
        bits.add(-1)
    with Bitmap.open("s.bsf", "c") as saved:
        saved |= Bitmap([3, 1])
    assert output("list s.bsf") == lines([1, 3])
    with pytest.raises(PermissionError):
        Bitmap.open("s.bsf").discard(1)


def test_an_iterable_may_use_or_close_the_set_that_it_feeds():
    seen = BloomFilter()
    seen.update(n for n in range(5000) if n not in seen)
    assert len(seen) == 5000
    with pytest.raises(ValueError, match="closed"):
        seen.update(seen.close() or "a" for _ in range(3))


def test_batches_keep_no_references():
    key = "".join(["some", " key"])
    before = sys.getrefcount(key)
    BloomFilter().update([key, 1] * 3000)
    with pytest.raises(ValueError):
        Bitmap([key] * 3000)
    assert sys.getrefcount(key) == before


@pytest.mark.slow
def test_pip_installs_it_from_git_in_a_fresh_environment(monkeypatch):
    monkeypatch.delenv("PYTHONPATH")  # which leads to the package in the build
    monkeypatch.setenv("CMAKE_ARGS", "-DCMAKE_C_FLAGS_RELEASE=-DNDEBUG")  # the wheel tests -O3
    subprocess.run([sys.executable, "-m", "venv", "fresh"], check=True)
    subprocess.run(["fresh/bin/pip", "install", "--quiet", f"git+file://{ROOT}"], check=True)
    script = write("use.py", b"import bitsift; print(3 in bitsift.Bitmap([3]))")
    assert subprocess.check_output(["fresh/bin/python", script]) == b"True\n"
    assert subprocess.check_output(["fresh/bin/bitsift", "dedup"], input=b"a\na\n") == b"a\n"


def test_the_type_hints_have_the_librarys_words():
    assert list(typing.get_args(_options.KeyKind)) == _native.KEY_KINDS
    assert list(typing.get_args(_options.Funnel)) == _native.FUNNELS
    assert list(typing.get_args(_options.Layout)) == _options.LAYOUTS
    assert set(_native.STRUCTURES) - set(_options.LAYOUTS) == {"bitmap", "window", "redisbloom"}


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"grow": False}, "capacity or max_bytes is needed"),
        ({"capacity": 9, "layout": "classic", "seed": 1}, "seed does not apply"),
        ({"capacity": 9, "layout": "classic", "keys": "url", "funnel": "int"}, "funnel disagrees"),
    ],
)
def test_refused_options_come_with_the_librarys_reason(options, reason):
    with pytest.raises(ValueError, match=reason):
        BloomFilter(**options)


def test_a_set_has_a_repr_even_once_it_is_closed():
    with BloomFilter(error_rate=0.01) as seen, Bitmap([1, 2]) as bits:
        seen.add("a")
        assert repr(seen) == "<BloomFilter of 1 text keys, error_rate=0.01>"
        assert repr(bits) == "<Bitmap of 2 values>" and bits.info.count == 2
    assert (repr(seen), repr(bits)) == ("<closed BloomFilter>", "<closed Bitmap>")


def test_a_bitmap_discards_a_value_in_any_form_that_adds_it():
    forms = ["1", b" 02 ", memoryview(b"3"), numpy.int8(4)]
    bits = Bitmap(forms)
    for form in forms:
        bits.remove(form)
    assert len(bits) == 0


def test_save_replaces_a_set_and_nothing_else():
    seen = BloomFilter()
    seen.save("s.bsf")
    seen.add("a")
    seen.save("s.bsf", replace=True)
    assert "a" in BloomFilter.open("s.bsf")
    with pytest.raises(FileExistsError, match="not a bitsift set"):
        seen.save(write("list", b"my only copy\n"), replace=True)
    assert read("list") == b"my only copy\n"


@pytest.mark.parametrize(
    ("arguments", "options", "suits"),
    [
        ("-n 1000 -p 0.0123456", {"capacity": 1000, "error_rate": 0.0123456}, True),
        ("-p 1.235% --layout blocked", {"error_rate": 0.01235, "layout": "blocked"}, True),
        ("--keys url", {"keys": "url"}, True),
        ("-n 5000", {"capacity": 5000}, False),
        ("-n 500", {"capacity": 500}, False),
        ("-p 2%", {"error_rate": 0.02}, False),
        ("--keys text", {"keys": "text"}, False),
        ("--layout table", {"layout": "table"}, False),
        ("-i", {"ignore_case": True}, False),
        ("--keys url --url-rule sort-query", {"keys": "url", "sort_query": True}, False),
        ("--window 1h", {"window": "1h"}, False),
    ],
)
def test_a_saved_set_suits_the_options_that_it_suits_in_the_tool(arguments, options, suits):
    output("create s.bsf -n 1000 -p 0.0123456 -m 10kB --keys url")
    before = read("s.bsf")
    if suits:
        BloomFilter.open("s.bsf", "c", **options).close()
        output(f"add s.bsf -k a {arguments}")
        return
    with pytest.raises(ValueError, match=f"{[*options][-1]}=.* contradicts 's.bsf', which has"):
        BloomFilter.open("s.bsf", "c", **options)
    refused(f"add s.bsf -k a {arguments}", "contradicts")
    assert read("s.bsf") == before


def test_a_shared_reader_pickles_as_its_path(monkeypatch):
    with BloomFilter.open("s.bsf", "c", capacity=100_000) as writer:
        writer.add("a")
        writer.commit()
        reader = BloomFilter.open("s.bsf", shared=True)
        os.mkdir("elsewhere")
        monkeypatch.chdir("elsewhere")
        pickled, twin = pickle.dumps(reader), copy.deepcopy(reader)
        writer.add("b")
    assert len(pickled) < 1000 and len(pickle.dumps(pickle.loads(pickled))) < 1000
    assert list(pickle.loads(pickled).contains_many(["a", "b", "c"])) == [1, 1, 0]
    assert "b" not in twin and twin.add("c")
    assert len(pickle.dumps(BloomFilter.open("../s.bsf"))) > reader.info.bytes
