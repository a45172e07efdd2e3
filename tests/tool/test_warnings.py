"""Runs that do what was asked, and say that it may not be what was meant."""

import pytest
from support import info, lines, output, refused, run, write


def warning_of(arguments, data=b""):
    said = run(arguments, data).stderr.decode()
    assert said.count("\n") == 1, said
    return said


def test_text_keys_that_are_read_as_integers():
    assert run("dedup --bitmap --keys text", b"01\n1\n").stdout == b"01\n"
    output("create --layout classic -n 1k -p 1% --keys int g.bsf")
    output("export --to guava g.bsf guava")
    for arguments in [
        "dedup --bitmap",
        "create a.bsf --bitmap",
        "create b.bsf --layout classic -n 1k -p 1% --funnel int",
        "import --from guava --funnel long guava c.bsf",
    ]:
        assert "01 and 1 are one key" in warning_of(f"{arguments} --keys text")
    refused("dedup -s new.bsf --bitmap --keys text", "only integers")
    output("dedup --bitmap --keys int")


ROARING = "3a300000 01000000 0000 0000 10000000 0700"  # {7}
ROARING_RUNS = "3b30 0000 01 0000 6300 0100 0a00 6300"  # {10, ..., 109}


@pytest.mark.parametrize("bitmap", [ROARING, ROARING_RUNS], ids=["plain", "runs"])
@pytest.mark.parametrize("start", ["", "0100000000000000 05000000", "00 00000001 00000005"])
def test_a_roaring_file_is_not_taken_for_a_bitset_in_silence(start, bitmap):
    data = bytes.fromhex(start + bitmap)
    assert "Roaring" in warning_of(f"import --from bitset {write('in', data)} a.bsf")
    assert "Roaring" in warning_of("import --from bitset - b.bsf", data)
    assert info("b.bsf")["count"] == int.from_bytes(data, "little").bit_count()
    output("import --from bitset - c.bsf", b"\xff" * 8 + data)


@pytest.mark.parametrize("note", ["", " # a note"])
@pytest.mark.parametrize(
    "verb", ["add s.bsf", "allow s.bsf", "dedup -s s.bsf", "dedup", "create new.bsf"]
)
def test_each_kind_of_doubtful_domain_is_named_once(verb, note):
    output("create s.bsf --keys domain")
    plain = [f"host{number}.example" for number in range(20_000)]
    doubtful = ["al@a.example", "bo@b.example", *plain, f"10.1{note}", "10.2", "cy@c.example"]
    write("list", lines([*plain, "203.0.113.7", *doubtful]))
    first, second = run(f"{verb} --keys domain list").stderr.decode().splitlines()
    assert "'al@a.example' stands for its whole domain" in first
    assert f"'10.1{note}' matches only itself" in second
    output("allow s.bsf --remove list")


def test_a_rebuild_that_forgets_the_key_kind():
    output("create s.bsf --keys domain -", b"spam.example\n")
    assert "of domain keys" in warning_of("create --force s.bsf -", b"spam.example\n")
    output("create --force s.bsf --keys url")
    output("create --force s.bsf --keys text")
    output("create --force s.bsf")
