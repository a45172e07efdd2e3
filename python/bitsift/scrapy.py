"""A Scrapy dupefilter: DUPEFILTER_CLASS = "bitsift.scrapy.DupeFilter".

Scrapy saves its queue only at a clean stop. A filter that remembered more than the queue would
make a resumed crawl skip pages, so this one commits only then, and distrusts all that was saved
if a run did not get that far.

Scrapy also drops a request when its dupefilter raises. So a request that the filter cannot judge
is fetched. From the first such request on, a spare filter in memory remembers what is let through,
which keeps the crawl from going in circles.
"""

import itertools
import logging
import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Self

from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.dupefilters import BaseDupeFilter
from scrapy.utils.defer import deferred_from_coro
from scrapy.utils.job import job_dir
from scrapy.utils.request import referer_str

from ._bloom import BloomFilter
from ._errors import FullError
from ._fallible import Fallible
from ._options import DEFAULT_ERROR_RATE, LEAST_ERROR_RATE

if TYPE_CHECKING:
    from ._shared import SharedFilter

logger = logging.getLogger(__name__)

_FILTER = "requests.bsf"
_RUNNING = "requests.bsf.running"
_RECOVERING = "requests.bsf.recovering"
_STOCK = "requests.seen"
_STOP_REASON = "bitsift_error"


def _stock_keys(path: Path) -> Iterator[bytes]:
    """Scrapy 2.19 writes a two-byte size and the fingerprint; earlier ones, a line of hex."""
    with path.open("rb") as file:
        while start := file.read(2):
            if start.isalnum():
                yield (start + file.readline()).strip()
            else:
                yield file.read(int.from_bytes(start, "big")).hex().encode()


def _set_queue_aside(queue: Path) -> None:
    """A killed crawl leaves it counting requests that it does not have, and Scrapy then hangs."""
    stale = queue.with_suffix(".queue.stale")
    if queue.exists():
        shutil.rmtree(stale, ignore_errors=True)
        queue.rename(stale)
        queue.mkdir()


def _leave_mark(path: Path) -> None:
    path.touch()
    directory = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(directory)
    finally:
        os.close(directory)


class DupeFilter(BaseDupeFilter):
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        settings = crawler.settings
        directory = job_dir(settings)
        self._directory = Path(directory) if directory else None
        self._logs_every_drop = settings.getbool("DUPEFILTER_DEBUG")
        self._has_logged = False
        self._is_recovering = False
        self._has_failed = False
        self._is_stopping = False
        self._shared: SharedFilter | None = None

        capacity = int(settings.getfloat("BITSIFT_CAPACITY")) or None
        has_rate = settings.get("BITSIFT_ERROR_RATE") is not None
        error_rate = settings.getfloat("BITSIFT_ERROR_RATE") if has_rate else None
        if address := settings.get("BITSIFT_URL"):
            from . import _shared  # only this needs redis-py

            database = settings.get("BITSIFT_REDIS_DB")
            self._shared = _shared.SharedFilter(address, capacity, error_rate, database)
            capacity = None  # that is the whole fleet's; the local filter is only for recovery
        if self._directory:
            self._open_job(self._directory, capacity, error_rate)
        else:
            self._local = BloomFilter(capacity, error_rate)
        if self._shared and not self._directory:
            logger.warning(
                "Without JOBDIR, the requests that this crawler has queued when it stops stay in "
                "the shared filter, and no crawler will fetch them"
            )

        place = f" in {self._directory / _FILTER}" if self._directory else ""
        self._ask_local = Fallible(f"local filter{place}", self._local.add)
        self._ask_shared = self._shared and Fallible(
            "shared filter", self._shared.add, self._shared.reopen
        )
        rate = self._shared.error_rate if self._shared else self._local.info.error_rate
        if rate > (error_rate or DEFAULT_ERROR_RATE):
            logger.warning(
                "The filter was made with an error rate of %g, so it may skip that share of the "
                "pages. Use a new filter, or accept the rate with BITSIFT_ERROR_RATE",
                rate,
            )
        # Its false positives come on top of the other filter's.
        self._spare = BloomFilter(error_rate=max(rate / 100, LEAST_ERROR_RATE))

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        try:
            return cls(crawler)
        except Exception as error:
            # Scrapy's own report ends with an error of its shutdown, which hides this one.
            logger.critical("The filter cannot be opened. %s: %s", type(error).__name__, error)
            raise

    def _open_job(self, directory: Path, capacity: int | None, error_rate: float | None) -> None:
        self._local = BloomFilter.open(
            directory / _FILTER, "c", capacity=capacity, error_rate=error_rate, wait=False
        )
        if (directory / _RUNNING).exists():
            logger.warning(
                "The last run in %s did not stop cleanly, so Scrapy's queue may have lost "
                "requests. Starting the crawl over: pages may be fetched again, but none is "
                "skipped",
                directory,
            )
            self._local.clear()
            _set_queue_aside(directory / "requests.queue")
            _leave_mark(directory / _RECOVERING)
        self._is_recovering = (directory / _RECOVERING).exists()
        if (directory / _STOCK).exists() and not self._is_recovering:
            self._take_over(directory / _STOCK)
        _leave_mark(directory / _RUNNING)

    def _take_over(self, path: Path) -> None:
        keys, count = _stock_keys(path), 0
        while block := list(itertools.islice(keys, 1000)):
            (self._shared or self._local).update(block)
            count += len(block)
        logger.info("Took over %d fingerprints from %s", count, path)

    def request_seen(self, request: Request) -> bool:
        assert self._crawler.request_fingerprinter
        key = self._crawler.request_fingerprinter.fingerprint(request).hex().encode()
        is_new = self._ask(key)
        if is_new is None:
            self._has_failed = True
            if self._crawler.stats:
                self._crawler.stats.inc_value("bitsift/unchecked")
        elif not is_new:
            return True
        return self._has_failed and not self._add_to_spare(key)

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
        if self._crawler.stats and not self._shared:
            self._crawler.stats.set_value("bitsift/fingerprints", len(self._local))
            self._crawler.stats.set_value("bitsift/bytes", self._local.info.bytes)
        try:
            if self._directory:
                self._save_job(self._directory, reason)
        finally:
            self._local.close()
            self._spare.close()
            if self._shared:
                self._shared.close()

    def _save_job(self, directory: Path, reason: str) -> None:
        """If this fails, the mark stays and the next run starts over."""
        self._local.commit()
        if (directory / _STOCK).exists():
            (directory / _STOCK).replace(directory / f"{_STOCK}.old")
        if reason == "finished":
            (directory / _RECOVERING).unlink(missing_ok=True)
        (directory / _RUNNING).unlink()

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
