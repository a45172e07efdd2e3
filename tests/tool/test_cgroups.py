"""The tool in a mount namespace whose control group files set a limit, as in a container."""

import re
import subprocess

import pytest
from support import TOOL, lines, output

MEMORY = 8_000_000
IDS = lines(range(0, 700_000 << 20, 1 << 20))  # 5.6 MB of scattered values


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
    result = in_container("dedup --bitmap", IDS)
    assert result.returncode == 2 and b"memory limit" in result.stderr
    assert 0.8 * MEMORY / 2 < result.stdout.count(b"\n") * 8 <= MEMORY / 2


def test_a_saved_bitmap_above_that_still_opens():
    output("create --bitmap ids.bsf -", IDS)
    assert in_container("list ids.bsf").stdout == IDS


def test_exact_dedup_goes_to_disk_past_half_the_containers_memory():
    result = in_container("dedup --exact --stats", IDS + IDS)
    in_memory, on_disk = re.search(rb"([\d,]+) bytes of.* ([\d,]+) in temp", result.stderr).groups()
    assert result.stdout == IDS and on_disk != b"0"
    assert int(in_memory.replace(b",", b"")) < MEMORY / 2
