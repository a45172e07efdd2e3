"""Against a real JVM with Debian's Guava."""

import filecmp
import os
import random
import subprocess

import pytest
from support import BUILD, ROOT, info, lines, output, read, refused, run, write

GUAVA = "/usr/share/java/guava.jar"
FUNNELS = ["utf8", "bytes", "chars", "int", "long"]


@pytest.fixture(scope="module")
def java(tmp_path_factory):
    classes = tmp_path_factory.mktemp("classes")
    source = ROOT / "tests/java/Oracle.java"
    subprocess.run(["javac", "-cp", GUAVA, "-d", classes, source], check=True)

    def call(*arguments, script=""):
        command = ["java", "-Xmx2g", "-cp", f"{classes}:{GUAVA}", "Oracle", *arguments]
        return subprocess.run(
            command, input=script, check=True, stdout=subprocess.PIPE, text=True
        ).stdout

    return call


def random_keys(funnel, count, chooser):
    if funnel in ("int", "long"):
        top = 2 ** (31 if funnel == "int" else 63)
        return lines([0, -1, -top, top - 1, *(chooser.randrange(-top, top) for _ in range(count))])
    if funnel == "bytes":
        keys = (chooser.randbytes(chooser.randrange(70)) for _ in range(count))
        return b"\n\x80\na\xff\n" + b"".join(key.replace(b"\n", b"") + b"\n" for key in keys)
    letters = "ab \r\0\u00e9\u07ff\u4e2d\uffff\U0001f600\U0010ffff"
    keys = ("".join(chooser.choices(letters, k=chooser.randrange(40))) for _ in range(count))
    return lines(["", *keys])


def assert_agrees(printed, funnel, java_file, our_set, asked, is_textbook=True):
    """`printed` is Guava's line for the filter in `java_file`."""
    answers, expected_fpp, approximate_count = printed.split()
    output(f"export --force --to guava {our_set} ours.bin")
    assert filecmp.cmp("ours.bin", java_file, shallow=False)
    output(f"import --force --from guava --funnel {funnel} {java_file} imported.bsf")
    for path in (our_set, "imported.bsf"):
        assert "".join(output(f"check --raw --answers {path} {asked}").decode().split()) == answers
    imported = info("imported.bsf")
    if is_textbook:
        assert imported["current_error_rate"] == pytest.approx(
            float(expected_fpp), rel=1e-12, abs=0
        )
    else:
        assert imported["current_error_rate"] > 1.1 * float(expected_fpp)
    assert imported["count"] == int(approximate_count)


@pytest.mark.parametrize("funnel", FUNNELS)
def test_filters_built_on_each_side_are_identical(java, funnel):
    chooser = random.Random(funnel)
    sizes = [(10, 0.03), (100, 1e-6), (1000, 0.3), (20_000, 0.01), (777, 1e-20)]
    for n, _ in sizes:
        members = write(f"members{n}", random_keys(funnel, n - 4, chooser))
        write(f"asked{n}", read(members) + random_keys(funnel, 3000, chooser))
    jobs = "".join(f"{funnel} {n} {p} - members{n} asked{n} java{n}\n" for n, p in sizes)
    for (n, p), printed in zip(sizes, java("guava", script=jobs).splitlines(), strict=True):
        holds_rate = n >= 1000
        if holds_rate:
            output(f"create {n}.bsf --layout classic --funnel {funnel} -n {n} -p {p}")
        else:
            header = read(f"java{n}")[:6]
            empty = header + bytes(8 * int.from_bytes(header[2:], "big"))
            output(f"import --from guava --funnel {funnel} -n {n} - {n}.bsf", empty)
        run(f"add {n}.bsf --raw members{n}")
        assert_agrees(printed, funnel, f"java{n}", f"{n}.bsf", f"asked{n}", holds_rate)


@pytest.mark.parametrize("strategy", [0, 1])
@pytest.mark.parametrize("funnel", FUNNELS)
def test_a_filter_goes_back_and_forth_and_takes_keys_on_both_sides(java, funnel, strategy):
    chooser = random.Random(f"{funnel}{strategy}")
    parts = [write(name, random_keys(funnel, 700, chooser)) for name in ("one", "two", "other")]
    write("both", read("one") + read("two"))
    write("asked", b"".join(map(read, parts)))
    write("empty.bin", bytes([strategy, 5, 0, 0, 0, 199]) + bytes(8 * 199))
    jobs = f"{funnel} 0 0 empty.bin one asked half.bin\n{funnel} 0 0 empty.bin both asked all.bin\n"
    printed = java("guava", script=jobs).splitlines()[1]
    output(f"import --from guava --funnel {funnel} half.bin s.bsf")
    output("add --raw s.bsf two")
    assert_agrees(printed, funnel, "all.bin", "s.bsf", "asked")
    again = java("guava", script=f"{funnel} 0 0 ours.bin /dev/null asked again.bin\n")
    assert again.strip() == printed


def full_filter(java, count=20_000, rate=0.01):
    write("members", lines(range(count)))
    java("guava", script=f"utf8 {count} {rate} - members members java.bin\n")


@pytest.mark.parametrize("rate", [0.3, 0.03, 0.01, 1e-4])
def test_a_filter_that_holds_its_expected_count_takes_more_keys(java, rate):
    counts = [1000, 1001, 1002, 1003, 20_000]
    for count in counts:
        write(f"members{count}", lines(range(count)))
    jobs = "".join(f"utf8 {n} {rate} - members{n} /dev/null java{n}\n" for n in counts)
    java("guava", script=jobs)
    write("more", lines(range(-5000, 0)))
    for count in counts:
        for size in ("", f"-n {count}", f"-p {rate}"):
            output(f"import --force --from guava --funnel utf8 {size} java{count} s.bsf")
            run("add s.bsf more")
            assert not info("s.bsf")["overfilled"]
            assert output(f"check -v s.bsf members{count} more", status=1) == b""


def test_growth_after_an_import_raises_the_rate_by_a_hundredth_at_most(java):
    full_filter(java)
    output("import --from guava --funnel utf8 -p 1% java.bin s.bsf")
    others = write("others", lines(range(1_000_000, 2_000_000)))
    before, rate_before = output(f"check s.bsf {others}"), info("s.bsf")["current_error_rate"]
    for first in range(20_000, 500_000, 120_000):
        run("add s.bsf -", lines(range(first, first + 120_000)))
    after = info("s.bsf")
    assert after["stages"] > 2 and after["count"] == pytest.approx(500_000, rel=0.02)
    assert rate_before < after["current_error_rate"] < rate_before + 1e-4
    assert 0 <= output(f"check s.bsf {others}").count(b"\n") - before.count(b"\n") < 100
    assert output("check -v s.bsf", lines(range(500_000)), status=1) == b""
    refused("export --to guava s.bsf out", "has grown", "--no-grow")
    refused("merge out s.bsf s.bsf", "once it has grown")


def test_an_import_can_keep_to_guavas_size(java):
    full_filter(java)
    more = write("more", lines(range(20_000, 22_000)))
    output("import --from guava --funnel utf8 -n 20k --no-grow java.bin fixed.bsf")
    refused(f"add fixed.bsf {more}", "full", status=3)
    output("import --from guava --funnel utf8 -n 20k java.bin s.bsf")
    run(f"add --overfill s.bsf {more}")
    run("export --to guava s.bsf ours.bin")
    java("guava", script=f"utf8 0 0 java.bin {more} /dev/null theirs.bin\n")
    assert read("ours.bin") == read("theirs.bin")


def test_a_filter_that_guava_has_overfilled_is_known_for_that(java):
    write("members", lines(range(24_000)))
    java("guava", script="utf8 20000 0.01 - members members java.bin\n")
    run("import --from guava --funnel utf8 -p 1% java.bin s.bsf")
    assert info("s.bsf")["overfilled"]
    refused("add s.bsf -", "full", data=lines(range(-9, 0)), status=3)
    told = run("import --force --from guava --funnel utf8 java.bin s.bsf").stderr
    assert b"past the size that it was made for" in told
    assert info("s.bsf")["unchosen_rate"] == pytest.approx(0.023, rel=0.1)
    refused("dedup -s s.bsf -p 2%", "error")


def test_a_large_capacity_makes_an_import_grow_and_not_fill_up(java):
    full_filter(java, 5000)
    output("import --from guava --funnel utf8 -n 1M java.bin s.bsf")
    output("add s.bsf -", lines(range(200_000)))
    assert info("s.bsf")["current_error_rate"] < 0.017
    output("create --force s.bsf members")
    assert info("s.bsf")["structure"] == "blocked"


def test_a_filter_past_2_to_the_32_bits(java):
    chooser = random.Random(32)
    write("members", random_keys("long", 20_000, chooser))
    write("asked", read("members") + random_keys("long", 20_000, chooser))
    printed = java("guava", script="long 460000000 0.01 - members asked java.bin\n")
    assert os.path.getsize("java.bin") * 8 > 2**32
    output("create s.bsf --layout classic --keys int -n 460M -p 1% members")
    # So few keys leave the textbook's rate far below the chance that two keys share their bits.
    assert_agrees(printed, "long", "java.bin", "s.bsf", "asked", is_textbook=False)
    assert info("s.bsf")["current_error_rate"] < 1e-14
    for name in os.listdir():
        os.remove(name)


def test_random_operations_agree_with_bitset(java):
    chooser = random.Random(4)
    names = ["set", "clear", "flip", "set-range", "clear-range", "flip-range", "combine", "batch"]
    names = names * 4 + ["clear-all", "slice", "copy", "bytes", "words"]

    def index():
        near = chooser.choice([0, 64, 65536, 131072, 196608, chooser.randrange(300_000)])
        return max(0, near + chooser.choice([0, 0, -1, 1, chooser.randint(-130, 130)]))

    script = "".join(
        f"{chooser.choice(names)} {chooser.randrange(3)} {chooser.randrange(3)} "
        f"{' '.join(map(str, sorted([index(), index()])))} {index()}\n"
        for _ in range(6000)
    )
    driver = BUILD / "tests/bitset_driver"
    ours = subprocess.run([driver], input=script, check=True, capture_output=True, text=True).stdout
    theirs = java("bitset", script=script).splitlines()
    assert len(theirs) == 6000
    assert ours.splitlines() == theirs


def test_bitset_reads_our_bytes(java):
    values = sorted({*random.Random(6).sample(range(500_000), 300), 0, 3_000_000})
    output("create s.bsf --bitmap -", lines(values))
    output("export --to bitset s.bsf bytes")
    assert java("print", "bytes") == "{" + ", ".join(map(str, values)) + "}"
    output("import --from bitset bytes back.bsf")
    assert output("list back.bsf") == lines(values)


@pytest.mark.parametrize(
    ("data", "words"),
    [
        ("01077fffffff", "cut short"),
        ("0107", "cut short"),
        ("aced00057372", "ObjectOutputStream"),
        ("010000000001" + "00" * 8, "not a file from Guava"),
        ("0107ffffffff", "not a file from Guava"),
        ("010700000001" + "00" * 9, "more data follows"),
    ],
)
def test_bad_guava_files(data, words):
    write("in", bytes.fromhex(data))
    refused("import --from guava --funnel utf8 in s.bsf", words)
    refused("import --from guava in s.bsf", "needs --funnel")
    assert os.listdir() == ["in"]


def test_what_guava_cannot_express_is_refused():
    output("create blocked.bsf")
    refused("export --to guava blocked.bsf out", "--layout classic")
    output("create s.bsf --layout classic --funnel int -n 100k -p 1% --allow -", b"1\n")
    refused("export --to guava s.bsf out", "allowlist", "--remove")
    refused(f"add s.bsf -k {2**31}", "Java int")
    assert not os.path.exists("out")


def test_a_classic_filter_stops_when_full():
    data = lines(range(20_000))
    refused("dedup --layout classic -n 10k -p 1%", "full at 10,000", data=data, status=3)
    refused("dedup --layout classic --bits 1e5 --hashes 7 -p 1%", "full", data=data, status=3)


def test_a_small_classic_filter_keeps_a_tight_rate_and_an_import_tells_its_own():
    members, others = lines(range(100)), write("others", lines(range(100, 3_000_000)))
    output("create s.bsf --layout classic -n 100 -", members)
    assert output(f"check s.bsf {others}", status=1) == b""
    as_guava_sizes_it = bytes([1, 30, 0, 0, 0, 68]) + bytes(8 * 68)
    output("import --from guava --funnel utf8 -n 100 - small.bsf", as_guava_sizes_it)
    output("add small.bsf", members)
    counted, told = output(f"check small.bsf {others}").count(b"\n") / 3e6, info("small.bsf")
    assert told["bytes"] == 8 * 68
    assert counted / 2 < told["error_rate"] < counted * 2
    assert counted / 2 < told["current_error_rate"] < counted * 2
