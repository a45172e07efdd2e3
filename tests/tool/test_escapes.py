"""A control character in a key or a file's name stays inside one field of one line."""

import shlex

import pytest
from support import info, output, run, write

KEYS = [b"a\nb\tname\tb", b"cr\r", b"\x1b[2J", b"\xef\xbb\xbfx", b"$'a\\x09b'", b"back\\n", b"it's"]


def test_explain_prints_one_row_for_each_key():
    table = b'k,n\n"a\nb\tname\tb",1\nplain,2\n'
    output("create -f k s.bsf -", table)
    quoted = b"$'a\\x0ab\\x09name\\x09b'"
    assert output("check --explain -f k s.bsf", table) == (
        quoted + b"\tname\t" + quoted + b"\nplain\tname\tplain\n"
    )


@pytest.mark.parametrize("option", ["", "-z"])
def test_the_allowlist_reads_back(option):
    keys = b"".join(key + b"\0" for key in [b"first", *KEYS])
    output("create s.bsf -z -", keys)
    for key in KEYS:
        output(f"allow s.bsf -z -k {shlex.quote(key.decode())}")
    output("allow s.bsf -k first")
    listed = output(f"allow s.bsf --list {option}")
    assert listed.count(b"\0" if option else b"\n") == len(KEYS) + 1
    assert option or (b"\x1b" not in listed and b"\nback\\n\n" in listed)
    output("create other.bsf -z -", keys)
    output(f"allow other.bsf {option}", listed)
    assert output("check -z other.bsf", keys, status=1) == b""
    output(f"allow s.bsf --remove {option}", listed)
    assert info("s.bsf")["allowed"] == 0


def test_a_files_name_cannot_forge_a_line():
    name = "a\nbitsift: b\x1b.bsf"
    assert run(f"dedup {shlex.quote(name)}", status=2).stderr == (
        b"bitsift: a\\x0abitsift: b\\x1b.bsf: No such file or directory\n"
    )
    said = run(f"dedup --keys int {shlex.quote(write(name + '.txt', b'x'))}", status=2).stderr
    assert said.count(b"\n") == 1 and b"\x1b" not in said
    output(f"create {shlex.quote(name)}")
    assert output(f"verify {shlex.quote(name)}") == b"$'a\\x0abitsift: b\\x1b.bsf': OK\n"
