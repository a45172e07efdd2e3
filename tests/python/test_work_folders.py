"""A job with an executor resumes from its work folder, and later jobs are run against that."""

import json
import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

import bitsift
import pytest
from bitsift._tasks import Step, perform
from executors import (
    STEPS,
    Inline,
    Lost,
    failing_in,
    matches_in,
    one_machine,
    step_of,
    tree,
    write_corpus,
    write_files,
)
from support import ROOT, lines, read, write
from texts import Writer


@pytest.fixture
def corpus():
    os.mkdir("corpus")
    for number in range(4):
        write(f"corpus/{number}", lines(range(number * 20_000, number * 20_000 + 30_000)))


def dedup(executor=None, **options):
    options = {"output_dir": "out", "memory": "1MB"} | options
    return bitsift.dedup("corpus", executor=executor or Inline(), **options)


def interrupt(step, **options):
    with pytest.raises(Lost):
        dedup(failing_in(step), **options)


# ---- Resuming ----


@pytest.mark.parametrize("step", STEPS)
def test_the_same_call_does_only_what_is_left(corpus, step):
    whole, rest = Inline(), Inline()
    expected = dedup(whole, output_dir="whole")
    interrupt(step)
    assert dedup(rest)[:3] == expected[:3]
    assert rest.steps == whole.steps[whole.steps.index(step) + 1 :]
    assert tree("out") == one_machine("corpus")


def test_a_mended_input_is_dealt_alone(corpus):
    write("corpus/2", b"1\nx\n")
    with pytest.raises(ValueError, match="corpus/2: line 2"):
        dedup(keys="int")
    write("corpus/2", b"1\n7777777\n")
    executor = Inline()
    dedup(executor, keys="int")
    assert executor.steps.count(Step.DEAL) == 1 and tree("out") == one_machine("corpus")


@pytest.mark.parametrize(
    ("change", "options", "arguments", "words"),
    [
        (lambda: write("corpus/0", b"50000\n"), {}, "", "corpus/0 has changed"),
        (lambda: write("corpus/00", b"50000\n"), {}, "", "corpus/00 is a new input"),
        (lambda: os.remove("corpus/3"), {}, "", "corpus/3 is no longer an input"),
        (lambda: None, {"invert": True}, "-v", "invert is not as it was"),
        (lambda: None, {"keys": "int"}, "--keys int", "keys is not as it was"),
    ],
)
@pytest.mark.parametrize("step", [Step.SETTLE, Step.WRITE])
def test_a_change_is_noticed(corpus, step, change, options, arguments, words):
    interrupt(step)
    change()
    if step == Step.WRITE:
        before = tree("out")
        with pytest.raises(ValueError, match=words):
            dedup(**options)
        assert tree("out") == before
    dedup(force=step == Step.WRITE, **options)
    assert tree("out") == one_machine(f"corpus {arguments}")


def test_an_output_whose_input_is_gone_does_not_stay_among_the_new_ones(corpus):
    dedup(work_dir="work")
    os.rename("corpus/0", "corpus/00")
    with pytest.raises(ValueError, match="out/0: is from an input that the job no longer has"):
        dedup(work_dir="work", force=True)
    os.remove("out/0")
    dedup(work_dir="work", force=True)
    assert tree("out") == one_machine("corpus")


def test_memory_and_tasks_may_change(corpus):
    interrupt(Step.WRITE)
    dedup(memory="2MB", tasks=3, threads=2)
    assert tree("out") == one_machine("corpus")


def test_a_change_that_keeps_the_size_and_the_time_is_noticed_while_the_job_runs(corpus):
    def change(order):
        if step_of(order) == Step.SETTLE:
            write("corpus/1", read("corpus/1").replace(b"20000\n", b"99999\n"))
            os.utime("corpus/1", ns=(0, time))

    time = os.stat("corpus/1").st_mtime_ns
    with pytest.raises(ValueError, match="corpus/1: has changed since the job began"):
        dedup(Inline(change))
    assert not os.path.exists("out/1")
    dedup()
    assert tree("out") == one_machine("corpus")


def test_a_finished_job_gives_its_result_again_and_writes_only_what_is_missing(corpus):
    expected, again, mending = dedup(work_dir="work"), Inline(), Inline()
    assert dedup(again, work_dir="work").files == expected.files and again.steps == []
    os.remove("out/2")
    dedup(mending, work_dir="work")
    assert mending.steps.count(Step.WRITE) == 1 and Step.DEAL not in mending.steps
    write("out/1", b"mine\n")
    with pytest.raises(FileExistsError, match="has changed since it was written"):
        dedup(work_dir="work")
    with pytest.raises(ValueError, match="output_dir is not as it was"):
        dedup(work_dir="work", output_dir="other")
    dedup(work_dir="work", force=True)
    assert tree("out") == one_machine("corpus")


def test_a_task_that_outlives_its_job_replaces_nothing(corpus, monkeypatch):
    orders = []
    dedup(Inline(orders.append), work_dir="work")
    lease = {
        "secrets": json.loads(read("work/plan.json"))["secrets"],
        "key_files": [],
        "labels": [],
    }
    with pytest.raises(Lost):
        dedup(failing_in(Step.WRITE, after=0), work_dir="work", force=True, invert=True)
    # It has read its lease before that went, and the answers before the next job removed them.
    monkeypatch.setattr("bitsift._tasks._read_lease", lambda order: lease)
    before = tree("out")
    with pytest.raises(FileNotFoundError, match="lease"):
        perform(orders[-1]._replace(partitions=0))
    assert tree("out") == before


def test_a_second_driver_is_kept_out(corpus):
    program = "import bitsift, concurrent.futures as f\n"
    program += "bitsift.dedup('corpus', output_dir='out', executor=f.ThreadPoolExecutor())"
    errors = []

    def intrude(order):
        if not errors:
            errors.append(subprocess.run([sys.executable, "-c", program], capture_output=True))

    dedup(Inline(intrude))
    assert b"another call is using it" in errors[0].stderr
    assert tree("out") == one_machine("corpus")


@pytest.mark.parametrize("suffix", ["keys", "answers"])
def test_damage_is_reported_or_does_no_harm(corpus, suffix):
    expected, generator, reported = one_machine("corpus"), random.Random(1), 0
    for trial in range(25):
        out = f"out{trial}"
        with pytest.raises(Lost):
            dedup(failing_in(Step.SETTLE if suffix == "keys" else Step.WRITE, 0), output_dir=out)
        path = max(Path(out).rglob(f"*.{suffix}"), key=os.path.getsize)
        data = bytearray(path.read_bytes())
        at = len(data) - 1 - int(len(data) ** generator.random() - 1)
        damages = [data[:at], data[:at] + bytes(len(data) - at), data + b"1234"]
        data[at] ^= 1 << generator.randrange(8)
        path.write_bytes([data, data, *damages][trial % 5])
        try:
            dedup(output_dir=out)
        except bitsift.DamagedError as error:
            assert f"{path}: is damaged; remove it" in str(error)
            reported += 1
            path.unlink()
            dedup(output_dir=out)
        assert tree(out) == expected
    assert reported >= 20


# ---- Earlier jobs ----


def crawl(name, earlier=(), **options):
    return bitsift.dedup(
        name,
        output_dir=f"out/{name}",
        executor=Inline(),
        work_dir=f"work/{name}",
        earlier=[f"work/{each}" for each in earlier],
        **{"field": "text"} | options,
    )


@pytest.fixture
def crawls():
    texts = Writer(6).corpus(1500)
    random.Random(1).shuffle(texts)
    for number, name in enumerate("abc"):
        write_files(name, texts[number::3], 3)


@pytest.mark.parametrize(
    ("options", "arguments"),
    [({}, "--exact"), ({"near": True}, "--near"), ({"paragraphs": True}, "--paragraphs")],
)
def test_crawls_one_after_another_give_what_one_job_on_all_would(crawls, options, arguments):
    expected = one_machine(f"a b c -f text {arguments}")
    bitsift.dedup(
        list("abc"), field="text", output_dir="o", executor=Inline(), report="all", **options
    )
    for name, earlier in ("a", ""), ("b", "a"), ("c", "b"):
        crawl(name, earlier, report=f"reports/{name}", **options)
        shutil.rmtree(name)
    assert tree("out") == expected and matches_in("reports") == matches_in("all")


def test_jobs_that_were_run_apart_serve_together(crawls):
    crawl("a")
    crawl("b")
    crawl("c", "ab")
    assert tree("out/c") == one_machine("c -f text --seen a --seen b")


def test_work_that_has_moved_must_be_named_or_given_up(crawls):
    crawl("a")
    crawl("b", "a")
    os.rename("work/a", "work/moved")
    with pytest.raises(ValueError, match="no longer in .*work/a; give its new place"):
        crawl("c", "b")
    crawl("c", ["b", "moved"])
    assert tree("out/c") == one_machine("c -f text --seen a --seen b")
    with pytest.raises(ValueError, match="skip_missing=True"):
        crawl("c", "b", force=True)
    with pytest.warns(bitsift.BitsiftWarning, match="count as new"):
        crawl("c", "b", force=True, skip_missing=True)
    assert tree("out/c") == one_machine("c -f text --seen b")


def test_work_that_was_redone_serves_once_it_is_named(crawls):
    crawl("a")
    crawl("b", "a")
    os.rename("c/part-002.jsonl.gz", "a/late.jsonl.gz")
    crawl("a", force=True)
    with pytest.raises(ValueError, match="give that folder, if its job was only redone"):
        crawl("c", "b")
    crawl("c", "ba")
    assert tree("out/c") == one_machine("c -f text --seen a --seen b")


def test_a_crawl_that_is_run_against_itself_under_another_name_loses_nothing(crawls):
    crawl("a")
    before = tree("out")
    os.rename("a", "moved")
    with pytest.raises(ValueError, match="whose records would be lost"):
        options = {"field": "text", "earlier": "work/a", "force": True}
        bitsift.dedup("moved", output_dir="out/a", executor=Inline(), **options)
    assert tree("out") == before
    with pytest.warns(bitsift.BitsiftWarning, match="3 of the inputs had no new record"):
        crawl("moved", "a")


def test_earlier_work_that_does_not_fit_is_refused(crawls):
    crawl("a")
    for name, options, words in [
        ("b", {"near": True}, "compares whole keys of the kind text, and this call near copies"),
        ("b", {"ignore_case": True}, "this call whole keys of the kind text in any case"),
    ]:
        with pytest.raises(ValueError, match=words):
            crawl(name, "a", **options)
    with pytest.raises(ValueError, match="-f 'text'") as error:
        crawl("b", "a", field="id")
    assert "the work that earlier= names" in error.value.__notes__[-1]
    with pytest.raises(ValueError, match="all its records would be dropped"):
        bitsift.dedup("a", field="text", output_dir="o", executor=Inline(), earlier="work/a")
    with pytest.raises(ValueError, match="has no kept work"):
        crawl("b", ["missing"])
    with pytest.raises(Lost):
        bitsift.dedup("b", output_dir="o", executor=failing_in(Step.WRITE), work_dir="work/b")
    with pytest.raises(ValueError, match="is not finished"):
        crawl("c", "b")
    write("work/a/plan.json", b'{"format": 5}')
    with pytest.raises(bitsift.DamagedError, match="later version"):
        crawl("c", "a")


def test_the_driver_sees_no_keys():
    write_corpus()
    receipts = []

    class Listening(Inline):
        def submit(self, function, order):
            future = super().submit(function, order)
            receipts.append(len(repr(order)) + len(repr(future.result())))
            return future

    bitsift.dedup("corpus", field="text", ngram=5, output_dir="out", executor=Listening())
    assert max(receipts) < 2000


@pytest.mark.parametrize("name", ["equal", "near"])
def test_work_that_a_release_kept_still_serves(name):
    """The keys take each path of the hash. To freeze more, run them with a work_dir."""
    keys = [
        " ".join(f"w{size}x{word}" for word in range(size)) for size in [*range(1, 40), 200, 9000]
    ]
    write("new", lines([*keys, "a new line"]))
    work = ROOT / f"tests/python/frozen_work/{name}"
    bitsift.dedup(
        "new", output_dir="out", executor=Inline(), earlier=work, near=name == "near", report="r"
    )
    assert read("out/new") == b"a new line\n"
    assert matches_in("r") == [("new", line, "old", line) for line in range(1, 42)]
