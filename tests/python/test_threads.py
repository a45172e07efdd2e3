"""Threads take fair turns at a set."""

import pickle
import signal
import sys
import threading
import time

import numpy
import pytest
from bitsift import Bitmap, BloomFilter, Guard
from forking import in_child, looping

BATCH = 2000


class Feeder:
    """Adds batches of new keys. It gives up in the end, so that a starved test does too."""

    def __init__(self, seen):
        self.seen, self.begun = seen, 0

    def __call__(self):
        self.begun += 1
        if self.begun < 2000:
            self.seen.update(range((self.begun - 1) * BATCH, self.begun * BATCH))
        else:
            time.sleep(0.001)


@pytest.mark.parametrize("call", ["in", "batch", "guard", "copy", "operand"])
def test_a_call_waits_for_one_batch_of_a_thread_that_loops(call):
    seen = Bitmap()
    feeder, guard = Feeder(seen), Guard(seen, str)
    has = {
        "in": seen.__contains__,
        "batch": lambda key: seen.contains_many([key])[0],
        "guard": guard.get,
        "copy": lambda key: key in seen.copy(),
        "operand": lambda key: key in Bitmap().__ior__(seen),
    }[call]
    with looping(feeder):
        for _ in range(50):
            assert not has(feeder.begun * BATCH)  # the first key of the next batch
            time.sleep(0.0001)
    assert len(seen) > BATCH


def test_merges_in_both_directions_do_not_deadlock():
    def merge():
        a, b = Bitmap([1]), Bitmap([2])
        with looping(lambda: a.__ior__(b), lambda: b.__ior__(a), lambda: a.update([3])):
            for _ in range(500):
                assert 1 in a and b.contains_many([2])[0]
        assert a == b == {1, 2, 3}

    in_child(merge)  # where a hang ends


def test_a_signal_ends_the_wait_for_a_busy_set():
    def wait_behind_a_save():
        seen, writer = BloomFilter(), BloomFilter.open("s.bsf", "c")
        main, is_interrupted = threading.get_ident(), False

        def press_ctrl_c():
            time.sleep(0.01)
            signal.pthread_kill(main, signal.SIGINT)

        def interrupt_once(_, frame):
            nonlocal is_interrupted
            if frame.f_code is add.__code__ and not is_interrupted:
                is_interrupted = True
                raise KeyboardInterrupt

        def add():
            seen.add("a")

        signal.signal(signal.SIGINT, interrupt_once)
        with looping(lambda: seen.save("s.bsf", replace=True), press_ctrl_c):
            with pytest.raises(KeyboardInterrupt):
                add()  # behind the save, which waits for the writer
            writer.close()
        assert seen.add("a")

    in_child(wait_behind_a_save)


@pytest.mark.parametrize("make", [lambda: BloomFilter(10), Bitmap])
def test_a_pickle_is_whole_while_another_thread_adds(make):
    seen = make()
    with looping(Feeder(seen)):
        pickles = [time.sleep(0.0001) or pickle.dumps(seen) for _ in range(10)]
    twins = [pickle.loads(data) for data in pickles]
    for twin in twins:
        assert len(twin) % BATCH == 0 and all(twin.contains_many(range(len(twin))))
    assert len(twins[-1]) > len(twins[0])


def test_threads_share_a_growing_filter():
    seen, keys, told_new = BloomFilter(10), [f"key {n}" for n in range(200_000)], []

    def work(is_batch):
        told_new.append(sum(seen.add_many(keys) if is_batch else map(seen.add, keys)))

    threads = [threading.Thread(target=work, args=[n % 2]) for n in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert sum(told_new) == len(seen) == len(keys)


def test_a_batch_lets_other_threads_run():
    """With this switch interval, the main thread gets a turn only if the batch lets go."""
    seen, values, interval = Bitmap(), numpy.arange(30_000_000), sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        worker = threading.Thread(target=seen.update, args=[values])
        worker.start()
        is_midway = worker.is_alive()
        worker.join()
    finally:
        sys.setswitchinterval(interval)
    assert is_midway and len(seen) == len(values)
