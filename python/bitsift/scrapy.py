"""A Scrapy dupefilter: DUPEFILTER_CLASS = "bitsift.scrapy.DupeFilter".

Scrapy saves its queue only at a clean stop. A filter that remembered more than the queue would
make a resumed crawl skip pages, so this one commits only then, and distrusts all that was saved
if a run did not get that far.
"""

import itertools
import logging
import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Self

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.dupefilters import BaseDupeFilter
from scrapy.utils.job import job_dir
from scrapy.utils.request import referer_str

from ._bloom import BloomFilter

if TYPE_CHECKING:
    from ._shared import SharedFilter

logger = logging.getLogger(__name__)

_FILTER = "requests.bsf"
_RUNNING = "requests.bsf.running"
_RECOVERING = "requests.bsf.recovering"
_STOCK = "requests.seen"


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
        self._shared: SharedFilter | None = None

        capacity = int(settings.getfloat("BITSIFT_CAPACITY")) or None
        has_rate = settings.get("BITSIFT_ERROR_RATE") is not None
        error_rate = settings.getfloat("BITSIFT_ERROR_RATE") if has_rate else None
        if address := settings.get("BITSIFT_URL"):
            from . import _shared  # only this needs redis-py

            self._shared = _shared.SharedFilter(address, capacity, error_rate)
            capacity = None  # that is the whole fleet's; the local filter is only for recovery
        if self._directory:
            self._open_job(self._directory, capacity, error_rate)
            return
        self._local = BloomFilter(capacity, error_rate)
        if self._shared:
            logger.warning(
                "Without JOBDIR, the requests that this crawler has queued when it stops stay in "
                "the shared filter, and no crawler will fetch them"
            )

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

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
        if self._shared:
            is_new = self._shared.add(key)
            # The shared filter cannot forget what this crawler lost, so until the recovery has
            # finished, only the local one decides.
            if not self._is_recovering:
                return not is_new
        return not self._local.add(key)

    def close(self, reason: str) -> None:
        if self._crawler.stats and not self._shared:
            self._crawler.stats.set_value("bitsift/fingerprints", len(self._local))
            self._crawler.stats.set_value("bitsift/bytes", self._local.info.bytes)
        if self._directory:
            self._local.commit()
            if (self._directory / _STOCK).exists():
                (self._directory / _STOCK).replace(self._directory / f"{_STOCK}.old")
            if reason == "finished":
                (self._directory / _RECOVERING).unlink(missing_ok=True)
            (self._directory / _RUNNING).unlink()
        self._local.close()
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
