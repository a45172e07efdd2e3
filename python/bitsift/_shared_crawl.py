"""One crawler's part in a crawl whose filter is in a server.

A request is recorded in the frontier before the filter hears of it. It leaves the frontier only
when Scrapy has done with it, and by then the requests that came of it are recorded. So every page
that the filter hides is either done or in the frontier. The scheduler's queue only gives the order,
and may lose anything: an idle crawler fetches what no other living one holds, and a crawl is
finished when the frontier is empty.

After a failure, or when the server has gone back in time, the crawler joins the crawl anew. It then
finishes none of the requests that were under way, as what came of them may not be on record. They
are fetched again, and lead to whatever was lost.

When the lost requests themselves cannot be had, the crawl starts over: the filter is emptied, and
every crawler sends its start requests again.
"""

import hashlib
import logging
import math
import time
from collections import deque
from collections.abc import Callable, Collection
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar
from urllib.parse import urlsplit

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider, DontCloseSpider

from ._engine import STOP_REASON, Engine
from ._errors import FullError
from ._fallible import Fallible
from ._frontier import Frontier
from ._packing import Json, Serializer, obstacle_to_packing, pack, unpack
from ._shared import SharedFilter
from ._stamps import OutOfStepError
from ._start_urls import remove_only_when_recorded, takes_start_urls_from_server
from ._starts import Starts, is_start

logger = logging.getLogger("bitsift.scrapy")

# A request has this in its meta while it is queued. The value is _UNJUDGED if the server failed.
_TICKET = "bitsift_ticket"
_UNJUDGED = ""
# An idle crawler looks this often. It is also the time that another gets, to claim a request that
# it has just taken from a shared queue.
_POLL_SECONDS = 0.25
# A server at its memory limit can let a crawler join, and fail it again before any page is done.
_MOST_SETBACKS = 10

_Result = TypeVar("_Result")


def _listed(spider: object, name: str) -> list[str]:
    """An iterator is left alone, as the spider would find it spent."""
    values = getattr(spider, name, None)
    return list(map(str, values)) if isinstance(values, Collection) else []


def _scope_of(crawler: Crawler) -> str:
    """A spider's arguments may keep it to some sites. This is all that can be seen of that."""
    if given := crawler.settings.get("BITSIFT_SCOPE"):
        return str(given)
    domains, urls = (_listed(crawler.spider, name) for name in ("allowed_domains", "start_urls"))
    sites = set(domains or (urlsplit(url).netloc for url in urls))
    return hashlib.sha256(" ".join(sorted(sites)).encode()).hexdigest()[:16]


class SharedCrawl:
    def __init__(
        self,
        crawler: Crawler,
        seen: SharedFilter,
        lease_seconds: int,
        key_of: Callable[[Request], bytes],
        on_join: Callable[[], None],
    ) -> None:
        """`on_join` must forget the requests that were let through while the server failed."""
        self._crawler, self._seen, self._key_of, self._on_join = crawler, seen, key_of, on_join
        self._lease_seconds = lease_seconds
        name = crawler.spider.name if crawler.spider else ""
        self._frontier = Frontier(
            seen.client, seen.place.key, name, lease_seconds, _scope_of(crawler)
        )
        self._can_start_over = not takes_start_urls_from_server(crawler.spider)
        self._has_refused = self._has_met_unpackable = self._has_told_of_wait = False
        self._server = Fallible("shared filter", self._reconnect)
        self._queue = Fallible("scheduler's queue")
        self._engine: Engine | None = None
        self._serializer: Serializer = Json()
        self._taken: deque[Request] = deque()  # these pass the scheduler by
        self._under_way: dict[Request, str] = {}  # the tickets
        self._done: list[str] = []
        self._setbacks = 0
        self._next_renewal = -math.inf
        self._idle_since = math.inf
        # The serial number of the last start request: 0 for none, infinite if one may be lost.
        self._last_start: float = 0
        self._frontier.check_permissions()
        self._join()
        self._starts = Starts(crawler.spider)

    def attach(self, engine: Engine) -> None:
        """Stands between the engine and whichever scheduler the settings have chosen."""
        self._engine, scheduler = engine, engine.scheduler
        enqueue, dequeue = scheduler.enqueue_request, scheduler.next_request
        has_queued = scheduler.has_pending_requests
        scheduler.enqueue_request = lambda request: self._enqueue(request, enqueue)
        scheduler.next_request = lambda: self._next_request(dequeue)
        scheduler.has_pending_requests = lambda: (
            bool(self._taken) or self._queue.attempt(lambda: bool(has_queued())) is not False
        )
        engine.watch_for_ends(self._on_end)
        engine.watch_for_aborts(self._leave_unfinished)  # the later watcher hears first
        self._crawler.signals.connect(self._on_idle, signals.spider_idle)
        remove_only_when_recorded(self._crawler.spider, self._is_recording)
        if self._has_its_queue_here(scheduler):
            self._serializer = scheduler.queue.serializer

    def _is_recording(self) -> bool:
        return not (self._server.is_failing or self._has_refused)

    def _has_its_queue_here(self, scheduler: Any) -> bool:
        """Then scrapy-redis already unpickles what this server sends."""
        try:
            queue = scheduler.queue.server.connection_pool.connection_kwargs
        except AttributeError:
            return False
        place = self._seen.place
        return (queue.get("host"), queue.get("port", 6379)) == (place.host, place.port)

    # Keeping in step with the server

    def _join(self) -> None:
        frontier, before = self._frontier, replace(self._frontier.stamp)
        self._under_way.clear()
        self._done.clear()
        last_start, self._last_start = self._last_start, math.inf  # in case this fails half way
        frontier.join()
        while b"ahead" in (verdicts := self._seen.adopt(frontier.stamp)):
            with suppress(OutOfStepError):  # another crawler was first
                frontier.start_over()
            frontier.join()
        if b"emptied" in verdicts:
            logger.warning(
                "The filter had requests that the server can no longer hand out. Starting the "
                "crawl over: %s",
                "pages may be fetched again, but none is skipped"
                if self._can_start_over
                else "push the start URLs of the crawlers that have ended again",
            )
        now = frontier.stamp
        follows_on = (now.round, frontier.previous_term) == (before.round, before.term)
        is_inherited = follows_on and last_start <= now.inherited
        if not last_start or now.term == before.term or is_inherited:
            self._last_start = last_start
        self._on_join()

    def _reconnect(self) -> None:
        self._seen.reopen()
        self._join()
        self._setbacks += self._idle_since == math.inf

    def _in_step(self, action: Callable[[], _Result]) -> _Result:
        try:
            return action()
        except OutOfStepError:
            self._join()
            return action()

    def _attempt(self, action: Callable[[], _Result]) -> _Result | None:
        return self._server.attempt(lambda: self._in_step(action))

    def _awaits_server(self) -> bool:
        """What is fetched without the server is fetched again, so a short outage is sat out."""
        since = self._server.failing_since
        return since is not None and time.monotonic() < since + self._lease_seconds

    def start_over(self) -> None:
        self._in_step(self._frontier.start_over)
        self._join()

    def clear(self) -> None:
        """Other crawlers keep their work, and so does a dead one while any of those lives."""
        self._seen.clear()
        # After a stop, the frontier is all that is left of start URLs that came from a server.
        if self._can_start_over or not (self._engine and self._engine.is_closing()):
            self._in_step(self._frontier.discard)

    # On the way into the queue

    def _record(self, request: Request) -> str:
        request.meta.pop(_TICKET, None)
        packed = pack(request, self._crawler.spider, self._serializer)
        if not packed and not self._has_met_unpackable:
            self._has_met_unpackable = True
            logger.warning(
                "The server cannot keep %s, so a stop or a kill will start the crawl over: %s",
                request,
                obstacle_to_packing(request, self._crawler.spider, self._serializer),
            )
        ticket = self._frontier.record(packed)
        request.meta[_TICKET] = ticket
        return ticket

    def _judge(self, request: Request, key: bytes) -> bool | None:
        if self._seen.has(key, self._frontier.stamp):
            return False
        ticket = self._record(request)
        try:
            is_new = self._seen.add(key, self._frontier.stamp)
        except (FullError, MemoryError) as error:
            self._server.report(error)
            return None
        if not is_new:  # another crawler was first
            self._done.append(ticket)
            del request.meta[_TICKET]
        return is_new

    def admit(self, request: Request, key: bytes | None) -> bool | None:
        """Whether the request is new, or None if the server cannot say. With no key, it is new."""
        earlier = request.meta.pop(_TICKET, None)
        is_new = self._attempt(
            lambda: self._judge(request, key) if key else bool(self._record(request))
        )
        if is_new is None:
            request.meta.setdefault(_TICKET, _UNJUDGED if key else None)
        elif not is_new and earlier is not None:  # the spider has yielded one object twice
            request.meta[_TICKET] = earlier
        return is_new

    def _note_start(self, term: bytes) -> None:
        """Even if it was a repeat, it is on record no later than the serial number now says."""
        stamp = self._frontier.stamp
        if not self._server.is_failing and self._attempt(self._settle) and stamp.term == term:
            self._last_start = max(self._last_start, stamp.serial, 1)
        else:
            self._last_start = math.inf

    def _refuses(self, request: Request) -> bool:
        """Without a way to start over, the page that gave such a request must stay outstanding."""
        assert self._engine
        if self._can_start_over or self._has_refused:
            return self._has_refused
        if obstacle := obstacle_to_packing(request, self._crawler.spider, self._serializer):
            self._has_refused = True
            logger.error(
                "Stopping the crawl, as the server cannot keep %s: %s. Leave that out, or give "
                "REDIS_URL the host and port of BITSIFT_URL, so that requests are pickled",
                request,
                obstacle,
            )
            self._engine.stop()
        return self._has_refused

    def _enqueue(self, request: Request, enqueue: Callable[[Request], bool]) -> bool:
        if self._refuses(request):
            return False
        earlier, starts = request.meta.get(_TICKET), is_start(request)
        term = self._frontier.stamp.term
        self._idle_since = math.inf
        if starts:
            self._starts.keep(request)
        # The scheduler will not ask the filter. From Scrapy 2.20, a retry has the meta key.
        if request.dont_filter or request.meta.get("skip_dupefilter_once"):
            self.admit(request, None)
        try:
            is_queued = enqueue(request)
        except Exception as error:
            self._queue.report(error)
            self._taken.append(request)
            is_queued = True
        if not is_queued and (ticket := request.meta.get(_TICKET)) and ticket != earlier:
            self._done.append(ticket)
        if starts:
            self._note_start(term)
        return is_queued

    # On the way out of the queue

    def _claim(self, request: Request, ticket: str | None) -> bool:
        """Returns whether the request is still to be fetched."""
        if ticket == _UNJUDGED:
            if self._judge(request, self._key_of(request)) is False:
                return False
            ticket = request.meta[_TICKET]
        elif not ticket:
            ticket = self._record(request)
        elif not self._frontier.claim(ticket):
            is_filtered = not request.dont_filter
            if is_filtered and self._seen.has(self._key_of(request), self._frontier.stamp):
                return False  # another crawler has done it, or is about to
            ticket = self._record(request)
        self._under_way[request] = ticket
        return True

    def _next_request(self, dequeue: Callable[[], Request | None]) -> Request | None:
        assert self._engine
        if self._done or self._server.is_failing or time.monotonic() >= self._next_renewal:
            self._attempt(self._settle)
        if self._setbacks >= _MOST_SETBACKS:
            logger.error("Stopping the crawl, as the server fails again before any page is done")
            self._engine.stop()
            return None
        while not self._awaits_server():
            request = self._taken.popleft() if self._taken else self._queue.attempt(dequeue)
            if request is None:
                if not self._queue.is_failing:
                    return None
                break
            self._idle_since = math.inf
            ticket = request.meta.pop(_TICKET, None)
            is_due = self._attempt(partial(self._claim, request, ticket))
            request.meta.pop(_TICKET, None)
            if is_due is not False:
                return request
        self._engine.look_again_in(_POLL_SECONDS)
        return None

    def _leave_unfinished(self, request: Request) -> None:
        self._under_way.pop(request, None)

    def _on_end(self, request: Request) -> None:
        assert self._engine
        if (ticket := self._under_way.pop(request, None)) and not self._has_refused:
            try:
                self._engine.flush_feeds()
                self._done.append(ticket)
            except OSError as error:
                logger.error("Stopping the crawl, as a feed cannot be written: %s", error)
                self._engine.stop()

    def _settle(self) -> bool:
        self._frontier.finish(self._done)
        if self._done:
            self._setbacks = 0
        self._done.clear()
        self._next_renewal = time.monotonic() + self._lease_seconds / 10
        return True

    # With nothing to do

    def _take_abandoned(self) -> None:
        entries = self._frontier.take_abandoned()
        lost = []
        for entry in entries:
            if request := unpack(entry.packed, self._crawler.spider, self._serializer):
                request.meta[_TICKET] = entry.ticket
                self._taken.append(request)
            else:
                lost.append(entry)
        # A later round finds such a request again by itself.
        if any(entry.round == self._frontier.stamp.round for entry in lost):
            logger.warning(
                "An outstanding request cannot be rebuilt, as its callback is no method of this "
                "spider, or its meta or cb_kwargs hold objects that cannot be serialised"
            )
            self.start_over()
        self._done += [entry.ticket for entry in lost]
        if self._crawler.stats and entries:
            self._crawler.stats.inc_value("bitsift/recovered", len(entries) - len(lost))

    def _has_outstanding(self) -> bool:
        self._settle()
        if self._frontier.outstanding and time.monotonic() >= self._idle_since + _POLL_SECONDS:
            self._take_abandoned()
            if not self._taken and not self._has_told_of_wait:
                self._has_told_of_wait = True
                logger.info(
                    "Waiting, as other crawlers hold %d requests. Those of a killed one are free "
                    "after BITSIFT_LEASE",
                    self._frontier.outstanding,
                )
        return self._frontier.outstanding > 0

    def _renew_starts(self) -> Starts:
        """Returns the earlier ones, for the caller to close."""
        earlier, self._starts = self._starts, Starts(self._crawler.spider)
        self._last_start = 0
        return earlier

    def _on_idle(self) -> None:
        assert self._engine
        self._idle_since = min(self._idle_since, time.monotonic())
        has_outstanding = self._attempt(self._has_outstanding)
        if has_outstanding is None and not self._awaits_server():
            logger.error(
                "Stopping, as the server cannot say whether pages are outstanding. Run the crawl "
                "again when the server works"
            )
            raise CloseSpider(STOP_REASON)
        if has_outstanding is not None and self._last_start == math.inf:
            with closing(self._renew_starts()) as starts:
                for request in starts:
                    self._engine.crawl(request)
        elif has_outstanding is False:
            if self._last_start:  # all that they lead to is done
                self._renew_starts().close()
            return
        self._engine.look_again_in(0 if self._taken else _POLL_SECONDS)
        raise DontCloseSpider

    def _leave(self) -> None:
        self._settle()
        self._frontier.leave()
        if not self._frontier.outstanding:
            self._seen.release(self._frontier.stamp)

    def close(self) -> None:
        """What this crawler still holds is then free for the others."""
        self._starts.close()
        self._attempt(self._leave)
