"""Letter case, URL rules, blocklists and explanations."""

import pickle

import pytest
from bitsift import BloomFilter, Explanation
from support import lines, output, run, write

RULES = [
    "\ufeff[Adblock Plus 2.0]",
    "@@||ok.a.example^",
    "||a.example^",
    "-ad.js",
    "0.0.0.0 b.example c.example",
    "good.example##.banner",
]


def test_the_flags_survive_a_file_and_a_pickle():
    urls = BloomFilter(keys="url", ignore_case=True, sort_query=True, drop_tracking=True)
    urls.add("https://a.example/\u00c9?b&a&utm_source=x")
    urls.save("s.bsf")
    assert output("check s.bsf -c -k 'https://a.example/\u00e9?a&b'") == b"1\n"
    with BloomFilter.open("s.bsf", ignore_case=True) as opened:
        for each in (opened, pickle.loads(pickle.dumps(urls))):
            assert "https://a.example/\u00e9?A&B" in each
            assert (each.info.sort_query, each.info.keep_routes) == (True, True)
    with pytest.raises(ValueError, match="drop_routes=False"):
        BloomFilter.open("s.bsf", keys="url", drop_routes=True)
    with pytest.raises(ValueError, match='need keys="url"'):
        BloomFilter(sort_query=True)


@pytest.mark.parametrize("mode", ["r", "rb"])
def test_rules_are_read_as_the_tool_reads_them(mode):
    names = BloomFilter(100, 1e-9, keys="domain")
    with open(write("list", lines(RULES)), mode) as rules:
        assert names.add_rules(rules) == 2
    assert b"left 2 rules out" in run("create s.bsf --keys domain list").stderr
    keys = ["x.a.example", "ok.a.example", "-ad.js", "c.example", "good.example"]
    found = [key for key in keys if key in names]
    assert found == ["x.a.example", "c.example"]
    assert output("check s.bsf", lines(keys)) == lines(found)


def test_what_is_no_list_of_rules_is_refused():
    with pytest.raises(ValueError, match="two words"):
        BloomFilter(keys="domain").add_rules(["a.example", "two words"])
    with pytest.raises(TypeError, match="iterable of lines"):
        BloomFilter(keys="domain").add_rules("a.example")
    with pytest.raises(ValueError, match='keys="domain"'):
        BloomFilter().add_rules([])


def test_explain():
    entries = BloomFilter(100, 1e-9, keys="access")
    entries.add_rules(["10.0.0.0/8", "10.1 OK"])
    assert entries.explain("10.2.3.4") == Explanation(True, "network", b"10.0.0.0/8")
    assert entries.explain(b"10.1.3.4") == (False, "allowlist", b"10.1.0.0/16")
    assert entries.explain("a@b.example") == (False, "none", b"")
    assert entries.explain("10.2.3.4") and not entries.explain("a@b.example")


def test_routes_are_kept_unless_they_are_dropped():
    urls = ["https://a.example/#/1", "https://a.example/#/2", "https://a.example/,Issue #1"]
    urls += ["https://a.example/,Issue #2"]
    assert list(BloomFilter(keys="url").add_many(urls)) == [1, 1, 1, 1]
    assert list(BloomFilter(keys="url", any_line=True).add_many(urls)) == [1, 1, 1, 0]
    assert list(BloomFilter(keys="url", drop_routes=True).add_many(urls)) == [1, 0, 1, 0]
