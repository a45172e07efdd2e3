"""on_dask.py KEYWORDS_AS_JSON: runs dedup on a Dask cluster whose workers get killed.

It needs a network namespace of its own, in which it brings up only loopback.
"""

import fcntl
import glob
import json
import os
import signal
import socket
import struct
import sys
import threading

import bitsift
from distributed import Client, LocalCluster
from executors import Unruly, step_of


def bring_up_loopback():
    set_flags, is_up = 0x8914, 1
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, set_flags, struct.pack("16sh22x", b"lo", is_up))


def drafts():
    return set(glob.glob("out/**/.*.bitsift-*", recursive=True, include_hidden=True))


def die_at_next_draft(before):
    while not drafts() - before:
        pass
    os.kill(os.getpid(), signal.SIGKILL)


def perform_or_die(function, order):
    """The first task of each step kills its worker, while a file is written or else at its end."""
    try:
        os.mkdir(f"killed-in-{step_of(order).name.lower()}")
    except FileExistsError:
        return function(order)
    threading.Thread(target=die_at_next_draft, args=(drafts(),)).start()
    function(order)
    return os.kill(os.getpid(), signal.SIGKILL)


class Killing:
    def __init__(self, executor):
        self.executor = executor

    def submit(self, function, order):
        return self.executor.submit(perform_or_die, function, order)


def main():
    assert [name for _, name in socket.if_nameindex() if name.startswith(("eth", "en"))] == []
    bring_up_loopback()
    cluster = LocalCluster(
        n_workers=3, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    )
    with cluster, Client(cluster) as client:
        for options in json.loads(sys.argv[1]):
            executor = {
                "plain": client.get_executor(),
                "killing": Killing(client.get_executor()),
                "unruly": Unruly(1, client.get_executor(pure=False).submit),
            }[options.pop("executor")]
            bitsift.dedup("corpus", executor=executor, **options)


if __name__ == "__main__":
    main()
