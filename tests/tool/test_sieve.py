"""dedup with no options, and memory that follows the distinct keys."""

import gzip
import hashlib
import itertools
import json
import os
import random
import re
import resource
import struct

import pytest
from support import IS_SANITIZED, info, lines, output, refused, run, write

needs_own_memory = pytest.mark.skipif(IS_SANITIZED, reason="a sanitizer reserves vast memory")


def limited_to(megabytes):
    return lambda: resource.setrlimit(resource.RLIMIT_AS, (megabytes << 20, megabytes << 20))


def bytes_in_stats(arguments, data=None):
    stats = run(f"dedup --stats {arguments}", data).stderr.decode()
    return int(re.search(r"(?:of|with) ([\d,]+) bytes", stats)[1].replace(",", ""))


def keys_with_one_fast_hash():
    """Keys of 192 bytes, worked out from the constants in docs/reference/format.md."""
    offsets = [
        int.from_bytes(hashlib.sha256(b"bitsift %d" % i).digest()[:4], "little") for i in range(56)
    ]

    def pair(at, factor):
        """Its first word leaves the first sum alone, and the second sum gets gap(at) * factor."""
        return struct.pack("<II", -offsets[at] % 2**32, (factor - offsets[at + 9]) % 2**32)

    def gap(at):
        return (offsets[at + 8] - offsets[at]) % 2**32

    choices = [
        [pair(at, gap(at + 2)) + pair(at + 2, 0), pair(at, 0) + pair(at + 2, gap(at))]
        for at in range(0, 48, 4)
    ]
    usable = [both if b"\n" not in b"".join(both) else [b"x" * 16] for both in choices]
    return [b"".join(choice) for choice in itertools.product(*usable)][:19]


def test_keys_that_were_made_to_collide_are_all_printed():
    keys = keys_with_one_fast_hash()
    data = b"".join(key + b"\n" for key in keys)
    assert len(set(keys)) == 19
    assert output("dedup --raw -p 1e-9", data) == keys[0] + b"\n"
    assert output("dedup --raw", data + data) == data


@pytest.mark.parametrize("kernel", ["portable", "avx2", "avx512", "neon"])
@pytest.mark.parametrize("threads", [1, 2, 5, 16])
def test_the_output_is_awks_through_growth(kernel, threads):
    chooser = random.Random(threads)
    numbers = [chooser.randrange(100_000) for _ in range(150_000)]
    keys = [f"{number:0{number % 130}}" for number in numbers]
    environment = os.environ | {"BITSIFT_KERNEL": kernel}
    done = run(f"dedup -j {threads} {write('list', lines(keys))}", env=environment)
    assert done.stdout == lines(dict.fromkeys(keys))


@pytest.mark.parametrize("source", ["list", "-"])
def test_many_threads_share_its_growth(source):
    data = lines(range(900_000))
    write("list", data + data)
    assert output(f"dedup -j 7 {source}", data + data if source == "-" else None) == data


@pytest.mark.parametrize(
    ("options", "keys"),
    [
        ("-i", ["Straße", "STRASSE", "straße", "Éa", "éA", "A" * 70, "a" * 70]),
        ("--keys url", ["http://a.test/x#1", "HTTP://A.test:80/x", "http://a.test/X"]),
        ("--keys int", ["7", "+7", "007", "-0", "0", "18446744073709551615", "-1"]),
        ("--keys domain", ["A.test", "a.test.", "bücher.test", "xn--bcher-kva.test", "com"]),
        ("--keys email", ["Bob@A.test", "bob@a.test", "al@a.test"]),
        ("--keys access", ["192.0.2.0/24", "192.0.2", "a.test", "bob@a.test", "A.TEST"]),
        ("-f k", ['{"k": "a", "n": 1}', '{"k": "\\u0061", "n": 2}', '{"k": "b"}']),
        ("-d , -f 2 --no-header", ["1,a", '2,"a"', "3,b"]),
        ("--split ,", ["a,b", "b,c"]),
        ("-v", ["a", "b", "a"]),
        ("--limit 2", ["a", "a", "b", "c"]),
    ],
)
def test_it_prints_what_exact_does(options, keys):
    printed = output(f"dedup {options}", lines(keys))
    assert printed == output(f"dedup --exact {options}", lines(keys))
    assert printed not in (b"", lines(keys))


@pytest.mark.parametrize("options", ["", "-n 5", "-n 1B", "-i", "--keys url", "--overfill"])
def test_options_that_pick_no_filter_leave_it_a_sieve(options):
    assert b"a sieve of" in run(f"dedup --stats {options}", lines(range(9))).stderr


@pytest.mark.parametrize(
    "options", ["-p 1e-9", "-m 1MB", "--seed 0", "--layout table", "-n 9 --no-grow", "-s s.bsf"]
)
def test_any_other_gives_a_filter(options):
    assert b"at a rate of at most" in run(f"dedup --stats {options}", lines(range(9))).stderr


@pytest.mark.parametrize("keys", [1500, 1_000_000])
def test_stats_and_plan_give_its_size_and_its_risk(keys):
    stats = run(f"dedup --stats -n {keys}", lines(range(keys))).stderr.decode()
    plan = json.loads(output(f"plan -n {keys} --json"))["dedup_table"]
    assert plan["structure"] == "sieve"
    risk = keys * (keys - 1) / 2 * (2**-89 + 6 * 2**-96)
    assert plan["expected_drops"] == pytest.approx(risk, rel=1e-6, abs=0)
    assert f"even one distinct line is at most {risk:.3g}" in stats
    assert bytes_in_stats(f"-j 2 -n {keys}", lines(range(keys))) == pytest.approx(
        plan["bytes"], rel=0.05
    )
    assert b"a sieve of 11.4 GB; the chance of any drop is at most 8.46e-10" in output("plan -n 1B")


@pytest.mark.parametrize("options", ["", "-n 1B", "-p 1e-6", "--exact", "-s s.bsf"])
@pytest.mark.parametrize("name", ["list", "list.gz"])
def test_a_long_list_of_few_keys_takes_little_memory(options, name):
    data = lines(range(1000)) * 4000
    write(name, gzip.compress(data, 1) if name.endswith(".gz") else data)
    assert bytes_in_stats(f"{options} {name}") < (2_000_000 if options == "--exact" else 200_000)


def test_a_saved_set_is_sized_by_the_keys_and_not_by_the_records():
    write("list.csv", lines(["when,who", *(f"{i},u{i % 500}" for i in range(400_000))]))
    with open("list.csv") as redirected:
        run("create -f who redirected.bsf --format csv", stdin=redirected)
    output("create -f who few.bsf list.csv")
    output("create -f when many.bsf list.csv")
    for name in ("few.bsf", "redirected.bsf"):
        assert (info(name)["capacity"], info(name)["count"]) == (4096, 500)
    assert info("many.bsf")["stages"] == 1


def test_a_list_whose_start_is_misleading_loses_nothing():
    data = lines(range(300_000))
    write("list", b"0\n" * 300_000 + data)
    assert output("dedup -s s.bsf list") == data


@needs_own_memory
@pytest.mark.parametrize("options", ["", "-p 1e-9", "--exact", "-s s.bsf"])
@pytest.mark.slow
def test_a_guess_does_not_end_a_run_that_fits(options):
    # The start is all distinct, and promises more keys than the memory could hold.
    start = lines(range(1_100_000))
    write("list.gz", gzip.compress(start, 1) + gzip.compress(b"7\n" * 10_000_000, 0) * 9)
    done = run(f"dedup -j 2 --limit 1100000 {options} list.gz", preexec_fn=limited_to(150))
    assert done.stdout == start


@needs_own_memory
@pytest.mark.slow
def test_many_threads_leave_the_memory_to_the_keys():
    data = lines(range(6_000_000))
    assert run(f"dedup -j 16 {write('list', data)}", preexec_fn=limited_to(500)).stdout == data


def test_an_n_that_is_a_little_too_low_costs_little_memory():
    assert bytes_in_stats("-n 1M", lines(range(1_300_000))) < 30_000_000


@needs_own_memory
@pytest.mark.slow
def test_out_of_memory_it_names_the_ways_out_and_has_printed_all_before_that_line():
    data = lines(range(12_000_000))
    done = run(f"dedup -j 2 {write('list', data)}", status=2, preexec_fn=limited_to(100))
    assert re.search(rb"out of memory, .* --exact .* -p ", done.stderr)
    line = int(re.search(rb"list: line (\d+)", done.stderr)[1])
    assert line > 2_000_000
    assert done.stdout == lines(range(line - 1))


@needs_own_memory
@pytest.mark.parametrize(("threads", "megabytes"), [(16, 100), (16, 150), (8, 90), (1, 30)])
@pytest.mark.slow
def test_it_names_the_ways_out_whichever_allocation_fails(threads, megabytes):
    data = lines(range(14_000_000))
    done = run(f"dedup -j {threads}", data, status=2, preexec_fn=limited_to(megabytes))
    assert re.search(rb"out of memory.* --exact .* -p ", done.stderr)
    assert data.startswith(done.stdout)


def test_a_bad_key_stops_it_at_its_line():
    write("list", b"1\n2\n1\nx\n3\n")
    assert refused("dedup --keys int list", "line 4", "not a decimal integer") == b"1\n2\n"
