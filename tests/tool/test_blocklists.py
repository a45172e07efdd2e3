"""Published blocklists, access lists and check --explain."""

import os
import re

import pytest
from support import ask, info, lines, output, refused, run, started, write

BLOCKED = ["a.example", "www.b.example"]
FREE = ["good.example", "localhost", "x.com", "0.0.0.0", "example"]
LISTS = {
    "hosts": "# any com site\n127.0.0.1\tlocalhost\n::1 localhost ip6-loopback\n"
    "#0.0.0.0 good.example\n0.0.0.0 \t a.example  b.example # not good.example\n",
    "adblock": "[Adblock Plus 2.0]\n! good.example\n||a.example^\n||b.example^\n",
    "wildcards": "*.a.example\n.b.example\n",
    "dnsmasq": "local=/a.example/\naddress=/b.example/0.0.0.0\n",
    "postfix": "a.example REJECT ask good.example\nb.example\t554 no, see\n  good.example\n",
    "unbound": 'server:\n  local-zone: "a.example." refuse\n  local-data: "b.example A 0.0.0.0"\n',
    "rpz": "$TTL 60\n@ SOA x.com. x.com. (\n  1 2 3 4 5 )\n  NS x.com.\n; good.example\n"
    "a.example CNAME .\nb.example CNAME rpz-drop.\n",
}


@pytest.mark.parametrize("kind", ["domain", "access"])
@pytest.mark.parametrize("form", LISTS)
def test_each_form_loads_as_it_is(form, kind):
    for text in (LISTS[form], "\ufeff" + LISTS[form].replace("\n", "\r\n").rstrip()):
        said = run(f"create --force s.bsf --keys {kind} -p 1e-9 -", text.encode()).stderr
        assert re.fullmatch(rb"(bitsift: \d lines? had no key, and \w+ skipped\n)?", said)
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
    refused("create s.bsf --keys access -", "line 2", "join", data=b"b.example\n  HOLD\n")
    refused("create s.bsf --keys access -", "no Postfix action", data=b"a.example greylist\n")


def blocked(rules, names, options=""):
    """Those of the names that a new set of these rules finds."""
    run(f"create new.bsf --keys domain {options} -", lines(rules))
    found = run("check --answers new.bsf", lines(names)).stdout.split()
    os.remove("new.bsf")
    return [name for name, answer in zip(names, found, strict=True) if answer == b"1"]


def test_an_action_on_the_next_line_is_its_entrys():
    rules = ["example.org", "good.example.org", "  OK", "bad.example", "  REJECT ask", " x.example"]
    names = ["example.org", "good.example.org", "bad.example", "x.example"]
    assert blocked(rules, names) == ["example.org", "bad.example"]


def test_dedup_prints_an_entry_that_gives_no_key():
    hosts = ["127.0.0.1 localhost", "192.0.2.5 nas", "0.0.0.0 a.example", "127.0.0.1 localhost"]
    result = run("dedup --keys domain", lines(["# note", *hosts, "0.0.0.0 A.example"]))
    assert result.stdout == lines(hosts)
    output("create s.bsf --keys domain -", b"a.example\n")
    assert output("check -v s.bsf", lines(hosts[:3])) == lines(hosts[:2])
    assert output("check -vc s.bsf", lines(hosts[:3])) == b"2\n"


def test_rules_that_only_look_like_others():
    rules = ["||a.example^", "@@|ok.a.example^|", "0.0.0.0 reject_ads.example"]
    names = ["a.example", "ok.a.example", "reject_ads.example"]
    assert blocked(rules, names) == ["a.example", "reject_ads.example"]


@pytest.mark.parametrize(
    "rule", ["address=/*.a.example/", ".a.example REJECT", "||*.a.example^", "*.a.example CNAME ."]
)
def test_a_rule_blocks_subdomains_alone(rule):
    names = ["a.example", "bob@a.example", "x.a.example", "bob@y.x.a.example", "x..a.example"]
    assert blocked([rule], names) == names[2:]


@pytest.mark.parametrize("rule", ["server=/*.a.example/#", ".a.example OK", "@@||*.a.example^"])
def test_a_rule_frees_subdomains_alone(rule):
    names = ["a.example", "x.a.example", "bad.a.example"]
    assert blocked(["a.example", rule, "bad.a.example"], names) == ["a.example", "bad.a.example"]


def test_entries_for_subdomains_last_through_merges_servers_and_lists(server):
    names, address = lines(["a.example", "x.a.example", "x.ok.a.example"]), server.address("s")
    rules = b".a.example REJECT\n.ok.a.example OK\n"
    output("create other.bsf --keys domain -", b"b.example\n")
    run("create s.bsf --keys domain -", rules)
    run(f"create {address} --keys domain -", rules)
    output("merge union.bsf other.bsf s.bsf")
    output(f"create again.bsf --keys domain --allow {write('ok', output('allow s.bsf --list'))}")
    output("add again.bsf -k '**.a.example'")
    for name in ["union.bsf", address, "again.bsf"]:
        assert output(f"check {name}", names) == b"x.a.example\n"


ZONE_HEAD = ["$ORIGIN rpz.local.", "@ SOA ns. me. (", "1 2 3 4 5 )"]
LONG_LISTS = {
    "zone": (ZONE_HEAD, "$ORIGIN n{0}.example.rpz.local.\n* CNAME .\nok CNAME rpz-passthru."),
    "postfix": ([], ".n{0}.example REJECT see\n# or\n n{0}.example\nok.n{0}.example\n OK"),
}


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("form", LONG_LISTS)
def test_a_rule_may_depend_on_lines_of_an_earlier_chunk(form, threads):
    head, entry = LONG_LISTS[form]
    write("list", lines([*head, *map(entry.format, range(20_000))]))
    run(f"create s.bsf --keys domain -j {threads} list")
    names = [f"{host}n{n}.example" for n in range(20_000) for host in ["x.", "ok.", ""]]
    assert output("check s.bsf", lines(names)) == lines(names[::3])


def test_a_zone_may_come_a_line_at_a_time():
    with started("dedup --keys domain --quiet") as process:
        for line in [*ZONE_HEAD, "a.example CNAME ."]:
            assert ask(process, lines([line])) == lines([line])
        assert ask(process, b" CNAME .\nb.example.rpz.local. CNAME .\n").startswith(b"b.example")
