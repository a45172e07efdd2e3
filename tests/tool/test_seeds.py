"""The seed that a filter takes by itself at a tight rate."""

import json

import pytest
from support import info, lines, output, refused, write


def test_an_automatic_seed_is_shown_as_one_and_counts_as_none():
    assert b"(automatic)" in output("plan -n 1k -p 1e-12")
    assert not json.loads(output("plan -n 1k --json"))["seed_automatic"]
    output("create s.bsf -p 1e-12 --seed 0")
    assert b"(automatic)" in output("info s.bsf") and info("s.bsf")["seed_automatic"]
    output("add s.bsf --seed 0 -k a")
    refused("add s.bsf --seed random -k a", "contradicts", "automatic")
    output("dedup -s own.bsf -p 1e-12 --seed random")
    refused("dedup -s own.bsf --seed 0", "contradicts")


@pytest.mark.parametrize("options", ["-j 1", "-j 4", "--limit 1M"])
def test_a_filter_with_stages_of_both_seeds_takes_keys(options):
    output("create plain.bsf -", lines(range(1000)))
    output("create tight.bsf -p 1e-12 -", lines(range(1000, 2000)))
    assert info("tight.bsf")["seed"] != info("plain.bsf")["seed"]
    output("merge s.bsf plain.bsf tight.bsf")
    output("add s.bsf", lines(range(2000, 3000)))
    write("list", lines(range(200_000)))
    assert output(f"dedup -s s.bsf {options} list list") == lines(range(3000, 200_000))
    assert output("check -c s.bsf list") == b"200000\n"
