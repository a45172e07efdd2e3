"""Rules that turn others off, and the notice of a rule that covers a whole top-level domain."""

import pytest
from support import info, lines, output, run, write

NAMES = [f"{label}.example" for label in ["a", "b", "c", "d", "ok.d", "e"]]
RULES = [
    "||a.example^",
    "||b.example^",
    "0.0.0.0 b.example",
    "||c.example^$important",
    "||d.example^",
    "@@||ok.d.example^",
    "||e.example^$important",
]
CANCELLING = [
    "||A.example^$badfilter",
    "||b.example^$badfilter",
    "||c.example^$badfilter",
    "@@||ok.d.example^$badfilter",
    "||e.example^$badfilter,important",
]


@pytest.mark.parametrize("lists", ["rules off", "off rules", "both"])
def test_badfilter_cancels_its_own_rule_wherever_it_stands(lists):
    write("rules", lines(RULES))
    write("off", lines(CANCELLING))
    write("both", lines(RULES + CANCELLING))
    output(f"create s.bsf --keys domain --layout table {lists}")
    assert output("check s.bsf", lines(NAMES)) == lines(NAMES[1:5])
    output(f"allow s.bsf {lists}")
    assert output("allow s.bsf --list") == lines(NAMES[1:4])
    output(f"remove s.bsf {lists}")
    assert info("s.bsf")["count"] == 0


def test_a_set_is_rebuilt_from_rules_that_wait_for_the_lists_end():
    for name in NAMES[:2]:
        output("create --force s.bsf --keys domain -", lines([f"||{name}^"]))
        assert output("check s.bsf", lines(NAMES)) == lines([name])


def test_a_filter_that_is_too_small_for_the_rules_says_so():
    rules = lines(f"||n{n}.example^" for n in range(5000))
    said = run("create s.bsf --keys domain -n 100 --no-grow -", rules, status=3).stderr
    assert b"the lists' rules: the filter is full" in said


def test_a_zone_that_unbound_sends_somewhere_is_not_blocked():
    zones = [f'local-zone: "{name}" redirect' for name in NAMES[:3]]
    data = ['local-data: "a.example. A 192.0.2.5"', 'local-data: "b.example. A 0.0.0.0"']
    assert b"left 1 rule out" in run("create s.bsf --keys domain -", lines(zones + data)).stderr
    assert output("check s.bsf", lines(NAMES)) == lines(NAMES[1:3])


@pytest.mark.parametrize(
    ("rule", "key", "words"),
    [
        (".com", "a.com", "'.com' covers a whole top-level domain"),
        ("||com^", "a.com", "'.com' covers a whole top-level domain"),
        ("com REJECT", "a.com", "'.com' covers a whole top-level domain"),
        ("0.0.0.0/0", "192.0.2.7", "'0.0.0.0/0' covers every IP address"),
    ],
)
def test_the_widest_rules_are_taken_with_a_notice(rule, key, words):
    assert words in run("create s.bsf --keys access -", lines([rule])).stderr.decode()
    assert output(f"check s.bsf -k {key}") == lines([key])
