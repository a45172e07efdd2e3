"""The table through the tool: when dedup takes it, and removal."""

import json
import random
import re

import pytest
from format_reader import SavedSet
from support import info, lines, output, read, refused, run, write


def structure_of_dedup(options):
    stats = run(f"dedup --stats {options}", b"1\n").stderr.decode()
    return re.search(r"bitsift: a (\w+) of", stats)[1]


@pytest.mark.parametrize(
    ("options", "structure"),
    [
        ("-p 1e-9", "table"),
        ("-n 1M -p 1e-6", "table"),
        ("-n 1M --no-grow --keys int", "table"),
        ("-n 1M -p 1% --layout table", "table"),
        ("-n 1M -p 1%", "filter"),
        ("--layout blocked", "filter"),
        ("-m 1MB", "filter"),
        ("-n 1M -p 1e-9 --overfill", "filter"),
        ("-s s.bsf", "filter"),
    ],
)
def test_dedup_takes_a_table_where_that_is_faster(options, structure):
    assert structure_of_dedup(options) == structure


def test_plan_tells_of_the_table_that_dedup_takes():
    plan = json.loads(output("plan -n 1M -p 1e-6 --json"))
    table = plan["dedup_table"]
    assert table["structure"] == "table"
    assert table["expected_drops"] <= plan["expected_drops"]
    stats = run("dedup -n 1M -p 1e-6 --stats").stderr.decode()
    assert f"a table of {table['bytes']:,} bytes" in stats
    assert "dedup_table" not in json.loads(output("plan -n 1M -p 1% --json"))


@pytest.mark.parametrize("options", ["", "-n 10", "-n 1000 -p 1e-20", "-n 200k"])
@pytest.mark.slow
def test_dedup_is_exact_on_any_threads_however_it_grows(options):
    chooser = random.Random(2)
    keys = [
        f"https://example.org/a/long/enough/path/{chooser.randrange(300_000)}"
        for _ in range(400_000)
    ]
    write("list", lines(keys))
    for threads in (1, 2, 9):
        assert output(f"dedup -j {threads} {options} list") == lines(dict.fromkeys(keys))


def test_create_counts_the_same_copies_on_any_threads():
    chooser = random.Random(3)
    write("list", lines(chooser.randrange(200_000) for _ in range(500_000)))
    for threads in (1, 9):
        output(f"create --layout table -n 50k -p 1% -j {threads} {threads}.bsf list")
    assert read("1.bsf") == read("9.bsf")
    assert info("9.bsf")["count"] == 500_000
    output("remove 9.bsf list")
    assert (info("9.bsf")["count"], output("check 9.bsf list", status=1)) == (0, b"")


def test_each_add_needs_a_removal_but_dedup_adds_once():
    output("create --layout table s.bsf -", b"twice\nonce\ntwice\n")
    assert output("dedup -s s.bsf", b"once\nnew\nnew\n") == b"new\n"
    assert (info("s.bsf")["count"], info("s.bsf")["repeats"]) == (4, 1)
    output("remove s.bsf", b"twice\nonce\nnew\n")
    assert output("check s.bsf", b"twice\nonce\nnew\n") == b"twice\n"
    output("remove s.bsf -k twice")
    assert b"1 key was not in the set" in run("remove s.bsf -k twice").stderr


def test_remove_works_on_a_bitmap_and_a_bad_line_changes_nothing():
    output("create --bitmap s.bsf -", lines([1, 2, 70_000]))
    refused("remove s.bsf", "line 2", "left as it was", data=b"1\nx\n")
    stats = run("remove --stats s.bsf", lines([2, 70_000, 5])).stderr
    assert b"3 lines, 2 removed, 1 not in the set" in stats
    assert output("list s.bsf") == b"1\n"


def test_a_bloom_filter_says_what_to_do_instead():
    output("create s.bsf -", b"a\n")
    refused("remove s.bsf -k a", "bitsift allow", "--layout table")


def test_a_full_table_stops_and_cannot_be_overfilled():
    refused("create --layout table --overfill s.bsf", "--overfill")
    output("create --layout table -n 2 --no-grow s.bsf -", b"a\nb\n")
    assert b"--overfill" not in run("add s.bsf -k c", status=3).stderr
    refused("add s.bsf --overfill -k c", "--overfill", "table")
    output("create --layout table -m 4kB capped.bsf")
    refused("add capped.bsf", "repeated keys", data=lines(range(100)) * 2, status=3)


def test_merged_tables_keep_every_copy():
    for name in "ab":
        output(f"create --layout table -n 100 {name}.bsf -", lines([name, "both"]))
    output("merge u.bsf a.bsf b.bsf")
    output("remove u.bsf -k a -k both")
    assert output("check u.bsf", b"a\nb\nboth\n") == b"b\nboth\n"


@pytest.mark.parametrize("options", ["-n 3000 -p 10%", "-n 100 -p 1e-20", "-n 4000 --keys int"])
def test_the_format_document_is_enough_to_read_a_table(options):
    output(f"create --layout table {options} s.bsf -", lines([*range(4000), *range(50)]))
    output("remove s.bsf", lines(range(0, 100, 3)))
    saved, asked = SavedSet(read("s.bsf")), lines(range(9000))
    answers = lines(int(key in saved) for key in asked.splitlines())
    assert answers == output("check --answers s.bsf", asked)


@pytest.mark.parametrize("shards", ["", "--shards 3"])
def test_a_table_in_a_server_agrees_with_a_file(server, shards):
    address = server.address("t")
    output(f"create --layout table {shards} {address} -", lines([*range(100), 1]))
    assert output(f"dedup -s {address}", lines([2, 200, 200])) == b"200\n"
    output(f"remove {address}", lines([*range(99), 200]))
    assert output(f"check {address}", lines(range(300))) == lines([1, 99])
    assert (info(address)["structure"], info(address)["count"]) == ("table", 2)


def test_a_cap_that_is_too_small_is_answered_with_one_that_suffices():
    plan = "plan --layout table -n 1M -p 1%"
    message = run(f"{plan} -m 2.6MB", status=2).stderr.decode()
    megabytes = re.search(r"need about ([\d.]+) MB", message)[1]
    assert float(megabytes) > 2.6 and b"table" in output(f"{plan} -m {megabytes}MB")


def test_add_says_that_a_full_table_has_kept_its_keys():
    output("create --layout table -n 1000 --no-grow s.bsf")
    assert b"do not add them again" in run("add s.bsf", lines(range(1500)), status=3).stderr
    assert info("s.bsf")["count"] == 1000


@pytest.mark.parametrize("shape", ["--layout table -n", "--window 1h -n", "--window-keys", "-n"])
@pytest.mark.parametrize("rate", ["", "-p 90%", "-p 1e-15"])
def test_a_tiny_capacity_works(shape, rate):
    for capacity in (1, 2, 3, 10):
        options = f"{shape} {capacity} {rate}"
        output(f"plan {options}")
        assert output(f"dedup {options}", b"a\na\n") == b"a\n"
        if rate != "-p 90%":
            assert output(f"dedup {options}", lines(range(3000))) == lines(range(3000))
