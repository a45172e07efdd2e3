"""Runs that do what was asked, and say that it may not be what was meant."""

import pytest
from support import lines, output, run, write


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
