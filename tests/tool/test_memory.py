"""What the tool's memory depends on."""

import gzip
import resource
import subprocess
import sys

import pytest
from support import IS_SANITIZED, command, lines, pack, read, run, write

pytestmark = pytest.mark.skipif(IS_SANITIZED, reason="a sanitizer's own memory hides the tool's")

# A child's peak starts at its parent's size, so the parent has to be small.
LAUNCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=open("out", "wb"), check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
LONG = 8 << 20


def peak_memory(options, source, data):
    write(source, gzip.compress(data, 1) if source.endswith(".gz") else data)
    launch = [sys.executable, "-c", LAUNCHER, *command(f"dedup -n 10 {options} {source}")]
    return int(subprocess.check_output(launch, input=data if source == "-" else b""))


@pytest.mark.parametrize("source", ["list", "list.gz", "-"])
@pytest.mark.parametrize(
    ("options", "piece", "quote", "short"),
    [
        ("", b"xxxx", b"", b"\n"),
        ("--split ,", b"xxxx", b"", b"1,"),
        ("-d , -f 1", b'x""\n', b'"', b"\n"),
    ],
    ids=["lines", "values", "csv"],
)
def test_short_lines_after_a_long_one_take_little_more(source, options, piece, quote, short):
    long = quote + piece * (LONG // 4) + quote + b"\n"
    options += " -j 1"
    alone = peak_memory(options, source, long)
    assert peak_memory(options, source, long + short * (LONG // len(short))) < 1.5 * alone
    is_skipped = "-f" in options  # as a table's empty rows are
    assert read("out") == long + (b"" if is_skipped else short.rstrip(b",\n") + b"\n")


def test_empty_lines_take_little_on_many_threads():
    # One thread is the yardstick, since a run on many is small when some of them get no work.
    empty_lines = b"\n" * LONG
    on_one = peak_memory("-j 1", "list", empty_lines)
    assert peak_memory("-j 8", "list", empty_lines) < 2.5 * on_one


@pytest.mark.parametrize("options", ["", "--exact -m 256MB"])
@pytest.mark.slow
def test_long_lines_take_little_more_on_many_threads(options):
    long = b"x" * (30 << 20) + b"\n"
    data = b"".join(b"%d" % (i % 14) + long for i in range(16))
    on_one = peak_memory(f"{options} -j 1", "list", data)
    assert peak_memory(f"{options} -j 16", "list", data) < on_one + (
        100_000 if options else 350_000
    )
    assert read("out") == data[: len(data) - 2 * len(b"0" + long)]


@pytest.mark.slow
def test_files_with_large_windows_are_unpacked_one_at_a_time():
    names = [
        write(f"{i}.zst", pack("zstd", lines([i]) * 30_000_000, "--long=30")) for i in range(4)
    ]
    room_for_one = (1500 << 20, 1500 << 20)
    done = run(
        f"dedup -j 4 {' '.join(names)}",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, room_for_one),
    )
    assert done.stdout == lines(range(4))


@pytest.mark.parametrize("kilobytes", [256, 400, 768])
def test_a_small_stack_is_enough(kilobytes):
    limit = (kilobytes << 10, kilobytes << 10)
    done = run(
        f"dedup {write('list', lines([1, 2, 1]))}",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_STACK, limit),
    )
    assert done.stdout == lines([1, 2])
