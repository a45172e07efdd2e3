"""--output, --dropped and --stats as JSON."""

import json
import os
import signal
import stat
import subprocess
from pathlib import Path

import pytest
from support import (
    PACKERS,
    TOOL,
    lines,
    output,
    pack,
    read,
    refused,
    run,
    started,
    wait_until,
    write,
)

NUMBERS = [number * number % 50_021 for number in range(120_000)]
FIRSTS = list(dict.fromkeys(NUMBERS))


def names():
    return sorted(os.listdir())


def repeats(values):
    seen = set()
    return [value for value in values if value in seen or seen.add(value)]


@pytest.mark.parametrize(
    "options", ["", "-j 1", "--exact", "--exact -m 1MB", "-p 1e-12", "--bitmap", "-s s.bsf"]
)
def test_in_place_with_the_dropped_lines_beside_it(options):
    write("list", lines(NUMBERS))
    assert output(f"dedup {options} list -o list --dropped rest") == b""
    assert read("list") == lines(FIRSTS)
    assert read("rest") == lines(repeats(NUMBERS))
    assert not [name for name in names() if name.startswith(".")]


@pytest.mark.parametrize(("program", "suffix"), PACKERS.items())
def test_the_name_picks_the_compression_and_in_place_it_stays(program, suffix):
    run(f"dedup -o out{suffix} --dropped rest{suffix}", b"a\nb\na\n")
    assert pack(program, read(f"out{suffix}"), "-d") == b"a\nb\n"
    assert pack(program, read(f"rest{suffix}"), "-d") == b"a\n"
    write("packed", pack(program, b"a\na\n"))
    run("dedup packed -o packed")
    assert pack(program, read("packed"), "-d") == b"a\n"


def test_a_second_run_in_place_with_a_state_does_not_empty_the_list():
    write("a.csv", b"id,email\n1,x\n2,x\n3,\n")
    write("b.csv", b"id,email\n4,y\n")
    run("dedup -f email -s s.bsf a.csv -o a.csv")
    for more in ["", "b.csv"]:
        refused(f"dedup -f email -s s.bsf {more} a.csv -o a.csv", "left as it is")
        assert read("a.csv") == b"id,email\n1,x\n3,\n"
    assert output("dedup -s s.bsf b.csv") == read("b.csv")


@pytest.mark.parametrize("place", ["--output-dir", "-o", "--dropped", "--seen", ""])
def test_a_url_is_not_taken_for_a_folder_with_a_colon(place):
    refused(f"dedup {write('a', lines('a'))} {place} s3://bucket/out", "s3://... is a URL")
    assert os.listdir() == ["a"]


def test_an_empty_input_gives_empty_files():
    write("out", b"old\n")
    run(f"dedup {write('empty', b'')} -o out --dropped rest")
    assert read("out") == read("rest") == b""


@pytest.mark.parametrize("command", ["dedup", "check -v s.bsf"])
def test_a_forgotten_input_does_not_empty_the_output(command):
    run("create s.bsf -", b"a\n")
    write("list", b"old\n")
    refused(f"{command} -o list --dropped rest", "standard input is empty", data=b"")
    assert read("list") == b"old\n" and names() == ["list", "s.bsf"]
    run(f"{command} -o list --force", b"", status=int(command != "dedup"))
    assert read("list") == b""


@pytest.mark.parametrize("options", ["-f id", "-f id --bitmap --sort --header"])
def test_a_second_run_with_a_state_does_not_empty_the_output_of_the_first(options):
    write("a.csv", b"id,email\n1,x\n1,y\n")
    arguments = f"dedup {options} -s s.bsf a.csv -o out --dropped rest"
    run(arguments)
    first = read("out"), read("rest")
    refused(arguments, "no line is new to the state", "--force")
    assert (read("out"), read("rest")) == first
    run(arguments + " --force")
    assert b"1" not in read("out")
    run(arguments)
    write("a.csv", b"id,email\n2,z\n")
    write("out", b"a longer file\n" * 3)
    run(arguments)
    assert b"2" in read("out")


def test_a_second_run_in_place_does_not_replace_the_dropped_lines():
    write("list", b"a\na\n")
    run("dedup list -o list --dropped rest")
    refused("dedup list -o list --dropped rest", "rest: already exists", "--force")
    assert (read("list"), read("rest")) == (b"a\n", b"a\n")
    run("dedup list -o list --dropped rest --force")
    assert (read("list"), read("rest")) == (b"a\n", b"")


def test_both_files_keep_the_byte_order_mark_of_their_header():
    head = b"\xef\xbb\xbfid,email\r\n"
    write("a.csv", head + b"1,x\r\n2,x\r\n")
    run("dedup -f email a.csv -o out --dropped rest")
    assert (read("out"), read("rest")) == (head + b"1,x\r\n", head + b"2,x\r\n")


def test_a_failure_leaves_the_old_file_and_no_state():
    write("list", b"1\n1\nx\n")
    refused("dedup --keys int -s s.bsf list -o list --dropped rest", "line 3")
    assert names() == ["list"] and read("list") == b"1\n1\nx\n"


def test_a_full_filter_writes_and_saves_nothing():
    run("create -n 100 --no-grow s.bsf")
    before = read("s.bsf")
    refused("dedup -s s.bsf -o out", "full", data=lines(range(5000)), status=3)
    assert names() == ["s.bsf"] and read("s.bsf") == before


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_run_writes_nothing_and_its_keys_stay_new(number):
    run("dedup -s s.bsf", b"old\n")
    write("out", b"before\n")
    with started("dedup -s s.bsf -o out") as process:
        process.stdin.write(b"old\nnew\n")
        draft = Path(".out.bitsift-tmp")
        wait_until(lambda: draft.exists() and draft.read_bytes() == b"new\n")
        refused("dedup -o out", "another process is writing it", data=b"x\n")
        process.send_signal(number)
        assert process.wait() == -number
    assert read("out") == b"before\n" and draft.exists() == (number == signal.SIGKILL)
    run("dedup -s s.bsf -o out", b"old\nnew\n")
    assert read("out") == b"new\n" and names() == ["out", "s.bsf"]


def test_an_input_that_grows_meanwhile_is_not_replaced():
    write("list", b"a\na\n")
    with started("dedup list - -o list") as process:
        draft = Path(".list.bitsift-tmp")
        wait_until(lambda: draft.exists() and draft.read_bytes() == b"a\n")
        with open("list", "ab") as file:
            file.write(b"late\n")
        process.stdin.close()
        assert process.wait() == 2 and b"changed during the run" in process.stderr.read()
    assert read("list") == b"a\na\nlate\n" and names() == ["list"]


def test_permissions_stay_and_a_private_input_gives_a_private_output():
    def mode(name):
        return stat.S_IMODE(os.stat(name).st_mode)

    os.chmod(write("private", b"a\n"), 0o600)
    os.chmod(write("old", b""), 0o640)
    run("dedup private -o old --dropped rest", umask=0o022)
    run("dedup -o new", b"a\n", umask=0o022)
    assert (mode("old"), mode("rest"), mode("new")) == (0o640, 0o600, 0o644)


def test_links_and_devices_are_written_through():
    write("real", b"a\na\n")
    os.symlink("real", "link")
    os.symlink("made", "dangling")
    run("dedup link -o link --dropped dangling")
    assert os.path.islink("link") and os.path.islink("dangling")
    assert read("real") == read("made") == b"a\n"
    assert output("dedup -o /dev/null --dropped -", b"a\nb\na\n") == b"a\n"
    assert output("dedup -o /dev/stdout", b"a\na\n") == output("dedup -o -", b"a\na\n") == b"a\n"
    assert run("dedup --dropped /dev/stderr", b"a\nb\na\n").stderr == b"a\n"
    assert stat.S_ISCHR(os.stat("/dev/null").st_mode)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("dedup list -o out --dropped out", "both --dropped and the output"),
        ("dedup list -o out --dropped ./out", "both --dropped and the output"),
        ("dedup list --dropped -", "both --dropped and the output"),
        ("dedup list -o out --dropped list", "both an input and --dropped"),
        ("dedup list -s s.bsf -o s.bsf", "both the set and an output"),
        ("dedup list -s new.bsf --dropped new.bsf", "both the set and an output"),
        ("check s.bsf list -o s.bsf", "both the set and an output"),
        ("dedup list -o missing/out", "missing/out: No such file"),
        ("dedup list -o .", "--output-dir"),
        ("-o out dedup list", "options come after the command"),
        ("dedup list -o ''", "needs the name of a file"),
        ("dedup list -o out --output-dir d", "cannot be used with"),
        ("dedup list -s s.bsf -o out --checkpoint 1", "cannot be used with"),
        ("dedup list -s redis://localhost:1/k -o out", "state in a file"),
        ("dedup list --json", "--json needs --stats"),
    ],
)
def test_what_would_lose_data_is_refused(arguments, cause):
    write("list", b"a\na\n")
    run("create s.bsf list")
    before = {name: read(name) for name in names()}
    refused(arguments, cause)
    assert {name: read(name) for name in names()} == before


def test_both_files_get_the_header_once_and_a_keyless_row_is_kept():
    write("a.csv", b"id,email\n1,x\n2,x\n3,\n")
    write("b.csv", b"id,email\n4,x\n5,y\n")
    assert run("dedup -f email a.csv b.csv --dropped rest").stdout == b"id,email\n1,x\n3,\n5,y\n"
    assert read("rest") == b"id,email\n2,x\n4,x\n"
    run("dedup -f email a.csv b.csv --output-dir out --dropped again")
    assert read("again") == read("rest") and read("out/b.csv") == b"id,email\n5,y\n"
    assert run("dedup -v -f email a.csv b.csv --dropped rest").stdout == read("again")
    assert read("rest") == b"id,email\n1,x\n3,\n5,y\n"


def test_a_finished_run_that_is_repeated_keeps_its_dropped_file():
    write("a", b"1\n1\n")
    for _ in range(2):
        run("dedup a -s s.bsf --output-dir out --dropped rest")
        assert read("rest") == b"1\n"


def test_a_run_that_is_resumed_has_all_its_dropped_lines():
    write("a", b"1\n1\n")
    write("b", b"2\n" * 100_000 + b"x\n")
    arguments = "dedup --keys int a b -s s.bsf --output-dir out --dropped rest"
    refused(arguments, "line 100001")
    assert read("out/a") == b"1\n" and not os.path.exists("rest")
    write("b", b"2\n2\n")
    run(arguments)
    assert read("rest") == b"1\n2\n"


def test_sorting_and_checking_have_both_outputs_too():
    run("dedup --bitmap --sort -o out --dropped rest", b"3\n1\n3\n")
    assert (read("out"), read("rest")) == (b"1\n3\n", b"3\n")
    run("create s.bsf out")
    write("list", b"1\n2\n3\n")
    run("check s.bsf list -o list --dropped rest --force")
    assert (read("list"), read("rest")) == (b"1\n3\n", b"2\n")
    run("check s.bsf rest -o none", status=1)
    assert read("none") == b""


def test_a_line_with_several_names_is_one_record():
    run("create --keys domain s.bsf -", b"b.example\n")
    hosts = b"0.0.0.0 a.example b.example\n"
    assert output("check -c s.bsf", hosts) == b"1\n"
    run("check -qv s.bsf", hosts, status=1)
    run("check -qv s.bsf", hosts * 20_000 + b"c.example\n")


def test_stats_as_json_count_each_file():
    odd = os.fsdecode(b'caf\xc3\xa9 "\\\n\xff')
    write("a", b"1\n2\n1\n")
    write(odd, b"2\n3\n")
    done = subprocess.run(
        [TOOL, "dedup", "--stats", "--json", "a", odd, "--output-dir", "out"], capture_output=True
    )
    stats = json.loads(done.stderr)
    assert stats.pop("seconds") >= 0
    assert stats == {
        "records": 5,
        "kept": 3,
        "dropped": 2,
        "files": [
            {"input": "a", "output": "out/a", "records": 3, "kept": 2, "dropped": 1},
            {"input": odd, "output": f"out/{odd}", "records": 2, "kept": 1, "dropped": 1},
        ],
    }
    run("create s.bsf a")
    stats = json.loads(run("check -v s.bsf --stats --json", b"1\n7\n8\n").stderr)
    assert stats["files"] == [{"input": "-", "records": 3, "kept": 2, "dropped": 1}]
    assert run("dedup --stats", b"a\n").stderr.startswith(b"bitsift: 1 line, 1 new")
