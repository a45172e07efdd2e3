"""Guards PostgreSQL for four workers, through kills, rebuilds and failovers.

A run fails if a committed row is denied, or if under 95% of missing keys are blocked outside the
outages. After scripts/test --all, this makes the long runs:

    BITSIFT_LONG=1 scripts/test-python -s tests/python/test_guard_under_faults.py
"""

import os

import pytest
from bitsift import BloomFilter
from guard_faults import POSTGRESQL, run

pytestmark = [
    pytest.mark.skipif(not POSTGRESQL.exists(), reason="no PostgreSQL"),
    pytest.mark.filterwarnings("error::pytest.PytestUnhandledThreadExceptionWarning"),
]
IS_LONG = bool(os.getenv("BITSIFT_LONG"))


def assert_promise_is_kept(denied, counts):
    print(dict(sorted(counts.items())))
    assert not denied
    assert counts["inserts done"] > 10 and counts["lookups of rows"] > counts["inserts done"]
    blocked, leaked = (counts[f"missing keys {end} otherwise"] for end in ("blocked", "leaked"))
    assert blocked > 0.95 * (blocked + leaked)


def test_workers_that_share_a_server():
    # Of each three outages, two are failovers and one is a restart.
    assert_promise_is_kept(*(run(1, 100, 10, 8) if IS_LONG else run(1, 8, 2, 3)))


def test_workers_that_share_a_file():
    BloomFilter().save("rows.bsf")
    kills, rebuilds = (100, 10) if IS_LONG else (6, 2)
    assert_promise_is_kept(*run(2, kills, rebuilds, 0, file="rows.bsf"))
