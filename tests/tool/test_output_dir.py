"""dedup --output-dir."""

import gzip
import itertools
import os
import random
import resource
import shutil
import signal
import stat
import struct
import subprocess
from pathlib import Path

import pytest
from support import (
    PACKERS,
    PATIENCE,
    command,
    info,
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
    """Returns each input's name, with the text that its output should have."""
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


def test_a_run_goes_on_once_a_bad_input_is_mended():
    expected = make_corpus(["cat"] * 3, 50_000)
    good = read("in/01.jsonl")
    write("in/01.jsonl", good + b"{\n")
    dedup = f"dedup -f k --state s.bsf --output-dir out {inputs()}"
    refused(dedup, "in/01.jsonl: line 50001")
    assert sorted(os.listdir("out")) == ["00.jsonl"]
    write("in/01.jsonl", good)
    refused(dedup.replace("in/00.jsonl", ""), "out/00.jsonl: the run that wrote it stopped")
    output(dedup)
    assert contents("out") == expected


def test_a_deleted_output_does_not_come_back_empty_in_silence():
    dedup = f"dedup --state s.bsf --output-dir out {write('a', lines('12'))}"
    output(dedup)
    output(dedup)
    os.remove("out/a")
    refused(dedup, "out/a: is gone")
    assert os.listdir("out") == []


def test_a_finished_input_gets_no_empty_output_in_another_folder():
    os.mkdir("in")
    output(f"dedup -s s.bsf --output-dir out {write('in/a', lines('12'))}")
    refused("dedup -s s.bsf --output-dir other in/a", "in/a: the state has its keys from a run")
    os.rename("in", "moved")
    refused("dedup -s s.bsf --output-dir other moved/a", os.path.realpath("out"))
    assert os.listdir("other") == []


def test_another_input_may_have_only_repeats():
    os.mkdir("copy")
    output(f"dedup -s s.bsf --output-dir out {write('a', lines('12'))} {write('empty', b'')}")
    output(f"dedup -s s.bsf --output-dir out {write('b', lines('12'))}")
    output(f"dedup -s s.bsf --output-dir two {write('copy/a', lines('12'))} empty")
    output(f"dedup -s s.bsf --output-dir three {write('a', lines('21'))}")
    assert read("out/b") == read("two/a") == read("two/empty") == read("three/a") == b""


@pytest.mark.parametrize("options", ["", "--window-keys 100"])
def test_a_changed_input_and_a_foreign_output_are_noticed(options):
    dedup = f"dedup {options} -s s.bsf --output-dir out"
    output(f"{dedup} {write('a', lines('12'))}")
    refused(f"{dedup} {write('a', lines('21'))}", "a: has changed")
    output(f"{dedup} {write('a', lines('12'))}")
    write("out/a", lines("13"))
    refused(f"{dedup} a", "out/a: is not the output that was written")
    write("out/b", b"foreign\n")
    refused(f"{dedup} {write('b', lines('1'))}", "out/b", "is not what this run writes")
    assert contents("out") == {"a": lines("13"), "b": b"foreign\n"}


def test_a_finished_input_is_not_skipped_under_other_options():
    write("a.csv", b"id,name\n1,x\n2,x\n")
    dedup = "dedup -s s.bsf --output-dir out a.csv"
    for options in ("-f id", "-f 1", ""):
        output(f"{dedup} {options}")
    refused(f"{dedup} -f name", "made with -f 'id'")
    refused(f"{dedup} -v", "out/a.csv: was written without -v")


def test_a_large_input_is_known_again_however_it_was_read():
    make_corpus(["cat", "zstd"], 150_000)
    for threads in (1, 3):
        dedup = f"dedup -j {threads} -s {threads}.bsf {inputs()} --output-dir"
        output(f"{dedup} out{threads}")
        assert run(f"{dedup} out{threads} --stats").stderr.startswith(b"bitsift: 0 lines")


def test_a_finished_input_does_not_enter_a_window_again(monkeypatch):
    dedup = "dedup --window 1h -s s.bsf --output-dir out"
    monkeypatch.setenv("BITSIFT_TIME", "0")
    output(f"{dedup} {write('a', lines('12'))}")
    monkeypatch.setenv("BITSIFT_TIME", "7200")
    output(f"{dedup} a {write('b', lines('23'))}")
    assert contents("out") == {"a": lines("12"), "b": lines("23")}


def test_an_uncommitted_output_follows_a_window_that_has_moved_on(monkeypatch):
    dedup = "dedup --keys int --window 1h -s s.bsf --output-dir out"
    monkeypatch.setenv("BITSIFT_TIME", "0")
    output(f"{dedup} {write('a', lines('1'))}")
    refused(f"{dedup} {write('b', lines('12'))} {write('c', lines('x'))}", "c: line 1")
    write("out/b", b"foreign\n")
    refused(f"{dedup} b {write('c', lines('13'))}", "out/b", "is not what this run writes")
    write("out/b", lines("2"))
    monkeypatch.setenv("BITSIFT_TIME", "7200")
    output(f"{dedup} a b c")
    assert contents("out") == {"a": lines("1"), "b": lines("12"), "c": lines("3")}


@pytest.mark.parametrize("program", PACKERS)
def test_an_uncommitted_output_is_known_by_its_text_however_it_was_packed(program):
    name = f"b{PACKERS[program]}"
    dedup = f"dedup --keys int -s s.bsf --output-dir out {write('a', lines('1'))}"
    output(dedup)
    dedup += f" {write(name, pack(program, lines('123')))} c"
    write("c", lines("x"))
    refused(dedup, "c: line 1")
    write("c", lines("34"))
    in_two_members = pack(program, lines("2")) + pack(program, lines("3"))
    for other in (pack(program, lines("24")), in_two_members[:-1], lines("23")):
        write(f"out/{name}", other)
        refused(dedup, f"out/{name}", "is not what this run writes")
    write(f"out/{name}", in_two_members)
    for _ in range(2):
        output(dedup)
        assert contents("out") == {"a": lines("1"), name: in_two_members, "c": lines("4")}


@pytest.fixture(scope="module")
def spy(tmp_path_factory):
    """The environment for a run under disk_spy.c."""
    path = tmp_path_factory.mktemp("spy") / "spy.so"
    source = Path(__file__).with_name("disk_spy.c")
    subprocess.check_call(["cc", "-D_GNU_SOURCE", "-shared", "-fPIC", source, "-o", path])
    sanitizer = os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"
    return {**os.environ, "LD_PRELOAD": str(path), "ASAN_OPTIONS": sanitizer}


@pytest.mark.parametrize("checkpoint", [0, 60])
@pytest.mark.parametrize("options", ["", "--window-keys 40", "--window 1h --refresh"])
@pytest.mark.slow
def test_a_kill_at_any_step_is_made_good(options, checkpoint, spy, monkeypatch):
    make_corpus(["cat", "gzip", "cat"], 100)
    monkeypatch.setenv("BITSIFT_TIME", "1000")
    dedup = f"dedup -n 1000 {options} --checkpoint {checkpoint} {inputs()}"
    output(f"{dedup} -s unbroken.bsf --output-dir unbroken")
    for step in itertools.count(1):
        again = f"{dedup} -s {step}.bsf --output-dir out{step}"
        environment = {**spy, "BITSIFT_TIME": "1000", "SPY_KILL_AT": str(step)}
        status = subprocess.call(command(again), env=environment, timeout=PATIENCE)
        output(again)
        assert contents(f"out{step}") == contents("unbroken")
        assert info(f"{step}.bsf")["count"] == info("unbroken.bsf")["count"]
        if status != -signal.SIGKILL:
            break
    assert status == 0 and step > 10


def test_new_folders_are_synced_before_the_commit(spy):
    write("a", b"1\n")
    output("dedup -s s.bsf")
    run("dedup -s s.bsf --output-dir new/x/y a", env={**spy, "SPY_LOG": "log"})
    calls = read("log").decode().splitlines()
    commit = max(i for i, call in enumerate(calls) if "s.bsf" in call)
    for folder in (".", "new", "new/x", "new/x/y"):
        assert f"sync {os.path.realpath(folder)}" in calls[:commit]


FIRST = "dedup --keys int -s s.bsf --output-dir out1 one/a one/b"
SECOND = "dedup --keys int -s s.bsf --output-dir out2 two/a two/b"


def fail_in_second_input(options=""):
    """Leaves FIRST unfinished, with its bad input mended."""
    for name, keys in {"one/a": "12", "one/b": "3x", "two/a": "14", "two/b": "35"}.items():
        os.makedirs(os.path.dirname(name), exist_ok=True)
        write(name, lines(keys))
    refused(f"{FIRST} {options}", "one/b: line 2")
    write("one/b", lines("32"))


@pytest.mark.parametrize("options", ["", "--checkpoint 0"])
def test_an_unfinished_run_keeps_others_out(options):
    fail_in_second_input(options)
    words = ["is unfinished", os.path.realpath("out1"), "--give-up"]
    refused(SECOND, *words)
    refused(f"dedup -s s.bsf --output-dir out1 {write('c', lines('1'))}", *words)
    assert refused("dedup -s s.bsf", *words, data=b"1\n") == b""
    output(FIRST)
    output(SECOND)
    assert contents("out1") == {"a": lines("12"), "b": lines("3")}
    assert contents("out2") == {"a": lines("4"), "b": lines("5")}


def test_a_script_passes_its_finished_runs_on_the_way_to_the_broken_one():
    earlier = f"dedup --keys int -s s.bsf --output-dir out0 {write('c', lines('9'))}"
    output(earlier)
    fail_in_second_input()
    output(earlier)
    refused(SECOND, "is unfinished")
    output(FIRST)
    output(SECOND)


def test_a_resumed_run_keeps_the_order_of_what_is_written():
    fail_in_second_input()
    output(FIRST.replace("one/a one/b", f"{write('c', lines('136'))} one/b one/a"))
    assert contents("out1") == {"a": lines("12"), "c": lines("36"), "b": b""}


def test_a_resumed_run_allows_the_exceptions_of_its_finished_inputs():
    write("a", b"||spam.example^\n@@||ok.spam.example^\n")
    dedup = "dedup --keys domain --checkpoint 0 -s s.bsf --output-dir out a b.gz"
    write("b.gz", pack("gzip", lines(f"{n}.example" for n in range(50_000)))[:-4])
    refused(dedup, "cut short")
    write("b.gz", pack("gzip", b"b.example\n"))
    run(dedup)
    assert output("allow s.bsf --list") == b"ok.spam.example\n"


def test_a_bad_input_can_be_left_out():
    fail_in_second_input()
    output(FIRST.replace("one/b", ""))
    output(SECOND)
    assert contents("out2") == {"a": lines("4"), "b": lines("35")}


@pytest.mark.parametrize("options", ["", "--checkpoint 0"])
def test_a_run_goes_on_in_a_folder_that_has_moved(options):
    fail_in_second_input(options)
    os.rename("out1", "moved")
    refused(SECOND, "is unfinished")
    output(FIRST.replace("out1", "moved"))
    assert contents("moved") == {"a": lines("12"), "b": lines("3")}
    output(SECOND)


def test_a_run_can_be_given_up():
    fail_in_second_input()
    shutil.copy("s.bsf", "copy.bsf")
    assert b"lacks the keys of 1 output" in run(f"{SECOND} --give-up").stderr
    assert contents("out2") == {"a": lines("14"), "b": lines("35")}
    shutil.rmtree("out1")
    output("dedup -s copy.bsf --give-up")
    assert output("dedup -s copy.bsf", b"1\n") == b"1\n"


@pytest.mark.parametrize(("name", "options"), [("plain", "-n 100"), ("window", "--window-keys 20")])
def test_a_run_that_release_0_2_left_unfinished_goes_on(name, options):
    """It had committed the first two inputs, and written the third."""
    os.mkdir("in")
    ranges = [range(30), range(20, 50), [*range(10), *range(40, 60)], range(50, 70)]
    for number, keys in enumerate(ranges):
        write(f"in/{number}", lines(keys))
    output(f"dedup --keys int {options} -s unbroken.bsf --output-dir unbroken {inputs()}")
    shutil.copyfile(Path(__file__).with_name("unfinished-0.2") / f"{name}.bsf", "s.bsf")
    shutil.copytree("unbroken", "out")
    os.rename("out/3", "out/.3.bitsift-tmp")
    write("out/.2.bitsift-new", b"")
    refused("dedup -s s.bsf --output-dir out in/3", "out/2: the run that wrote it stopped")
    for _ in range(2):
        output(f"dedup -s s.bsf --output-dir out {inputs()}")
        assert contents("out") == contents("unbroken")


def test_a_state_with_keys_of_unknown_origin_warns_of_an_empty_output():
    output("dedup -s s.bsf", lines("12"))
    dedup = f"dedup -s s.bsf --output-dir out {write('a', lines('12'))}"
    assert b"out/a: its input has no new key" in run(dedup).stderr


def mode_of(path):
    return stat.S_IMODE(os.stat(path).st_mode)


@pytest.mark.parametrize("mode", [0o600, 0o640, 0o444, 0o666])
def test_an_output_has_its_inputs_mode(mode):
    os.chmod(write("a", b"1\n"), mode)
    if os.getuid() == 0:
        os.chown("a", 1, 2)
    run("dedup --output-dir out a", umask=0o022)
    assert mode_of("out/a") == mode
    assert os.stat("out/a")[4:6] == os.stat("a")[4:6]  # the owner and the group


def test_a_draft_is_private_even_if_an_old_one_was_not(spy):
    os.chmod(write("a", b"secret\n"), 0o600)
    os.mkdir("out")
    os.chmod(write("out/.a.bitsift-tmp", b""), 0o644)
    with open("out/.a.bitsift-tmp", "rb") as eavesdropper:
        environment = {**spy, "SPY_KILL_AT": "2"}
        run("dedup --output-dir out a", status=-signal.SIGKILL, env=environment, umask=0)
        assert eavesdropper.read() == b""
    assert (read("out/.a.bitsift-tmp"), mode_of("out/.a.bitsift-tmp")) == (b"secret\n", 0o600)


def test_an_output_has_its_inputs_access_list_and_not_its_folders():
    def access_list(user):
        entries = [(1, 6, -1), (2, 4, user), (4, 0, -1), (16, 4, -1), (32, 0, -1)]
        return struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *each) for each in entries)

    os.mkdir("out")
    os.chmod(write("b", b"2\n"), 0o640)
    try:
        os.setxattr(write("a", b"1\n"), "system.posix_acl_access", access_list(1))
    except OSError:
        pytest.skip("the file system has no access control lists")
    os.setxattr("out", "system.posix_acl_default", access_list(2))
    output("dedup --output-dir out a b")
    assert os.getxattr("out/a", "system.posix_acl_access") == access_list(1)
    assert "system.posix_acl_access" not in os.listxattr("out/b")


@pytest.mark.parametrize("threads", [1, 3])
def test_a_lack_of_descriptors_never_gives_plain_text(threads):
    # One that is still being read when its output is begun.
    data = lines(range(200_000))
    write("a.gz", pack("gzip", data, "-1"))
    statuses = set()
    for limit in range(4, 14):
        result = subprocess.run(
            command(f"dedup -j {threads} --output-dir out{limit} a.gz"),
            capture_output=True,
            preexec_fn=lambda most=limit: resource.setrlimit(resource.RLIMIT_NOFILE, (most, most)),
        )
        statuses.add(result.returncode)
        if result.returncode == 0:
            assert gzip.decompress(read(f"out{limit}/a.gz")) == data
        else:
            assert not os.path.exists(f"out{limit}/a.gz")
    assert statuses == {0, 2}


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
