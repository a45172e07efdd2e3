"""What check takes for a key, and which keys a change to a set refuses."""

import shutil

import pytest
from servers import assert_identical, follow
from support import ROOT, info, lines, output, read, refused, run, write

LISTED = ["https://www.spam.test/a?b", "spam.test:443", "spam.test/a", "Store #5 <bob@spam.test>"]
UNLISTED = [
    "http://good.test/?to=www.spam.test",
    "http://good.test/bob@spam.test",
    "http://www.spam.test@good.test/",
    "good.test/www.spam.test",
    "http://good.test/ # not www.spam.test",
    "http://good.test/##spam.test",
    "spam.test <bob@good.test>",
]


@pytest.mark.parametrize("kind", ["domain", "access"])
def test_a_url_is_looked_up_by_its_host_alone(kind):
    output(f"create s.bsf --keys {kind} -", b"spam.test\n")
    assert output("check s.bsf", lines(UNLISTED + LISTED)) == lines(LISTED)
    assert output("check -v s.bsf", lines(UNLISTED + LISTED)) == lines(UNLISTED)
    assert output("check --answers s.bsf", lines(UNLISTED + LISTED)) == lines("00000001111")


def test_a_server_looks_up_the_same_hosts_and_addresses(server):
    hosts, mail = server.address("hosts"), server.address("mail")
    output(f"create {hosts} --keys domain -", b"spam.test\n")
    assert output(f"check {hosts}", lines(UNLISTED + LISTED)) == lines(LISTED)
    assert server("BF.MEXISTS hosts", LISTED[0], UNLISTED[0], "a,b") == "*3 :1 :0 :0"
    output(f"create {mail} --keys email --shards 4 -", lines(f"u{n}@x.org" for n in range(20)))
    senders = [f"User {n} <U{n}@x.org>" for n in range(40)]
    assert output(f"check {mail}", lines(senders)) == lines(senders[:20])
    refused(f"check {mail}", "line 1", data=b"Bob,u1@x.org\n")


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize(
    ("options", "good", "bad"),
    [
        ("--keys domain", "x.org", "Bob,bob@x.org"),
        ("--keys access", "x.org", "x.org,2024"),
        ("--keys email", "bob@x.org", "Bob,bob@x.org"),
        ("--keys int --window 1h", "7", "abc"),
        ("--bitmap", "7", "7.0"),
    ],
)
def test_a_line_that_is_no_key_stops_check(options, good, bad, threads):
    output(f"create s.bsf {options} -", lines([good]))
    check = f"check s.bsf -j {threads} {write('list', lines([good] * 150_000 + [bad, good]))}"
    assert refused(check, "list: line 150001", bad) == lines([good] * 150_000)
    assert refused(f"{check} -v", "line 150001") == b""
    assert run(f"{check} -c --skip-invalid").stdout == b"150001\n"
    assert output(f"{check} --answers").count(b"\n") == 150_002
    refused(f"check s.bsf -k {bad}", bad)


@pytest.mark.parametrize(
    "options", ["--bitmap", "--keys int", "--layout classic --funnel int -n 9k"]
)
def test_an_integer_out_of_range_is_absent(options):
    output(f"create s.bsf {options} -", b"7\n")
    others = lines([-(2**40), 2**63, 10**30])
    assert output("check -v s.bsf", b"7\n" + others) == others


def test_a_row_that_was_turned_off_is_a_comment():
    output("create s.bsf --keys domain -", b"spam.test\n")
    assert output("check s.bsf", b"#Bob,bob@spam.test\nspam.test\n") == b"spam.test\n"


FLAWS = {
    "Email": "top-level domain",
    "com.": "top-level domain",
    "spammer@gmail.com": "all of its domain",
    "10.1": "whole IP address",
}


@pytest.mark.parametrize("key", FLAWS)
def test_a_key_that_would_reach_too_far_changes_nothing(key):
    output("create s.bsf --keys domain --layout table -", b"gmail.com\n")
    before = read("s.bsf")
    write("list", lines(["a.example", key]))
    for command in ["create new.bsf --keys domain", "add s.bsf", "allow s.bsf", "remove s.bsf"]:
        refused(f"{command} list", "line 2", FLAWS[key])
    assert read("s.bsf") == before
    assert b"1 line had no valid key" in run("add s.bsf --skip-invalid list").stderr
    assert info("s.bsf")["count"] == 2


def test_an_access_list_refuses_only_a_bare_label():
    refused("create s.bsf --keys access -", "top-level", data=b"Email\n")
    output("create s.bsf --keys access -", b"192.0.2\nbob@gmail.com\n")
    assert output("check s.bsf -k 192.0.2.7 -k ann@gmail.com") == b"192.0.2.7\n"


def test_a_server_refuses_the_same_keys_and_its_replica_follows(start):
    server, replica = start(), start()
    follow(server, replica)
    address = server.address("s")
    output(f"create {address} --keys domain --layout table -", b"a.example\n")
    for key, cause in FLAWS.items():
        refused(f"add {address} -k {key} -k b.example", cause)
        for command in ["BITSIFT.ADD", "BITSIFT.ADDIFNEW", "BITSIFT.ALLOW", "BITSIFT.REMOVE"]:
            assert cause in server(command, "s", key)
        for command in ["BF.ADD", "CF.ADDNX", "CF.DEL"]:
            assert server(command, "s", key).startswith("-ERR")
    assert server("BITSIFT.CHECK s gmail.com a.email a.com 10.1 b.example") == "*1 $00000"
    server("BITSIFT.ADD s .com **.b.example")
    server("BITSIFT.ALLOW s .org")
    assert server("BITSIFT.ALLOWED s") == "*1 $.org"
    assert_identical(server, replica)


def test_a_top_level_domain_on_the_allowlist_reads_back():
    output("create s.bsf --keys domain -", b"a.example\n")
    assert b"'.org' covers a whole top-level domain" in run("allow s.bsf -k .org").stderr
    listed = output("allow s.bsf --list")
    run(f"create again.bsf --keys domain --allow {write('good', listed)}")
    assert output("allow again.bsf --list") == listed == b".org\n"
    output("allow again.bsf --remove -k org")
    assert output("allow again.bsf --list") == b""
    refused("allow s.bsf --remove -k bob@a.example", "all of its domain")


@pytest.mark.parametrize("name", ["hosts", "senders", "folded"])
def test_an_old_allowlist_with_keys_that_add_now_refuses_stays_usable(name):
    shutil.copy(ROOT / f"tests/release/0.2/files/edited/{name}.bsf", "s.bsf")
    listed = output("allow s.bsf --list")
    assert (b"\xff\xfe" if name == "folded" else b".org") in listed.split()
    shutil.copy("s.bsf", "rebuilt.bsf")
    shutil.copy("s.bsf", "read.bsf")
    run("create --force rebuilt.bsf -", b"new.example\n")
    run(f"create --force read.bsf --allow {write('good', listed)} -", b"new.example\n")
    output("merge union.bsf rebuilt.bsf read.bsf")
    for each in ["rebuilt.bsf", "read.bsf", "union.bsf"]:
        assert output(f"allow {each} --list") == listed
    output("allow s.bsf --remove good")
    assert output("allow s.bsf --list") == b""


def test_dedup_still_takes_any_name(server):
    first = ["al@a.example", "web1", "10.1", "al@localhost", "b.example"]
    again = ["bo@A.example", "a.example", "WEB1.", "10.1", "localhost", "al@b.example"]
    for options in ["", "--exact", "--skip-invalid", "-s s.bsf", f"-s {server.address('s')}"]:
        assert output(f"dedup --keys domain {options}", lines(first + again)) == lines(first)


@pytest.mark.parametrize("options", ["", "--exact", "--keys url"])
def test_ignoring_case_never_merges_words_of_another_encoding(options):
    words = b"ok\n\x81A\n\x81a\n"
    assert refused(f"dedup -i --quiet {options}", "line 2", "not UTF-8", data=words) == b"ok\n"
    assert run(f"dedup -i --skip-invalid {options}", words).stdout == words
    assert output(f"dedup --quiet {options}", words) == words
