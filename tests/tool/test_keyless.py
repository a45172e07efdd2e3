"""A record with nothing in its field has no key: it is no repeat, and it is in no set."""

import pytest
from support import info, output, run, write

TABLE = b'name,email\nAnn,\nBo,b@x.example\nCy,""\nDi, \nEd,b@x.example\n'
JSON = b"".join(
    b'{"email": %s}\n' % value
    for value in [b'""', b'"b@x.example"', b"null", b"NaN", b'"b@x.example"', b'""', b"NaN", b"[ ]"]
)


@pytest.mark.parametrize("options", ["", "--exact", "--keys email", "-i -s s.bsf"])
@pytest.mark.parametrize(("given", "keyless"), [(TABLE, 3), (JSON, 6)])
def test_dedup_prints_and_counts_each(given, keyless, options):
    result = run(f"dedup -f email {options}", given)
    rows = given.splitlines(keepends=True)
    del rows[max(n for n, row in enumerate(rows) if b"b@x" in row)]
    assert result.stdout == b"".join(rows)
    assert result.stderr == b"bitsift: %d lines had no key, and were printed unchecked\n" % keyless


def test_they_are_printed_when_exact_has_gone_to_disk():
    given = b"k,v\n" + b"".join(b"%d,x\n,%d\n" % (n, n % 3) for n in range(150_000))
    assert run("dedup --exact -m 1MB -f k", given).stdout == given


@pytest.mark.parametrize(("given", "keyless"), [(TABLE, 3), (JSON, 6)])
def test_add_skips_them_and_check_does_not_find_them(given, keyless):
    output("create s.bsf -", b"\nNaN\nnull\n")
    assert (
        b"%d lines had no key, and were skipped" % keyless
        in run("add s.bsf -f email", given).stderr
    )
    assert info("s.bsf")["count"] == 4
    assert output("check -c s.bsf -f email", given) == b"2\n"
    assert output("check -c -v s.bsf -f email", given) == b"%d\n" % keyless


def test_several_fields_make_a_key_if_any_has_a_value():
    table = b"a,b,c\n,x,1\n,x,2\n,,3\n,,4\n"
    assert run("dedup -f a,b", table).stdout == table.replace(b",x,2\n", b"")
    rows = [b'{"a":null,"b":1}\n', b'{"a":"","b":1}\n', *[b'{"a":null,"b":NaN}\n'] * 2]
    assert run("dedup -f a,b", b"".join(rows)).stdout == b"".join([rows[0], *rows[2:]])


def test_an_empty_line_and_the_word_null_are_still_keys():
    assert output("dedup", b"\n\n") == b"\n"
    assert output("dedup -f a", b'{"a":"null"}\n' * 2) == b'{"a":"null"}\n'


def test_under_a_header_a_row_that_starts_like_a_comment_is_not_lost():
    given = b"name,email\n# 2 Cafe,b@x.org\n# a note\n# 3 Bar,\n#4,B@x.org\n"
    result = run("dedup -f email --keys email", given)
    assert result.stdout == b"name,email\n# 2 Cafe,b@x.org\n# 3 Bar,\n"


@pytest.mark.parametrize(
    ("options", "given"),
    [
        ("-f 1", b"bad.example\tREJECT\ngood.example\tOK\n"),
        ("-f 1", b"bad.example\tREJECT\ngood.example OK\n"),
        ("-d ' ' -f 1", b"bad.example REJECT\ngood.example OK\n"),
        ("-d ' ' -f 1", b"bad.example REJECT\n.example OK\n"),
        ("-d / -f 2", b"server=/bad.example/\n#server=/good.example/\n"),
        ("-d / -f 2", b"server=/bad.example/\nserver=/good.example/#\n"),
        ("-d ' ' -f 2", b"0.0.0.0 bad.example\n#0.0.0.0 good.example\n127.0.0.1 localhost\n"),
        ("-d , -f 2", b"1,bad.example\n#old,good.example\n"),
    ],
)
def test_a_column_of_a_blocklist_blocks_no_exception_and_no_comment(options, given):
    run(f"create --keys domain s.bsf {options} {write('list', given)}")
    assert output("check s.bsf -k good.example -k bad.example") == b"bad.example\n"
