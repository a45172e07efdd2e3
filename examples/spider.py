"""Crawls one site, with bitsift remembering the URLs.

scrapy runspider examples/spider.py -a site=https://example.org/ -s JOBDIR=job -o pages.jsonl
"""

from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

import scrapy
from scrapy.http import Response
from scrapy.linkextractors import LinkExtractor


class SiteSpider(scrapy.Spider):
    name = "site"
    custom_settings = {"DUPEFILTER_CLASS": "bitsift.scrapy.DupeFilter"}

    def __init__(self, site: str, **options: Any) -> None:
        super().__init__(**options)
        self.start_urls = [site]
        self.links = LinkExtractor(allow_domains=urlsplit(site).netloc)

    def parse(self, response: Response) -> Iterator[Any]:
        yield {"url": response.url}
        if isinstance(response, scrapy.http.TextResponse):
            yield from response.follow_all(self.links.extract_links(response))
