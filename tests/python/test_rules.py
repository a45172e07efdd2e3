"""Python refuses the keys and reads the blocklists that the tool does."""

import pyarrow as pa
import pytest
from bitsift import BloomFilter
from support import lines, output, run, write


@pytest.mark.parametrize(
    ("key", "cause"),
    [("Email", "top-level"), ("spammer@gmail.com", "all of its domain"), ("10.1", "IP address")],
)
def test_a_key_that_would_reach_too_far_is_refused(key, cause):
    names = BloomFilter(keys="domain", layout="table")
    for change in [names.add, names.add_if_new, names.allow, names.remove, names.discard]:
        with pytest.raises(ValueError, match=cause):
            change(key)
    for keys in [[key], pa.array([key])]:
        with pytest.raises(ValueError, match=cause):
            names.update(keys)
    with pytest.raises(ValueError, match=f"line 2: .*{cause}"):
        names.add_rules(["a.example", key])
    assert len(names) == 0 and names.allowed() == []


def test_ignoring_case_needs_utf8():
    words = BloomFilter(ignore_case=True)
    for change in [words.add, lambda key: words.new_mask([key])]:
        with pytest.raises(ValueError, match="not UTF-8"):
            change(b"\x81A")
    assert b"\x81A" not in words


def test_a_lookup_goes_by_the_host_and_never_fails():
    names = BloomFilter(keys="domain")
    names.add("spam.test")
    keys = ["http://spam.test/", "Bob <b@spam.test>", "http://good.test/?to=www.spam.test", "a,b"]
    assert [key in names for key in keys] == [True, True, False, False]
    assert list(names.contains_mask(keys)) == [True, True, False, False]


def test_lists_are_read_as_the_tool_reads_them():
    zone = ["\ufeff$ORIGIN rpz.", "@ SOA a. b. (", "1 2 3 4 5 )", "*.a.example.rpz. CNAME ."]
    lists = {
        "zone": [*zone, "ok.a.example CNAME rpz-passthru.", "1.rpz-ip CNAME ."],
        "adblock": ["||b.example^", "||c.example^", "||zip^"],
        "table": ["d.example REJECT see", "  e.example", "||b.example^$badfilter"],
    }
    paths = [write(name, lines(rules)) for name, rules in lists.items()]
    run(f"create s.bsf --keys domain {' '.join(paths)}")
    names = BloomFilter(keys="domain")
    assert names.add_rules(*lists.values()) == 1
    names.save("python.bsf")
    listed = ["x.a.example", "c.example", "a.zip", "d.example"]
    keys = lines([*listed, "a.example", "ok.a.example", "b.example", "e.example"])
    assert output("check s.bsf", keys) == output("check python.bsf", keys) == lines(listed)
    output("create --force python.bsf -", b"ok.a.example\n")  # a list's own exceptions go
    assert output("allow python.bsf --list") == b""
