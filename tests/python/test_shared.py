import pytest
from bitsift._shared import SharedFilter
from support import lines, output

import redis


def test_the_crawlers_client_agrees_with_the_tool_on_a_cluster(cluster):
    address = cluster[0].address("seen")
    output(f"create {address} --shards 16 -", lines(range(100)))
    shared = SharedFilter(address, None, None)
    assert [shared.add(b"%d" % n) for n in range(200)] == [False] * 100 + [True] * 100
    assert output(f"check -c {address}", lines(range(300))) == b"200\n"
    assert SharedFilter(cluster[1].address("fresh"), 1000, 1e-6).add(b"a")
    output(f"create --force {address}")
    with pytest.raises(redis.ResponseError, match="not found"):
        shared.add(b"1")
