"""A crawl's filter in Scrapy's JOBDIR.

Scrapy saves its queue only at a clean stop. A filter that remembered more than the queue would
make a resumed crawl skip pages, so this one commits only then, and distrusts all that was saved
if a run did not get that far.
"""

import itertools
import logging
import os
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

from ._bloom import BloomFilter

logger = logging.getLogger("bitsift.scrapy")

FILTER = "requests.bsf"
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


def open_filter(
    directory: Path, capacity: int | None, error_rate: float | None, window: int | None
) -> BloomFilter:
    """One that exists keeps its window, which is for the caller to check."""
    path = directory / FILTER
    window = None if path.exists() else window
    return BloomFilter.open(
        path, "c", capacity=capacity, error_rate=error_rate, window=window, wait=False
    )


def begin(directory: Path, seen: BloomFilter, take_over: Callable[[list[bytes]], None]) -> bool:
    """Returns whether the crawl is recovering from a kill.

    `take_over` gets the keys that Scrapy's own filter has left.
    """
    if (directory / _RUNNING).exists():
        logger.warning(
            "The last run in %s did not stop cleanly, so Scrapy's queue may have lost "
            "requests. Starting the crawl over: pages may be fetched again, but none is "
            "skipped",
            directory,
        )
        seen.clear()
        _set_queue_aside(directory / "requests.queue")
        _leave_mark(directory / _RECOVERING)
    is_recovering = (directory / _RECOVERING).exists()
    if (directory / _STOCK).exists() and not is_recovering:
        keys, count = _stock_keys(directory / _STOCK), 0
        while block := list(itertools.islice(keys, 1000)):
            take_over(block)
            count += len(block)
        logger.info("Took over %d fingerprints from %s", count, directory / _STOCK)
    _leave_mark(directory / _RUNNING)
    return is_recovering


def save(directory: Path, seen: BloomFilter, reason: str) -> None:
    """If this fails, the mark stays and the next run starts over."""
    seen.commit()
    if (directory / _STOCK).exists():
        (directory / _STOCK).replace(directory / f"{_STOCK}.old")
    if reason == "finished":
        (directory / _RECOVERING).unlink(missing_ok=True)
    (directory / _RUNNING).unlink()
