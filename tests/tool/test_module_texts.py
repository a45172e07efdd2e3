"""Sets that compare texts, in a server."""

from contextlib import ExitStack

import pytest
from servers import assert_identical, describe, follow
from support import ask, lines, output, read_line, refused, run, started, write
from test_claims import finish, holding
from texts import Writer

pytestmark = pytest.mark.any_server


@pytest.mark.parametrize("window", ["", "--window 1h", "--window-keys 1M --refresh"])
def test_near_copies_in_a_server_and_its_replica_are_those_of_a_file(start, window):
    server, replica, writer = start(), start(), Writer(1)
    follow(server, replica)
    texts = [writer.text(writer.choice([2, 100])) for _ in range(5000)]
    texts += [writer.edited(text, 2) for text in texts[:2000]]
    write("in", lines(texts))
    address = server.address("seen")
    assert output(f"dedup --near {window} -s {address} in") == output("dedup --near in")
    assert output(f"dedup -s {address} in") == b""
    assert output(f"check {address} in") == lines(texts)
    assert_identical(server, replica)


def test_the_modules_own_commands_compare_texts(start):
    server, replica, writer = start(), start(), Writer(2)
    follow(server, replica)
    text = writer.text(300)
    for options in ["NEAR 1", "SIMILARITY 0.9 WINDOW 1h", "NGRAM 13", "PARAGRAPHS 1"]:
        assert server("BITSIFT.RESERVE", options, *options.split()) == "+OK"
        assert server("BF.MADD", options, text, text.upper()) == "*2 :1 :0"
        assert server("BF.MEXISTS", options, f"{text}\nmore", writer.text(9)) == "*2 :1 :0"
    assert "no other key kind" in server("BITSIFT.RESERVE bad NEAR 1 KEYS url")
    assert_identical(server, replica)
    assert describe(server, "NEAR 1")["bands"] == 14


@pytest.mark.parametrize("end", ["is killed", "is read"])
def test_a_text_like_one_that_another_run_holds_is_printed_only_if_that_run_fails(server, end):
    writer, address = Writer(3), server.address("seen")
    text = writer.text(200)
    similar, different = lines([writer.edited(text, 2)]), lines([writer.text(200)])
    output(f"create --near {address}")
    with holding(address, lines([text])) as holder, started(f"dedup -s {address}") as other:
        assert ask(other, similar + different) == different
        if end == "is killed":
            holder.kill()
            assert read_line(other.stdout) == similar
        else:
            assert finish(holder) == lines([text])
        assert finish(other) == b""


def test_runs_at_once_print_each_text_once(server):
    writer, address = Writer(4), server.address("seen")
    texts = [writer.text(30) for _ in range(5000)]
    write("in", lines(texts))
    output(f"create --near {address}")
    with ExitStack() as stack:
        outputs = [stack.enter_context(open(f"out{n}", "w+")) for n in range(3)]
        runs = [
            stack.enter_context(started(f"dedup -s {address} in", stdout=out)) for out in outputs
        ]
        for each, out in zip(runs, outputs, strict=True):
            finish(each)
            out.seek(0)
        assert sorted(line.strip() for out in outputs for line in out) == sorted(texts)


def test_a_full_set_claims_no_band_of_the_text_that_it_refuses(server):
    writer, address = Writer(5), server.address("seen")
    first = writer.text(200)
    texts = [first, writer.edited(first, 2), *(writer.text(200) for _ in range(20))]
    printed = run(f"dedup --near -n 10 --no-grow -s {address}", lines(texts), status=3).stdout
    assert printed == lines([first, *texts[2:10]])
    output(f"check {address}", lines(texts[10:]), status=1)


def test_what_needs_a_file(server):
    address, question = server.address("seen"), Writer(6).text(20)
    for command in (f"dedup --paragraphs -s {address}", f"create --ngram 13 {address} -"):
        refused(command, "only a file", data=b"a\n")
    refused(f"create --near --shards 2 {address}", "different shards")
    assert server("DBSIZE") == ":0"
    output("create --ngram 13 s.bsf -", lines([question]))
    output(f"copy s.bsf {address}")
    assert output(f"check --explain {address}", lines([f"So {question}"])).endswith(
        lines([question])
    )
    refused(f"dedup -s {address}", "only a file", data=b"a\n")
