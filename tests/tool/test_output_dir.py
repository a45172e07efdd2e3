"""dedup --output-dir."""

import os
import random
import resource
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from support import (
    PACKERS,
    PATIENCE,
    lines,
    output,
    pack,
    read,
    refused,
    run,
    started,
    wait_until,
    write,
)


def make_corpus(programs, size):
    """Returns each shard's name, with the text that its output should have."""
    rng, seen, expected = random.Random(1), set(), {}
    os.mkdir("in")
    for number, program in enumerate(programs):
        keys = [rng.randrange(size * len(programs)) for _ in range(size)]
        name = f"{number:02}.jsonl{PACKERS.get(program, '')}"
        write(f"in/{name}", pack(program, lines(f'{{"k": {key}}}' for key in keys)))
        expected[name] = lines(f'{{"k": {key}}}' for key in dict.fromkeys(keys) if key not in seen)
        seen.update(keys)
    return expected


def inputs():
    return " ".join(sorted(map(str, Path("in").iterdir())))


def contents(folder):
    return {path.name: read(path) for path in Path(folder).iterdir()}


def finished(folder):
    return sorted(Path(folder).glob("[!.]*"))


@pytest.mark.parametrize("threads", [1, 3])
def test_each_output_has_its_inputs_name_and_compression(threads):
    programs = [*PACKERS, "cat"]
    expected = make_corpus(programs, 40_000)
    assert output(f"dedup --threads {threads} -f k --output-dir out/new {inputs()}") == b""
    assert sorted(os.listdir("out/new")) == list(expected)
    for program, (name, text) in zip(programs, expected.items(), strict=True):
        options = [] if program == "cat" else ["-dc"]
        assert subprocess.check_output([program, *options, f"out/new/{name}"]) == text


def test_each_output_has_its_header_and_exists_even_if_empty():
    write("a.csv", b"\xef\xbb\xbfk,v\n1,a\n1,b\n")
    write("b.csv", b"v,k\nc,1\n")
    write("c.csv", b"")
    write("d.csv.gz", pack("gzip", b""))
    output("dedup -f k --output-dir out a.csv b.csv c.csv d.csv.gz")
    assert subprocess.check_output(["gzip", "-dc", "out/d.csv.gz"]) == b""
    assert [read(f"out/{name}.csv") for name in "abc"] == [b"\xef\xbb\xbfk,v\n1,a\n", b"v,k\n", b""]


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGTERM])
@pytest.mark.parametrize("checkpoint", ["0.001", "60"])
def test_a_run_that_is_stopped_again_and_again_ends_as_an_unbroken_one(stop, checkpoint):
    make_corpus(["gzip", "zstd", "cat"] * 4, 30_000)
    dedup = f"dedup -f k -p 1% --checkpoint {checkpoint} {inputs()}"
    run(f"{dedup} --state unbroken.bsf --output-dir unbroken")
    expected, broken_runs = contents("unbroken"), 0
    for count in (1, 3, 4, 8):
        with started(f"{dedup} --state s.bsf --output-dir out") as process:
            wait_until(lambda count=count: len(finished("out")) >= count, pause=0.001)
            process.send_signal(stop)
            broken_runs += process.wait(PATIENCE) == -stop
        assert all(read(path) == expected[path.name] for path in finished("out"))
    assert broken_runs
    for _ in range(2):
        run(f"{dedup} --state s.bsf --output-dir out")
        assert contents("out") == expected


def test_a_run_goes_on_once_a_bad_shard_is_mended():
    expected = make_corpus(["cat"] * 3, 50_000)
    good = read("in/01.jsonl")
    write("in/01.jsonl", good + b"{\n")
    dedup = f"dedup -f k --state s.bsf --output-dir out {inputs()}"
    refused(dedup, "in/01.jsonl: line 50001")
    assert sorted(os.listdir("out")) == [".00.jsonl.bitsift-new", "00.jsonl"]
    write("in/01.jsonl", good)
    refused(dedup.replace("in/00.jsonl", ""), "out/00.jsonl: the run that wrote it stopped")
    output(dedup)
    assert contents("out") == expected


def test_a_deleted_output_does_not_come_back_empty_in_silence():
    dedup = f"dedup --state s.bsf --output-dir out {write('a', lines('12'))}"
    output(dedup)
    output(dedup)
    os.remove("out/a")
    assert b"out/a: its input has no new key" in run(dedup).stderr


def test_a_full_disk_leaves_no_part_of_an_output():
    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    write("a", lines(range(10_000)))
    assert b"out/a" in run("dedup --output-dir out a", status=2, preexec_fn=limit_files).stderr
    assert os.listdir("out") == []


def test_an_input_is_never_overwritten():
    write("a", b"1\n1\n")
    os.symlink(".", "here")
    for folder, make_link in (("hard", os.link), ("soft", os.symlink)):
        os.mkdir(folder)
        make_link(Path("a").resolve(), f"{folder}/a")
    for folder in (".", "here", "hard", "soft"):
        for option in ("--force", "--state s.bsf"):
            refused(f"dedup {option} --output-dir {folder} a", "both an input and an output")
    assert read("a") == b"1\n1\n"


def test_an_output_of_another_run_is_neither_replaced_nor_kept_in_silence():
    write("a", lines("12"))
    output("dedup --output-dir out a")
    write("a", lines("34"))
    refused("dedup --output-dir out a", "add --force")
    refused("dedup --output-dir out --state s.bsf a", "is not what this run writes")
    assert contents("out") == {"a": lines("12")} and not os.path.exists("s.bsf")
    output("dedup --output-dir out --force a")
    assert contents("out") == {"a": lines("34")}


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("a other/a", "would have one output"),
        ("", "must be a regular file"),
        ("a --limit 1", "--limit"),
        ("a --state s.bsf --force", "--force cannot be used with --state"),
    ],
)
def test_mistakes(arguments, words):
    os.mkdir("other")
    shutil.copy(write("a", b"1\n"), "other")
    refused(f"dedup --output-dir out {arguments}", words)
    assert not os.path.exists("out")
