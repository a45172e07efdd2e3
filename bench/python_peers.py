"""The Python package beside its peers, each in a mode whose filters can be saved.

Runs in the environment of scripts/install-python, and prints rows for suites.py.
"""

import hashlib
import importlib
import statistics
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from typing import Any, cast

import bitsift
from scrapy import Request
from scrapy.utils.test import get_crawler

KEYS, RATE, ROUNDS = 1_000_000, 0.01, 7
abloom, rbloom, mmapped = map(importlib.import_module, ["abloom", "rbloom", "pybloomfilter"])
xxhash = importlib.import_module("xxhash")


def stable_hash(key: str) -> int:
    """rbloom saves only with a hash of the caller's, and this is the quickest at hand."""
    value: int = xxhash.xxh3_128_intdigest(key.encode())
    return value >> 1


def add_each(bloom: Any, keys: list[str]) -> None:
    for key in keys:
        bloom.add(key)


def test_each(bloom: Any, keys: list[str]) -> None:
    for key in keys:
        key in bloom  # noqa: B015


def speeds(directory: str) -> None:
    makers: dict[str, Callable[[], Any]] = {
        "bitsift": lambda: bitsift.BloomFilter(KEYS, RATE),
        "abloom": lambda: abloom.BloomFilter(KEYS, RATE, serializable=True),
        "rbloom": lambda: rbloom.Bloom(KEYS, RATE, stable_hash),
        "pybloomfiltermmap3": lambda: mmapped.BloomFilter(KEYS, RATE, f"{directory}/filter"),
    }
    urls = [f"https://shop.example/{hashlib.sha1(b'%d' % n).hexdigest()}" for n in range(2 * KEYS)]
    members, others = urls[:KEYS], urls[KEYS:]
    jobs: dict[str, Callable[[Any], object]] = {
        "`add`": lambda bloom: add_each(bloom, members),
        "`in`, present": lambda bloom: test_each(bloom, members),
        "`in`, absent": lambda bloom: test_each(bloom, others),
        "`update`": lambda bloom: bloom.update(members),
        "many lookups": lambda bloom: (
            bloom.contains_many(members)
            if isinstance(bloom, bitsift.BloomFilter)
            else list(map(bloom.__contains__, members))
        ),
    }
    times: dict[tuple[str, str], list[float]] = {}
    for _ in range(ROUNDS):
        for name, make in makers.items():
            for job, work in jobs.items():
                if job in ("`add`", "`update`"):
                    bloom = make()
                start = time.perf_counter()
                work(bloom)
                times.setdefault((job, name), []).append(time.perf_counter() - start)
    for (job, name), spent in times.items():
        print(job, name, statistics.median(spent) / KEYS * 1e9, sep="\t")


def scrapy_memory() -> None:
    from bitsift.scrapy import DupeFilter
    from scrapy.dupefilters import RFPDupeFilter

    urls = 100_000
    for name, kind, settings in [
        ("Scrapy's own", RFPDupeFilter, {}),
        ("bitsift, with `BITSIFT_CAPACITY`", DupeFilter, {"BITSIFT_CAPACITY": urls}),
        ("bitsift, just after growing", DupeFilter, {}),
    ]:
        seen = cast(Any, kind).from_crawler(get_crawler(settings_dict=settings | NO_REACTOR))
        tracemalloc.start()
        for number in range(urls):
            seen.request_seen(Request(f"https://shop.example/{number}"))
        outside_python = seen._local.info.bytes if kind is DupeFilter else 0
        print(name, f"{(tracemalloc.get_traced_memory()[0] + outside_python) / urls:.1f}", sep="\t")
        tracemalloc.stop()


NO_REACTOR: dict[str, Any] = {"TWISTED_REACTOR": None}

if __name__ == "__main__":
    if sys.argv[1] == "memory":
        scrapy_memory()
    else:
        with tempfile.TemporaryDirectory() as scratch:
            speeds(scratch)
