"""CSV and TSV files as spreadsheets and programs save them."""

import csv
import io
import random

import pytest
from support import lines, output, pack, refused, run, write

CLEAN = "id,email\n1,a@x.example\n2,b@x.example\n3,a@x.example\n"


def saved(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue().encode()


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize(
    ("options", "columns"),
    [
        ("-f b", [1]),
        ("-f c,a", [2, 0]),
        ("-f 1 -f b", [0, 1]),
        ("--header -d , -f 2,3", [1, 2]),
        ("--header --format csv", [0, 1, 2]),
    ],
)
def test_rows_are_those_of_pythons_csv(options, columns, quoting, threads):
    rng = random.Random(1)
    parts = ["a", "b", ",", '"', "\n", "\r\n", "\t", "\\", "t", "x" * 70]
    rows = [
        ["".join(rng.choices(parts, k=rng.randrange(3))) for _ in range(3)] for _ in range(30_000)
    ]
    first = {}
    for number, row in enumerate(rows):
        key = tuple(row[column] for column in columns)
        if "".join(row).strip():
            first.setdefault(key if "".join(key).strip() else number, row)
    write("t.csv", saved([["a", "b", "c"], *rows], quoting=quoting))
    expected = saved([["a", "b", "c"], *first.values()], quoting=quoting)
    assert output(f"dedup --quiet --threads {threads} {options} t.csv") == expected


@pytest.mark.parametrize(
    ("name", "options", "text"),
    [
        ("t.csv", "", CLEAN),
        ("t.csv.gz", "", CLEAN),
        ("export", "", CLEAN),
        ("t.csv", "", "\ufeff" + CLEAN.replace("\n", "\r\n")),
        ("t.csv", "", CLEAN.replace("email", "Email")),
        ("t.csv", "", "email,id\na@x.example,1\nb@x.example,2\n"),
        ("t.csv", "-d ';'", CLEAN.replace(",", ";")),
        ("t.tsv", "", CLEAN.replace(",", "\t")),
        ("export", "", CLEAN.replace(",", "\t")),
        ("t.jsonl", "--format csv", CLEAN),
    ],
)
def test_a_column_by_its_name(name, options, text):
    write(name, pack("gzip" if name.endswith(".gz") else "cat", text.encode()))
    output(f"create s.bsf -f email {options} {name}")
    keys = ["a@x.example", "b@x.example"]
    assert output("check s.bsf", lines([*keys, "email", "1"])) == lines(keys)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (CLEAN.replace("email", "mail"), "it has 'id', 'mail'"),
        (CLEAN.replace("id", "email"), "2 columns named 'email'"),
        (CLEAN.replace("1,", "Lee, Ann,"), "more than the header's 2 columns"),
    ],
)
def test_a_name_that_leads_nowhere_sure_is_refused_with_the_cause(text, words):
    refused(f"dedup -f email {write('t.csv', text.encode())}", words)


def test_empty_rows_are_skipped():
    data = saved([["1", ""], [",", '"']])
    assert output("dedup --quiet -f b", b'a,b\n\n,\n  \n"",""\n' + data) == b"a,b\n" + data
    assert output("dedup -d , -f 2", b"a,b\n\n") == b"a,b\n"


def test_a_row_of_quotes_and_delimiters_is_empty_unless_keys_are_text():
    assert output("dedup --keys int -f 2", b'a\t1\n""\t""\n') == b"a\t1\n"
    assert output("dedup --keys int -d , -f 2", b'a,1\n",",","\n') == b"a,1\n"


def test_spaces_after_the_delimiter_are_no_part_of_a_key_unless_the_name_has_them():
    rows = b"id, City \n1, Bonn\n2,Bonn \n"
    assert output("dedup -f city", rows) == b"id, City \n1, Bonn\n"
    assert output("dedup -f ' City '", rows) == rows


def test_a_stray_quote_after_a_padded_cell_takes_no_later_row_with_it():
    write("t.csv", b'id, city, size\n1, Bonn, 2\n2, "Ulm" "old, 3\n3, Bonn, 4\n4, Kiel, 5\n')
    refused("dedup -f city t.csv", "line 3", "quote")
    kept = run("dedup -f city --skip-invalid t.csv").stdout
    assert b"Kiel" in kept and kept.count(b"Bonn") == 1


def test_a_name_that_is_a_number():
    rows = b"name,2024\na,1\nb,1\n"
    refused(f"dedup -f name,2024 {write('t.csv', rows)}", r"type it as -f '\2024'")
    assert output(r"dedup -f '\2024' t.csv") == b"name,2024\na,1\n"


def test_headers_may_differ_in_their_quoting():
    write("a.csv", b"n,c\n1,x\n")
    write("b.csv", b'"n","c"\n"2","y"\n')
    assert output("dedup -f c a.csv b.csv") == b'n,c\n1,x\n"2","y"\n'


def test_each_file_has_its_own_order_of_columns():
    write("a.csv", CLEAN.encode())
    write("b.tsv", b"email\tid\nb@x.example\t4\nc@x.example\t5\n")
    write("c.jsonl", b'{"email":"c@x.example"}\n{"email":"d@x.example"}\n')
    output("create s.bsf -f email a.csv b.tsv c.jsonl")
    assert output("check -c s.bsf", lines(f"{user}@x.example" for user in "abcde")) == b"4\n"


def test_rows_under_another_header_are_not_printed_in_silence():
    write("a.csv", CLEAN.encode())
    write("b.csv", b"email,id\nc@x.example,5\n")
    refused("dedup -f email a.csv b.csv", "b.csv", "header")


def test_a_name_with_a_comma_or_of_digits():
    given = b'"a,b",2024\n1,x\n1,y\n2,y\n'
    assert output("dedup -f 'a\\,b'", given) == given.replace(b"1,y\n", b"")
    assert output("dedup -f '\\2024'", given) == given.replace(b"2,y\n", b"")


def test_the_whole_record_may_have_line_ends():
    given = b'id,note\n1,"hi\nbye"\n2,"yo\nbye"\n'
    for options in ("", "-d ,", "--format csv"):
        assert output(f"dedup --header {options}", given + b'"1","hi\nbye"\n') == given
    assert output(f"dedup {write('t.csv', given)}") == given
    assert output("dedup --format lines t.csv") == given.removesuffix(b'bye"\n')


def test_quoting_can_be_turned_off_or_on():
    given = b'b|"Weird" one|y\n'
    refused("dedup -d '|' -f 2", "--format tsv", data=given)
    assert output("dedup --format tsv -d '|' -f 2", given * 2) == given
    quoted = b'k\tv\n"a"\t1\na\t2\n'
    assert output("dedup --format csv -d tab -f k", quoted) == b'k\tv\n"a"\t1\n'
    assert output("dedup -f k", quoted) == output("dedup --format tsv -f k", quoted) == quoted


def test_a_row_that_starts_with_a_number_sign_and_a_number_is_data():
    given = b"# note\n#1,a@x.test\n,\n#2,A@x.test\n"
    assert output("dedup -f 2 -d , --keys email", given) == b"#1,a@x.test\n"


def test_several_fields_need_text_keys():
    refused("dedup --keys email -f id,email", "give -f one field", data=CLEAN.encode())
