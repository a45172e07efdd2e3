"""Real Scrapy, running examples/spider.py on a site served on loopback."""

import collections
import http.server
import os
import signal
import subprocess
import sys
import threading

from bitsift.scrapy import DupeFilter
from scrapy.utils.test import get_crawler
from support import PATIENCE, ROOT

PAGES = 400


class Site(http.server.ThreadingHTTPServer):
    """A tree, so that each page is found through one other; the other links lead back up."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Page)
        self.pages = PAGES
        self.name = None  # with one, the server acts as a proxy, and no URL has its port
        self.fetches = collections.Counter()
        self.failing = set()
        self.lock = threading.Lock()
        self.events = {}  # what to do at the site's nth fetch, before it answers

    def assert_whole(self, most_fetches=1):
        assert not self.events
        assert set(self.fetches) == set(range(self.pages))
        assert max(self.fetches[page] for page in range(1, self.pages)) <= most_fetches


class Page(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        site, page = self.server, int(self.path.rpartition("/")[2])
        with site.lock:
            site.fetches[page] += 1
            site.events.pop(site.fetches.total(), lambda: None)()
        links = [n for n in (*range(3 * page + 1, 3 * page + 4), page // 9) if n < site.pages]
        self.send_response(503 if page in site.failing else 200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write("".join(f'<a href="/{n}">x</a>' for n in links).encode())

    def log_message(self, *_):
        pass


def start_crawl(site, *settings):
    command = [sys.executable, "-m", "scrapy", "runspider", ROOT / "examples/spider.py"]
    address = f"127.0.0.1:{site.server_port}"
    command += ["-a", f"site=http://{site.name or address}/0"]
    defaults = ["TELNETCONSOLE_ENABLED=0", "CONCURRENT_REQUESTS=2"]
    defaults += [f"HTTPPROXY_ENABLED={bool(site.name)}"]
    command += [word for setting in [*defaults, *settings] for word in ("-s", setting)]
    environment = os.environ | {"http_proxy": f"http://{address}", "no_proxy": ""}
    return subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, env=environment
    )


def finish(crawler):
    try:
        return crawler.communicate(timeout=PATIENCE)[0]
    finally:
        crawler.kill()


def crawl(site, *settings, stop=None, after=0, reason="finished"):
    crawler = start_crawl(site, *settings)
    if stop:
        site.events[site.fetches.total() + after] = lambda: crawler.send_signal(stop)
    log = finish(crawler)
    assert crawler.returncode == (-stop if stop == signal.SIGKILL else 0), log
    assert "Traceback" not in log, log
    assert (f"'finish_reason': '{reason}'" in log) == (stop is None), log
    return log


def open_dupefilter(**settings):
    """In this process, with no crawl."""
    crawler = get_crawler(settings_dict=settings | {"TWISTED_REACTOR_ENABLED": False})
    return DupeFilter.from_crawler(crawler)
