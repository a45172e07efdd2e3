"""A window in the tool. BITSIFT_TIME stands in for the clock, except where the clock is tested."""

import json
import random
import time

import pytest
from support import ask, info, lines, output, read, refused, run, started, wait_until, write

START, DAY = 1798761600, 86400


@pytest.fixture
def at(monkeypatch):
    def set_time(days):
        monkeypatch.setenv("BITSIFT_TIME", str(START + days * DAY))

    set_time(0)
    return set_time


def test_a_line_comes_again_after_the_window_however_often_it_was_repeated(at):
    assert output("dedup --window 7d -s s.bsf", b"a\nb\na\n") == b"a\nb\n"
    at(7)
    assert output("dedup --window 1w -s s.bsf", b"a\nc\n") == b"c\n"
    at(8.75)
    assert output("dedup -s s.bsf", b"a\nb\nc\n") == b"a\nb\n"


def test_with_refresh_a_repeat_restarts_the_age(at):
    output("create s.bsf --window 7d --refresh -", b"a\nb\n")
    for day in (7, 14, 21):
        at(day)
        assert output("dedup --refresh -s s.bsf", b"a\n") == b""
    assert output("dedup -s s.bsf", b"b\n") == b"b\n"


def test_readers_see_keys_expire_and_leave_the_file_alone(at):
    output("create s.bsf --window 4d")
    output("add s.bsf -k a")
    at(3)
    output("add s.bsf -k b")
    before = read("s.bsf")
    at(5)
    assert output("check s.bsf", b"a\nb\n") == b"b\n"
    assert output("check --explain s.bsf -k a", status=1) == b"a\tnone\n"
    expected = {"structure": "window", "count": 1, "window": 4 * DAY, "refresh": False}
    assert expected.items() <= info("s.bsf").items()
    assert b"window:      4d, from when a key was new\n" in output("info s.bsf")
    assert read("s.bsf") == before


def test_a_clock_that_steps_back_is_pointed_out_and_forgets_nothing(at):
    output("create s.bsf --window 1h -", b"a\n")
    at(-30)
    result = run("dedup -s s.bsf", b"a\nb\n")
    assert result.stdout == b"b\n" and b"30d ahead of the clock" in result.stderr
    at(0)
    assert output("dedup -s s.bsf", b"a\nb\n") == b""


def test_the_file_shrinks_after_a_burst(at):
    write("burst", lines(range(500_000)))
    output("create s.bsf --window 1h burst")
    assert info("s.bsf")["stages"] > 1 and len(read("s.bsf")) > 3_000_000
    at(1)
    output("add s.bsf", b"")
    assert info("s.bsf")["stages"] == 1 and len(read("s.bsf")) < 600_000


def test_allow_forgets_a_key_and_its_next_add_gives_it_a_whole_window(at):
    output("create s.bsf --window 4d -", b"a\nb\n")
    refused("remove s.bsf -k a", "'bitsift allow' makes it forget")
    at(3)
    output("allow --quiet s.bsf -k a")
    assert output("dedup -s s.bsf", b"b\na\na\n") == b"a\n"
    at(7)
    assert output("check s.bsf", b"a\nb\n") == b"a\n"


@pytest.mark.parametrize("options", ["", "--refresh", "-n 50"])
def test_a_window_of_keys_agrees_with_an_exact_model(options):
    chooser = random.Random(3)
    keys = [chooser.randrange(chooser.choice((3000, 30_000))) for _ in range(200_000)]
    write("list", lines(f"{key}\t{row}" for row, key in enumerate(keys)))
    printed = output(f"dedup -f 1 --window-keys 2000 {options} list").split()
    new_rows, births, clock = {int(row) for row in printed[1::2]}, {}, 0
    for row, key in enumerate(keys):
        age = clock - births.get(key, -2500)
        assert age > 2000 if row in new_rows else age < 2500
        clock += row in new_rows
        if row in new_rows or options == "--refresh":
            births[key] = clock
    assert len(set(keys)) * 2 < len(new_rows) < len(keys)


def test_running_commands_go_by_the_systems_clock():
    output("create s.bsf --window 1s -", b"a\n")
    with started("dedup --window 1s") as dedup, started("check --answers s.bsf") as check:
        assert ask(dedup, b"a\n") == b"a\n"
        time.sleep(1.3)
        assert ask(dedup, b"a\n") == b"a\n"
        wait_until(lambda: ask(check, b"a\n") == b"0\n")


def test_the_plan_is_within_half_as_much_again_as_a_plain_filter():
    plain, window = (
        json.loads(output(f"plan --json {size} 10M")) for size in ("-n", "--window-keys")
    )
    assert window["capacity"] == 12_500_000 and window["bytes"] <= 1.5 * plain["bytes"]


def test_a_full_filter_stops_the_run():
    printed = refused(
        "dedup --window 1h -n 8 --no-grow", "full at 10 keys", data=lines(range(20)), status=3
    )
    assert printed == lines(range(10))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("dedup --window 1000", "--window-keys counts keys"),
        ("dedup --window 10M", "--window-keys counts keys"),
        ("dedup --window 1.5h", "one whole number"),
        ("dedup --window 0s", "from 1s"),
        ("dedup --window 1h --window-keys 5", "--window-keys"),
        ("dedup --window 1h --layout table", "--layout"),
        ("dedup --window-keys 5 --bitmap", "--bitmap"),
        ("dedup --window 1h --exact", "only a filter can forget"),
        ("dedup --window 1h -p 1e-20", "at least 1e-15"),
        ("dedup --window-keys 1M -p 1e-9 -m 1MB", "1,000,000 keys at a rate of 1e-09 need about"),
        ("dedup --refresh", "--refresh needs --window"),
        ("dedup --refresh --bitmap", "--refresh needs --window"),
        ("dedup -s hour.bsf --window 2h", "which has a window of 1h"),
        ("dedup -s hour.bsf --window-keys 9", "which has a window of 1h"),
        ("dedup -s hour.bsf --refresh", "which has a window without it"),
        ("dedup -s hour.bsf --overfill", "which has a window"),
        ("add plain.bsf --window 1h", "which has no window"),
        ("merge out.bsf hour.bsf again.bsf", "sets with a window do not merge"),
        ("merge out.bsf plain.bsf hour.bsf", "sets with a window do not merge"),
    ],
)
def test_refusals_name_the_cause(arguments, words):
    for options in ("hour.bsf --window 1h", "again.bsf --window 1h", "plain.bsf"):
        output(f"create {options}")
    assert refused(arguments, words, data=b"1\n") == b""


@pytest.mark.parametrize("value", ["tomorrow", "-5", "1798761600000"])
def test_a_wrong_time_is_refused(monkeypatch, value):
    monkeypatch.setenv("BITSIFT_TIME", value)
    refused("dedup --window 1h", "BITSIFT_TIME must be the seconds since 1970")
