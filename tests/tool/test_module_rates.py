"""What BITSIFT.RESERVE refuses from a client, and still takes from a log."""

import re

from support import output


def test_a_rate_that_follows_from_the_size_needs_to_be_accepted(server):
    size = "CAPACITY 100000 MAX_BYTES 100000"
    accepting = re.fullmatch(r"-ERR .* (ERROR_RATE \S+)", server(f"BITSIFT.RESERVE f {size}"))[1]
    assert server("EXISTS f") == ":0"
    assert server(f"BITSIFT.RESERVE f {size} {accepting}") == "+OK"
    assert server("BITSIFT.RESERVE tight CAPACITY 1000 MAX_BYTES 100000") == "+OK"
    assert server(f"BITSIFT.REPLAY logged 3 RESERVE {size}") == "+OK"


def test_who_chose_the_rate_is_saved_with_the_set(server):
    server("BF.RESERVE chosen 0.01 100")
    server("BF.INSERT preset CAPACITY 5000 ITEMS x")
    for key in ["chosen", "preset"]:
        output(f"copy {server.address(key)} {key}.bsf")
    assert output("dedup -s chosen.bsf", b"a\n") == b"a\n"
    assert b'"unchosen_rate": 0.01' in output("info --json preset.bsf")
    rate = re.search(rb"error rate: +(\S+)", output("plan -n 100k -m 100kB"))[1].decode()
    output(f"create s.bsf -n 100k -m 100kB -p {rate}")
    assert output("dedup -s s.bsf", b"a\n") == b"a\n"


def test_a_set_of_integers_takes_no_text_keys(server):
    for options in ["STRUCTURE bitmap", "STRUCTURE classic CAPACITY 100 FUNNEL long"]:
        assert "only integers" in server(f"BITSIFT.RESERVE f {options} KEYS text")
    assert server("BITSIFT.REPLAY f 3 RESERVE STRUCTURE bitmap KEYS text") == "+OK"
