"""dedup --seen."""

import json
import os

import pytest
from support import append_to, lines, output, pack, read, refused, run, write


@pytest.mark.parametrize(
    "options", ["", "-j 1", "--exact", "--exact -m 1MB", "-p 1e-12", "--bitmap", "-s s.bsf"]
)
def test_it_gives_the_lines_that_the_seen_lists_lack(options):
    write("threes", lines(range(0, 300_000, 3)))
    write("fives.gz", pack("gzip", lines(range(0, 300_000, 5)), "-1"))
    write("list", lines([*range(200_000)] * 2))
    expected = lines(number for number in range(200_000) if number % 3 and number % 5)
    assert output(f"dedup {options} --seen threes --seen fives.gz list") == expected


def test_its_lines_count_for_nothing_else():
    write("old", b"5\n1\n5\n")
    new = b"9\n1\n7\n9\n3\n"
    assert output("dedup --seen old --limit 2", new) == b"9\n7\n"
    assert output("dedup --seen old --bitmap --sort", new) == b"3\n7\n9\n"
    assert output("dedup --seen old -v", new) == b"1\n9\n"
    stats = json.loads(run("dedup --seen old --dropped rest --stats --json", new).stderr)
    assert (stats["records"], stats["kept"], len(stats["files"])) == (5, 3, 1)
    assert read("rest") == b"1\n9\n"


def test_it_may_be_a_pipe_or_a_folder():
    os.mkdir("old")
    write("old/a", b"1\n")
    write("list", b"1\n2\n3\n")
    assert output("dedup --seen old --seen - list", b"3\n") == b"2\n"
    refused("dedup --seen -", "standard input cannot be both", data=b"")
    refused("dedup --seen missing list", "missing: No such file")
    refused("dedup --keys int --seen - list", "standard input: line 2", data=b"1\nx\n")


@pytest.mark.parametrize("before", [b"", b"a\nb\n", b"a\nb", b"\xef\xbb\xbfa\r\nb\r\n"])
def test_it_appends_only_the_new_lines_to_a_list(before):
    write("list", before)
    for _ in range(2):
        append_to("list", "dedup --seen list", b"a\nb\nc\nc\n")
        assert read("list").decode("utf-8-sig").splitlines() == ["a", "b", "c"]


def test_a_table_that_is_appended_to_keeps_one_header():
    write("all.csv", b"id,email\n1,x\n")
    write("new.csv", b"id,email\n2,x\n3,y\n")
    assert output("dedup -f email --seen all.csv new.csv") == b"id,email\n3,y\n"
    append_to("all.csv", "dedup -f email --seen all.csv new.csv")
    assert read("all.csv") == b"id,email\n1,x\n3,y\n"


def test_a_seen_table_may_have_other_columns():
    write("old.csv", b"email;when\nx;today\n")
    write("new.csv", b"id,email\n2,x\n3,y\n")
    assert output("dedup -f email --seen old.csv new.csv") == b"id,email\n3,y\n"


@pytest.mark.parametrize("options", ["", "--exact", "--keys url", "-s s.bsf"])
@pytest.mark.parametrize(
    ("name", "done"),
    [
        ("done", b"http://a.example/\nhttp://c.example/?x=1,2\nhttp://d.example/\n"),
        ("done.txt", b"\xef\xbb\xbfhttp://a.example/\r\n"),
        ("done.csv", b'"http://a.example/"\n"http://c.example/"\n'),
        ("done.csv", b"url\nhttp://a.example/\n"),
    ],
)
def test_a_plain_list_gives_the_values_of_the_field(options, name, done):
    write(name, done)
    write("new.csv", b"id,url\n1,http://a.example/\n2,http://b.example/\n")
    kept = output(f"dedup {options} -f url --seen {name} new.csv")
    assert kept == b"id,url\n2,http://b.example/\n"


@pytest.mark.parametrize("name", ["done", "done.csv"])
def test_a_plain_list_may_have_a_heading_and_is_no_numbered_column(name):
    write(name, b"ID\n1\n")
    write("new.csv", b"x,n\na,1\nb,2\n")
    assert output(f"dedup -f n --keys int --header --seen {name} new.csv") == b"x,n\nb,2\n"
    refused(f"dedup -f 2 --seen {name} new.csv", name)


def test_a_plain_list_is_known_beside_json_and_a_state_keeps_the_field():
    write("done", b"1\n")
    assert output("dedup -f a.b --seen done -s s.bsf", b'{"a":{"b":1}}\n{"a":{"b":2}}\n') == (
        b'{"a":{"b":2}}\n'
    )
    assert output("dedup -s s.bsf", b'{"a":{"b":2},"c":0}\n{"a":{"b":3}}\n') == b'{"a":{"b":3}}\n'


@pytest.mark.parametrize("done", [b"id,link\n1,x\n", b"id url\n1 x\n", b"id|link\n1|x\n", b'"x"\n'])
def test_what_may_be_a_table_without_the_field_is_refused(done):
    write("done", done)
    refused("dedup -f url --seen done", "done", "check -v", data=b'{"url":"x"}\n')


def test_records_are_not_appended_to_a_plain_list():
    write("done", b"x\n")
    append_to("done", "dedup -f url --seen done", b'{"url":"y"}\n', status=2)
    assert read("done") == b"x\n"


def test_what_would_spoil_the_list_is_refused():
    packed = pack("gzip", b"a\n")
    write("list.gz", packed)
    write("list", b"a\n")
    assert b"is compressed" in append_to("list.gz", "dedup --seen list.gz", b"b\n", status=2).stderr
    refused("dedup --seen list -o list", "append with >>", data=b"b\n")
    refused("dedup --seen list --dropped list", "both --seen and an output", data=b"b\n")
    assert (read("list.gz"), read("list")) == (packed, b"a\n")
    assert b"emptied" in append_to("list", "dedup --seen list", b"b\n", "wb", status=2).stderr


def test_earlier_outputs_can_be_seen_by_a_run_into_their_folder():
    write("a", b"1\n2\n")
    write("b", b"2\n3\n")
    write("c", b"1\n3\n4\n")
    run("dedup a --output-dir out")
    run("dedup --seen out b c --output-dir out -s s.bsf")
    assert (read("out/b"), read("out/c")) == (b"3\n", b"4\n")
    refused("dedup --seen out a --output-dir out --force", "both an input and an output")
    assert output("dedup -s s.bsf", b"1\n5\n") == b"5\n"


def test_a_state_in_a_server_takes_the_seen_keys_too(one_server):
    state = f"redis://127.0.0.1:{one_server.port}/seen"
    write("old", b"a\n")
    assert output(f"dedup --seen old -s {state}", b"a\nb\n") == b"b\n"
    assert output(f"dedup -s {state}", b"a\nb\nc\n") == b"c\n"
