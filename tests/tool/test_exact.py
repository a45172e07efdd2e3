"""dedup --exact. Most tests run both within memory and far past it."""

import gzip
import json
import os
import random
import re
import resource
import signal
import subprocess
from pathlib import Path

import pytest
from support import (
    after_mounting,
    ask,
    lines,
    output,
    pack,
    read,
    read_line,
    refused,
    run,
    started,
    wait_until,
    write,
)

SMALL = "dedup --exact -m 1MB"
NUMBERS = random.Random(1).choices(range(90_000), k=120_000)
URLS = lines(f"https://host{n % 97}.example/{'p' * (n % 50)}/{n}" for n in NUMBERS)


@pytest.fixture(params=["dedup --exact", SMALL, "dedup --exact -m 34MB -j 2"])
def exact(request):
    return request.param


def awk(data):
    return subprocess.check_output(["awk", "!s[$0]++"], input=data, env={"LC_ALL": "C"})


def temporary_bytes(arguments, data=b""):
    said = run(f"{arguments} --stats", data).stderr.decode()
    return int(re.search(r"([\d,]+) in temporary files", said)[1].replace(",", ""))


def test_it_prints_what_awk_does(exact):
    data = URLS + b"\n\n \n\xff\n" + b"y" * 300_000 + b"\n" + URLS[:5000] + b"\nlast"
    assert output(exact, data) == output(f"{exact} {write('in', data)}") == awk(data)
    assert output(f"{exact} {write('in.gz', pack('gzip', data))} in") == awk(data)
    assert output(exact) == b""


def test_raw_keys_are_the_lines_of_awk(exact):
    data = b"\xef\xbb\xbfa\n" + URLS + b"a\r\na\n"
    assert output(f"{exact} --raw", data) == awk(data)
    assert output(exact, data) == awk(data[:-5])


@pytest.mark.slow
def test_threads_share_the_work_past_memory():
    data = lines(f"{'k' * 300}{n}" for n in [*range(100_000), *NUMBERS, *range(150_000)])
    arguments = "dedup --exact -m 34MB -j 2"
    assert temporary_bytes(arguments, data) > 0
    assert output(arguments, data) == awk(data)


def test_only_what_does_not_fit_goes_to_disk_and_only_once():
    assert temporary_bytes("dedup --exact", URLS) == 0
    assert len(URLS) / 2 < temporary_bytes("dedup --exact -m 3MB", URLS) < 1.1 * len(URLS)


def test_a_hot_key_that_comes_late_is_not_written_again_and_again():
    data = (
        lines(range(300_000)) + b"heartbeat from the same host\n" * 500_000 + lines(range(400_000))
    )
    assert temporary_bytes(SMALL, data) < 1.4 * len(data)


def test_many_lines_with_few_keys_stay_in_memory():
    data = lines(range(300_000)) + b"\n" * 10_000_000 + lines(range(400_000))
    for memory in ("30MB", "50MB"):  # the second maps the file
        assert temporary_bytes(f"dedup --exact -m {memory} {write('in', data)}") == 0


def rows(template):
    return lines(template.format(n=n, i=i) for i, n in enumerate(NUMBERS))


CASES = {
    "-v": URLS,
    "--limit 50000": URLS,
    "-v --limit 50000": URLS,
    "-i": rows("Straße {n}") + rows("STRAßE {n}{i}"),
    "-z": URLS.replace(b"\n", b"\0"),
    "--split ,": rows("value-number-{n}, other-value-{i}"),
    "-f 2": rows("{i}\tthe-key-of-row-{n}\tx\r"),
    "-f b,a": b"\xef\xbb\xbfa,b,c\n" + rows('"the ""{n}""","two\nlines",{i}'),
    "-f k.v --skip-invalid": rows('{{"i": {i}, "k": {{"v": "caf\\u00e9 number {n}"}}}}') + b"x\n",
    "--keys url": rows("HTTP://Host.example/some/page/{n}#{i}") + rows("http://a.example/{n}#x"),
    "--keys int --skip-invalid": rows("000{n}0000000000") + b"x\n\n" + rows("{i}0000000000"),
    "--keys email": rows("user{n}@Mail.Example # {i}"),
    "--keys domain": rows("0.0.0.0 a{n}.example b{i}.example") + b"@@||a5.example^\n# note\n",
    "--keys access": rows("10.{n}.example REJECT {i}"),
    "--seed random -n 1M": URLS,
}


@pytest.mark.parametrize("options", CASES)
def test_each_kind_of_input_gives_what_a_filter_without_errors_does(options):
    expected = run(f"dedup -p 1e-20 {options}", CASES[options])
    assert temporary_bytes(f"{SMALL} {options}", CASES[options]) > 0
    for arguments in (SMALL, "dedup --exact -j 3"):
        result = run(f"{arguments} {options}", CASES[options])
        assert (result.stdout, result.stderr) == (expected.stdout, expected.stderr)


@pytest.mark.parametrize(
    ("options", "bad", "cause"),
    [("--keys int", b"x\n", "not a decimal integer"), ("-f 2", b"short\n", "column")],
)
def test_a_bad_line_comes_after_all_the_lines_before_it(exact, options, bad, cause):
    good = rows("{n}00000000000") if "int" in options else rows("{i}\tthe-key-of-{n}")
    where = f"line {len(NUMBERS) + 1}"
    printed = refused(f"{exact} {options}", where, cause, data=good + bad + good)
    assert printed == output(f"dedup -p 1e-20 {options}", good)
    assert output(f"{exact} {options} --limit 60000", good + bad).count(b"\n") == 60_000


def test_damaged_input_and_a_header_that_differs(exact):
    cut = write("cut.gz", pack("gzip", URLS)[:-100])
    printed = refused(f"{exact} {cut}", "cut.gz")
    assert len(printed) > len(URLS) / 3 and awk(URLS).startswith(printed)
    first, second = write("a", b"url\n" + URLS), write("b", b"link\nnew\n")
    assert refused(f"{exact} --header {first} {second}", "differs") == b"url\n" + awk(URLS)


def test_one_output_for_each_input(exact):
    contents = [
        lines(json.dumps({"text": f"document {n}"}) for n in NUMBERS[i::3]) for i in range(3)
    ]
    names = [write(f"{i}.jsonl.gz", pack("gzip", content)) for i, content in enumerate(contents)]
    output(f"{exact} -f text --output-dir out {' '.join(names)} {write('empty.jsonl', b'')}")
    for count, name in enumerate(names):
        earlier = awk(b"".join(contents[:count]))
        assert earlier + gzip.decompress(read(f"out/{name}")) == awk(
            b"".join(contents[: count + 1])
        )
    assert sorted(os.listdir("out")) == [*names, "empty.jsonl"]


def test_it_streams_within_memory_and_says_when_it_no_longer_does():
    with open("out", "wb") as out, started(SMALL, stdout=out) as process:
        process.stdin.write(b"a\n")
        wait_until(lambda: read("out") == b"a\n")
        process.stdin.write(URLS)
        assert b"only when the input ends" in read_line(process.stderr)
        process.stdin.close()
        assert process.wait() == 0
    assert read("out") == b"a\n" + awk(URLS)


def test_a_limit_within_memory_ends_an_endless_input():
    with started("dedup --exact --limit 1") as process:
        assert ask(process, b"a\n") == b"a\n"
        assert process.wait() == 0


@pytest.mark.parametrize("how", ["--temp-dir spill", ""])
def test_temporary_files_are_private_and_do_not_outlive_a_kill(how):
    os.mkdir("spill")
    environment = {**os.environ, "TMPDIR": "missing" if how else "spill"}
    with started(f"{SMALL} {how}", stdout=subprocess.DEVNULL, env=environment) as process:
        process.stdin.write(URLS)
        descriptors = Path(f"/proc/{process.pid}/fd").iterdir()
        spills = [each for each in descriptors if "/spill/" in os.readlink(each)]
        assert spills and os.listdir("spill") == []
        assert {(each.stat().st_mode & 0o777, each.stat().st_nlink) for each in spills} == {
            (0o600, 0)
        }
    assert process.returncode == -signal.SIGKILL and os.listdir("spill") == []


def test_a_signal_leaves_no_unfinished_output():
    data = lines(range(3_000_000))
    with started(f"{SMALL} --output-dir out {write('in', data)}") as process:
        wait_until(lambda: process.poll() is not None or any(Path().glob("out/.*")), pause=0.001)
        process.terminate()
        assert process.wait() in (0, -signal.SIGTERM)
    assert os.listdir("out") == [] or (os.listdir("out") == ["in"] and read("out/in") == data)


def test_a_full_temporary_disk_is_a_clear_error():
    os.mkdir("spill")
    command = after_mounting("mount -t tmpfs -o size=1m none spill", f"{SMALL} --temp-dir spill")
    result = subprocess.run(command, input=URLS, capture_output=True)
    assert result.returncode == 2 and awk(URLS).startswith(result.stdout)
    assert result.stderr.count(b"\n") == 1
    for words in (b"spill", b"No space left", b"incomplete", b"--temp-dir"):
        assert words in result.stderr


@pytest.mark.parametrize(
    ("kind", "most", "remedy"),
    [(resource.RLIMIT_FSIZE, 50_000, b"--temp-dir"), (resource.RLIMIT_NOFILE, 12, b"ulimit -n")],
)
def test_a_limit_of_the_process_is_named(kind, most, remedy):
    result = run(SMALL, URLS, status=2, preexec_fn=lambda: resource.setrlimit(kind, (most, most)))
    assert b"incomplete" in result.stderr and remedy in result.stderr


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ("-s seen.bsf", "does not keep its keys"),
        ("-s redis://127.0.0.1:1/seen", "does not keep its keys"),
        ("-p 1%", "no errors"),
        ("--layout table", "can drop"),
        ("--no-grow -n 5", "can drop"),
        ("--overfill", "can drop"),
        ("--bits 64 --hashes 2", "can drop"),
        ("--bitmap", "exact already"),
        ("-m 1kB", "at least 1 MB"),
        ("--temp-dir missing", "No such file"),
        ("--url-rule sort-query", "--keys url"),
    ],
)
def test_options_that_cannot_be_exact_are_refused(options, reason):
    assert refused(f"dedup --exact {options}", reason, data=b"1\n") == b""
    assert os.listdir() == []


def test_a_temporary_folder_is_only_for_exact():
    refused("dedup --temp-dir .", "--exact")
