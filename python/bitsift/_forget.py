"""The command "scrapy forget", which Scrapy finds through the package's entry point."""

import argparse
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from typing import Any, ClassVar

from scrapy import Spider
from scrapy.commands import ScrapyCommand
from scrapy.crawler import Crawler
from scrapy.exceptions import UsageError
from scrapy.settings import BaseSettings
from scrapy.utils.misc import load_object

from . import _job
from ._bloom import BloomFilter
from ._requests import forget_key, key_of


@contextmanager
def _forgetter(settings: BaseSettings) -> Iterator[Callable[[bytes], bool]]:
    if address := settings.get("BITSIFT_URL"):
        from ._shared import SharedFilter  # only this needs redis-py

        with closing(SharedFilter(address, None, settings.get("BITSIFT_REDIS_DB"))) as shared:
            yield partial(forget_key, shared)
    elif directory := settings.get("JOBDIR"):
        with BloomFilter.open(os.path.join(directory, _job.FILTER), "w", wait=False) as local:
            yield partial(forget_key, local)
    else:
        raise UsageError("name the crawl's filter with -s JOBDIR=... or -s BITSIFT_URL=...")


class Command(ScrapyCommand):
    default_settings: ClassVar[dict[str, Any]] = {"LOG_ENABLED": False}

    def syntax(self) -> str:
        return "[options] <url>..."

    def short_desc(self) -> str:
        return "Make bitsift's dupefilter forget URLs, so that they are fetched again"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--spider", help="use this spider's custom_settings too")

    def _forget(self, crawler: Crawler, urls: list[str]) -> list[str]:
        """Returns the URLs that the filter did not have."""
        kind = load_object(crawler.settings["REQUEST_FINGERPRINTER_CLASS"])
        fingerprinter = kind.from_crawler(crawler) if hasattr(kind, "from_crawler") else kind()
        keys = {url: key_of(url, fingerprinter, crawler.settings) for url in urls}
        with _forgetter(crawler.settings) as forget:
            return [url for url, key in keys.items() if not forget(key)]

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        if not args:
            raise UsageError("give at least one URL")
        assert self.crawler_process
        try:
            unknown = self._forget(self.crawler_process.create_crawler(opts.spider or Spider), args)
        except BlockingIOError:
            raise UsageError(
                "a crawl is using this JOBDIR; stop it, or have it call bitsift.scrapy.forget",
                print_help=False,
            ) from None
        except Exception as error:  # a traceback would end with status 1, which means "unknown"
            raise UsageError(f"{type(error).__name__}: {error}", print_help=False) from None
        for url in unknown:
            print(f"The filter does not have {url}", file=sys.stderr)
        self.exitcode = 1 if unknown else 0
