"""on_dask.py KEYWORDS_AS_JSON: runs dedup on a Dask cluster whose workers get killed.
on_dask.py PAGE.md: runs that page's code beside such a cluster.

It needs a network namespace of its own, in which it brings up only loopback.
"""

import fcntl
import glob
import json
import os
import re
import signal
import socket
import struct
import sys
import threading
from pathlib import Path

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


def make_calls(client, calls):
    for options in calls:
        executor = {
            "plain": client.get_executor(),
            "client": client,
            "killing": Killing(client.get_executor()),
            "unruly": Unruly(1, client.get_executor(pure=False).submit),
        }[options.pop("executor")]
        bitsift.dedup("corpus", executor=executor, **options)


def main(work):
    assert [name for _, name in socket.if_nameindex() if name.startswith(("eth", "en"))] == []
    bring_up_loopback()
    with LocalCluster(
        n_workers=3,
        threads_per_worker=1,
        host="127.0.0.1",
        scheduler_port=8786,
        dashboard_address=None,
    ) as cluster:
        if work.endswith(".md"):
            exec("\n".join(re.findall(r"```python\n(.*?)```", Path(work).read_text(), re.S)), {})
        else:
            with Client(cluster) as client:
                make_calls(client, json.loads(work))


if __name__ == "__main__":
    main(sys.argv[1])
