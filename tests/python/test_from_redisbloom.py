import json
import pickle

import pytest
from bitsift import BloomFilter, DamagedError, FullError
from bitsift.scrapy import DupeFilter
from redisbloom_dumps import ANSWERS, MEMBERS, OTHERS, recorded_chunks
from scrapy.utils.test import get_crawler
from support import output

DUMP = b"".join(chunk for _, chunk in recorded_chunks()["grown"])


def test_it_answers_as_redisbloom_and_takes_new_keys():
    seen = pickle.loads(pickle.dumps(BloomFilter.from_redisbloom(DUMP)))
    found = seen.contains_mask(MEMBERS + OTHERS).nonzero()[0].tolist()
    assert found == [
        *range(len(MEMBERS)),
        *json.loads(ANSWERS.read_text())["grown"]["false_positives"],
    ]
    assert (seen.info.structure, seen.info.imported_stages) == ("redisbloom", 4)
    assert 0.005 < seen.info.imported_error_rate < 0.02
    seen.update(OTHERS)
    seen.save("seen.bsf")
    assert BloomFilter.open("seen.bsf").contains_mask(MEMBERS + OTHERS).all()


def test_its_options_and_its_errors():
    info = BloomFilter.from_redisbloom(DUMP, capacity=1e5, error_rate=1e-6).info
    assert (info.capacity, info.error_rate) == (100_000, 1e-6)
    with pytest.raises(FullError):
        BloomFilter.from_redisbloom(DUMP, max_bytes=1000)
    with pytest.raises(DamagedError, match="each chunk"):
        BloomFilter.from_redisbloom(DUMP[:-1])
    with pytest.raises(ValueError, match="32-bit hash"):
        BloomFilter.from_redisbloom(DUMP[:12] + b"\1" + DUMP[13:])
    with pytest.raises(ValueError, match="layout must be one of blocked, classic, table,"):
        BloomFilter(layout="redisbloom")


def test_a_crawl_must_accept_the_imported_rate(shared):
    BloomFilter.from_redisbloom(DUMP, error_rate=1e-9).save("seen.bsf")
    output(f"copy seen.bsf {shared.address('seen')}")
    settings = {"BITSIFT_URL": shared.address("seen"), "TWISTED_REACTOR": None}
    with pytest.raises(ValueError, match="nobody chose"):
        DupeFilter.from_crawler(get_crawler(settings_dict=settings))
    accepting = {**settings, "BITSIFT_ERROR_RATE": 0.02}
    DupeFilter.from_crawler(get_crawler(settings_dict=accepting)).close("finished")
