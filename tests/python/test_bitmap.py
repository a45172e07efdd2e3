"""The bitmap's range, its size, and other programs' formats."""

import pickle
import random

import pyroaring
import pytest
from bitsift import Bitmap, DamagedError, FullError

IDS = [random.Random(n).getrandbits(63) for n in range(3000)]


def test_it_holds_real_ids_and_ranges_of_any_length():
    ids = Bitmap([*IDS, 2**63 - 1])
    assert list(ids) == sorted([*IDS, 2**63 - 1]) and ids.info.bytes < 16 * len(ids)
    with pytest.raises(ValueError, match="range"):
        ids.add(2**63)
    everything = Bitmap()
    everything.add_range(1, 2**63)
    rest = everything - ids
    assert len(rest) == 2**63 - 1 - len(ids) and rest.isdisjoint(ids)
    assert pickle.loads(pickle.dumps(rest)) == rest and rest.select(2**40) == 2**40 + 1
    with pytest.raises(FullError):
        rest.to_roaring64()


def test_compact_gives_back_what_random_adds_took():
    values = random.Random(1).sample(range(10**7), 50_000)
    bits = Bitmap(values)
    assert bits.info.bytes > 10**6
    bits.compact()
    assert bits == set(values) and bits.info.bytes < 2.2 * len(values)


def test_roaring_both_ways():
    values = [1, 2, *range(70_000, 200_000), 2**32 - 1]
    assert Bitmap.from_roaring(pyroaring.BitMap(values).serialize()) == set(values)
    assert list(pyroaring.BitMap.deserialize(Bitmap(values).to_roaring())) == values
    assert Bitmap.from_roaring64(pyroaring.BitMap64(IDS).serialize()) == set(IDS)
    assert set(pyroaring.BitMap64.deserialize(Bitmap(IDS).to_roaring64())) == set(IDS)
    with pytest.raises(ValueError, match="to_roaring64"):
        Bitmap(IDS).to_roaring()
    with pytest.raises(DamagedError, match="from_roaring64"):
        Bitmap.from_roaring(Bitmap(IDS).to_roaring64())
    with pytest.raises(FullError):
        Bitmap.from_roaring64(Bitmap(IDS).to_roaring64(), max_bytes=1000)


def test_redis_bitmaps_both_ways(server):
    with server.client() as client:
        for value in (0, 1, 7, 9, 70_000):
            client.setbit("theirs", value, 1)
        assert Bitmap.from_redis_bitmap(client.get("theirs")) == {0, 1, 7, 9, 70_000}
        assert Bitmap([0, 1, 7, 9, 70_000]).to_redis_bitmap() == client.get("theirs")
    with pytest.raises(DamagedError, match="Roaring"):
        Bitmap.from_redis_bitmap(Bitmap([5]).to_roaring())


@pytest.mark.parametrize("name", ["from_roaring", "from_roaring64", "from_redis_bitmap"])
@pytest.mark.parametrize("data", [5, [1, 2], pyroaring.BitMap([1])], ids=["int", "list", "BitMap"])
def test_only_bytes_are_read(name, data):
    with pytest.raises(TypeError):
        getattr(Bitmap, name)(data)
