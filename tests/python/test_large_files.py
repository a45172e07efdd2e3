"""What single keys cost in a large saved filter, counted in bytes."""

import os
from itertools import pairwise

import pytest
from bitsift import BloomFilter

MB = 1_000_000
SHAPES = {
    "blocked": {"capacity": 80e6, "error_rate": 0.01},
    "table": {"capacity": 20e6, "layout": "table"},
    "window": {"window_keys": 15e6},
}


def resident_bytes():
    with open("/proc/self/statm") as numbers:
        return int(numbers.read().split()[1]) * os.sysconf("SC_PAGESIZE")


def growth_by_call(call, keys):
    sizes = [resident_bytes()]
    for key in keys:
        assert call(key)
        sizes.append(resident_bytes())
    return max(b - a for a, b in pairwise(sizes)), sizes[-1] - sizes[0]


@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
@pytest.mark.parametrize("shared", [False, True])
@pytest.mark.slow
def test_few_lookups_take_little_memory_and_none_loads_the_file(shape, shared):
    with BloomFilter.open("s.bsf", "c", **shape) as seen:
        seen.update(range(200))
    with BloomFilter.open("s.bsf", shared=shared) as seen:
        size = seen.info.bytes

        def is_right(key):
            return (key in seen) == (key < 200)

        assert size > 80 * MB and growth_by_call(is_right, range(5000))[1] < size / 4
        most, whole = growth_by_call(is_right, range(30_000))
        assert most < size / 4 and whole > size / 2


@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
def test_no_add_loads_the_file(shape):
    BloomFilter.open("s.bsf", "c", **shape).close()
    with BloomFilter.open("s.bsf", "w") as seen:
        assert growth_by_call(seen.add, range(3000))[0] < seen.info.bytes / 4
        assert all(seen.contains_many(range(3000)))
        seen.rollback()
