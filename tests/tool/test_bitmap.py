import operator
import os
import random

import pytest
from format_reader import SavedSet
from support import info, lines, output, read, refused, write


def random_values(seed, count=60_000):
    chooser = random.Random(seed)
    values = [chooser.randrange(10 ** chooser.randint(1, 7)) for _ in range(count)]
    return [*values, 0, 9999, 10_000, 10**12 + seed, 2**40, 10**18 + seed, 2**63 - 1]


def test_dedup_is_exact_and_sorts():
    values = random_values(1)
    assert output("dedup --bitmap", lines(values)) == lines(dict.fromkeys(values))
    assert output("dedup --bitmap --sort", lines(values)) == lines(sorted(set(values)))
    assert output("dedup --bitmap --sort --header", b"id\n 010\r\n\n9\n10") == b"id\n9\n10\n"


def test_sorting_with_a_state_prints_only_new_values():
    assert output("dedup --bitmap --sort -s s.bsf", lines([5, 1])) == lines([1, 5])
    assert output("dedup --sort -s s.bsf", lines([9, 5, 3])) == lines([3, 9])
    assert refused("dedup --sort -s s.bsf", "line 2", data=b"7\nx\n") == b""
    assert output("list s.bsf") == lines([1, 3, 5, 9])
    output("create filter.bsf")
    refused("dedup --sort -s filter.bsf", "needs a bitmap")
    refused("list filter.bsf", "only a bitmap")
    refused("allow s.bsf -k 1", "bitsift remove")


def test_one_long_line_of_values():
    values = random_values(2, 200_000)
    text = ", ".join(map(str, values)).encode()
    assert output("dedup --bitmap --split ,", text) == lines(dict.fromkeys(values))
    refused("dedup --bitmap --split ,", "line 3", "'x'", data=b"1,2\r\n" + text + b"\n3,x")


@pytest.mark.parametrize("value", [-1, 2**63, 2**64 - 1, 10**30])
def test_a_value_out_of_range_is_named(value):
    refused("create s.bsf --bitmap -", "line 2", "--keys int", data=lines([1, value]))
    output("create s.bsf --bitmap -", b"1\n")
    assert output("check -v s.bsf", lines([1, value])) == lines([value])


def test_scattered_values_stop_at_the_memory_limit():
    printed = refused(
        "dedup --bitmap -m 1MB",
        "line 1",
        "--keys int",
        "--memory",
        data=lines(range(0, 2 * 10**10, 10**5)),
    )
    assert 100_000 < printed.count(b"\n") < 125_000


def test_real_ids_take_a_few_bytes_each():
    chooser = random.Random(6)
    phones = chooser.sample(range(2_000_000_000, 10**10), 20_000)
    snowflakes = [1_800_000_000_000_000_000 + chooser.getrandbits(57) for _ in range(20_000)]
    for values, most_saved in ((phones, 4), (snowflakes, 8)):
        output("create --force s.bsf --bitmap -", lines(values))
        assert output("list s.bsf") == lines(sorted(values))
        assert os.path.getsize("s.bsf") < most_saved * len(values)
        found = info("s.bsf")
        assert (found["structure"], found["count"], found["error_rate"]) == ("bitmap", 20_000, 0)
        assert found["bytes"] < 9 * len(values)


def test_a_few_more_values_are_appended_to_the_file():
    values = [*range(0, 4 * 10**6, 7), *range(2**40, 2**46, 2**35)]
    output("create s.bsf --bitmap -", lines(values))
    before = read("s.bsf")
    output(f"add s.bsf -k 1 -k {2**45 + 1}")
    output("remove s.bsf -k 70")
    after = read("s.bsf")
    assert after[8192 : len(before)] == before[8192:] and len(after) < 1.1 * len(before)
    values = sorted({*values, 1, 2**45 + 1} - {70})
    assert output("list s.bsf") == lines(values)
    assert SavedSet(after).values() == values


@pytest.mark.parametrize(
    ("name", "operation"),
    [("or", operator.or_), ("and", operator.and_), ("xor", operator.xor), ("andnot", operator.sub)],
)
def test_merge_operations(name, operation):
    a, b, c = (set(random_values(seed)) for seed in (3, 4, 5))
    for path, values in zip("abc", (a, b, c), strict=True):
        output(f"create {path}.bsf --bitmap -", lines(values))
    expected = lines(sorted(operation(operation(a, b), c)))
    output(f"merge --op {name} out.bsf a.bsf b.bsf c.bsf")
    output(f"merge --op {name} a.bsf a.bsf b.bsf c.bsf")
    assert output("list out.bsf") == output("list a.bsf") == expected
    output("verify --quiet a.bsf")


def test_bitset_bytes():
    output("create s.bsf --bitmap -", b"0\n9\n")
    assert output("export --to bitset s.bsf -") == b"\x01\x02"
    refused(f"export --to bitset s.bsf {write('taken', b'mine')}", "--force")
    refused("export --to bitset --force s.bsf s.bsf", "both")
    assert read("taken") == b"mine"
    output("import --from bitset - in.bsf", b"\x05\x02\0\0")
    assert output("list in.bsf") == lines([0, 2, 9])
    output(f"add s.bsf -k {2**31}")
    refused("export --to bitset s.bsf out", "2^31")
