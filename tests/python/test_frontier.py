"""What a shared crawl keeps in its server, and what it asks of that."""

import dataclasses
import datetime
import decimal
import json
import pickle
import re
import sys

import pytest
import scrapy
from bitsift._frontier import Frontier
from bitsift._packing import Json, pack, unpack
from bitsift._stamps import OutOfStepError
from bitsift.scrapy import forget
from crawling import open_dupefilter
from support import ROOT, output, wait_until


class Shoe(scrapy.Item):
    size = scrapy.Field()


@dataclasses.dataclass(frozen=True)
class Price:
    amount: decimal.Decimal


class Shop(scrapy.Spider):
    name = "shop"

    def parse_shoe(self, response):
        pass


def test_a_request_comes_back_as_it_was():
    spider = Shop()
    meta = {1: (b"\xff", [None, {2.5}]), "day": datetime.date.min, "at": datetime.datetime.max}
    extras = {"shoe": Shoe(size=9), "price": Price(decimal.Decimal("1.10")), "text": "\ud800"}
    request = scrapy.http.JsonRequest(
        "http://a.test/", spider.parse_shoe, data=[1], meta=meta, cb_kwargs=extras, priority=3
    )
    again = unpack(pack(request, spider, Json()), spider, Json())
    assert again.to_dict(spider=spider) == request.to_dict(spider=spider)
    assert type(again.cb_kwargs["shoe"]) is Shoe
    assert pack(request.replace(meta={"odd": object()}), spider, Json()) == b""


def test_what_the_server_sends_is_only_data():
    def with_field(name, value):
        return json.dumps(["dict", [["url", "http://a.test/"], [name, value]]]).encode()

    assert unpack(with_field("priority", 1), Shop(), Json()).priority == 1
    for packed in [
        pickle.dumps({"url": "http://a.test/"}),
        with_field("_class", "this.Request"),
        with_field("_class", "scrapy.Spider"),
        with_field("meta", ["collections.OrderedDict", ["dict", []]]),
        with_field("callback", "renamed"),
    ]:
        assert unpack(packed, Shop(), Json()) is None
    assert "this" not in sys.modules


def joined(server, spider="shop", lease=30):
    frontier = Frontier(server.client(3), b"seen", spider, lease)
    frontier.check_permissions()
    frontier.join()
    return frontier


def taken_by(frontier):
    return [entry.packed for entry in frontier.take_abandoned()]


def test_a_request_is_free_when_its_holder_has_left_or_its_lease_has_ended(server):
    leaving, dying, idle = joined(server), joined(server, lease=1), joined(server)
    leaving.record(b"left")
    assert taken_by(idle) == [] and idle.outstanding == 1
    leaving.leave()
    assert taken_by(joined(server, "another spider")) == []
    [entry] = idle.take_abandoned()
    idle.finish([entry.ticket])
    assert entry.packed == b"left" and not leaving.claim(entry.ticket)
    dying.record(b"dropped")
    wait_until(lambda: taken_by(idle) == [b"dropped"])


def test_a_request_that_an_idle_crawler_took_is_not_claimed_by_a_slow_one(server):
    idle, slow = joined(server), joined(server)
    queued, taken = idle.record(b"queued"), idle.record(b"taken")
    assert slow.claim(queued)
    assert taken_by(idle) == [b"taken"]
    assert not slow.claim(taken) and idle.claim(taken)
    idle.leave()
    assert slow.claim(taken)


def test_a_crawler_must_join_again_after_a_restart(server):
    frontier = joined(server)
    ticket, first_round = frontier.record(b"kept"), frontier.stamp.round
    server("SAVE")
    server.restart()
    with pytest.raises(OutOfStepError):
        frontier.finish([ticket])
    frontier.join()
    assert taken_by(frontier) == [b"kept"] and frontier.stamp.round == first_round


def test_the_guides_acl_is_enough_and_a_lesser_one_is_refused(start, cluster):
    guide = (ROOT / "docs/jobs/crawler.md").read_text()
    user, for_forgetting, for_database, for_cluster = re.findall(
        r"^ACL SETUSER .*", guide, re.MULTILINE
    )

    def use(server, **settings):
        address = server.address("crawl", "crawler:secret@")
        seen = open_dupefilter(BITSIFT_URL=address, **settings)
        requests = [scrapy.Request(f"http://a.test/{n}") for n in (*range(20), 0)]
        assert [seen.request_seen(each) for each in requests] == [False] * 20 + [True]
        assert len(seen._crawl._frontier.take_abandoned()) == 20
        seen.clear()
        return seen

    server = start()
    assert server(user) == "+OK"
    use(server).close("finished")
    for command in ("evalsha", "zrangebylex", "bitsift.clear"):
        server(f"ACL SETUSER crawler -{command}")
        with pytest.raises(PermissionError, match=rf"Add this.*~crawl:\*.* \+{command}"):
            use(server)
        server(user)
    assert server(for_forgetting) == server(for_database) == "+OK"
    seen = use(server, BITSIFT_REDIS_DB=2)
    assert not seen.request_seen(scrapy.Request("http://a.test/"))
    assert forget(seen._crawler, "http://a.test/")
    seen.close("finished")
    for node in cluster:
        assert node(user) == node(for_cluster) == "+OK"
    output(f"create {cluster[0].address('crawl')} --shards 8")
    use(cluster[0]).close("finished")
