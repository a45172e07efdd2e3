"""dedup with its state in a server prints a line before the state gets it.

This makes a long run of the test with kills, restarts and a failover:

    BITSIFT_FAULT_SEEDS=100 ONLY=tool_claims scripts/test --all
"""

import fcntl
import os
import random
import signal
import subprocess
import sys
import termios
import time
from collections import Counter
from contextlib import ExitStack, contextmanager

import pytest
from servers import assert_identical, describe, follow
from support import (
    PATIENCE,
    ask,
    info,
    lines,
    output,
    read,
    read_line,
    run,
    started,
    wait_until,
    write,
)

IMPATIENT = {**os.environ, "BITSIFT_REDIS_TIMEOUT": "1"}
LONG = "https://a.example/a/path/that/is/longer/than/a/digest/{}"
# The options of a set, and the form of its lines.
SETS = [
    ("", "{}"),
    ("--shards 5", LONG),
    ("--keys url -i", LONG),
    ("--keys domain", "h{}.example"),
    ("--keys access", "u{}@a.example"),
    ("--keys email", "u{}@a.example"),
    ("--keys int", "{}"),
    ("--bitmap", "{}"),
    ("--layout table", LONG),
    ("--layout classic -n 100k -p 1e-9", LONG),
    ("--window 1h", LONG),
    ("--window 1h --refresh --shards 2", "{}"),
    ("--window-keys 1M --refresh", "{}"),
]


def unread_bytes(pipe):
    return int.from_bytes(fcntl.ioctl(pipe, termios.FIONREAD, bytes(4)), sys.byteorder)


@contextmanager
def holding(address, data, **options):
    """A run that has printed these lines into a pipe which nobody has read."""
    with started(f"dedup -s {address}", **options) as holder:
        holder.stdin.write(data)
        wait_until(lambda: unread_bytes(holder.stdout) == len(data))
        yield holder


def finish(process):
    printed, said = process.communicate(timeout=PATIENCE)
    assert (process.returncode, said) == (0, b"")
    return printed


@pytest.mark.any_server
def test_lines_that_nobody_got_are_printed_by_the_next_run(server):
    for number, (options, form) in enumerate(SETS):
        address = server.address(f"set{number}")
        everything = lines(form.format(n) for n in range(20_000))
        write("list", everything * 2)
        output(f"create {address} {options}")
        with open("/dev/full", "wb") as full:
            run(f"dedup -s {address} list", stdout=full, status=2)
        with started(f"dedup -s {address} list") as cut_off:
            cut_off.stdout.read(100)
            cut_off.stdout.close()
            assert cut_off.wait(PATIENCE) == -signal.SIGPIPE
        with holding(address, lines([form.format(7)])):
            pass
        assert output(f"dedup -s {address} list") == everything, options
        assert output(f"dedup -s {address} list") == b""


def test_a_run_that_meets_a_bad_line_leaves_the_state_as_it_was(server):
    address = server.address("seen")
    run(f"dedup -s {address} --keys int", b"1\n2\nthree\n", status=2)
    assert output(f"dedup -s {address}", b"1\n2\n3\n") == b"1\n2\n3\n"


def test_an_allowed_key_stays_allowed_until_its_line_is_read(server):
    address = server.address("seen")
    line = lines([LONG.format(1)])
    output(f"create {address} -", line)
    output(f"allow {address}", line)
    with holding(address, line):
        assert output(f"allow {address} --list") == line
    assert output(f"dedup -s {address}", line * 2) == line
    assert output(f"allow {address} --list") == b""


@pytest.mark.parametrize("end", ["is killed", "is read"])
def test_a_line_that_another_run_holds_is_printed_only_if_that_run_fails(server, end):
    address = server.address("seen")
    with holding(address, b"a\nb\n") as holder, started(f"dedup -s {address}") as other:
        assert ask(other, b"a\nb\na\nc\n") == b"c\n"
        if end == "is killed":
            holder.kill()
            assert [read_line(other.stdout) for _ in "ab"] == [b"a\n", b"b\n"]
        else:
            assert finish(holder) == b"a\nb\n"
        assert finish(other) == b""
    assert output(f"dedup -s {address}", b"a\nb\nc\nd\n") == b"d\n"


def test_a_run_waits_at_its_end_for_a_held_row_and_keeps_its_limit(server):
    address = server.address("seen")
    write("rows.jsonl", lines(f'{{"id": "{key}"}}' for key in "abcd"))
    output(f"create {address} -f id -", b'{"id": "z"}\n')
    # A limit makes the run ask for c apart. If one holder let go of all three, c could come first.
    with (
        holding(address, b'{"id": "a"}\n{"id": "b"}\n') as holder,
        holding(address, b'{"id": "c"}\n'),
        started(f"dedup -s {address} --limit 3 rows.jsonl") as other,
    ):
        assert read_line(other.stdout) == b'{"id": "d"}\n'
        holder.kill()
        assert finish(other) == b'{"id": "a"}\n{"id": "b"}\n'
    assert output(f"dedup -s {address} rows.jsonl") == b'{"id": "c"}\n'


@pytest.mark.any_server
def test_a_run_that_has_fallen_silent_loses_its_claims(server):
    address = server.address("seen")
    output(f"create {address} -n 100 --no-grow")
    held = lines(range(80))
    with holding(address, held) as holder:
        holder.send_signal(signal.SIGSTOP)
        assert run(f"dedup -s {address}", held, env=IMPATIENT).stdout == held


@pytest.mark.any_server
def test_runs_whose_outputs_are_read_in_turn_end_and_repeat_nothing(server):
    address = server.address("seen")
    with holding(address, b"a\n") as holder:
        first = run(f"dedup -s {address}", b"a\nb\n", env=IMPATIENT)
        assert first.stdout == b"b\n" and b"left 1 line to another run" in first.stderr
        assert server("BF.EXISTS seen a") == ":0"
        assert finish(holder) == b"a\n"


def test_claims_are_made_again_on_a_new_connection(start):
    server = start("--appendonly", "yes", "--appendfsync", "always")
    address = server.address("seen")
    printed = lines(["a", LONG.format(1)])
    with holding(address, printed) as holder:
        server.restart()
        holder.stdin.write(printed + b"b\n")
        assert finish(holder) == printed + b"b\n"
    assert output(f"dedup -s {address}", printed + b"b\n") == b""


def test_claims_follow_a_slot_to_its_new_node(cluster):
    address = cluster[0].address("seen")
    slot = cluster[0]("CLUSTER KEYSLOT seen")[1:]
    source = cluster[int(slot) // 5462]
    target = next(node for node in cluster if node is not source)
    source_id, target_id = source("CLUSTER MYID")[1:], target("CLUSTER MYID")[1:]
    with holding(address, b"a\n") as holder, started(f"dedup -s {address}") as other:
        assert target("CLUSTER SETSLOT", slot, "IMPORTING", source_id) == "+OK"
        assert source("CLUSTER SETSLOT", slot, "MIGRATING", target_id) == "+OK"
        assert source("MIGRATE 127.0.0.1", target.port, "seen", 0, 60_000) == "+OK"
        assert ask(other, b"a\nb\n") == b"b\n"
        for node in (target, source):
            assert node("CLUSTER SETSLOT", slot, "NODE", target_id) == "+OK"
        assert ask(other, b"a\nb\nc\n") == b"c\n"
        assert (finish(holder), finish(other)) == (b"a\n", b"")
    assert output(f"check {address}", b"a\nb\nc\nd\n") == b"a\nb\nc\n"


@pytest.mark.any_server
def test_windows_of_keys_and_full_sets_give_what_a_file_gives(start):
    server, replica = start(), start()
    follow(server, replica)
    chooser = random.Random(3)
    write("list", lines(int(chooser.expovariate(1 / 900)) for _ in range(70_000)))
    cases = [
        ("--window-keys 7", 0), ("--window-keys 1000", 0), ("--window-keys 1000 --refresh", 0),
        ("-n 2000 --no-grow", 3), ("-n 200 -m 12kB", 3), ("--layout table -n 200 -m 24kB", 3),
        ("--layout classic -n 2000", 3), ("--window 1h -n 1000 --no-grow", 3),
    ]  # fmt: skip
    for number, (options, status) in enumerate(cases):
        printed = []
        for name in (f"{number}.bsf", server.address(f"set{number}")):
            output(f"create {name} {options} -p 1e-9")
            printed.append([run(f"dedup -s {name} list", status=status).stdout for _ in "12"])
        assert printed[0] == printed[1], options
        assert describe(server, f"set{number}")["count"] == info(f"{number}.bsf")["count"], options
    assert_identical(server, replica)


def test_a_commit_that_the_server_refuses_is_an_error_and_loses_nothing(server):
    address = server.address("seen")
    output(f"create {address} -n 100")
    server("CONFIG SET bitsift.max-filter-bytes 5000")
    assert b"max-filter-bytes" in run(f"dedup -s {address}", lines(range(900)), status=2).stderr
    server("CONFIG SET bitsift.max-filter-bytes 5000000")
    assert output(f"dedup -s {address}", lines(range(900))) == lines(range(100, 900))


def test_runs_on_one_connection_confirm_only_their_own_claims(server):
    server("BITSIFT.RESERVE f KEYS domain")
    assert server("BITSIFT.CLAIM f 1 FIRST 9000 KEYS", b"\3a.b\3A.B") == "*1 $10"
    assert server("BITSIFT.CLAIM f 2 FIRST 9000 KEYS", b"\3a.b\3c.d\1/").startswith("*3 $21 :-5")
    assert server("BITSIFT.CONFIRM f 2") == "+OK"
    assert server("BITSIFT.CHECK f a.b c.d") == "*1 $01"
    assert "no claims" in server("BITSIFT.CONFIRM f 2")
    assert "no claims" in server("BITSIFT.CLAIM f 2 MORE 9000 KEYS", b"")
    for bad in (b"\4a.b", b"\x80", b"\xff" * 9, bytes(2**20 + 1)):
        assert "malformed" in server("BITSIFT.CLAIM f 1 MORE 9000 KEYS", bad)
    assert server("UNLINK f") == ":1" and server("BITSIFT.CONFIRM f 1") == "-ERR not found"


class Worker:
    """Runs dedup on its own list again and again, until one run has ended well."""

    def __init__(self, name, stack):
        self.name, self.stack, self.process, self.runs = name, stack, None, 0

    def start(self, address):
        self.runs += 1
        with open(f"{self.name}.{self.runs}", "wb") as out:
            arguments = f"dedup -s {address} --checkpoint 0.002 {self.name}"
            self.process = self.stack.enter_context(
                started(arguments, stdout=out, stderr=subprocess.DEVNULL)
            )

    def printed(self):
        """A kill may leave half a line."""
        outputs = (read(f"{self.name}.{run + 1}") for run in range(self.runs))
        return [line for text in outputs for line in text.split(b"\n")[:-1]]


def make_lists(chooser, form):
    lists = {
        name: [form.format(chooser.randrange(60_000)) for _ in range(50_000)] for name in "abc"
    }
    for name, keys in lists.items():
        write(name, lines(keys))
    return {key.encode() for keys in lists.values() for key in keys}


@pytest.mark.any_server
def test_runs_that_stay_alive_print_each_line_once_between_them(cluster):
    wanted = make_lists(random.Random(1), LONG)
    address = cluster[0].address("seen")
    output(f"create {address} --shards 12")
    with ExitStack() as stack:
        workers = [Worker(name, stack) for name in "abc"]
        for worker in workers:
            worker.start(address)
        assert [worker.process.wait(PATIENCE) for worker in workers] == [0, 0, 0]
    assert Counter(line for worker in workers for line in worker.printed()) == Counter(wanted)


@pytest.mark.parametrize("seed", range(int(os.getenv("BITSIFT_FAULT_SEEDS", "2"))))
def test_no_line_is_lost_through_kills_restarts_and_failovers(start, seed):
    chooser = random.Random(seed)
    options, form = SETS[seed % len(SETS)]
    wanted = make_lists(chooser, form)
    durable = ("--appendonly", "yes", "--appendfsync", "no")
    primary, replica = start(*durable), start(*durable)
    output(f"create {primary.address('seen')} {options}")
    follow(primary, replica)
    faults = ["kill"] * 12 + ["hang up", "hang up", "restart", "fail over"]
    chooser.shuffle(faults)
    with ExitStack() as stack:
        workers = [Worker(name, stack) for name in "abc"]

        def start_the_failed():
            for worker in workers:
                if not worker.process or worker.process.poll():
                    worker.start(primary.address("seen"))

        for fault in faults:
            start_the_failed()
            time.sleep(chooser.uniform(0, 0.03))
            if fault == "kill":
                victim = chooser.choice(workers).process
                victim.kill()
                victim.wait()
            elif fault == "hang up":
                primary("CLIENT KILL TYPE normal")
            elif fault == "restart":
                primary.restart()
            else:
                primary.kill()
                assert replica("REPLICAOF NO ONE") == "+OK"
                primary = replica
        for worker in workers:
            worker.process.wait(PATIENCE)
        start_the_failed()
        assert [worker.process.wait(PATIENCE) for worker in workers] == [0, 0, 0]
    assert {line for worker in workers for line in worker.printed()} == wanted
