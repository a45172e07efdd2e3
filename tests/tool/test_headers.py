"""Each output has its table's header once, and a table without one loses only its repeats."""

import pytest
from support import append_to, appended, output, read, refused, write

HEADED = {
    "usual names": (b"name,city\n", b"Ann,Bonn\n", b"Bo,Rome\n"),
    "above numbers": (b"Kunde;Betrag\n", b"Ann;1,5\n", b"Bo;2\n"),
    "above addresses": (b"Kontakt\n", b"a@x.example\n", b"b@x.example\n"),
    "above capitals": (b"vorname\tort\n", b"Ann\tBonn\n", b"Bo\tRome\n"),
    "with an index": (b",Kunde,Betrag\n", b"0,Ann,1\n", b"1,Bo,2\n"),
}
BARE = {
    "numbers": (b"1,Ann\n", b"2,Bo\n", b"3,Cy\n"),
    "words": (b"Ann,Kansas City\n", b"Bo,Rome\n", b"Cy,Oslo\n"),
    "a gap": (b"Ann,N/A\n", b"Bo,5\n", b"Cy,7\n"),
    "codes": (b"k1,x\n", b"k2,y\n", b"k3,z\n"),
    "one column": (b"pear\n", b"fig\n", b"plum\n"),
}


@pytest.mark.parametrize("way", ["", "-f 1"])
@pytest.mark.parametrize("table", HEADED)
def test_each_output_has_the_header(table, way):
    header, old, new = HEADED[table]
    write("1.csv", header + old + old)
    write("2.csv", header + old + new)
    output(f"dedup {way} --output-dir o 1.csv 2.csv")
    assert (read("o/1.csv"), read("o/2.csv")) == (header + old, header + new)
    assert output(f"dedup {way} 1.csv 2.csv") == header + old + new
    assert output(f"dedup {way} -s s.bsf 1.csv") == header + old
    assert output(f"check {way} -v s.bsf 2.csv") == header + new
    assert output(f"dedup {way} -s s.bsf 2.csv") == header + new
    assert output(f"dedup {way} -s s.bsf {write('3.csv', header)}") == header


@pytest.mark.parametrize("table", BARE)
def test_a_table_without_a_header_loses_its_repeats_and_no_other_row(table):
    one, two, three = BARE[table]
    write("1.csv", one + two + one)
    write("2.csv", two + three + one)
    output("dedup --output-dir o 1.csv 2.csv")
    assert (read("o/1.csv"), read("o/2.csv")) == (one + two, three)
    assert output("dedup 1.csv 2.csv") == one + two + three
    assert output("dedup -s s.bsf 1.csv") == one + two
    assert output("check -v s.bsf 2.csv") == three
    assert output("dedup -s s.bsf 2.csv") == three


def test_a_doubt_is_an_error_only_where_a_header_would_be_lost():
    first, second = b"Vorname,Ort\nAnn,Bonn\n", b"Vorname,Ort\nBo,Rome\n"
    write("1.csv", first)
    write("2.csv", second)
    assert output("dedup 1.csv 2.csv") == first + b"Bo,Rome\n"
    assert output("dedup -s s.bsf 1.csv") == first
    for command in ["dedup --output-dir o 1.csv", "dedup -s s.bsf", "check -v s.bsf"]:
        assert refused(f"{command} 2.csv", "line 1", "--header or --no-header") == b""
    assert output("check -v --header s.bsf 2.csv") == second
    assert output("dedup --no-header -s s.bsf 2.csv") == b"Bo,Rome\n"


@pytest.mark.parametrize("mark", [b"", b"\xef\xbb\xbf"])
def test_an_output_that_grows_run_by_run_has_its_header_once(mark):
    first = appended("dedup -f id -s s.bsf", b"", mark + b"id,name\n1,a\n")
    assert appended("dedup -f id -s s.bsf", b"", mark + b"id,name\n1,a\n2,b\n") == first + b"2,b\n"


def test_no_header_makes_a_key_of_what_looks_like_one():
    output(f"create --no-header -f 1 s.bsf {write('t.csv', b'name,count' + bytes([10]) + b'a,1')}")
    assert output("check -c s.bsf -k name -k a") == b"2\n"


def test_answers_leave_no_line_out_for_a_header_that_was_not_asked_for():
    write("t.csv", b"id,name\n1,a\n\n2,b\n")
    output("create s.bsf t.csv")
    assert output("check --answers s.bsf t.csv") == b"0\n1\n0\n1\n"


@pytest.mark.parametrize("way", ["-f id", "-f 1", "--header", "--format csv"])
@pytest.mark.parametrize(
    "second", [b"id,name\n", b'\xef\xbb\xbf"ID","Name"\r\n', b"sep=,\nid,name\n"]
)
def test_joined_files_print_their_header_once(way, second):
    given = b"id,name\n1,a\n" + second + b"1,a\n2,b\n"
    assert output(f"dedup {way}", given) == b"id,name\n1,a\n2,b\n"


def test_a_joined_file_with_its_columns_elsewhere_is_refused():
    given = b"id,name\n1,a\nname,id\nb,1\n"
    assert (
        refused("dedup -f id --skip-invalid", "line 3", "another header", data=given) == given[:12]
    )


def test_a_value_that_is_also_a_name_is_data():
    given = b"id,name\n1,name\nid,id\nid,2\n"
    assert output("dedup -f name", given) == given
    assert output("dedup -f id", b"id\n1\nid\n2\n") == b"id\n1\n2\n"
    output(f"create -f word s.bsf {write('t.csv', b'word' + bytes([10]) + b'word')}")
    assert output("check s.bsf -k word") == b"word\n"


def test_a_later_header_may_differ_in_case_and_in_its_titles():
    write("a.csv", b"id,Stra\xc3\x9fe,\xc3\xa4\n1,x,y\n")
    write("b.csv", b"Export\n\nID,STRA\xc3\x9fE,\xc3\x84\n2,x,y\n")
    assert output("dedup -f id a.csv b.csv") == read("a.csv") + b"2,x,y\n"


def test_one_output_has_one_delimiter():
    write("a.csv", b"id,name\n1,a\n")
    write("b.csv", b"id;name\n2;b\n")
    refused("dedup -f id a.csv b.csv", "b.csv is a table with ';'", "one output")
    refused("dedup a.csv -", "standard input is lines", data=b"x\n")
    write("one.csv", b"id\n1\n")
    refused("dedup one.csv a.csv", "the first file a table of one column")


def append_to_output(given, status=0):
    return append_to("out.csv", "dedup -s s.bsf -f email", given, status=status).stderr


@pytest.mark.parametrize(
    "head", [b"name,email\r\n", b"Name,Email\n", b'"name","email"\n', b"Tuesday\n\nname,email\n"]
)
def test_an_output_knows_its_header_however_it_is_written(head):
    append_to_output(b"Monday\n\nname,email\nAnn,a@x.example\n")
    append_to_output(head + b"Cy,c@x.example\n")
    assert read("out.csv") == b"Monday\n\nname,email\nAnn,a@x.example\nCy,c@x.example\n"


@pytest.mark.parametrize(
    ("encoding", "later", "words"),
    [
        ("utf-8", b"email,name\nc@x.example,Cy\n", b"another order"),
        ("utf-8", b"name;email\nCy;c@x.example\n", b"another delimiter"),
        ("utf-16", b"name,email\nCy,c@x.example\n", b"is UTF-16"),
    ],
)
def test_rows_that_do_not_fit_an_output_are_not_added_to_it(encoding, later, words):
    earlier = "name,email\nAnn,a@x.example\n".encode(encoding)
    write("out.csv", earlier)
    assert words in append_to_output(later, status=2)
    assert read("out.csv") == earlier
    assert output("dedup -s s.bsf -f email", later) == later
