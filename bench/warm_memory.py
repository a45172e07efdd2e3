"""Keeps a virtual machine's host out of the timings.

A host may take back memory that has been free for two seconds. The next program to touch it then
waits about 3 s for each GB, which would count against the peers that use most memory. So a reserve
is held for the whole run, and given up only as fast as the measured program takes it.
"""

import mmap
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

PIECE_BYTES = 32 << 20
HEAD_START_BYTES = 128 << 20  # what a program may touch between two polls
# More would push the inputs out of the page cache.
RESERVE_BYTES = PIECE_BYTES if os.environ.get("BENCH_TRIAL") else 7 << 30
POLL_SECONDS = 0.01

reserve: list[mmap.mmap] = []  # a piece is unmapped when it leaves the list


def touched_piece() -> mmap.mmap:
    piece = mmap.mmap(-1, PIECE_BYTES, flags=mmap.MAP_PRIVATE)
    piece.madvise(mmap.MADV_HUGEPAGE)
    piece[:: mmap.PAGESIZE] = bytes(PIECE_BYTES // mmap.PAGESIZE)
    return piece


def free_bytes() -> int:
    return os.sysconf("SC_AVPHYS_PAGES") * mmap.PAGESIZE


def free_as_needed(is_over: threading.Event) -> None:
    level = free_bytes()
    while reserve and not is_over.wait(POLL_SECONDS):
        while reserve and free_bytes() < level:
            reserve.pop()


@contextmanager
def warm_memory() -> Iterator[None]:
    """The programs in the block get memory that was touched, and freed just before they take it."""
    while len(reserve) * PIECE_BYTES < RESERVE_BYTES:
        reserve.append(touched_piece())
    del reserve[: HEAD_START_BYTES // PIECE_BYTES]
    is_over = threading.Event()
    follower = threading.Thread(target=free_as_needed, args=(is_over,))
    follower.start()
    try:
        yield
    finally:
        is_over.set()
        follower.join()
