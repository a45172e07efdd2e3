"""Forks, and threads caught in the middle of their work."""

import contextlib
import os
import signal
import sys
import threading
import traceback

from support import PATIENCE


def start_child(work):
    if pid := os.fork():
        return pid
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.alarm(PATIENCE)
    try:
        work()
    except BaseException:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)


def assert_succeeds(pid):
    assert os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]) == 0


def in_child(work):
    assert_succeeds(start_child(work))


@contextlib.contextmanager
def looping(*works):
    """Threads repeat these. None is made to give up the GIL, so whenever the block runs, each of
    them is inside a call that let go of it."""
    has_ended, interval = False, sys.getswitchinterval()

    def repeat(work):
        while not has_ended:
            work()

    threads = [threading.Thread(target=repeat, args=[work], daemon=True) for work in works]
    sys.setswitchinterval(1000)
    try:
        for thread in threads:
            thread.start()
        yield
    finally:
        has_ended = True
        sys.setswitchinterval(interval)
        for thread in threads:
            thread.join(PATIENCE)
    assert not any(thread.is_alive() for thread in threads)
