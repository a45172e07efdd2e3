"""Crawls that fetch a page again, and crawlers that share scrapy-redis's queue."""

import subprocess
import sys
import time

import pytest
from bitsift.scrapy import forget
from crawling import NO_NETWORK, crawl, finish, open_dupefilter, sharing_a_queue, start_crawl
from scrapy import Request
from support import PATIENCE, ROOT, info, output, write

PAGES = 40
SHORT_WINDOW = 6  # seconds; a crawl of the site must take less, or it would go in circles


@pytest.fixture(autouse=True)
def small_site(site):
    site.pages = PAGES


@pytest.fixture(params=["file", "server"])
def place(request, shared):
    """The settings that say where the filter is."""
    return ["JOBDIR=job", *[f"BITSIFT_URL={shared.address('seen')}"] * (request.param == "server")]


def pages_fetched_by(site, *settings):
    """The start page is left out, as Scrapy never filters it."""
    site.fetches.clear()
    crawl(site, *settings)
    return set(site.fetches) - {0}


def scrapy_forget(*words, settings=()):
    options = [word for setting in settings for word in ("-s", setting)]
    command = [sys.executable, "-m", "scrapy", "forget", *words, *options]
    return subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE)


def test_a_crawl_after_the_window_fetches_the_pages_again(site, place):
    settings = [*place, f"BITSIFT_WINDOW={SHORT_WINDOW}s"]
    assert pages_fetched_by(site, *settings) == set(range(1, PAGES))
    time.sleep(SHORT_WINDOW * 1.25)
    assert pages_fetched_by(site, *settings) == set(range(1, PAGES))


def test_a_crawl_inside_the_window_fetches_only_what_was_forgotten(site, place):
    settings = [*place, "BITSIFT_WINDOW=7d"]
    assert pages_fetched_by(site, *settings) == set(range(1, PAGES))
    assert pages_fetched_by(site, *settings) == set()
    known, unknown = (f"http://127.0.0.1:{site.server_port}/{page}" for page in (2, 999))
    assert scrapy_forget(known, settings=settings).returncode == 0
    result = scrapy_forget(unknown, settings=settings)
    assert (result.returncode, result.stderr) == (1, f"The filter does not have {unknown}\n")
    assert pages_fetched_by(site, *settings) == {2}
    assert pages_fetched_by(site, *settings) == set()


def test_the_command_says_why_it_cannot_forget(shared):
    running = open_dupefilter(JOBDIR="job")
    for settings, words in [
        ([], "JOBDIR=... or"),
        (["JOBDIR=job"], "a crawl is using this JOBDIR"),
        (["JOBDIR=other"], "No such file"),
        ([f"BITSIFT_URL={shared.address('none')}"], "no filter named none"),
        ([f"BITSIFT_URL={shared.address('none', 'nobody:wrong@')}"], "AuthenticationError"),
    ]:
        result = scrapy_forget("http://a.test/", settings=settings)
        assert result.returncode == 2 and words in result.stderr, result.stderr
    running.close("finished")
    assert shared("DBSIZE") == ":0"


@pytest.mark.parametrize("window", [None, "1h"])
def test_a_running_crawl_forgets_a_url_once(place, window):
    dupefilter = open_dupefilter(**dict(each.split("=") for each in place), BITSIFT_WINDOW=window)
    crawler, url = dupefilter._crawler, "http://a.test/?a=1&b=2"
    assert not forget(crawler, url)
    assert [dupefilter.request_seen(Request(url)) for _ in range(2)] == [False, True]
    assert forget(crawler, "http://a.test/?b=2&a=1")
    assert [dupefilter.request_seen(Request(url)) for _ in range(2)] == [False, True]
    assert forget(crawler, Request("http://a.test/moved", meta={"redirect_urls": [url]}))
    assert not dupefilter.request_seen(Request(url))
    dupefilter.close("finished")
    with pytest.raises(ValueError, match="not running"):
        forget(crawler, url)


def test_the_guides_spider_retries_a_page_that_failed(site):
    guide = (ROOT / "docs/jobs/crawler.md").read_text()
    [code] = [block for block in guide.split("```python\n") if block.startswith("import scrapy")]
    url = f"http://127.0.0.1:{site.server_port}"
    write(
        "spider.py", code.partition("```")[0].replace("https://example.org/", f"{url}/0").encode()
    )
    site.failing = {2}
    options = ["-s", "JOBDIR=job", "-s", "RETRY_ENABLED=0", "-s", "HTTPPROXY_ENABLED=0"]
    options += ["-s", "DUPEFILTER_CLASS=bitsift.scrapy.DupeFilter"]
    options += [word for setting in NO_NETWORK for word in ("-s", setting)]
    for expected in (
        set(range(PAGES)) - {7, 8, 9, *range(22, 31)},
        {0, 2, 7, 8, 9, *range(22, 31)},
    ):
        site.fetches.clear()
        command = [sys.executable, "-m", "scrapy", "runspider", "spider.py", *options]
        subprocess.run(command, check=True, capture_output=True, timeout=PATIENCE)
        assert set(site.fetches) == expected
        site.failing = set()


def test_a_filter_with_another_window_is_refused(place):
    settings = dict(each.split("=") for each in place)
    open_dupefilter(**settings).close("finished")
    with pytest.raises(ValueError, match="made with no window"):
        open_dupefilter(**settings, BITSIFT_WINDOW="7d")
    with pytest.raises(ValueError, match="BITSIFT_WINDOW must be an age"):
        open_dupefilter(BITSIFT_WINDOW="a week")


def test_a_lost_filter_is_made_again_with_its_window(shared):
    output(f"create {shared.address('seen')} --window 2d")
    dupefilter = open_dupefilter(BITSIFT_URL=shared.address("seen"))
    shared("FLUSHALL")
    dupefilter._shared.reopen()
    dupefilter.close("finished")
    assert info(shared.address("seen"))["window"] == 2 * 86400


@pytest.mark.parametrize("drops_tracking", [False, True])
def test_tracking_parameters_and_the_order_of_the_others(drops_tracking):
    dupefilter = open_dupefilter(BITSIFT_DROP_TRACKING=drops_tracking)
    queries = ["a=1&b=2", "b=2&a=1", "b=2&utm_source=x&a=1&gclid=y#top", "a=1&b=3"]
    answers = [dupefilter.request_seen(Request(f"http://a.test/?{query}")) for query in queries]
    assert answers == [False, True, drops_tracking, False]
    dupefilter.close("finished")


@pytest.mark.parametrize("shards", [0, 3])
def test_crawlers_share_scrapy_rediss_queue(site, shared, shards):
    site.pages = 400
    if shards:
        output(f"create {shared.address('seen')} --shards {shards} --window 7d")
    settings = [*sharing_a_queue(shared), "SCHEDULER_PERSIST=1", "BITSIFT_WINDOW=7d"]
    log = crawl(site, *settings, "CLOSESPIDER_PAGECOUNT=30", reason="closespider_pagecount")
    assert "WARNING: Without" not in log and int(shared("ZCARD site:requests")[1:]) > 0
    for crawler in [start_crawl(site, *settings) for _ in range(2)]:
        assert "Traceback" not in finish(crawler)
    site.assert_whole()
    assert pages_fetched_by(site, *settings) == set()


def test_scrapy_redis_empties_the_filter_with_the_queue(site, shared):
    for _ in range(2):
        site.fetches.clear()
        log = crawl(site, *sharing_a_queue(shared), "BITSIFT_WINDOW=7d")
        site.assert_whole()
        assert "Without SCHEDULER_PERSIST" in log and info(shared.address("seen"))["count"] == 0


def test_a_shared_queue_needs_a_shared_filter(site, shared):
    log = finish(start_crawl(site, *sharing_a_queue(shared)[:2]))
    assert "need BITSIFT_URL" in log and not site.fetches
