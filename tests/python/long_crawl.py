"""Two crawlers on a site on loopback, through kills, restarts and failovers at random moments.

The site is the model: whenever a crawler says "finished", every page must have been fetched, and in
the end each must be in a feed. test_kills.py makes short runs. After scripts/test --all, this
kills the crawlers 30 times, and --help lists other set-ups:

    PYTHONPATH=tests/tool build-python/venv/bin/python tests/python/long_crawl.py plain
"""

import argparse
import contextlib
import json
import random
import re
import tempfile
import threading
import time
from pathlib import Path

from crawling import Site, sharing_a_queue, start_crawl
from servers import Server, follow
from support import output, wait_until

SET_UPS = ("plain", "jobdir", "scrapy-redis", "queue-elsewhere", "local")


def start_server(cleanup, *options):
    server = Server("debian", *options)
    cleanup.callback(server.remove)
    return server


class FallibleServer:
    """Each fault loses the writes that came after `fall_behind`."""

    def __init__(self, cleanup):
        self._cleanup = cleanup
        self.primary = start_server(cleanup)

    def fall_behind(self, fault):
        if fault == "restart":
            self.primary("SAVE")
        else:
            self._replica = start_server(self._cleanup)
            follow(self.primary, self._replica)
            self._replica("REPLICAOF NO ONE")

    def suffer(self, fault):
        if fault == "restart":
            return self.primary.restart()
        self.primary.kill()
        old, self.primary = self.primary, self._replica
        assert self.primary("CONFIG SET port", old.port) == "+OK"
        self.primary.command[self.primary.command.index("--port") + 1] = str(old.port)
        self.primary.port = old.port


class Fleet:
    def __init__(self, site, settings, size, has_jobdirs):
        self._site, self._settings, self._has_jobdirs = site, settings, has_jobdirs
        self._started = 0
        self._crawlers = [self._start(place) for place in range(size)]

    def _start(self, place):
        self._started += 1
        log = Path(f"crawler-{self._started}.log")
        feed = json.dumps({f"items-{self._started}.jsonl": {"format": "jsonlines"}})
        own = [f"FEEDS={feed}", *[f"JOBDIR=job-{place}"] * self._has_jobdirs]
        with log.open("w") as file:
            return start_crawl(self._site, *self._settings, *own, output=file), log

    def replace_one(self, chance):
        place = chance.randrange(len(self._crawlers))
        self._crawlers[place][0].kill()
        self._crawlers[place][0].wait()
        self._crawlers[place] = self._start(place)

    def has_finished(self):
        """One that could not start, as the server was down, is started again."""
        for place, (crawler, log) in enumerate(self._crawlers):
            if crawler.poll() is None:
                continue
            if "'finish_reason': 'finished'" in log.read_text():
                missing = set(range(self._site.pages)) - set(self._site.fetches)
                assert not missing, f"finished without {len(missing)} pages"
            else:
                assert re.search("Connection|bitsift_error", log.read_text()), log.read_text()
                self._crawlers[place] = self._start(place)
        return all(crawler.poll() is not None for crawler, _ in self._crawlers)

    def kill(self):
        for crawler, _ in self._crawlers:
            crawler.kill()
            crawler.wait()


def pages_in_feeds():
    text = "".join(feed.read_text() for feed in Path().glob("items-*.jsonl"))
    return {int(page) for page in re.findall(r'/(\d+)"}', text)}


def run(site, set_up, kills, faults, seed, shards=0, lease="1s"):
    """Works in the current folder."""
    chance = random.Random(seed)
    ways = ["redirect", "refresh", "moved", "retry"]
    site.detours = {n: chance.choice(ways) for n in range(1, site.pages) if chance.random() < 0.1}
    with contextlib.ExitStack() as cleanup:
        server = FallibleServer(cleanup)
        if shards:
            output(f"create {server.primary.address('seen')} --shards {shards}")
        settings = [f"BITSIFT_URL={server.primary.address('seen')}"] * (set_up != "local")
        if set_up in ("scrapy-redis", "queue-elsewhere"):
            elsewhere = start_server(cleanup) if set_up == "queue-elsewhere" else None
            settings = [*sharing_a_queue(server.primary, elsewhere), "SCHEDULER_PERSIST=1"]
        settings += [f"BITSIFT_LEASE={lease}", "BITSIFT_DROP_TRACKING=1", "CONCURRENT_REQUESTS=8"]
        fleet = Fleet(site, settings, 1 if set_up == "local" else 2, set_up in ("jobdir", "local"))
        cleanup.callback(fleet.kill)

        def wait_for(pages):
            while len(site.fetches) < pages:
                fetches = site.fetches.total()
                wait_until(lambda n=fetches: fleet.has_finished() or site.fetches.total() > n)
            time.sleep(chance.random() / 50)

        events = ["kill"] * kills + [("restart", "failover")[n % 2] for n in range(faults)]
        chance.shuffle(events)
        moments = sorted(chance.sample(range(1, site.pages * 9 // 10), len(events)))
        for event, moment in zip(events, moments, strict=True):
            wait_for(moment)
            if event == "kill":
                fleet.replace_one(chance)
            else:
                server.fall_behind(event)
                wait_for(min(len(site.fetches) + chance.randrange(20), site.pages))
                server.suffer(event)
        wait_for(site.pages)
        wait_until(fleet.has_finished)
    assert pages_in_feeds() == set(range(site.pages))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set_up", choices=SET_UPS)
    parser.add_argument("--pages", type=int, default=3000)
    parser.add_argument("--kills", type=int, default=30)
    parser.add_argument("--faults", type=int, default=0, help="restarts and failovers")
    parser.add_argument("--shards", type=int, default=0)
    parser.add_argument("--lease", default="1s")
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder), Site() as site:
        site.pages, site.handle_error = given.pages, lambda *_: None
        threading.Thread(target=site.serve_forever, daemon=True).start()
        started = time.monotonic()
        run(site, given.set_up, given.kills, given.faults, given.seed, given.shards, given.lease)
        print(
            f"{given.set_up}: {len(site.fetches)} pages, {given.kills} kills, {given.faults} "
            f"faults, {site.fetches.total()} fetches, {time.monotonic() - started:.0f} s"
        )


if __name__ == "__main__":
    main()
