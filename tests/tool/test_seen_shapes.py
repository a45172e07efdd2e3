"""A list of --seen whose records have another shape than those of the inputs."""

import pytest
from support import append_to, output, read, refused, write

PEOPLE = b"name,email\nA,a@x.example\nB,b@x.example\n"
ONLY_B = b"name,email\nB,b@x.example\n"
FILES = {
    "plain.txt": b"a@x.example\nb@x.example\n",
    "emails.csv": b"email\na@x.example\nb@x.example\n",
    "people.csv": PEOPLE,
    "people.tsv": PEOPLE.replace(b",", b"\t"),
    "firms.csv": b"firm,email\nAcme,c@x.example\n",
    "wide.csv": b"name,email,age\nC,c@x.example,3\n",
    "people.jsonl": b'{"name":"C","email":"c@x.example"}\n',
}


def write_files():
    for name, content in FILES.items():
        write(name, content)


@pytest.mark.parametrize("options", ["", "--exact", "-s s.bsf"])
@pytest.mark.parametrize(
    "pair",
    [
        ("plain.txt", "people.csv"),
        ("emails.csv", "people.csv"),
        ("wide.csv", "people.csv"),
        ("plain.txt", "people.jsonl"),
        ("people.csv", "people.jsonl"),
    ],
)
def test_whole_records_that_cannot_match_are_refused(pair, options):
    write_files()
    output(f"dedup {options}", b"earlier\n")
    for seen, new in pair, reversed(pair):
        assert refused(f"dedup {options} --seen {seen} {new}", "whole rows would not match") == b""
        assert output(f"dedup --format lines --seen {seen} {new}") == read(new)
    first, second = pair
    for new in pair:
        refused(f"dedup {options} --seen {first} --seen {second} {new}", "whole rows would not")


def test_the_advice_of_the_refusals_works():
    write_files()
    write("gone.txt", b"a@x.example\n")
    refused("dedup --seen gone.txt people.csv", "name the field")
    assert output("dedup -f email --seen gone.txt people.csv") == ONLY_B

    write("gone.csv", b"name,mail\nA,a@x.example\n")
    refused("dedup --seen gone.csv plain.txt", "bitsift create -f", "bitsift check -v")
    refused("dedup -f email --seen gone.csv people.csv", "its own -f", "'bitsift check -v' this -f")
    output("create -f mail s.bsf gone.csv")
    assert output("check -v s.bsf plain.txt") == b"b@x.example\n"
    assert output("check -v -f email s.bsf people.csv") == ONLY_B


@pytest.mark.parametrize(
    ("piped", "new", "kept"),
    [
        (b"name\temail\nA\ta@x.example\n", "people.csv", ONLY_B),
        (b'"name","email"\n"A","a@x.example"\n', "people.csv", ONLY_B),
        (b'"email"\n"a@x.example"\n', "emails.csv", b"email\nb@x.example\n"),
    ],
)
def test_a_piped_table_is_not_compared_as_lines(piped, new, kept):
    write_files()
    assert refused(f"dedup --seen - {new}", "--format csv", data=piped) == b""
    assert output(f"dedup --format csv --seen - {new}", piped) == kept


@pytest.mark.parametrize("above", [b"", b"\n", b"name,email\n", b"Report\nname,email\n"])
def test_a_plain_list_may_have_the_rows_of_a_table(above):
    write_files()
    write("rows.txt", above + b"A,a@x.example\nC,c@x.example\n")
    assert output("dedup --seen rows.txt people.csv") == ONLY_B


def test_a_plain_list_may_have_the_cells_of_a_column():
    write("names.txt", b"Lee, Ann\nRoe, Bo\n")
    write("names.csv", b'name\n"Lee, Ann"\n"Poe, Cy"\n')
    assert output("dedup --seen names.txt names.csv") == b'name\n"Poe, Cy"\n'


@pytest.mark.parametrize("old", [b'{"a":1}\nx\n', b"a,b\nc,d\nx\n", b'"q"\nx\n'])
def test_plain_lines_go_together_whatever_they_look_like(old):
    write("old.log", old)
    assert output("dedup --seen old.log", b"x\ny\n") == b"y\n"
    append_to("old.log", f"dedup --seen old.log {write('new.log', b'y')}")
    assert read("old.log") == old + b"y\n"


@pytest.mark.parametrize("nothing", [b"", b"\n\n"])
def test_a_list_with_no_keys_has_no_shape(nothing):
    write_files()
    write("nothing.txt", nothing)
    assert output("dedup --seen nothing.txt people.csv") == PEOPLE
    assert not output("dedup --seen people.csv nothing.txt").strip()


def test_a_number_for_a_column_that_has_moved_is_refused():
    write_files()
    write("gone.csv", b"email,name\na@x.example,A\n")
    refused("dedup -f 2 --seen gone.csv people.csv", "another order", "by name")
    assert output("dedup -f email --seen gone.csv people.csv") == ONLY_B


@pytest.mark.parametrize("seen", [name for name in FILES if name != "plain.txt"])
def test_only_records_of_its_own_shape_are_appended_to_a_list(seen):
    write_files()
    for new in FILES.keys() - {seen, "plain.txt"}:
        message = append_to(seen, f"dedup -f email --seen {seen} {new}", status=2).stderr
        assert b"cannot be appended" in message
        assert read(seen) == FILES[seen]


def test_a_header_does_not_become_an_entry_of_a_plain_list():
    write_files()
    append_to("plain.txt", "dedup --seen plain.txt emails.csv", status=2)
    assert read("plain.txt") == FILES["plain.txt"]


@pytest.mark.parametrize("options", ["--seen all", "-s s.bsf"])
def test_plain_lines_under_a_heading_keep_one(options):
    write("all", b"")
    for name in b"fig", b"plum":
        write("new", b"Fruit\n" + name + b"\n")
        append_to("all", f"dedup --header {options} new")
    assert read("all") == b"Fruit\nfig\nplum\n"


def test_rows_without_a_header_may_differ_in_length():
    write("all.tsv", b"1\t2\n")
    write("new.tsv", b"3\t4\t5\n1\t6\n")
    append_to("all.tsv", "dedup -f 1 --seen all.tsv new.tsv")
    assert read("all.tsv") == b"1\t2\n3\t4\t5\n"


@pytest.mark.parametrize("name", ["all", "all.csv"])
@pytest.mark.parametrize(
    ("options", "first", "second", "added"),
    [
        ("", b'id,n\n1,"b\nc"\n', b'id,n\n1,"b\nc"\n2,d\n', b"2,d\n"),
        ("", b'"Ann"\n"Bo"\n', b'"Cy"\n"Bo"\n', b'"Cy"\n'),
        ("--keys int", b"id\n1\n2\n", b"id\n2\n3\n", b"3\n"),
        ("", b"Ann,30,x\nBo,31\nDi,1,y\n", b"Bo,31\nCy,3\n", b"Cy,3\n"),
        ("", b"\xef\xbb\xbf1,2\n", b"\xef\xbb\xbf3,4\n", b"3,4\n"),
    ],
)
def test_each_day_adds_its_new_rows_once(name, options, first, second, added):
    write(name, b"")
    for day in first, second, second:
        append_to(name, f"dedup {options} --seen {name} {write('day.csv', day)}")
    assert read(name) == first + added


@pytest.mark.parametrize(
    ("name", "old", "new", "options"),
    [
        ("tsv", b'1\t5" disk\n', b'2\t"q"\n', "--format tsv"),
        ("csv", b"Ann;1\nBo;2\n", b"Di;4,5\nEd;1,1\n", "-d ';'"),
        ("csv", b"http://a/x\n", b"http://b/1,2\nhttp://c/y\n", "--format lines"),
        ("csv", b"http://b/1,2\n", b"http://a/x\n", "--format lines"),
    ],
)
def test_rows_that_would_be_read_back_in_another_way_need_an_option(name, old, new, options):
    seen, day = write(f"all.{name}", old), write(f"day.{name}", new)
    message = append_to(seen, f"dedup --seen {seen} {day}", status=2).stderr
    assert f"give {options.split()[0]}".encode() in message
    for _ in range(2):
        append_to(seen, f"dedup {options} --seen {seen} {day}")
    assert read(seen) == old + new


def test_a_table_without_a_header_shows_its_columns_by_several_rows():
    write_files()
    write("rows.csv", b"1,a@x.example\n2,b@x.example\n3,c@x.example\n")
    refused("dedup --seen plain.txt rows.csv", "plain.txt is read as 1 column and rows.csv as 2")
