import json
import os
import re

import pytest
from support import output, refused


def plan(options):
    return json.loads(output(f"plan --json {options}"))


def test_plan_gives_the_third_of_any_two():
    billion = plan("-n 1B -p 1%")
    assert billion["structure"] == "blocked" and billion["keys"] == "text"
    assert billion["capacity"] == 10**9 and billion["error_rate"] == 0.01
    assert 1.2e9 < billion["bytes"] <= 1.25e9
    assert plan("-n 1B -m 1.25GB")["error_rate"] < 0.01
    assert plan("-p 1% -m 1.25GB")["capacity"] > 10**9
    assert plan("-n 1M")["error_rate"] == 1e-9
    assert 60e9 < plan("-n 1e10 -p 1e-10")["bytes"] < 66e9
    assert b"1.25 GB" in output("plan -n 1B -p 1%")


@pytest.mark.parametrize("text", ["2500000", "2,500,000", "2_500_000", "2.5e6", "2.5M", "2500k"])
def test_ways_to_type_a_count(text):
    assert plan(f"-n {text}")["capacity"] == 2_500_000


def test_ways_to_type_sizes_rates_and_seeds():
    for text, size in [("1.25GB", 1_250_000_000), ("512MiB", 512 << 20), ("'2 mb'", 2_000_000)]:
        assert plan(f"-n 10 -m {text}")["max_bytes"] == size
    for text, rate in [("0.1%", 0.001), (".07", 0.07), ("7%", 0.07), ("1E-24", 1e-24)]:
        assert plan(f"-n 10 -p {text}")["error_rate"] == rate
    assert plan("-n 1 --seed 18446744073709551615")["seed"] == 2**64 - 1
    assert plan("-n 1 --seed random")["seed"] != plan("-n 1 --seed random")["seed"]


BAD_VALUES = {
    "-p": ["0", "1", "2", "-0.1", "nan", "inf", "100%", "0,01", "1e-30", "''", "0x1p-3"],
    "-n": ["0", "-1", "18446744073709551616", "1e18", "1.5", "10.000", "1,5M", "12,34", "1X"],
    "-m": ["0", "lots", "1,5GB", "-1"],
    "-j": ["0", "1000"],
    "-f": ["0", "''", "a,,b", "x" * 256, ",".join(["a"] * 33)],
    "--keys": ["urls"],
    "--seed": ["x"],
    "--checkpoint": ["soon"],
}


@pytest.mark.parametrize("option", BAD_VALUES)
def test_a_bad_value_names_its_option_and_creates_nothing(option):
    for value in BAD_VALUES[option]:
        refused(f"dedup -s s.bsf {option} {value}", option)
    assert os.listdir() == []


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("", "Usage"),
        ("dedupe", "unknown command 'dedupe'"),
        ("dedup --wat", "unknown option '--wat'"),
        ("dedup -vY", "unknown option '-Y'"),
        ("dedup --capa 5", "unknown option '--capa'"),
        ("dedup -n", "-n needs a value"),
        ("dedup -n 1 -n 2", "twice"),
        ("dedup --explain", "does not apply to dedup"),
        ("dedup --format jsonl -d ,", "--delimiter"),
        ("dedup --format lines -f 1", "--field"),
        ("dedup -f 1 -d ab", "one ASCII character"),
        ("dedup --sort", "--sort needs --bitmap"),
        ("dedup --no-grow", "--no-grow needs a size: give -n or -m"),
        ("dedup --layout classic", "--layout classic needs a size: give -n or -m"),
        ("dedup --bits 64 --hashes 1", "--layout classic"),
        ("dedup --bitmap -p 1%", "--bitmap cannot"),
        ("dedup --bitmap --keys url", "only integers"),
        ("dedup -n 1B -p 1% -m 64MB", "need about 1.25 GB"),
        ("dedup -n 1B -m 64MB", "more than --memory"),
        ("dedup -m 1", "too little even for one key"),
        ("plan -n 1e14", "asks for more than the limit"),
        ("dedup -p 1e-9 -n 1e13", "not enough memory"),
        ("plan", "needs -n"),
        ("plan -p 1%", "needs -n"),
        ("plan -n 1 extra", "unexpected argument 'extra'"),
        ("info", "missing argument"),
        ("info a b", "unexpected argument 'b'"),
        ("check a b -k c", "unexpected argument 'b'"),
        ("check a -v --answers", "cannot be used"),
    ],
)
def test_mistakes(arguments, words):
    assert refused(arguments, words) == b""


def test_every_command_has_help_with_an_example():
    names = re.findall(r"^  (\w+) +[A-Z]", output("--help").decode(), re.MULTILINE)
    assert len(names) >= 12
    for name in names:
        text = output(f"{name} --help").decode()
        assert f"bitsift {name} " in text.split("Example")[1]
        assert output(f"help {name}").decode() == text
    assert re.fullmatch(rb"bitsift [\d.]+ \(\w+ kernel\)\n", output("--version"))


@pytest.mark.parametrize("name", ["add", "check"])
def test_options_for_making_a_set_are_checked_but_not_listed_where_none_is_made(name):
    text = output(f"{name} --help").decode()
    assert "--capacity" not in text and "agree with the saved set" in text
    assert "--capacity" in output("create --help").decode()
    output("create s.bsf -n 1000 -", b"a\n")
    output(f"{name} s.bsf -n 1000 -k a")
    refused(f"{name} s.bsf -n 2000 -k a", "--capacity (-n) contradicts the saved set")
