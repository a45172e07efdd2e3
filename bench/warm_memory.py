"""Keeps a virtual machine's host out of the timings.

A host may take back memory that has been free for a few seconds. The next program to touch it then
waits many times as long for each page, which would count against the peers that use most memory.
"""

import mmap
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

PIECE_BYTES = 32 << 20
HEAD_START_BYTES = 1536 << 20  # what a program may touch before it has to be followed
# More would push the inputs out of the page cache.
MOST_BYTES = PIECE_BYTES if os.environ.get("BENCH_TRIAL") else 7 << 30
POLL_SECONDS = 0.05


def touched_piece() -> mmap.mmap:
    piece = mmap.mmap(-1, PIECE_BYTES, flags=mmap.MAP_PRIVATE)
    piece.madvise(mmap.MADV_HUGEPAGE)
    piece[:: mmap.PAGESIZE] = bytes(PIECE_BYTES // mmap.PAGESIZE)
    return piece


def free_bytes() -> int:
    return os.sysconf("SC_AVPHYS_PAGES") * mmap.PAGESIZE


def free_as_needed(pieces: list[mmap.mmap], is_over: threading.Event) -> None:
    level = free_bytes()
    while pieces and not is_over.wait(POLL_SECONDS):
        while pieces and free_bytes() < level:
            pieces.pop().close()


@contextmanager
def warm_memory(size: int = HEAD_START_BYTES) -> Iterator[None]:
    """Touches that much memory, and frees it just before the programs in the block take it."""
    pieces = [touched_piece() for _ in range(min(size, MOST_BYTES) // PIECE_BYTES)]
    del pieces[: HEAD_START_BYTES // PIECE_BYTES]  # which unmaps them
    is_over = threading.Event()
    follower = threading.Thread(target=free_as_needed, args=(pieces, is_over))
    follower.start()
    try:
        yield
    finally:
        is_over.set()
        follower.join()
