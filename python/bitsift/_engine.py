"""What a crawl needs of Scrapy's engine, and has no signal for."""

from collections.abc import Callable
from typing import Any
from weakref import WeakSet

import scrapy
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider
from scrapy.extensions.feedexport import FeedExporter
from scrapy.utils.defer import deferred_from_coro
from scrapy.utils.reactor import CallLaterOnce
from twisted.python.failure import Failure

STOP_REASON = "bitsift_error"
# With a later version, every page that was under way at a stop is fetched again. Before you raise
# this and the version in scripts/install-python, read the changes to Scrapy's folder `core` for the
# following, and give each a test in tests/python/test_stops.py:
# - A way for a request to end without its links being queued, as a fast stop has.
# - A way into the scheduler that does not ask the dupefilter, as a retry has.
# - A change to what JOBDIR holds, or to when it is written.
NEWEST_KNOWN_SCRAPY = (2, 20)


def _precede(owner: Any, name: str, watcher: Callable[..., None]) -> None:
    """Has the watcher get each call of the owner's method first."""
    method = getattr(owner, name)

    def watched(*arguments: Any, **keywords: Any) -> Any:
        watcher(*arguments)
        return method(*arguments, **keywords)

    setattr(owner, name, watched)


class Engine:
    """Make it once Scrapy is opening its scheduler."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._engine: Any = crawler.engine
        parts = vars(self._engine)
        self._slot = parts.get("_slot") or parts["slot"]  # the latter until Scrapy 2.12
        self.scheduler = self._slot.scheduler
        self._close_soon = CallLaterOnce(self._close)

    def look_again_in(self, seconds: float) -> None:
        """Left to itself, an engine with nothing to do looks every five seconds."""
        self._slot.nextcall.schedule(seconds)

    def is_closing(self) -> bool:
        return self._slot.closing is not None

    def _is_stopping(self) -> bool:
        """A fast stop drops its downloads before it closes the slot."""
        return self.is_closing() or not self._engine.running

    def crawl(self, request: Request) -> None:
        self._engine.crawl(request)

    def watch_for_ends(self, on_end: Callable[[Request], None]) -> None:
        """By then the callback or errback has ended, the requests that came of it have been
        scheduled, and its items have been through the pipelines."""
        _precede(self._slot, "remove_request", on_end)

    def _has_dropped_downloads(self) -> bool:
        """A callback or a pipeline that waited for one may catch the error, and end as usual."""
        return getattr(self._engine, "_stop_mode", None) == "fast"  # from Scrapy 2.20

    def _watch_the_queue(self) -> WeakSet[Request]:
        """Gets each request that leaves it, and so no download of a middleware or a pipeline."""
        dequeue = self.scheduler.next_request
        dequeued: WeakSet[Request] = WeakSet()

        def next_request() -> Request | None:
            request: Request | None = dequeue()
            if request:
                dequeued.add(request)
            return request

        self.scheduler.next_request = next_request
        return dequeued

    def watch_for_aborts(self, on_abort: Callable[[Request], None]) -> None:
        """Tells of a request, before it ends, if a stop may have cost its page links or items."""
        untold = self._watch_the_queue()

        def tell_once(request: Request) -> None:
            if request in untold:
                untold.remove(request)
                on_abort(request)

        if scrapy.version_info[:2] <= NEWEST_KNOWN_SCRAPY:
            self._watch_for_failures(tell_once)
        else:
            self._watch_for_ends_in_a_stop(tell_once)

    def _watch_for_failures(self, on_abort: Callable[[Request], None]) -> None:
        def on_result(result: object, request: Request, *_: Any) -> None:
            error = result.value if isinstance(result, Failure) else result
            has_failed = isinstance(error, BaseException)
            if isinstance(error, CloseSpider) or has_failed and self._is_stopping():
                on_abort(request)

        def on_end(request: Request) -> None:
            if self._has_dropped_downloads():
                on_abort(request)

        private = "_" if scrapy.version_info >= (2, 20) else ""
        _precede(self._engine.scraper, f"{private}handle_spider_error", on_result)
        _precede(self._engine, "_handle_downloader_output", on_result)
        self.watch_for_ends(on_end)

    def _watch_for_ends_in_a_stop(self, on_abort: Callable[[Request], None]) -> None:
        """An unknown version may pass those private methods by, which would skip pages."""
        is_told_to_close = False

        def on_close(*_: Any) -> None:
            nonlocal is_told_to_close
            is_told_to_close = True

        def on_end(request: Request) -> None:
            if is_told_to_close or self._is_stopping():
                on_abort(request)

        _precede(self._engine, "close_spider_async", on_close)
        self.watch_for_ends(on_end)

    def flush_feeds(self) -> None:
        """Otherwise a kill would lose the items of pages that count as done."""
        assert self._crawler.extensions
        for extension in self._crawler.extensions.middlewares:
            if isinstance(extension, FeedExporter):
                for slot in extension.slots:
                    if slot.file and not slot.file.closed:
                        slot.file.flush()

    def has_unsaved_requests(self) -> bool:
        """At a stop with JOBDIR. Scrapy keeps in memory what it cannot serialise."""
        if hasattr(self.scheduler, "mqs"):
            return len(self.scheduler.mqs) > 0
        return bool(self.scheduler.has_pending_requests())

    def stop(self) -> None:
        """Not at once, for the engine may be in the middle of a call to its scheduler."""
        self._close_soon.schedule()

    def _close(self) -> None:
        if self.is_closing():
            return
        if hasattr(self._engine, "close_spider_async"):  # from Scrapy 2.14
            deferred_from_coro(self._engine.close_spider_async(reason=STOP_REASON))
        else:
            self._engine.close_spider(self._crawler.spider, STOP_REASON)
