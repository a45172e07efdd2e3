"""Real Scrapy, running examples/spider.py on a site served on loopback."""

import collections
import http.server
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from servers import Server
from support import PATIENCE, ROOT, info, output

PAGES = 400


class Site(http.server.ThreadingHTTPServer):
    """A tree, so that each page is found through one other; the other links lead back up."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Page)
        self.fetches = collections.Counter()
        self.lock = threading.Lock()
        self.interruption = None

    def assert_whole(self, most_fetches=1):
        assert set(self.fetches) == set(range(PAGES))
        assert max(self.fetches[page] for page in range(1, PAGES)) <= most_fetches


class Page(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        site, page = self.server, int(self.path[1:])
        with site.lock:
            site.fetches[page] += 1
            if site.interruption and site.interruption[0] == site.fetches.total():
                site.interruption[1]()
        links = [n for n in (3 * page + 1, 3 * page + 2, 3 * page + 3, page // 9) if n < PAGES]
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write("".join(f'<a href="/{n}">x</a>' for n in links).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def site():
    with Site() as served:
        served.handle_error = lambda *_: None  # a killed crawler hangs up
        threading.Thread(target=served.serve_forever).start()
        yield served
        served.shutdown()


@pytest.fixture
def shared(scratch_directory):
    server = Server("debian")
    yield server
    server.remove()


def start_crawl(site, *settings):
    command = [sys.executable, "-m", "scrapy", "runspider", ROOT / "examples/spider.py"]
    command += ["-a", f"site=http://127.0.0.1:{site.server_port}/0"]
    defaults = ["TELNETCONSOLE_ENABLED=0", "HTTPPROXY_ENABLED=0", "CONCURRENT_REQUESTS=2"]
    command += [word for setting in [*defaults, *settings] for word in ("-s", setting)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


def finish(crawler):
    try:
        return crawler.communicate(timeout=PATIENCE)[0]
    finally:
        crawler.kill()


def crawl(site, *settings, stop=None, after=0):
    crawler = start_crawl(site, *settings)
    site.interruption = stop and (site.fetches.total() + after, lambda: crawler.send_signal(stop))
    log = finish(crawler)
    assert crawler.returncode == (-stop if stop == signal.SIGKILL else 0), log
    assert "Traceback" not in log, log
    assert ("'finish_reason': 'finished'" in log) == (stop is None), log
    return log


def test_a_whole_crawl_fetches_each_page_once(site):
    log = crawl(site, "BITSIFT_CAPACITY=100", "BITSIFT_ERROR_RATE=1e-7")
    site.assert_whole()
    assert log.count("Filtered duplicate request") == 1
    assert "'dupefilter/filtered': " in log and f"'bitsift/fingerprints': {PAGES}" in log


def test_a_stop_and_a_resume(site):
    crawl(site, "JOBDIR=job", stop=signal.SIGINT, after=100)
    log = crawl(site, "JOBDIR=job", "DUPEFILTER_DEBUG=1")
    site.assert_whole()
    assert "did not stop cleanly" not in log and log.count("Filtered duplicate request") > 100
    assert info("job/requests.bsf")["count"] == PAGES


@pytest.mark.parametrize("uses_server", [False, True])
@pytest.mark.parametrize("stops_first", [False, True])
def test_a_kill_and_a_restart(site, shared, uses_server, stops_first):
    settings = ["JOBDIR=job", *[f"BITSIFT_URL={shared.address('seen')}"] * uses_server]
    if stops_first:
        crawl(site, *settings, stop=signal.SIGINT, after=60)
    crawl(site, *settings, stop=signal.SIGKILL, after=100)
    assert "did not stop cleanly" in crawl(site, *settings, stop=signal.SIGINT, after=30)
    assert "did not stop cleanly" not in crawl(site, *settings)
    site.assert_whole(most_fetches=3)


@pytest.mark.parametrize("is_hex", [False, True])
def test_taking_over_from_the_stock_filter(site, is_hex):
    stock = "DUPEFILTER_CLASS=scrapy.dupefilters.RFPDupeFilter"
    crawl(site, "JOBDIR=job", stock, stop=signal.SIGINT, after=100)
    seen = Path("job/requests.seen")
    if is_hex and (data := seen.read_bytes())[0] == 0:  # as earlier versions wrote it
        seen.write_text(
            "".join(data[at + 2 : at + 22].hex() + "\n" for at in range(0, len(data), 22))
        )
    assert "Took over" in crawl(site, "JOBDIR=job")
    site.assert_whole()


@pytest.mark.parametrize("shards", [0, 4])
def test_crawlers_share_one_filter(site, shared, shards):
    shared("CONFIG SET requirepass s3cret")
    address = shared.address("seen", ":s3cret@")
    if shards:
        output(f"create {address} --shards {shards}")
    crawlers = [start_crawl(site, f"BITSIFT_URL={address}", "LOG_LEVEL=INFO") for _ in range(2)]
    for crawler in crawlers:
        log = finish(crawler)
        assert "Without JOBDIR" in log and "s3cret" not in log and "Traceback" not in log, log
    site.assert_whole()
    assert info(address)["count"] == PAGES
