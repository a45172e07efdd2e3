"""bitsift.dedup and bitsift.check, beside the tool."""

import gzip
import io
import json
import os
import re
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from pathlib import Path

import bitsift
import pytest
from bitsift import _files
from support import PACKERS, lines, output, pack, read, run, wait_until, write


def tree(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


@pytest.fixture
def corpus():
    os.makedirs("corpus/deep")
    for place, (program, suffix) in enumerate([*PACKERS.items(), ("cat", "")]):
        texts = (
            f"Text \N{SNOWMAN} {number % 7001}"
            for number in range(place * 3000, place * 3000 + 9000)
        )
        records = lines(json.dumps({"id": place, "text": text}) for text in texts)
        write(f"corpus/{'deep/' * (place % 2)}part.jsonl{suffix}", pack(program, records))
    return "corpus/"


@pytest.mark.parametrize(
    ("options", "arguments"),
    [
        ({"exact": True}, "--exact"),
        ({"exact": True, "memory": "1MB", "ignore_case": True, "threads": 1}, "--exact -m 1MB -i"),
        ({"capacity": 1e3, "error_rate": 0.3, "invert": True}, "-n 1000 -p 30% -v"),
        ({"window_keys": 8000}, "--window-keys 8000"),
        ({"window": timedelta(days=1), "refresh": True}, "--window 1d --refresh"),
    ],
)
def test_it_writes_the_bytes_and_gives_the_counts_of_the_tool(corpus, options, arguments):
    result = bitsift.dedup(corpus, field="text", output_dir="out", **options)
    os.rename("out", "python")
    stats = json.loads(
        run(f"dedup {corpus} -f text --output-dir out --stats --json {arguments}").stderr
    )
    assert tree("python") == tree("out") and len(tree("out")) == 5
    assert result[:3] == (45_000, stats["kept"], stats["dropped"]) and result.dropped > 0
    assert [file._asdict() for file in result.files] == stats["files"]


@pytest.mark.parametrize(
    ("command", "known"), [("dedup", _files.DedupOptions), ("check", _files.CheckOptions)]
)
def test_each_option_of_the_tool_is_a_keyword(command, known):
    def listed(command):
        return dict(
            re.findall(r"^ +(?:(-\w), )?--([a-z-]+)", output(f"{command} --help").decode(), re.M)[
                ::-1
            ]
        )

    def names(command):
        found = re.findall(r"^ +(?:-\w, )?--([a-z-]+)", output(f"{command} --help").decode(), re.M)
        return {name.replace("-", "_") for name in found}

    of_the_terminal = {"help", "quiet", "stats", "json", "key", "count"}
    of_sets = names("plan") | {"bitmap"}
    for_executors = {"work_dir", "tasks", "earlier", "skip_missing", "report"}
    assert {*known.__annotations__, "output", "output_dir", "field"} - for_executors == (
        names(command) | of_sets
    ) - of_the_terminal
    letters = {letter: name.replace("-", "_") for letter, name in listed("dedup").items()}
    assert _files._LETTERS.items() <= letters.items()


def test_outputs_are_paths_or_open_files_or_nothing(capfd):
    path = Path(write("list", b"a\nb\na\n"))
    assert bitsift.dedup(path)[:3] == (3, 2, 1)
    memory = io.BytesIO()
    bitsift.dedup([path, b"list"], output=memory, dropped=Path("rest"))
    assert (memory.getvalue(), read("rest")) == (b"a\nb\n", b"a\na\nb\na\n")
    with gzip.open("out.gz", "wb") as packed:
        bitsift.dedup(Path().glob("l*"), output=packed)
    assert gzip.decompress(read("out.gz")) == b"a\nb\n"
    with (
        open(write("all", b"b"), "ab") as out,
        pytest.warns(bitsift.BitsiftWarning, match="middle of a line"),
    ):
        bitsift.dedup(path, seen="all", output=out)
    assert read("all") == b"b\na\n"
    assert capfd.readouterr() == ("", "")
    bitsift.dedup(path, output="-")
    assert capfd.readouterr().out == "a\nb\n"
    bitsift.dedup(path, output=path)
    assert read(path) == b"a\nb\n"


def test_fields_and_headers():
    write("a.csv", b"name,city\nname,city\nx,y\nx,z\n")
    assert bitsift.dedup("a.csv", field=[1, 2], header=False).records == 4
    assert bitsift.dedup("a.csv", field=["city", "name"]).kept == 2
    assert bitsift.dedup("a.csv", field="name").kept == 1


def test_check_takes_a_path_or_a_set_in_memory():
    write("senders", b"a@spam.example\nb@good.example\n")
    names = bitsift.BloomFilter(keys="domain")
    names.add("spam.example")
    names.save("spam.bsf")
    for given in [names, "spam.bsf", Path("spam.bsf")]:
        result = bitsift.check(given, "senders", invert=True, output="good", dropped="bad")
        assert result[:3] == (2, 1, 1)
        assert (read("good"), read("bad")) == (b"b@good.example\n", b"a@spam.example\n")
    bitsift.check(names, "senders", explain=True, output="why")
    assert read("why") == output("check --explain spam.bsf senders")
    assert bitsift.check(names, "good").kept == 0
    for unsound in [read("spam.bsf")[:-9], b"a list\n"]:
        with pytest.raises(bitsift.DamagedError, match="unsound.bsf"):
            bitsift.check(write("unsound.bsf", unsound), "senders")


@pytest.mark.parametrize(
    ("inputs", "options", "error", "words"),
    [
        ("bad.jsonl", {"field": "text"}, ValueError, "bad.jsonl: line 2: .* not valid JSON"),
        ("missing", {}, FileNotFoundError, "missing: No such file"),
        ([], {}, ValueError, "inputs is empty"),
        ([1], {}, TypeError, "inputs takes a path"),
        (io.BytesIO(b"list"), {}, TypeError, "inputs takes a path"),
        ("li\0st", {}, ValueError, "null byte"),
        ("list", {"field": []}, ValueError, "field is empty"),
        ("list", {"explain": True}, TypeError, "unexpected keyword argument 'explain'"),
        ("list", {"exact": True, "error_rate": 0.1}, ValueError, "--exact cannot be used"),
        ("list", {"exact": "no"}, ValueError, "takes no value"),
        ("list", {"capacity": True}, ValueError, "needs a value"),
        ("list", {"capacity": 10, "no_grow": True}, bitsift.FullError, "full"),
        ("list", {"capacity": 1e15, "error_rate": 0.01}, ValueError, "limit"),
        ("list", {"state": "s.bsf", "output": None}, ValueError, "needs an output"),
        ("list", {"output": io.StringIO()}, TypeError, "must take bytes"),
        ("list", {"output": "/dev/full"}, OSError, "No space left"),
        ("list", {"output": None, "output_dir": "."}, ValueError, "both an input and an output"),
    ],
)
def test_bad_input_raises_and_leaves_nothing(inputs, options, error, words):
    write("list", lines(range(5000)))
    write("bad.jsonl", b'{"text": "a"}\n{"text"\n')
    descriptors = os.listdir("/proc/self/fd")
    with pytest.raises(error, match=words):
        bitsift.dedup(inputs, **{"output": "out", **options})
    assert sorted(os.listdir()) == ["bad.jsonl", "list"]
    assert os.listdir("/proc/self/fd") == descriptors


def test_an_error_says_which_keywords_the_options_are_and_a_skip_warns():
    write("a.jsonl", b'{"text": "a"}\n{"other": 1}\n')
    with pytest.raises(ValueError, match="has no field") as caught:
        bitsift.dedup("a.jsonl", field="text")
    assert caught.value.__notes__ == ["In Python, -f is field=, --skip-invalid is skip_invalid="]
    with pytest.warns(bitsift.BitsiftWarning) as warned:
        assert bitsift.dedup("a.jsonl", field="text", skip_invalid=True).kept == 2
    assert "1 line had no valid key" in str(warned[-1].message) and warned[-1].filename == __file__


def test_an_output_that_raises_ends_the_job_and_its_keys_stay_new():
    class Broken:
        def write(self, data):
            raise KeyError("of the test")

    write("list", b"a\n")
    with pytest.raises(KeyError, match="of the test"):
        bitsift.dedup("list", state="s.bsf", output=Broken())
    assert bitsift.dedup("list", state="s.bsf", output=io.BytesIO()).kept == 1
    assert output("dedup -s s.bsf list") == b""


def test_a_state_in_a_server_and_its_password(one_server):
    write("list", b"a\na\n")
    state = f"redis://127.0.0.1:{one_server.port}/seen"
    assert [bitsift.dedup("list", state=state, output=io.BytesIO()).kept for _ in "12"] == [1, 0]
    assert bitsift.check(state, "list").kept == 2
    for wrong in [state.replace("//", "//me:secret@"), state.replace("://", ":/me:secret@")]:
        with pytest.raises((OSError, ValueError)) as caught:
            bitsift.dedup("list", state=wrong, output=io.BytesIO())
        assert "secret" not in str(caught.value)


def test_jobs_run_at_once_and_python_goes_on_meanwhile():
    for name in "ab":
        os.mkfifo(name)
    with ThreadPoolExecutor(2) as pool:
        jobs = [pool.submit(bitsift.dedup, name, output=f"{name}.out") for name in "ab"]
        with open("a", "wb", 0) as a, open("b", "wb", 0) as b:
            for number in range(100):  # more than a pipe holds, so both must be reading
                a.write(lines([number] * 10_000))
                b.write(lines([-number] * 10_000))
        assert [job.result().kept for job in jobs] == [100, 100]
    assert read("b.out") == lines(-number for number in range(100))


def test_progress_comes_on_the_calling_thread_and_can_end_the_job(capsys):
    write("list", b"a\nb\n")
    seen = []
    bitsift.dedup("list", progress=lambda now: seen.append((now, threading.current_thread())))
    assert seen[-1] == (bitsift.Progress(2, 4, 4), threading.current_thread())
    bitsift.dedup("list", progress=True)
    assert capsys.readouterr().err.endswith("\r100%, 2 records\n")
    os.mkfifo("silent")
    with pytest.raises(ZeroDivisionError):
        bitsift.dedup("silent", output="out", progress=lambda now: 1 / 0)
    assert sorted(os.listdir()) == ["list", "silent"]


@pytest.mark.parametrize("waits_for", ["input", "lock"])
def test_ctrl_c_stops_a_job_that_waits(waits_for):
    program = """if True:
        import bitsift, os, signal
        signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            bitsift.dedup("-", state="s.bsf", output="out")
        except KeyboardInterrupt:
            print(os.listdir())
    """
    holder = bitsift.BloomFilter.open("s.bsf", "c")
    if waits_for == "input":
        holder.close()
    with subprocess.Popen(
        [sys.executable, "-c", program], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as process:
        wait_until(Path(".out.bitsift-tmp").exists)
        process.send_signal(signal.SIGINT)
        assert process.stdout.read() == b"['s.bsf']\n"
    holder.close()


def test_the_programs_locale_changes_nothing():
    subprocess.run(["localedef", "-i", "de_DE", "-f", "ISO-8859-1", "./de"], check=True)
    write("list", b"\xa0\n\xe4\n")
    program = """if True:
        import bitsift, locale
        locale.setlocale(locale.LC_ALL, "de")
        assert locale.localeconv()["decimal_point"] == ","
        assert bitsift.dedup("list", error_rate=0.001).kept == 2
        assert locale.localeconv()["decimal_point"] == ","
    """
    subprocess.run(
        [sys.executable, "-c", program], env={**os.environ, "LOCPATH": os.getcwd()}, check=True
    )
