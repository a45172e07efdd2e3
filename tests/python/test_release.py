"""What the package of release 0.1 stored opens whole."""

import json
import pickle
import shutil
from pathlib import Path

import pytest
from bitsift import Bitmap, BloomFilter
from crawling import open_dupefilter
from scrapy import Request
from scrapy.utils.request import fingerprint
from support import ROOT

FROZEN = ROOT / "tests/release/0.1/python"
FALSE_POSITIVES = json.loads((FROZEN / "false-positives.json").read_text())
NAMES = [f"host{n}.example" for n in range(3000)]
FILTERS = {
    "plain": {"capacity": 1000},
    "grown": {"capacity": 20},
    "seeded": {"capacity": 1000, "seed": 42},
    "domain": {"capacity": 1000, "keys": "domain"},
    "classic": {"capacity": 1000, "layout": "classic"},
}
each_filter = pytest.mark.parametrize("name", FILTERS)


def thaw(name):
    return pickle.loads((FROZEN / f"{name}.pickle").read_bytes())


def claimed(seen, keys):
    return [n for n, found in enumerate(seen.contains_many(keys)) if found]


@each_filter
def test_a_filter_gives_the_same_answers(name):
    for seen in (thaw(name), pickle.loads(pickle.dumps(thaw(name)))):
        assert claimed(seen, NAMES) == [*range(600), *FALSE_POSITIVES[name]]
        assert seen.allowed() == [b"good.host1.example"] * (name == "domain")


def test_a_set_of_domains_keeps_its_parents_and_its_allowlist():
    assert thaw("domain").contains_many(["bob@mail.host1.example", "good.host1.example"]) == b"\1\0"


@each_filter
def test_a_filter_takes_more_keys(name):
    seen, names = thaw(name), NAMES[:900] if name == "classic" else NAMES  # that cannot grow
    seen.update(names)
    assert all(pickle.loads(pickle.dumps(seen)).contains_many(names))


@each_filter
def test_a_filter_merges_with_one_made_today(name):
    new = BloomFilter(error_rate=0.2, **FILTERS[name])
    new.update(NAMES[600:700])
    for both in (thaw(name) | new, new | thaw(name)):
        assert all(both.contains_many(NAMES[:700])) and both.current_error_rate() <= 0.2


def test_old_stages_are_counted():
    assert thaw("grown").info.old_stages == thaw("grown").info.stages > 1
    assert BloomFilter().info.old_stages == 0


def test_a_bitmap():
    bits = thaw("bitmap")
    assert bits == {0, 7, 65_535} and bits.add(2**40)
    assert bits | Bitmap([1]) == {0, 1, 7, 65_535, 2**40}


def test_a_crawl_resumes_from_its_job_directory():
    Path("job").mkdir()
    shutil.copy(FROZEN / "requests.bsf", "job")
    requests = [Request(f"https://{name}/") for name in NAMES]
    keys = [fingerprint(request).hex() for request in requests]
    with BloomFilter.open("job/requests.bsf") as seen:
        assert claimed(seen, keys) == [*range(600), *FALSE_POSITIVES["requests"]]
        new = BloomFilter(700, 0.05)
        new.update(keys[600:650])
        assert all((new | seen).contains_many(keys[:650]))

    dupefilter = open_dupefilter(JOBDIR="job", BITSIFT_ERROR_RATE=0.05)
    dropped = [dupefilter.request_seen(request) for request in requests]
    dupefilter.close("shutdown")
    assert all(dropped[:600]) and sum(dropped[600:]) < 0.05 * 2400
    with BloomFilter.open("job/requests.bsf") as seen:
        assert all(seen.contains_many(keys))
