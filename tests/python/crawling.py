"""Real Scrapy, running examples/spider.py on a site served on loopback."""

import collections
import http.server
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

from bitsift.scrapy import DupeFilter
from scrapy.utils.test import get_crawler
from support import PATIENCE, ROOT

PAGES = 400
# Scrapy's cookie code has tldextract download a list.
NO_NETWORK = ["COOKIES_ENABLED=0", "TELNETCONSOLE_ENABLED=0", "REMOTE_CONTROL_ENABLED=0"]


class Site(http.server.ThreadingHTTPServer):
    """A tree, so that each page is found through one other; the other links lead back up."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Page)
        self.pages = PAGES
        self.name = None  # with one, the server acts as a proxy, and no URL has its port
        self.fetches = collections.Counter()
        self.failing = set()
        self.detours = {}  # for a page, the way by which the links to it lead there: see Page
        self.requests = collections.Counter()  # by path, with the detours
        self.lock = threading.Lock()
        self.events = {}  # what to do at the site's nth fetch, before it answers

    def serve_forever(self):
        super().serve_forever(poll_interval=0.02)  # which each test waits out at its end

    def assert_whole(self, most_fetches=1):
        assert not self.events
        assert set(self.fetches) == set(range(self.pages))
        assert max(self.fetches[page] for page in range(1, self.pages)) <= most_fetches


class Page(http.server.BaseHTTPRequestHandler):
    """A detour is "redirect" or "refresh" from a URL with a tracking parameter, "moved" from
    another URL, "cookie" to another URL and back, "loop" for ever, or "retry" after an error."""

    def do_GET(self):
        site = self.server
        path, _, query = self.path.partition("?")
        page = int(path.rpartition("/")[2])
        detour = site.detours.get(page)
        with site.lock:
            site.requests[self.path] += 1
            is_odd = site.requests[self.path] % 2
        if query and detour == "refresh":
            self.answer(200, f'<meta http-equiv="refresh" content="0; url=/{page}">')
        elif query or detour == "loop":
            self.answer(302, Location=f"/{page}")
        elif detour == "cookie" and is_odd:
            self.answer(302, Location=f"/{page}?login")
        elif detour == "retry" and site.requests[self.path] == 1:
            self.answer(503)
        else:
            self.serve(page)

    def serve(self, page):
        site = self.server
        with site.lock:
            site.fetches[page] += 1
            site.events.pop(site.fetches.total(), lambda: None)()
        links = [n for n in (*range(3 * page + 1, 3 * page + 4), page // 9) if n < site.pages]
        queries = {"redirect": "?utm_source=x", "refresh": "?utm_source=x", "moved": "?old"}
        text = "".join(f'<a href="/{n}{queries.get(site.detours.get(n), "")}">x</a>' for n in links)
        self.answer(503 if page in site.failing else 200, text)

    def answer(self, status, text="", **headers):
        self.send_response(status)
        # With a length, a reply that is cut short is not taken for a page without links.
        for header in {"Content-Type": "text/html", "Content-Length": len(text), **headers}.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


def write_spider(body, base="SiteSpider"):
    """A variant of the example, which the crawls in this folder then run in its place."""
    example = (ROOT / "examples/spider.py").read_text()
    head = f"{example}\nfrom scrapy_redis.spiders import RedisSpider\nclass Variant({base}):\n"
    Path("variant.py").write_text(f"{head}{body}\ndel SiteSpider\n")


def sharing_a_queue(server, queue_server=None):
    return [
        "SCHEDULER=scrapy_redis.scheduler.Scheduler",
        f"REDIS_URL=redis://127.0.0.1:{(queue_server or server).port}",
        f"BITSIFT_URL={server.address('seen')}",
    ]


def start_crawl(site, *settings, output=subprocess.PIPE):
    spider = "variant.py" if Path("variant.py").exists() else ROOT / "examples/spider.py"
    address = f"127.0.0.1:{site.server_port}"
    command = [sys.executable, "-m", "scrapy", "runspider", spider]
    command += ["-a", f"site=http://{site.name or address}/0"]
    defaults = [*NO_NETWORK, "CONCURRENT_REQUESTS=2", f"HTTPPROXY_ENABLED={bool(site.name)}"]
    command += [word for setting in [*defaults, *settings] for word in ("-s", setting)]
    environment = os.environ | {"http_proxy": f"http://{address}", "no_proxy": ""}
    # A crawler whose log fills the pipe stands still, and loses its lease, while another is read.
    return subprocess.Popen(
        command,
        stdout=output,
        stderr=subprocess.STDOUT,
        text=True,
        env=environment,
        pipesize=1 << 20,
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
