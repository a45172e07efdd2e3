"""A mask keeps one row for each domain, as the tool's dedup does."""

import pyarrow as pa
import pytest
from bitsift import BloomFilter


@pytest.mark.parametrize("column", [list, pa.array])
def test_a_mask_takes_an_address_for_its_domain(column):
    first = ["b.example", "web1", *(f"al@n{n}.example" for n in range(3000))]
    again = ["bo@b.example", "al@web1", *(f"bo@N{n}.example" for n in range(3000))]
    mask = BloomFilter(keys="domain").new_mask(column(first + again))
    assert list(mask) == [True] * len(first) + [False] * len(again)
