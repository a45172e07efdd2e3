"""An error rate above the default that nobody chose is refused until -p accepts it."""

import json
import os
import re

import pytest
from support import info, lines, output, run


def advice(arguments):
    """The option that the refusal offers."""
    result = run(arguments, b"a\n", status=2)
    assert result.stdout == b""
    return re.search(r"accept it with (-p \S+)\n", result.stderr.decode())[1]


@pytest.mark.parametrize(
    "size",
    [
        "-n 100k -m 100kB",
        "-n 100k -m 400kB",
        "-n 100k -m 100kB --layout classic",
        "-n 100k -m 300kB --layout table",
        "-n 100k -m 400kB --window 1h",
        "--window-keys 100k -m 400kB",
        "--layout classic --bits 1M --hashes 5",
    ],
)
def test_a_rate_that_follows_from_the_size_needs_to_be_accepted(size):
    accepting = advice(f"dedup {size}")
    assert advice(f"dedup -s s.bsf {size}") == advice(f"create s.bsf {size}") == accepting
    assert not os.listdir()
    rate = json.loads(output(f"plan --json {size}"))["error_rate"]
    printed = output(f"dedup {size} {accepting}", lines(range(100_000)))
    assert printed.count(b"\n") >= 100_000 * (1 - rate) - 5
    output(f"create s.bsf {size} {accepting}")
    assert info("s.bsf")["error_rate"] == pytest.approx(rate)


def test_bits_with_a_capacity_are_accepted_by_a_rate_in_its_place():
    size = "--layout classic --bits 800k --hashes 5"
    output(f"create s.bsf {size} {advice(f'create s.bsf {size} -n 100k')}")
    assert 100_000 <= info("s.bsf")["capacity"] < 101_000


def test_a_chosen_rate_and_a_tight_one_need_no_word():
    output("create s.bsf -n 1M -p 1%")
    for options in ["-s s.bsf", "-n 1k -m 1MB", "-m 100kB"]:
        assert output(f"dedup {options}", b"a\n") == b"a\n"


def test_a_filter_from_guava_has_a_chosen_rate_only_if_import_was_given_one():
    output("create s.bsf --layout classic -n 10k -p 1%")
    output("export --to guava s.bsf bytes")
    for name, options in [("neither", ""), ("capacity", "-n 10k"), ("rate", "-p 1%")]:
        output(f"import --from guava --funnel utf8 {options} bytes {name}")
    assert output("dedup -s rate", b"a\n") == b"a\n"
    for name in ["neither", "capacity"]:
        assert output(f"dedup -s {name} {advice(f'dedup -s {name}')}", b"a\n") == b"a\n"


def test_a_set_that_a_server_made_with_its_own_rate(server):
    unchosen = ["BF.ADD {} x", "BF.MADD {} x", "BF.INSERT {} CAPACITY 5000 ITEMS x", "CF.ADD {} x"]
    for number, command in enumerate(unchosen):
        server(command.format(f"key{number}"))
        address = server.address(f"key{number}")
        assert advice(f"dedup -s {address}") == "-p 1%"
        run(f"dedup -s {address} -p 0.1%", status=2)
        assert output(f"dedup -s {address} -p 2%", b"x\ny\n") == b"y\n"
    server("BF.RESERVE reserved 0.01 1000")
    server("BF.INSERT inserted ERROR 0.02 ITEMS x")
    for key in ["reserved", "inserted"]:
        assert output(f"dedup -s {server.address(key)}", b"y\n") == b"y\n"


def test_the_advice_holds_for_shards(server):
    making = f"create {server.address('f')} -n 100k -m 100kB --shards 8"
    output(f"{making} {advice(making)}")
    assert output(f"dedup -s {server.address('f')}", b"a\n") == b"a\n"


@pytest.mark.parametrize(
    ("options", "is_chosen"),
    [
        ("CAPACITY 100000 MAX_BYTES 100000", False),
        ("CAPACITY 100 ERROR_RATE 0.01 GROWTH 2", False),
        ("STRUCTURE classic BITS 64000 HASHES 5", False),
        ("STRUCTURE classic BITS 64000 HASHES 5 CAPACITY 9000", False),
        ("STRUCTURE classic CAPACITY 100", False),
        ("STRUCTURE classic CAPACITY 9000 ERROR_RATE 0.03", True),
        ("CAPACITY 100000 MAX_BYTES 200000 ERROR_RATE 0.01", True),
        ("CAPACITY 1000 ERROR_RATE 0.01 GROWTH 2", True),
    ],
)
def test_a_set_that_an_earlier_release_made(server, options, is_chosen):
    assert server(f"BITSIFT.REPLAY old 3 RESERVE {options}") == "+OK"
    output(f"copy {server.address('old')} old.bsf")
    for name in [server.address("old"), "old.bsf"]:
        accepting = "" if is_chosen else advice(f"dedup -s {name}")
        assert output(f"dedup -s {name} {accepting}", b"a\n") == b"a\n"
