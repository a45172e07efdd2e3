"""The tool in a mount namespace whose control group files set a limit, as in a container."""

import subprocess

import pytest
from support import TOOL, lines, output

MEMORY = 8_000_000
PAGES = lines(range(0, 700 * 65536, 65536))  # a value in each of 5.7 MB of pages


def in_container(arguments, data=b""):
    set_up = (
        "mount -t tmpfs none /sys/fs/cgroup && mkdir /sys/fs/cgroup/memory && "
        f"echo {MEMORY} > /sys/fs/cgroup/memory.max && "
        f"echo {MEMORY} > /sys/fs/cgroup/memory/memory.limit_in_bytes"
    )
    unshare = ["unshare", "--mount", "sh", "-c"]
    if subprocess.run([*unshare, set_up], capture_output=True).returncode:
        pytest.skip("needs a mount namespace")
    command = [*unshare, f'{set_up} && exec "$@"', "sh", TOOL, *arguments.split()]
    return subprocess.run(command, input=data, capture_output=True)


def test_a_bitmap_stops_at_half_the_containers_memory():
    result = in_container("dedup --bitmap", PAGES)
    assert result.returncode == 2 and b"memory limit" in result.stderr
    assert 0.95 * MEMORY / 2 < result.stdout.count(b"\n") * 8192 <= MEMORY / 2


def test_a_saved_bitmap_above_that_still_opens():
    output("create --bitmap ids.bsf -", PAGES)
    assert in_container("list ids.bsf").stdout == PAGES
