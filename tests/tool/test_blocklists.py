"""Published blocklists, access lists and check --explain."""

import os

import pytest
from support import info, lines, output, refused, run, write

BLOCKED = ["a.example", "www.b.example"]
FREE = ["good.example", "localhost", "x.com", "0.0.0.0", "example"]
LISTS = {
    "hosts": "# any com site\n127.0.0.1\tlocalhost\n::1 localhost ip6-loopback\n"
    "#0.0.0.0 good.example\n0.0.0.0 \t a.example  b.example # not good.example\n",
    "adblock": "[Adblock Plus 2.0]\n! good.example\n||a.example^\n||b.example^\n",
    "wildcards": "*.a.example\n.b.example\n",
    "dnsmasq": "local=/a.example/\naddress=/b.example/0.0.0.0\n",
    "postfix": "a.example REJECT ask good.example\n.b.example\t554 no\n",
}


@pytest.mark.parametrize("kind", ["domain", "access"])
@pytest.mark.parametrize("form", LISTS)
def test_each_form_loads_as_it_is(form, kind):
    for text in (LISTS[form], "\ufeff" + LISTS[form].replace("\n", "\r\n").rstrip()):
        output(f"create --force s.bsf --keys {kind} -p 1e-9 -", text.encode())
        assert info("s.bsf")["count"] == 2
        assert output("check s.bsf", lines(BLOCKED + FREE)) == lines(BLOCKED)


def test_narrower_rules_are_counted_and_never_widened():
    rules = ["||a.example^", "good.example##.ad", "||good.example/ads", "||good.example^$script"]
    result = run(f"create s.bsf --keys domain {write('list', lines(rules))}")
    assert b"left 3 rules out" in result.stderr and b"list: line 2" in result.stderr
    assert output("check s.bsf", lines(BLOCKED + FREE)) == b"a.example\n"


@pytest.mark.parametrize("command", ["create --force s.bsf -", "add s.bsf", "dedup -s s.bsf"])
def test_exceptions_go_on_the_allowlist_wherever_they_stand(command):
    rules = ["@@||ok.a.example^", "||a.example^", "good.example OK", "good.example", "ok.a.example"]
    output("create s.bsf --keys domain")
    result = run(f"{command} --keys domain", lines(rules))
    assert b"put 2 exceptions on the allowlist" in result.stderr
    assert sorted(output("allow s.bsf --list").split()) == [b"good.example", b"ok.a.example"]
    keys = ["x.a.example", "x.ok.a.example", "good.example"]
    assert output("check s.bsf", lines(keys)) == b"x.a.example\n"


@pytest.mark.parametrize(
    ("options", "text"),
    [
        ("-d ' ' -f 2", "#0.0.0.0 good.example\n# good.example\n0.0.0.0 a.example\n"),
        ("--split ' '", "# any com site\n  # good.example\na.example # or good.example\n"),
        ("--split ,", "# a,com,good.example\na.example\n"),
    ],
)
def test_comments_are_skipped_however_a_line_is_split(options, text):
    output(f"create s.bsf --keys domain {options} -", text.encode())
    assert info("s.bsf")["count"] == 1


def test_the_other_commands_read_rules_too():
    write("hosts", b"0.0.0.0 a.example b.example\n0.0.0.0 b.example\n0.0.0.0 a.example c.example\n")
    assert output("dedup --keys domain hosts") == (
        b"0.0.0.0 a.example b.example\n0.0.0.0 a.example c.example\n"
    )
    output("create s.bsf --keys domain --layout table -", lines(["b.example", "c.example"]))
    assert output("check -c s.bsf hosts") == b"3\n"
    output("remove s.bsf", b"||c.example^\n")
    output("allow s.bsf", b"@@||b.example^\n")
    output("check s.bsf hosts", status=1)


def test_a_line_that_is_no_rule_is_an_error():
    refused("create s.bsf --keys domain -", "line 2", data=b"a.example\n<html lang=en>\n")
    assert not os.path.exists("s.bsf")


def test_a_symbol_and_its_ascii_form_are_one_key():
    assert output("dedup --keys domain", lines(["\u2603.example", "xn--n3h.example"])) == lines(
        ["\u2603.example"]
    )


def test_explain():
    table = ["spam.example", "ok.spam.example OK", "eve@mail.example", "sales@", "192.0.2.0/24"]
    run("create s.bsf --keys access -p 1e-9 -", lines(table))
    rows = [
        "Spam.example\tname\tspam.example",
        "bob@spam.example\tdomain\tspam.example",
        "bob@x.spam.example\tparent\tspam.example",
        "bob@ok.spam.example\tallowlist\tok.spam.example",
        "eve+1@mail.example\taddress\teve@mail.example",
        "sales@any.example\tuser\tsales@",
        "192.0.2.7\tnetwork\t192.0.2.0/24",
        "192.0.3.7\tnone",
    ]
    keys = [row.split("\t")[0] for row in rows]
    assert output("check s.bsf --explain", lines(["# note", *keys])) == lines(rows)
    output("check s.bsf --explain -k ok.spam.example -k 192.0.3.7", status=1)
    refused("check s.bsf --explain -c -k x", "--explain")


@pytest.mark.parametrize("kind", ["domain", "access"])
def test_a_sender_cannot_pass_for_a_rule(kind):
    output(f"create s.bsf --keys {kind} -", b"spam.example\n")
    senders = ["ok.example OK@spam.example", "!a@spam.example", "||a^@spam.example"]
    assert output("check s.bsf", lines(senders)) == lines(senders)


def test_what_a_set_cannot_take_from_a_postfix_table_is_named():
    result = run(f"create s.bsf --keys access {write('a', lines(['b.example', '  OK']))}")
    assert b"line 2: in a Postfix table this line would go on" in result.stderr
    refused(f"add s.bsf {write('b', lines(['a.example greylist']))}", "no Postfix action")
