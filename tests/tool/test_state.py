"""dedup --state: a crash may repeat lines and never loses one."""

import gzip
import os
import random
import resource
import select
import signal
import socket
import subprocess
import time
from contextlib import contextmanager

import pytest
from support import (
    PATIENCE,
    appended,
    ask,
    command,
    info,
    lines,
    output,
    read,
    read_line,
    refused,
    run,
    started,
    wait_until,
    write,
)

STRUCTURES = ["", "-n 1000", "--layout classic -n 1M --quiet", "--bitmap"]


@pytest.mark.parametrize("options", STRUCTURES)
def test_runs_remember(options):
    assert output(f"dedup -s s.bsf {options}", lines([1, 2, 1])) == lines([1, 2])
    assert output(f"dedup -s s.bsf {options} --limit 1", lines([2, 3, 4])) == lines([3])
    assert output("dedup -s s.bsf", lines(range(1, 90_000))) == lines(range(4, 90_000))
    assert output("dedup -s s.bsf", lines(range(1, 90_000))) == b""


def test_an_allowed_key_comes_through_once_more():
    output("dedup -s s.bsf", b"a\n")
    output("allow s.bsf -k a")
    assert output("dedup -s s.bsf", b"a\na\n") == b"a\n"
    assert output("dedup -s s.bsf", b"a\n") == b""


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_commits_whole_lines_only(number):
    with started("dedup -s s.bsf") as process:
        assert ask(process, b"a\nunfinis") == b"a\n"
        process.send_signal(number)
        assert process.wait(PATIENCE) == -number
    assert output("dedup -s s.bsf", b"a\nunfinis\n") == b"unfinis\n"


def test_idle_input_commits():
    with started("dedup -s s.bsf") as process:
        for count, line in enumerate([b"a\n", b"b\n"], 1):
            assert ask(process, line) == line
            wait_until(lambda count=count: info("s.bsf")["count"] == count)


def test_checkpoints_commit_only_what_was_written():
    write("list", lines(range(500_000)))
    with started("dedup -s s.bsf --checkpoint 0 -j 4 list") as process:
        printed = b""
        while len(printed) < 1_000_000:
            printed += process.stdout.read(65536)
        wait_until(lambda: info("s.bsf")["count"] > 0)
        process.kill()
        printed += process.stdout.read()
    assert printed.startswith(output("check s.bsf list"))


def test_lines_that_were_not_written_are_not_recorded():
    output("dedup -s s.bsf", b"old\n")
    with open("/dev/full", "wb") as full:
        run("dedup -s s.bsf", b"a\n", status=2, stdout=full)
    with started(f"dedup -s s.bsf {write('list', lines(range(500_000)))}") as process:
        assert process.stdout.readline() == b"0\n"
        process.stdout.close()
        assert process.wait(PATIENCE) == -signal.SIGPIPE
    assert info("s.bsf")["count"] == 1


@contextmanager
def printing_into(channel, arguments):
    """The process, and the reader's end of its output, once there is something to read."""
    if channel == "pipe":
        ours, theirs = os.pipe()
    else:
        ours, theirs = (end.detach() for end in socket.socketpair())
    with open(ours, "rb", buffering=0) as reader, started(arguments, stdout=theirs) as process:
        os.close(theirs)
        assert select.select([reader], [], [], PATIENCE)[0]
        yield process, reader


@pytest.mark.parametrize("channel", ["pipe", "socket"])
@pytest.mark.parametrize("options", ["", "--checkpoint 0", "--bitmap --sort"])
def test_lines_that_were_not_read_are_not_recorded(channel, options):
    dedup = f"dedup -s s.bsf {options} {write('list', lines([1, 2]))}"
    with printing_into(channel, dedup) as (process, reader):
        assert reader.read(2) == b"1\n"
        reader.close()
        assert process.wait(PATIENCE) == -signal.SIGPIPE
    assert os.listdir() == ["list"]
    with printing_into(channel, dedup) as (process, reader):
        assert reader.read(4) == lines([1, 2])
        reader.close()
        assert process.wait(PATIENCE) == 0
    assert output(dedup) == b""


def test_a_signal_ends_the_wait_for_the_reader_and_commits_nothing():
    output("dedup -s s.bsf", b"old\n")
    with printing_into("pipe", f"dedup -s s.bsf {write('list', b'new')}") as (process, _):
        process.terminate()
        assert process.wait(PATIENCE) == -signal.SIGTERM
    assert output("dedup -s s.bsf", b"old\nnew\n") == b"new\n"


@pytest.mark.parametrize("options", ["-j 1", "-j 3", "--checkpoint 0"])
def test_a_coprocess_may_write_more_before_it_reads(options):
    with started(f"dedup -s s.bsf {options}") as process:
        process.stdin.write(b"a\n")
        time.sleep(0.6)  # idle input brings a checkpoint
        process.stdin.write(b"a\n" * 2_000_000 + b"b\n")
        assert info("s.bsf")["count"] == 0
        assert read_line(process.stdout) + read_line(process.stdout) == b"a\nb\n"
        wait_until(lambda: info("s.bsf")["count"] == 2)


def test_a_checkpoint_that_was_put_off_is_made_without_more_input():
    with started("dedup -s s.bsf") as process:
        process.stdin.write(b"a\n")
        time.sleep(0.8)
        assert info("s.bsf")["count"] == 0
        assert read_line(process.stdout) == b"a\n"
        wait_until(lambda: info("s.bsf")["count"] == 1)


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("change", ["emptied", "shortened", "written anew"])
@pytest.mark.parametrize("form", ["mapped", "read", "gzip"])
def test_a_file_that_is_cut_short_is_an_error_and_commits_no_more(form, change, threads):
    chooser = random.Random(1)
    parts = [chooser.randbytes(500_000).hex("\n", 50).encode() + b"\n" for _ in range(12)]
    if form == "gzip":  # whole members, so that the format itself does not show a cut
        parts = [gzip.compress(part, 0) for part in parts]
    write("list", b"".join(parts))
    output("dedup -s s.bsf", b"old\n")
    options = "--split ," if form == "read" else ""
    with started(f"dedup -s s.bsf -j {threads} {options} list") as process:
        process.stdout.read(1)
        if change == "written anew":
            write("list", b"".join(reversed(parts)))
        else:
            os.truncate("list", 0 if change == "emptied" else sum(map(len, parts[:-1])))
        message = process.communicate(timeout=PATIENCE)[1]
    assert (process.returncode, b"cut short" in message) == (2, True)
    assert info("s.bsf")["count"] == 1


@pytest.mark.parametrize("threads", [1, 3])
def test_a_file_that_exact_has_read_may_not_be_written_anew_as_its_keys_stay_in_it(threads):
    first, more = lines(range(400_000)), lines(range(400_000, 2_000_000))
    lists = f"{write('first', first)} {write('second', more + first)}"
    with started(f"dedup --exact -m 1G -j {threads} {lists}") as process:
        with open(process.stdout.fileno(), "rb", closefd=False) as printed:
            assert printed.read(len(first) + 1).startswith(first)
        write("first", first[::-1])
        message = process.communicate(timeout=PATIENCE)[1]
    assert (process.returncode, b"cut short" in message) == (2, True)


def test_a_file_may_grow_while_it_is_read():
    data = lines(range(300_000))
    with started(f"dedup -j 1 {write('list', data)}") as process:
        first = process.stdout.read(1)
        with open("list", "ab") as file:
            file.write(b"more\n")
        assert first + process.stdout.read() == data + b"more\n"
        assert process.wait(PATIENCE) == 0


def test_a_full_filter_keeps_its_state_and_a_bad_line_does_not():
    assert refused("dedup -s s.bsf -n 2 --no-grow", data=lines("abc"), status=3) == lines("ab")
    assert output("check s.bsf", lines("abc")) == lines("ab")
    output("create i.bsf --keys int")
    refused("dedup -s i.bsf --keys int", "line 2", data=b"1\nx\n")
    assert info("i.bsf")["count"] == 0


@pytest.mark.parametrize("options", STRUCTURES)
def test_kill_9_at_random_moments_loses_no_line(options):
    chooser = random.Random(5)
    values = [chooser.randrange(3_000_000) for _ in range(400_000)]
    arguments = f"dedup -s s.bsf {options} --checkpoint 0.002 {write('list', lines(values))}"
    start = time.monotonic()
    output(arguments.replace("s.bsf", "timing.bsf"))
    whole_run = time.monotonic() - start
    printed, kills = set(), 0
    for _ in range(25):
        with open("out", "wb") as out, subprocess.Popen(command(arguments), stdout=out) as process:
            time.sleep(chooser.uniform(0, whole_run / 3))
            process.kill()
        assert process.returncode in (0, -signal.SIGKILL)
        kills += process.returncode != 0
        printed.update(read("out").split(b"\n")[:-1])
    printed.update(output(arguments).split())
    assert kills > 0
    assert printed == set(lines(values).split())
    assert output(arguments) == b""
    output("verify --quiet s.bsf")


@pytest.mark.parametrize("mode", ["ab", "wb"])
@pytest.mark.parametrize(
    ("options", "before", "data", "after"),
    [
        ("", b"10\n1", b"11\n", b"10\n1\n11\n"),
        ("-z", b"a\0b\n", b"b\nc\0", b"a\0b\n\0b\nc\0"),
        ("--bitmap --sort", b"1", b"12\n11\n", b"1\n11\n12\n"),
        ("--header", b"id\n1", b"id\n11\n", b"id\n1\n11\n"),
    ],
)
def test_a_torn_line_in_the_output_is_ended_first(options, before, data, after, mode):
    assert appended(f"dedup -s s.bsf {options}", before, data, mode) == after
    assert appended(f"dedup -s s.bsf {options}", b"", b"") == after


def crash_while_printing(dedup, rows, piece):
    """Leaves `piece` in the file "out" after the rows, as a kill in the middle of a write does."""
    with open("out", "wb") as out, started(dedup, stdout=out) as process:
        process.stdin.write(rows)
        wait_until(lambda: read("out") == rows)
        process.kill()
        process.wait(PATIENCE)
        out.write(piece)


@pytest.mark.parametrize(
    ("options", "start", "rest"),
    [("", b"2", b"3\n"), ("--format csv -f 1", b'2,"a\n', b'b"\n')],
)
def test_half_a_record_that_a_crash_left_is_removed(options, start, rest):
    dedup = f"dedup -s s.bsf {options}"
    first = b"1,".ljust(4095 - len(start), b"x") + b"\n"
    crash_while_printing(dedup, first, start)
    assert appended(dedup, b"", start + rest) == first + start + rest


def test_a_line_that_a_user_added_after_a_crash_stays():
    crash_while_printing("dedup -s s.bsf", b"a\n", b"mine")
    assert appended("dedup -s s.bsf", b"", b"b\n") == b"a\nmine\nb\n"
    mine = b"x" * (4096 - len(read("out")))
    assert appended("dedup -s s.bsf", mine, b"c\n") == b"a\nmine\nb\n" + mine + b"\nc\n"


def test_rows_are_not_printed_into_an_open_quote():
    before = b'1,x\n2,"a\nb'
    with open(write("out", before), "ab") as out:
        result = run("dedup -s s.bsf --format csv -f 1", b"3,y\n", status=2, stdout=out)
    assert b"inside a quoted field" in result.stderr and b"after 4 bytes" in result.stderr
    assert read("out") == before


def test_a_full_disk_leaves_no_half_line():
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (500_001, 500_001))

    data = lines(range(100_000, 200_000))
    dedup = f"dedup -s s.bsf --bitmap {write('list', data)}"
    with open("out", "wb") as out:
        run(dedup, status=2, stdout=out, preexec_fn=limit_files)
    assert read("out").endswith(b"\n") and data.startswith(read("out"))


def test_a_torn_line_is_left_without_a_state():
    assert appended("dedup", b"new: ", b"a\n", "wb") == b"new: a\n"


def test_a_first_run_that_fails_leaves_nothing_so_its_advice_works():
    refused("dedup --bitmap -s s.bsf", "--keys int", data=b"1\n-1\n")
    refused("dedup --keys int -s s.bsf", "line 2", data=b"1\nx\n")
    refused("dedup --sort -s s.bsf", "needs a bitmap")
    with open("/dev/full", "wb") as full:
        run("dedup -s s.bsf", b"a\n", status=2, stdout=full)
    assert os.listdir() == []
    assert output("dedup --keys int -s s.bsf", b"1\n-1\n") == b"1\n-1\n"


def fail(process):
    process.communicate(b"x\n", PATIENCE)
    assert process.returncode == 2


def test_a_first_run_that_fails_keeps_what_it_committed():
    with started("dedup --bitmap -s s.bsf") as process:
        assert ask(process, b"1\n") == b"1\n"
        wait_until(lambda: info("s.bsf")["count"] == 1)
        fail(process)
    assert output("list s.bsf") == b"1\n"


def test_a_first_run_that_fails_spares_the_sets_of_others():
    output("create other.bsf")
    with started("dedup --bitmap -s s.bsf --checkpoint 0 --header") as process:
        assert ask(process, b"id\n") == b"id\n"
        os.rename("other.bsf", "s.bsf")
        fail(process)
    assert info("s.bsf")["structure"] == "blocked"


def test_a_run_that_waited_for_a_failed_first_one_makes_the_set_anew():
    with started("dedup --bitmap -s s.bsf --checkpoint 0 --header") as first:
        assert ask(first, b"id\n") == b"id\n"  # and a commit of no keys follows
        with started("dedup -s s.bsf") as second:
            assert b"waiting" in read_line(second.stderr)
            fail(first)
            assert second.communicate(b"a\n", PATIENCE)[0] == b"a\n"
    assert output("check s.bsf -k a") == b"a\n"


def test_an_empty_file_is_named_as_such():
    write("s.bsf", b"")
    refused("dedup -s s.bsf", "the file is empty", data=b"a\n")
