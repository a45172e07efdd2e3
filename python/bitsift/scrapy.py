"""A Scrapy dupefilter: DUPEFILTER_CLASS = "bitsift.scrapy.DupeFilter".

Scrapy drops a request when its dupefilter raises. So a request that the filter cannot judge
is fetched. From the first such request on, a spare filter in memory remembers what is let through,
which keeps the crawl from going in circles.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Self

from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.dupefilters import BaseDupeFilter
from scrapy.settings import BaseSettings
from scrapy.utils.defer import deferred_from_coro
from scrapy.utils.job import job_dir
from scrapy.utils.request import referer_str

from . import _job
from ._bloom import BloomFilter
from ._errors import FullError
from ._fallible import Fallible
from ._options import LEAST_ERROR_RATE, LEAST_WINDOW_ERROR_RATE, age
from ._requests import forget_key, key_of
from ._sets import Info

if TYPE_CHECKING:
    from ._shared import SharedFilter

logger = logging.getLogger(__name__)

_STOP_REASON = "bitsift_error"
_open_filters: dict[Crawler, "DupeFilter"] = {}


@contextmanager
def _logging_errors() -> Iterator[None]:
    """Scrapy's own report ends with an error of its shutdown, which hides the cause."""
    try:
        yield
    except Exception as error:
        logger.critical("The filter cannot be opened. %s: %s", type(error).__name__, error)
        raise


def _number(settings: BaseSettings, name: str) -> float:
    try:
        return settings.getfloat(name)
    except ValueError:
        raise ValueError(
            f"{name} must be a number, such as 1e6 or 0.01, and not {settings[name]!r}"
        ) from None


def _check_filter(
    made_with: "Info | SharedFilter", error_rate: float | None, window: int | None
) -> None:
    """A filter that exists keeps its own options, which may not be those of the settings."""
    kept = timedelta(seconds=made_with.window)
    if window and window != made_with.window:
        has = f"a window of {kept}" if kept else "no window"
        raise ValueError(
            f"the filter was made with {has}, and keeps that. For this BITSIFT_WINDOW, use a new "
            f"key in BITSIFT_URL or, without one, delete {_job.FILTER} from JOBDIR"
        )
    if made_with.window:
        logger.info("The filter forgets a request after %s", kept)
    if made_with.refresh:
        logger.warning(
            "The filter was made with refresh, so a page that many others link to may never be "
            "fetched again"
        )
    if made_with.unchosen_rate > (error_rate or 0):
        raise ValueError(
            f"the filter has an error rate of {made_with.unchosen_rate} that nobody chose, and "
            "would skip up to that share of the pages. Use a new filter, or accept it with "
            f"BITSIFT_ERROR_RATE = {made_with.unchosen_rate}"
        )
    if error_rate and made_with.error_rate > error_rate:
        raise ValueError(
            f"the filter was made with an error rate of {made_with.error_rate}, and keeps that. "
            "For this BITSIFT_ERROR_RATE, use a new key in BITSIFT_URL"
        )


def forget(crawler: Crawler, request: Request | str) -> bool:
    """Makes a running crawl forget a request or a URL, so that it can be fetched again.

    Returns whether the filter had it.
    """
    if crawler not in _open_filters:
        raise ValueError("the crawler is not running with bitsift.scrapy.DupeFilter")
    return _open_filters[crawler].forget(request)


class DupeFilter(BaseDupeFilter):
    def __init__(self, crawler: Crawler, *, shares_queue: bool = False) -> None:
        self._crawler = crawler
        settings = crawler.settings
        directory = None if shares_queue else job_dir(settings)
        self._directory = Path(directory) if directory else None
        self._logs_every_drop = settings.getbool("DUPEFILTER_DEBUG")
        self._has_logged = False
        self._is_recovering = False
        self._has_failed = False
        self._is_stopping = False
        self._shared: SharedFilter | None = None

        capacity = int(_number(settings, "BITSIFT_CAPACITY")) or None
        has_rate = settings.get("BITSIFT_ERROR_RATE") is not None
        error_rate = _number(settings, "BITSIFT_ERROR_RATE") if has_rate else None
        window = age("BITSIFT_WINDOW", settings.get("BITSIFT_WINDOW") or None) or None
        if address := settings.get("BITSIFT_URL"):
            from . import _shared  # only this needs redis-py

            options = {
                "capacity": capacity or 0,
                "error_rate": error_rate or 0,
                "window": window or 0,
            }
            self._shared = _shared.SharedFilter(address, options, settings.get("BITSIFT_REDIS_DB"))
            capacity = None  # that is the whole fleet's; the local filter is only for recovery
        if self._directory:
            self._local = _job.open_filter(self._directory, capacity, error_rate, window)
        else:
            self._local = BloomFilter(capacity, error_rate, window=window)
        made_with = self._shared or self._local.info
        _check_filter(made_with, error_rate, window)
        if self._directory:
            take_over = (self._shared or self._local).update
            self._is_recovering = _job.begin(self._directory, self._local, take_over)
        elif self._shared and not shares_queue:
            logger.warning(
                "Without JOBDIR, the requests that this crawler has queued when it stops stay in "
                "the shared filter, and no crawler will fetch them"
            )

        place = f" in {self._directory / _job.FILTER}" if self._directory else ""
        self._ask_local = Fallible(f"local filter{place}", self._local.add)
        self._ask_shared = self._shared and Fallible(
            "shared filter", self._shared.add, self._shared.reopen
        )
        # Its false positives come on top of the other filter's.
        least_rate = LEAST_WINDOW_ERROR_RATE if made_with.window else LEAST_ERROR_RATE
        self._spare = BloomFilter(
            error_rate=max(made_with.error_rate / 100, least_rate), window=made_with.window or None
        )
        _open_filters[crawler] = self

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        with _logging_errors():
            return cls(crawler)

    @classmethod
    def from_spider(cls, spider: Spider) -> Self:
        """For scrapy-redis's scheduler, which keeps the queue in a server and calls no close."""
        settings = spider.crawler.settings
        with _logging_errors():
            if not settings.get("BITSIFT_URL"):
                raise ValueError("crawlers that share a queue need BITSIFT_URL to share the filter")
            self = cls(spider.crawler, shares_queue=True)
        if self._spare.info.window and not settings.getbool("SCHEDULER_PERSIST"):
            logger.warning(
                "Without SCHEDULER_PERSIST, scrapy-redis empties the filter when this crawler "
                "stops, so the window will not reach the next crawl"
            )
        spider.crawler.signals.connect(self.close, signals.spider_closed)
        return self

    def _key_of(self, request: Request | str) -> bytes:
        assert self._crawler.request_fingerprinter
        return key_of(request, self._crawler.request_fingerprinter, self._crawler.settings)

    def request_seen(self, request: Request) -> bool:
        key = self._key_of(request)
        is_new = self._ask(key)
        if is_new is None:
            self._has_failed = True
            if self._crawler.stats:
                self._crawler.stats.inc_value("bitsift/unchecked")
        elif not is_new:
            return True
        return self._has_failed and not self._add_to_spare(key)

    def _filters(self) -> list["BloomFilter | SharedFilter"]:
        return [self._spare, self._local, *([self._shared] if self._shared else [])]

    def forget(self, request: Request | str) -> bool:
        # A redirected request is reached only by way of the URLs before it.
        earlier = [] if isinstance(request, str) else request.meta.get("redirect_urls", [])
        keys = [self._key_of(each) for each in (*earlier, request)]
        had_it = [forget_key(seen, key) for seen in self._filters() for key in keys]
        return any(had_it)

    def clear(self) -> None:
        """scrapy-redis calls this when it empties the queue."""
        for seen in self._filters():
            seen.clear()

    def _ask(self, key: bytes) -> bool | None:
        if self._ask_shared:
            is_new = self._ask_shared.add(key)
            # The shared filter cannot forget what this crawler lost, so until the recovery has
            # finished, only the local one decides.
            if not self._is_recovering:
                return is_new
        return self._ask_local.add(key)

    def _add_to_spare(self, key: bytes) -> bool:
        try:
            return self._spare.add(key)
        except (MemoryError, FullError) as error:
            if not self._is_stopping:
                self._is_stopping = True
                logger.error("Stopping the crawl, as no filter can take more requests: %s", error)
                # Not at once, for Scrapy has yet to queue this request.
                self._crawler.signals.connect(self._stop, signals.request_left_downloader)
            return True

    def _stop(self, spider: Spider) -> None:
        self._crawler.signals.disconnect(self._stop, signals.request_left_downloader)
        engine = self._crawler.engine
        assert engine
        if hasattr(engine, "close_spider_async"):  # from Scrapy 2.14
            deferred_from_coro(engine.close_spider_async(reason=_STOP_REASON))
        else:
            engine.close_spider(spider, _STOP_REASON)

    def close(self, reason: str) -> None:
        _open_filters.pop(self._crawler, None)
        if self._crawler.stats and not self._shared:
            self._crawler.stats.set_value("bitsift/fingerprints", len(self._local))
            self._crawler.stats.set_value("bitsift/bytes", self._local.info.bytes)
        try:
            if self._directory:
                _job.save(self._directory, self._local, reason)
        finally:
            self._local.close()
            self._spare.close()
            if self._shared:
                self._shared.close()

    def log(self, request: Request, spider: Spider) -> None:
        if self._logs_every_drop:
            detail = f"(referer: {referer_str(request)})"
        else:
            detail = "(DUPEFILTER_DEBUG shows the others too)"
        if self._logs_every_drop or not self._has_logged:
            logger.debug(
                "Filtered duplicate request: %s %s", request, detail, extra={"spider": spider}
            )
        self._has_logged = True
        if self._crawler.stats:
            self._crawler.stats.inc_value("dupefilter/filtered")
