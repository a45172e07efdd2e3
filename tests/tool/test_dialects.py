"""One table, saved in each form that people and spreadsheets use, gives one result."""

import csv
import io
import random
import time

import pytest
from support import lines, output, pack, read, read_line, refused, run, started, write

HEADER = ["id", "name", "email", "note"]
ROWS = [
    ["1", "Doe, Jane", "jane@x.example", "Hi\nThanks"],
    ["2", "Doe, John", "john@x.example", "Yo\nThanks"],
    ["3", 'Zoë "Z" Ng', "jane@x.example", "a;b"],
    ["1", "Doe, Jane", "jane@x.example", "Hi\nThanks"],
    ["4", "Bo", "bo@x.example", ""],
]


def saved(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return text.getvalue()


def padded(rows):
    quoted = ([f'"{cell.replace(chr(34), 2 * chr(34))}"' for cell in row] for row in rows)
    return "".join(", ".join(row) + "\n" for row in quoted)


class Form:
    def __init__(self, name="t.csv", title="", encoding="utf-8", save=saved, **dialect):
        self.name, self.title, self.encoding = name, title, encoding
        self.save, self.dialect = save, dialect

    def text(self, rows):
        return self.title + self.save([HEADER, *rows], **self.dialect)

    def write(self, rows):
        data = self.text(rows).encode(self.encoding)
        return write(self.name, pack("gzip", data) if self.name.endswith(".gz") else data)

    def printed(self, rows):
        text = self.text(rows)
        if self.dialect.get("lineterminator") == "\r":
            text = text.replace("\r", "\n")
        return text.encode("utf-8-sig" if self.encoding == "utf-8-sig" else "utf-8")


FORMS = {
    "plain": Form(),
    "upper-case name": Form("T.CSV"),
    "gzip": Form("t.Csv.gz"),
    "all quoted": Form(quoting=csv.QUOTE_ALL),
    "windows": Form(encoding="utf-8-sig", lineterminator="\r\n"),
    "mac": Form(lineterminator="\r", quoting=csv.QUOTE_ALL),
    "semicolons": Form(delimiter=";"),
    "bars": Form(delimiter="|"),
    "tabs in a csv": Form(delimiter="\t"),
    "tsv": Form("t.tsv", delimiter="\t"),
    "tab, all quoted": Form("t.tab", delimiter="\t", quoting=csv.QUOTE_ALL),
    "utf-16": Form("t.tsv", encoding="utf-16", delimiter="\t", lineterminator="\r\n"),
    "utf-16, big-endian": Form(title="\ufeff", encoding="utf-16-be"),
    "sep": Form(title="sep=;\n", delimiter=";"),
    "title": Form(title="Customers, March 2024\n\n"),
    "filled title": Form(title="Email,,,\n,,,\n"),
    "groups": Form(title="Person,,Contact,\n"),
    "prose": Form(title="Customers, leads, partners, and others\n"),
    "labels": Form(title="Exported:;2024-03-01;;\nBy:;Ann;;\n", delimiter=";"),
    "comments": Form(title="# id, email\n# made by hand\n"),
    "padded": Form(save=padded),
    "spare columns": Form(save=lambda rows: saved([*row, "", ""] for row in rows)),
}
WAYS = {"-f email": [2], "-f 3": [2], "-f note,1": [3, 0], "": [0, 1, 2, 3]}


def first_of_each(rows, columns):
    return list({tuple(row[c] for c in columns): row for row in reversed(rows)}.values())


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_result(form, way):
    form, columns = FORMS[form], WAYS[way]
    kept = sorted(first_of_each(ROWS, columns), key=ROWS.index)

    def printed(rows):
        return form.printed(rows).removeprefix(b"\xef\xbb\xbf" * (form.title == "\ufeff"))

    assert output(f"dedup {way} {form.write(ROWS)}") == printed(kept)
    output(f"create from-form.bsf {way} {form.write(ROWS[:2])}")
    output(f"create from-plain.bsf {way} {write('plain.csv', saved([HEADER, *ROWS[:2]]).encode())}")
    held = {tuple(row[c] for c in columns) for row in ROWS[:2]}
    found = [row for row in ROWS if tuple(row[c] for c in columns) in held]
    form.write(ROWS)
    assert output(f"check from-plain.bsf {way} {form.name}") == printed(found)
    assert output(f"check -v from-plain.bsf {way} {form.name}") == printed(
        [row for row in ROWS if row not in found]
    )
    assert output(f"check -c from-form.bsf {way} plain.csv") == b"2\n"


@pytest.mark.parametrize("way", ["-f email", "-f 3"])
@pytest.mark.parametrize("form", ["plain", "semicolons", "tsv", "utf-16", "mac", "sep", "title"])
def test_a_pipe_with_a_field_is_read_as_its_file_is(form, way):
    name = FORMS[form].write(ROWS)
    assert output(f"dedup {way}", read(name)) == output(f"dedup {way} {name}")


def test_a_pipe_with_no_options_is_lines():
    assert output("dedup", b'1,"Hi\nThanks"\n2,"Yo\nThanks"\n') == b'1,"Hi\nThanks"\n2,"Yo\n'


def test_a_slow_pipe_is_read_alike_and_answered_while_it_is_open():
    with started("dedup -f email") as process:
        for piece in [b"Report\n", b"id;email\n1;a@x.example\n"]:
            process.stdin.write(piece)
            time.sleep(0.5)
        printed = [read_line(process.stdout) for _ in range(3)]
    assert printed == [b"Report\n", b"id;email\n", b"1;a@x.example\n"]


def test_a_header_may_take_several_lines():
    given = b'id;"net\nprice";city\n1;2,5;Bonn\n2;3,5;Bonn\n'
    assert output("dedup -f city", given) == given.replace(b"2;3,5;Bonn\n", b"")


def test_a_title_that_has_a_name_is_not_the_header():
    given = b"Email,,\nid,name,email\n1,Ann,a@x.example\n2,Bo,a@x.example\n"
    assert output("dedup -f email", given) == given.replace(b"2,Bo,a@x.example\n", b"")


@pytest.mark.parametrize(
    ("name", "options", "given", "words"),
    [
        ("t.txt", "--format csv -f 1", b"Doe, Jane;1\nDoe, John;2\n", ["-d ,", "-d ';'"]),
        ("t.csv", "-f 2", b"1,5;2,5\n3,5;2,7\n", ["-d ,", "-d ';'"]),
        ("t.csv", "-f 1", b"name\nDoe, Jane\nDoe, John\n", ["-d ,"]),
        ("t.tsv", "-f 1", b"Doe, Jane\nDoe, John\n", ["-d ,"]),
        ("t.txt", "-f 1", b"a 1\na 2\n", ["-d ' '"]),
        ("t.tsv", "-f 2", b'1\t"a\n2\tb"\n', ["--format csv", "--format tsv"]),
    ],
)
def test_two_readings_are_an_error_that_names_the_option(name, options, given, words):
    assert refused(f"dedup {options} {write(name, given)}", *words) == b""


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize(
    ("late", "repeats"),
    [
        (b'a\t"Hi\nThanks"\tx\nb\t"Yo\nThanks"\tx\nc\t"Hi\nThanks"\tx\n', b'c\t"Hi\nThanks"\tx\n'),
        (b'a\t"Swing it" magistern\tx\nb\t"open\tx\nc\t"open\tx\n', b'c\t"open\tx\n'),
        (b'a\t"Giliap"\tx\nb\tGiliap\tx\nc\tGiliap\tx\n', b"c\tGiliap\tx\n"),
    ],
)
def test_the_first_quotes_between_tabs_show_whether_they_enclose(late, repeats, threads):
    rows = lines(f"{n}\tnote {n}\tx" for n in range(200_000))
    write("t.tsv", rows + late + rows.replace(b"note", b"more"))
    assert output(f"dedup -v -j {threads} -f 2 t.tsv") == repeats


def test_one_column_may_hold_commas_and_comments():
    urls = b"https://a.example/\nhttps://a.example/@1,2\nhttps://a.example/@1,3\n"
    output(f"create --keys url urls.bsf {write('urls.csv', b'URL' + bytes([10]) + urls)}")
    assert output("check urls.bsf", urls + b"URL\n") == urls
    write("hosts.csv", b"Domain\n# note\n*.a.example\nb.example\n")
    output("create --keys domain hosts.bsf hosts.csv")
    assert output("check -c hosts.bsf -k x.a.example -k b.example -k a.domain") == b"2\n"


@pytest.mark.parametrize(
    ("name", "given"),
    [
        ("t.csv", b"url,title\nhttps://a.example/#x,One\n"),
        ("t.txt", b"1,https://a.example/\n"),
        ("t.txt", b'{"url": "https://a.example/"}\n'),
    ],
)
def test_a_url_among_other_fields_needs_its_field(name, given):
    refused(f"dedup --keys url {write(name, given)}", "-f", "--format lines")
    assert output(f"dedup --keys url --format lines {name}") == given


@pytest.mark.parametrize("seed", range(30))
def test_random_tables_in_random_dialects(seed):
    rng = random.Random(seed)
    parts = ["a", "b", ",", ";", '"', "\n", "\t", "\\", " ", "é", "x" * 70]
    rows = [
        [str(rng.randrange(9)), *("".join(rng.choices(parts, k=rng.randrange(3))) for _ in "ab")]
        for _ in range(rng.choice([5, 3000]))
    ]
    dialect = {
        "delimiter": rng.choice(",;\t"),
        "quoting": rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
        "lineterminator": rng.choice(["\n", "\r\n"]),
    }
    write("t.csv", saved([["id", "left", "right"], *rows], **dialect).encode())
    for way, columns in {"-f id,right": [0, 2], "-f 1,2": [0, 1], "": [0, 1, 2]}.items():
        kept = {}
        for row in rows:
            kept.setdefault(tuple(row[c] for c in columns), row)
        expected = saved([["id", "left", "right"], *kept.values()], **dialect).encode()
        assert output(f"dedup {way} t.csv") == expected


@pytest.mark.parametrize(
    "given",
    [
        "a\nb\na\n".encode("utf-16"),
        pack("gzip", "\ufeffa\nb\na".encode("utf-16-be")),
        "a\nb\n".encode("utf-16") + "a\n".encode("utf-16"),
        b"a\rb\ra\r",
        b"a\n\xef\xbb\xbfb\n\xef\xbb\xbfa\n",
    ],
)
def test_lines_in_any_encoding_that_shows_itself(given):
    assert output("dedup", given) == b"a\nb\n"


def test_long_lists_in_utf_16_or_with_crs():
    text = "".join(f"\N{MUSICAL SYMBOL G CLEF} {n % 150_000}\n" for n in range(200_000))
    expected = lines(dict.fromkeys(text.splitlines()))
    assert output(f"dedup {write('wide', text.encode('utf-16'))}") == expected
    assert output(f"dedup {write('mac', text.replace(chr(10), chr(13)).encode())}") == expected


@pytest.mark.parametrize(
    ("options", "given", "words"),
    [
        ("", "a\nb".encode("utf-16")[:-1], "cut short"),
        ("", b"\xff\xfe\x00\xd8a\x00", "not valid UTF-16"),
        ("", "a\nb".encode("utf-16-le"), "UTF-16 without a byte-order mark"),
        ("", b"PAR1\x15\x04\x15\x00PAR1", "Parquet"),
        ("", b"ARROW1\0\0", "Arrow"),
        ("", b"\xff\xff\xff\xffp\0\0\0", "Arrow"),
        ("", b"PK\x03\x04\x14\x00", ".xlsx"),
        ("-f Straße", "Name;Straße\nAnn;Weg\n".encode("latin-1"), "not UTF-8"),
        ("-f '$.a.b'", b'{"a": {"b": 1}}\n', "a path has no '$'"),
        ("-f 'a[0]'", b'{"a": [1]}\n', "meta.links.0"),
        ("-f a --no-header", b"a\n1\n", "column's number"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_cause(options, given, words):
    assert words in run(f"dedup {options}", given, status=2).stderr.decode()


@pytest.mark.parametrize("seed", range(6))
def test_a_column_alone_is_read_as_it_is_among_several(seed):
    """One column has a quicker way through the rows."""
    chooser = random.Random(seed)
    cells = [
        "a",
        "b",
        "bb",
        "name",
        "",
        " ",
        " a",
        '"a"',
        '""',
        '"a,b"',
        '"a""b"',
        '"a"b',
        "\ufeffa",
    ]
    rows = [
        ",".join(chooser.choices(cells[: 7 if seed % 2 else None], k=chooser.randint(1, 4)))
        + chooser.choice(["\n", "\r\n"])
        for _ in range(2000)
    ]
    head = "id,name,city\n" + "1,Ann,Rome\n" * 7000
    write("t.csv", (head + "".join(rows)).encode())
    for field in ["id", "name", "3"]:
        alone, twice = (
            run(f"dedup --skip-invalid {fields} t.csv")
            for fields in (f"-f {field}", f"-f {field} -f {field}")
        )
        assert alone.stdout.count(b"\n") > 100
        assert (alone.stdout, alone.stderr) == (twice.stdout, twice.stderr)


def test_excels_unicode_text_is_a_table_under_its_usual_name():
    rows = 'name\tnote\r\nAnn\t"x\nend"\r\nBo\t"z\nend"\r\n'
    write("book.txt", (rows + 'Bo\t"z\nend"\r\n').encode("utf-16"))
    assert output("dedup book.txt") == rows.encode()


@pytest.mark.parametrize("field", ["2", "Betrag"])
def test_decimal_commas_in_every_row_leave_no_doubt_under_a_header(field):
    rows = b"Name;Betrag\nDoe, Jane;3\nBo;1,50\n"
    write("t.csv", rows + b"Cy;1,50\n")
    assert output(f"dedup -f {field} t.csv") == rows


@pytest.mark.parametrize("field", ["-f 1", "-f Name", ""])
def test_one_column_of_a_tsv_file_may_hold_commas(field):
    rows = b"Name\nDoe, Jane\nDoe, John\nAnn\n"
    write("t.tsv", rows + b"Ann\n")
    assert output(f"dedup {field} t.tsv") == rows


def test_one_comma_and_space_does_not_make_a_table_padded():
    rows = b"Doe, Jane\nAnn Lee\nAnn Lee \n"
    assert output(f"dedup {write('t.csv', rows)}") == rows


def test_a_joined_table_with_another_delimiter_does_not_make_titles_of_the_first():
    joined = b"name,email\nAnn,a@x.example\nname;email\nBo;b@x.example\nCy;c@x.example\n"
    assert b"line 3" in run("create s.bsf -f email", joined, status=2).stderr
