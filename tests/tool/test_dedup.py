import gzip
import json
import os
import random
import signal
import subprocess
import time

import pytest
from support import (
    PATIENCE,
    after_mounting,
    ask,
    command,
    lines,
    output,
    refused,
    run,
    started,
    write,
)

BOM = b"\xef\xbb\xbf"


def random_lines(count, seed=1):
    chooser = random.Random(seed)
    keys = (chooser.randrange(count // 2) for _ in range(count))
    return [b"https://h.example/%d/%s\n" % (key, b"x" * (key % 230)) for key in keys]


@pytest.mark.parametrize("threads", [1, 2, 3, 16])
def test_first_lines_in_order_from_a_file_or_a_pipe(threads):
    given = random_lines(100_000)
    expected = b"".join(dict.fromkeys(given))
    assert output(f"dedup -j {threads} {write('list', b''.join(given))}") == expected
    assert output(f"dedup -j {threads}", b"".join(given)) == expected


@pytest.mark.parametrize("options", ["-n 60k -p 30%", "-n 500 -p 20%", "-n 9k -p .2 --limit 7000"])
def test_even_the_false_positives_do_not_depend_on_threads_or_kernel(options):
    data = b"".join(random_lines(100_000))
    first = output(f"dedup -j 1 {options} {write('list', data)}")
    assert first != output("dedup list")[: len(first)]
    for threads, kernel in [(2, "portable"), (7, "avx2")]:
        environment = {**os.environ, "BITSIFT_KERNEL": kernel}
        assert run(f"dedup -j {threads} {options}", data, env=environment).stdout == first


@pytest.mark.parametrize(
    ("options", "given", "expected"),
    [
        ("", b"", b""),
        ("", b"a\r\na\nb\r\nb", b"a\r\nb\r\n"),
        ("", b"a\nb", b"a\nb\n"),
        ("", b"a\na\r", b"a\n"),
        ("", b"\n\na\n \n\r\n", b"\na\n \n"),
        ("", BOM + b"a\na\n", BOM + b"a\n"),
        ("", BOM, b""),
        ("", b"a\xc2(\na\xc2(\n", b"a\xc2(\n"),
        ("", b"a\n" * 2048 + b"\0\n\0\n", b"a\n\0\n"),
        ("-v", BOM + b"a\nb\na\na\n", b"a\na\n"),
        ("--raw", BOM + b"a\na\r\na\n\0\na\n", BOM + b"a\na\r\na\n\0\n"),
        ("-z", b"a\nb\0a\0a\nb\0a\r", b"a\nb\0a\0a\r\0"),
        ("--limit 2", b"a\na\nb\nc\n", b"a\nb\n"),
        ("--limit 2 -v", b"a\na\nb\nb\n", b"a\n"),
        ("--limit 0", b"a\n", b""),
        ("--limit 1 --keys int", b"1\nx\n", b"1\n"),
        ("-f 2", b'1\t"a\r\n2\t"a\n3\tb\tx\n4\tb\n', b'1\t"a\r\n3\tb\tx\n'),
        ("-f 1 -d '\\t' --header", b"k\tv\nk\t1\nk\t2\n", b"k\tv\nk\t1\n"),
        ("-f 2 -d ,", b'1,a\n2,"a"\n"3,",a\n4,"a,b"\n5,"a,b",x\n', b'1,a\n4,"a,b"\n'),
        ("-f 1 -d ,", b'"a""b",1\na"b,2\n', b'"a""b",1\n'),
        ("-f 2 -d ';'", b'"x\r\ny";a\r\n"x\r\ny";b\r\nz;"a"\r\n', b'"x\r\ny";a\r\n"x\r\ny";b\r\n'),
        ("-f 1 -d ,", BOM + b'"a\nb",1\n"a\nb",2', BOM + b'"a\nb",1\n'),
        ("-f 2 -d ,", b"1,a\n\n\n2,a\n", b"1,a\n"),
        ("-f 2 -d ,", b'1, "a,b"\n2, "a,c"\n3, "a,b"\n', b'1, "a,b"\n2, "a,c"\n'),
        ("-f 1 -d , --keys domain", b"# a, b\nx.test,1\n", b"x.test,1\n"),
        ("--split ,", BOM + b"a, b,,a\r\nb,c,\n", b"a\nb\nc\n"),
        ("", b"http://h.example/p#1\nhttp://h.example/p#2\nhttp://h.example/p/\n", None),
        (
            "--keys url",
            b"http://h.example/p#1\n\nhttp://h.example/p#2\nhttp://h.example/p/\n",
            b"http://h.example/p#1\nhttp://h.example/p/\n",
        ),
        (
            "--keys domain",
            b"# list\nA.example\n  \na.example.\nb.a.example\n",
            b"A.example\nb.a.example\n",
        ),
        ("--keys email", b"Bo@a.example\nbo@A.example \n", b"Bo@a.example\n"),
        (
            "--keys int",
            b"9007199254740992\n9007199254740993\n 07\n7\n",
            b"9007199254740992\n9007199254740993\n 07\n",
        ),
    ],
)
def test_line_rules(options, given, expected):
    expected = given if expected is None else expected
    assert output(f"dedup {options}", given) == expected
    assert output(f"dedup {options} {write('list', given)}") == expected


@pytest.mark.parametrize("options", ["", "--keys url", "-f 1 --quiet", "-z", "--header"])
def test_the_mapped_middle_of_a_file_reads_as_a_pipe_does(options):
    given = random_lines(50_000)
    given[20_000] = b"y" * 1_500_000 + b"\n"
    given[30_000:31_000] = [line.replace(b"\n", b"\r\n") for line in given[:1000]]
    data = BOM + b"".join(given).replace(b"\n", b"\0" if options == "-z" else b"\n")[:-1]
    assert output(f"dedup {options} {write('list', data)} list") == output(
        f"dedup {options} - list", data
    )


def test_a_file_on_standard_input_is_read_from_where_it_stands():
    given = random_lines(50_000)
    with open(write("list", b"".join(given)), "rb", buffering=0) as file:
        file.seek(len(b"".join(given[:777])))
        assert run("dedup", None, stdin=file).stdout == b"".join(dict.fromkeys(given[777:]))


def test_a_bad_line_deep_in_a_file_is_named():
    write("list", lines(range(900_000)) + b"x\n" + lines(range(200_000)))
    refused("dedup --keys int list", "line 900001")


def test_a_file_that_is_cut_while_mapped_is_an_error_and_records_nothing():
    write("list", lines(range(10**6, 2 * 10**6)))
    with started("dedup -j 1 -s seen.bsf list") as process:
        got = 0
        while got < 600_000:  # past the first batch, which is read
            got += len(process.stdout.read(600_000 - got))
        os.truncate("list", 0)
        _, message = process.communicate(timeout=PATIENCE)
    assert (process.returncode, b"cut short" in message) == (2, True)
    assert os.listdir() == ["list"]


@pytest.mark.parametrize("threads", [1, 2])
def test_bad_input_ends_alike_on_any_number_of_threads(threads):
    given = lines(range(150_000))
    packed = gzip.compress(given)
    write("bad.gz", packed[:-8] + bytes(4) + packed[-4:])
    assert refused(f"dedup -j {threads} bad.gz", "damaged") == given
    write("old-mac", b"a,b\r" * 70_000)
    assert output(f"dedup -j {threads} --split , old-mac") == b"a\nb\n"


def test_input_that_comes_a_byte_at_a_time():
    with started("dedup -d , -f 1") as process:
        for byte in BOM + b'"a\n",1\r\n"a\n",2\nb':
            process.stdin.write(bytes([byte]))
            time.sleep(0.002)
        assert process.communicate(timeout=PATIENCE)[0] == BOM + b'"a\n",1\r\nb\n'


def test_several_files_each_have_their_mark_header_and_last_line():
    write("one", BOM + b"id\r\na\nb")
    write("two.gz", gzip.compress(BOM + b"id\nb\n") + gzip.compress(b"c"))
    assert output("dedup --header one - two.gz", b"id\nd") == BOM + b"id\r\na\nb\nd\nc\n"
    assert output("dedup - one", b"x\n") == b"x\nid\r\na\nb\n"
    refused("dedup --header one -", "standard input: line 1", "header 'name'", data=b"name\nq\n")


def test_quoted_records_across_many_batches():
    given = [b'%d,"line\nbreak ""%d"""\n' % (number, number % 9000) for number in range(40_000)]
    assert output("dedup -d , -f 2", b"".join(given)) == b"".join(given[:9000])
    refused("dedup -d , -f 2", "line 80001:", "no column 2", data=b"".join(given) + b"short\n")


def test_long_lines_are_read_whole_up_to_the_limit():
    long, longest = b"x" * 70_000 + b"\n", b"y" * (64 << 20) + b"\n"
    assert (
        output("dedup", long + b"a\n" + long + longest + b"b") == long + b"a\n" + longest + b"b\n"
    )
    write("list", b"a\ny" + longest + b"b\n")
    assert refused("dedup list", "list: line 2", "64 MiB") == b"a\n"


@pytest.mark.parametrize(
    ("options", "given", "words"),
    [
        ("", "a\nb\n".encode("utf-16-le"), ["NUL", "UTF-16", "-z", "--raw"]),
        ("-f 2", b"a\tb\nc,d\n", ["line 2", "no column 2", "tab"]),
        ("-f 1 -d ,", b'a\n"b\nc\n', ["line 2", "never closed"]),
        ("-f 1 -d ,", b'a,"x\nb,"y\n', ["line 1", "closing quote"]),
        ("--keys int", b"1\n\n12abc\n", ["line 3", "'12abc'", "integer"]),
        ("-f 2 -d ,", b'1,"a,b"\n2, "a,c"\n', ["line 2", "space before"]),
        ("-f 2 -d , --keys email", b"1,#N/A\n", ["line 1", "#N/A"]),
        ("--keys int", b"1e3\n", ["line 1", "'1e3'"]),
        ("--keys int", b"id\n", ["line 1", "--header"]),
        ("--keys int", b"1,234\n", ["--split"]),
        ("--keys int", b"1\n" * 99_999 + b"9" * 20, ["line 100000", "64-bit"]),
        ("--keys domain", b"\x1b[2J\n", ["'\\x1b[2J'", "domain"]),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_bad_input_is_named(options, given, words):
    refused(f"dedup {options} {write('list', given)}", "list: ", *words)


def test_unreadable_input():
    packed = gzip.compress(lines(range(50_000)))
    refused(f"dedup {write('cut.gz', packed[:-20])}", "cut.gz", "cut short")
    refused(f"dedup {write('bad.gz', packed[:-8] + bytes(8))}", "bad.gz", "damaged")
    refused(f"dedup {write('tail.gz', packed + b'X' + packed[1:])}", "tail.gz", "damaged")
    good = write("good", b"a\n")
    assert refused(f"dedup {good} missing", "missing", "No such file") == b""
    refused("create s.bsf good --allow .", "Is a directory")
    with open(good, "ab") as same:
        assert b"both an input and the output" in run("dedup good", status=2, stdout=same).stderr


def test_a_filter_grows_stops_or_overfills_but_never_in_silence():
    data = lines(range(100_000))
    assert output("dedup -n 5000", data) == data
    assert output("dedup -n 5000 --no-grow", b"a\n" * 100_000) == b"a\n"
    printed = refused("dedup -n 5000 --no-grow", "line 5001", "--overfill", data=data, status=3)
    assert printed == lines(range(5000))
    assert data.startswith(refused("dedup -m 64kB", "full", "-m", data=data, status=3))
    result = run("dedup -n 5000 --no-grow --overfill", data)
    assert result.stderr.count(b"past its capacity") == 1
    assert output("dedup -n 5000 --no-grow --overfill --quiet", data) == result.stdout


def test_drops_are_as_planned():
    expected = json.loads(output("plan -n 1M -p 1% --json"))["expected_drops"]
    dropped = output("dedup -v -n 1M -p 1%", lines(range(1_000_000))).count(b"\n")
    assert abs(dropped - expected) < 5 * expected**0.5


def test_a_line_comes_out_while_the_pipe_is_open():
    with started("dedup") as process:
        assert ask(process, b"a\n") == b"a\n"
        assert ask(process, b"a\nb\nc") == b"b\n"
        assert ask(process, b"d\n") == b"cd\n"


def test_a_limit_ends_the_run_while_the_pipe_is_open():
    with started("dedup --limit 1 -j 4") as process:
        assert ask(process, b"a\n") == b"a\n"
        assert process.wait(PATIENCE) == 0


@pytest.mark.parametrize("ignores_sigpipe", [False, True])
def test_a_closed_pipe_stops_it_quietly(ignores_sigpipe):
    write("list", lines(range(500_000)))
    with started("dedup list", restore_signals=not ignores_sigpipe) as process:
        assert process.stdout.readline() == b"0\n"
        process.stdout.close()
        assert process.wait(PATIENCE) == -signal.SIGPIPE
        assert process.stderr.read() == b""


@pytest.mark.parametrize("arguments", ["dedup", "plan -n 1", "--help"])
def test_a_full_disk_is_an_error(arguments):
    with open("/dev/full", "wb") as full:
        assert b"No space left" in run(arguments, b"a\n", status=2, stdout=full).stderr


def test_stats():
    refused(
        "dedup --stats -n 1k -p 1e-9",
        "3 lines, 2 new, 1 seen before",
        "2 of 1,000 keys",
        data=b"a\nb\na\n",
        status=0,
    )


def test_a_closed_output_is_an_error_and_does_not_land_in_the_state():
    output("create s.bsf")
    closing = ["sh", "-c", '"$@" >&-', "sh", *command("dedup -s s.bsf")]
    assert subprocess.run(closing, input=b"a\n", capture_output=True).returncode == 2
    assert output("verify s.bsf") == b"s.bsf: OK\n"


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="one core gives one thread anyway")
def test_threads_follow_the_limit_of_a_container():
    def threads(options):
        launch = after_mounting("mount --bind limits /sys/fs/cgroup", f"dedup {options}")
        with subprocess.Popen(
            launch, bufsize=0, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        ) as process:
            assert ask(process, b"a\n") == b"a\n"
            return len(os.listdir(f"/proc/{process.pid}/task"))

    for folder in ["limits", "limits/cpu", "limits/cpu,cpuacct"]:
        os.mkdir(folder)
        write(f"{folder}/cpu.max", b"100000 100000\n")
    assert threads("") == threads("-j 1")
