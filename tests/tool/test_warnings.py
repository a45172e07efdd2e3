"""Runs that do what was asked, and say that it may not be what was meant."""

import pytest
from support import lines, output, run, write


def warning_of(arguments, data=b""):
    said = run(arguments, data).stderr.decode()
    assert said.count("\n") == 1, said
    return said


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
