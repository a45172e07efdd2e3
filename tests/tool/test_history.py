"""A set remembers what its keys were made from."""

import pytest
from support import info, output, read, refused, run, write

JSON = b'{"id": 1, "text": "a"}\n{"id": 2, "text": "b"}\n'
TABLE = b"id,a,b\n1,x,y\n2,y,z\n"


@pytest.mark.parametrize(
    ("name", "given", "fields", "repeat"),
    [
        ("t.jsonl", JSON, "text", b'{"id": 3, "text": "a"}\n'),
        ("t.csv", TABLE, "a,b", b"id,a,b\n3,x,y\n"),
        ("t.csv", TABLE, "2", b"id,a,b\n3,x,w\n"),
    ],
)
def test_a_later_run_uses_the_states_fields(name, given, fields, repeat):
    header = b"id,a,b\n" * (name == "t.csv")
    assert output(f"dedup -f {fields} -s s.bsf {write(name, given)}") == given
    assert output(f"dedup -s s.bsf {write(name, repeat)}") == header
    assert output("dedup -s s.bsf", repeat) == header
    assert output(f"check s.bsf {name}") == repeat
    assert info("s.bsf")["count"] == 2


def test_a_state_in_a_server_remembers_them_too(server):
    assert output(f"dedup -f text -s {server.address('s')}", JSON) == JSON
    assert output(f"dedup -s {server.address('s')}", JSON) == b""
    output(f"copy {server.address('s')} s.bsf")
    assert output("dedup -s s.bsf", JSON) == b""


@pytest.mark.parametrize("fields", ["b,a", "3,2", "A,B"])
def test_the_same_fields_in_another_order_are_the_same_key(fields):
    output("dedup -f a,b -s s.bsf", TABLE)
    assert output(f"dedup -f {fields} -s s.bsf", TABLE) == b"id,a,b\n"


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("-f a t.csv", "-f b t.csv"),
        ("-f a t.csv", "-f a,b t.csv"),
        ("t.csv", "-f a t.csv"),
        ("-f text t.jsonl", "-f id t.jsonl"),
        ("t.jsonl", "-f text t.jsonl"),
        ("-f a t.csv", "t.jsonl"),
        ("-f text t.jsonl", "t.csv"),
    ],
)
def test_other_fields_are_refused_and_change_nothing(first, second):
    write("t.csv", TABLE)
    write("t.jsonl", JSON)
    output(f"dedup -s s.bsf {first}")
    before = read("s.bsf")
    assert refused(f"dedup -s s.bsf {second}", "the set's keys were made") == b""
    assert read("s.bsf") == before


def test_the_same_thing_may_go_by_another_name_or_come_bare():
    output("dedup -f text -s s.bsf", JSON)
    assert output("dedup -f body -s s.bsf", b"n,body\n1,a\n2,c\n") == b"n,body\n2,c\n"
    assert output("dedup -s s.bsf", b"text\na\nc\nd, e\n") == b"text\nd, e\n"
    assert output("check -c -f id s.bsf", JSON, status=1) == b"0\n"


def test_a_table_and_its_lines_through_a_pipe_have_the_same_keys():
    write("t.csv", TABLE)
    output("dedup -s from-table.bsf t.csv")
    assert output("dedup -s from-table.bsf", TABLE) == b"id,a,b\n"
    output("dedup -s from-lines.bsf", TABLE)
    assert output("dedup -s from-lines.bsf t.csv") == b"id,a,b\n"
    assert output("dedup -s from-lines.bsf", TABLE) == b""


@pytest.mark.parametrize("fields", ["", "-f a"])
def test_a_numbered_column_is_followed_when_it_moves(fields):
    output("dedup -s s.bsf -f 2", TABLE)
    moved = b"a,b,id\nx,y,3\nw,z,4\nv,z,5\n"
    assert output(f"dedup -s s.bsf {fields}", moved) == b"a,b,id\nw,z,4\nv,z,5\n"


def test_whole_rows_in_another_order_are_refused_with_advice_that_works():
    output(f"dedup -s s.bsf {write('t.csv', TABLE)}")
    write("t.csv", b"b,a,id\ny,x,1\nz,w,4\n")
    assert b"another order" in run("dedup -s s.bsf t.csv", status=2).stderr
    assert output("dedup -s s.bsf -f id,a,b t.csv") == b"b,a,id\nz,w,4\n"


def test_a_piped_table_that_lacks_the_fields_is_not_taken_for_keys():
    output("create s.bsf -f email", b"name,email\nAnn,a@x.example\n")
    refusal = run("check -v s.bsf", b"name,mail\nAnn,a@x.example\n", status=2)
    assert b"-f 'email', which this table lacks" in refusal.stderr
    assert output("check -v s.bsf", b"Doe, Jane\na@x.example\n") == b"Doe, Jane\n"


def check_rebuild_keeps_the_fields(name):
    output(f"create {name} -f a {write('t.csv', TABLE)}")
    write("t.csv", b"id,a,b\n1,v,w\n")
    output(f"create --force {name} t.csv")
    assert output(f"check {name}", b"v\nw\nx\n") == b"v\n"
    for fields in ["-f b", ""]:
        output(f"create --force {name} {fields} t.csv")
        assert output(f"check {name}", b"v\nw\nx\n") == b"w\n"


def test_a_rebuild_keeps_the_fields_unless_it_gives_others():
    check_rebuild_keeps_the_fields("s.bsf")


def test_a_rebuild_in_a_server_keeps_them_too(server):
    check_rebuild_keeps_the_fields(server.address("s"))
