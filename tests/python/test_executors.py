"""dedup and check with an executor give one machine's outputs."""

import io
import json
import os
import random
import re
import stat
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from multiprocessing import get_context
from pathlib import Path

import bitsift
import pytest
from bitsift._tasks import Step
from executors import (
    Inline,
    Unruly,
    matches_in,
    one_machine,
    tree,
    write_corpus,
    write_files,
)
from support import lines, output, read, refused, write
from texts import Model, Writer, texts_in

WAYS = [
    ({}, "--exact"),
    ({"ignore_case": True, "invert": True}, "--exact -i -v"),
    ({"near": True}, "--near"),
    ({"similarity": 0.6, "seed": 7}, "--similarity 0.6 --seed 7"),
    ({"paragraphs": True}, "--paragraphs"),
    ({"paragraphs": True, "invert": True}, "--paragraphs -v"),
]


@pytest.mark.parametrize(("options", "arguments"), WAYS)
def test_outputs_are_one_machines_however_tasks_are_cut_repeated_and_ordered(options, arguments):
    corpus = write_corpus(documents=3000)
    expected = one_machine(f"{corpus} -f text {arguments}")
    alone = bitsift.dedup(corpus, field="text", **options)
    for seed, layout in enumerate([{}, {"tasks": 1, "threads": 3}, {"tasks": 3, "memory": "1MB"}]):
        out = f"out{seed}"
        result = bitsift.dedup(
            corpus, field="text", output_dir=out, executor=Unruly(seed), **options, **layout
        )
        assert tree(out) == expected and not os.path.exists(f"{out}/.bitsift-work")
        assert result[:3] == alone[:3] and result.dropped > 100
        assert [file._replace(output=None) for file in result.files] == alone.files
        assert all(read(file.output) == expected[file.input[7:]] for file in result.files)


@pytest.mark.parametrize(
    "options", [{"ngram": 13}, {"ngram": 5, "overlap": 0.3}, {"ngram": 8, "paragraphs": True}]
)
def test_runs_of_words_are_compared_without_false_positives(options):
    texts = Writer(3).corpus(1000)
    write_files("corpus", texts, 2, suffixes=[""])
    bitsift.dedup(
        "corpus", field="text", output_dir="out", executor=Inline(), memory="1MB", **options
    )
    model = Model(**options)
    expected = [rest for rest in map(model.rest_of, texts) if rest is not None]
    assert texts_in(b"".join(data for _, data in sorted(tree("out").items()))) == expected


def test_partitions_follow_the_keys_and_the_memory_and_files_only_their_sum():
    os.mkdir("corpus")
    for number in range(40):
        write(f"corpus/{number:02}", lines(range(number * 4000, number * 4000 + 10_000)))
    sizes = []

    def measure(order):
        sizes.append([path.stat().st_size for path in Path("work").iterdir()])

    executor = Inline(measure)
    bitsift.dedup(
        "corpus", output_dir="out", executor=executor, work_dir="work", memory="1MB", tasks=10
    )
    assert tree("out") == one_machine("corpus --exact")
    assert Counter(executor.steps) == {Step.DEAL: 10, Step.SETTLE: 7, Step.WRITE: 10}
    assert len(sizes[-1]) <= 3 * 10 + 7 + 3 and sum(sizes[-1]) < 24 * 400_000


def test_no_job_array_is_larger_than_slurm_takes(monkeypatch):
    sizes = []

    class InArrays(Inline):
        @contextmanager
        def batch(self):
            before = len(self.steps)
            yield
            sizes.append(len(self.steps) - before)

    monkeypatch.setattr("bitsift._executors.MOST_IN_ARRAY", 3)
    bitsift.dedup(write_corpus(files=7), field="text", output_dir="out", executor=InArrays())
    assert sizes == [3, 3, 1, 1, 3, 3, 1] and tree("out") == one_machine("corpus -f text")


def test_one_key_may_fill_every_run():
    write("same", b"x\n" * 300_000 + b"y\n")
    bitsift.dedup("same", output_dir="out", executor=Inline(), memory="1MB")
    assert read("out/same") == b"x\ny\n"


def test_a_partition_may_have_more_keys_than_were_expected():
    write("list", lines([*range(50_000), *range(0, 60_000, 2)]))

    def mislead(order):
        order.call.task["expected_keys"] = 1

    bitsift.dedup("list", output_dir="out", executor=Inline(mislead), report="report")
    assert tree("out") == one_machine("list")
    assert matches_in("report")[-1] == ("list", 75_000, "list", 49_999)


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_process_pool_whose_workers_are_in_another_folder(method):
    corpus = write_corpus()
    with ProcessPoolExecutor(2, get_context(method), os.chdir, ("/",)) as pool:
        bitsift.dedup(corpus, field="text", output_dir="out", executor=pool, report="report")
    assert tree("out") == one_machine(f"{corpus} -f text") and matches_in("report")


LISTS = [
    ({"keys": "url"}, "--keys url", b"HTTP://A.example/\n\nb.example/x\n", b"http://a.example\n"),
    ({"keys": "int", "split": ","}, "--keys int --split ,", b"1,2,01\n3\n", b"2,4\n"),
    ({"keys": "domain"}, "--keys domain", b"# x\n0.0.0.0 a.example b.example\n", b"B.example\n"),
    ({"field": "b"}, "-f b", b'a,b\n1,"x\ny"\n2,\n', b'\xef\xbb\xbfb;a\r\n"x\ny";3\r\nz;4\r\n'),
    ({"header": True}, "--header", b"name\nx\n", b"name\nname\nx"),
    ({"null": True}, "-z", b"a\nb\0c\0", b"a\nb\0a\0"),
    ({}, "", b"", "a\r\nb\r\na\r\n".encode("utf-16")),
    ({}, "", b"", b""),
]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("options", "arguments", "first", "second"), LISTS)
def test_lists_are_read_as_on_one_machine(options, arguments, first, second):
    names = [write("a", first), write("empty", b""), write("b", second), write("c", first)]
    bitsift.dedup(names, output_dir="out", executor=Inline(), report="report", **options)
    assert tree("out") == one_machine(f"{' '.join(names)} {arguments}")
    assert sorted(tree("report")) == sorted(f"{name}.matches.jsonl" for name in names)


@pytest.mark.parametrize(
    ("options", "arguments", "second"),
    [
        ({"field": 2, "header": True}, "-f 2 --header", b"mail,name\nx@example.com,x\n"),
        ({"header": True}, "--header", b"mail,name\nx@example.com,x\n"),
        ({"field": "mail"}, "-f mail", b"name,address\nx,x@example.com\n"),
    ],
)
def test_tables_that_one_machine_refuses_together_are_refused_before_any_task(
    options, arguments, second
):
    names = [write("a.csv", b"name,mail\nx,x@example.com\n"), write("b.csv", second)]
    executor = Inline()
    with pytest.raises(ValueError) as error:
        bitsift.dedup(names, output_dir="out", executor=executor, **options)
    refused(f"dedup a.csv b.csv --output-dir one {arguments}", str(error.value))
    assert executor.steps == []


def test_seen_lists_give_keys_and_no_outputs():
    write("old.txt", b"a\nb\n")
    write("new.jsonl", lines(json.dumps({"url": url}) for url in "bcac"))
    bitsift.dedup(
        "new.jsonl", field="url", seen="old.txt", output_dir="out", executor=Inline(), report="r"
    )
    assert tree("out") == one_machine("new.jsonl -f url --seen old.txt")
    assert [match[1:] for match in matches_in("r")] == [
        (1, "old.txt", 2),
        (3, "old.txt", 1),
        (4, "new.jsonl", 2),
    ]


@pytest.mark.parametrize("is_saved", [True, False])
def test_check(is_saved):
    texts = Writer(2).corpus(600)
    write_files("corpus", texts, 5)
    tests = bitsift.BloomFilter(ngram=13)
    tests.update(text for text in texts[:40] if len(text) > 400)
    tests.save("tests.bsf")
    result = bitsift.check(
        "tests.bsf" if is_saved else tests,
        "corpus",
        field="text",
        invert=True,
        output_dir="out",
        executor=Unruly(1),
    )
    assert tree("out") == one_machine("tests.bsf corpus -f text -v", "check")
    assert result.kept > 100 and result.dropped > 10


# ---- The report ----


def test_the_report_names_the_first_copy_of_each_repeat():
    generator, first_places, expected = random.Random(5), {}, []
    names = ['odd "name"\n.txt', os.fsdecode(b"\xff.txt"), "c.txt"]
    for name in names:
        keys = [generator.randrange(60_000) for _ in range(30_000)]
        write(name, lines(keys))
        for line, key in enumerate(keys, 1):
            if first_places.setdefault(key, (name, line)) != (name, line):
                expected.append((name, line, *first_places[key]))
    result = bitsift.dedup(
        names, output_dir="out", executor=Unruly(1), report="r", memory="1MB", tasks=2, threads=2
    )
    assert sorted(matches_in("r")) == sorted(expected) and len(expected) == result.dropped


def test_the_report_counts_the_lines_of_the_file():
    write("t.csv", b'id,text\n1,"two\nlines"\n\n2,b\n3,"two\nlines"\n4,b\n')
    bitsift.dedup("t.csv", field="text", output_dir="out", executor=Inline(), report="r")
    assert matches_in("r") == [("t.csv", 6, "t.csv", 2), ("t.csv", 8, "t.csv", 5)]


@pytest.mark.parametrize("options", [{"near": True}, {"paragraphs": True}, {"ngram": 13}])
def test_the_report_names_the_text_that_matched_most(options):
    writer = Writer(4)
    texts = ["\n".join(writer.text(60) for _ in range(5)) for _ in range(50)]
    texts += [f"{text}\n{texts[0].splitlines()[0]}" for text in texts[1:]]
    write_files("corpus", texts, 1, suffixes=[""])
    result = bitsift.dedup(
        "corpus", field="text", output_dir="out", executor=Inline(), report="r", **options
    )
    matches = matches_in("r")
    assert len(matches) == result.dropped > 40
    assert all(earlier_line == line - 49 for _, line, _, earlier_line in matches)


# ---- What is refused, and what is told ----


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"state": "s.bsf"}, "--state cannot be used with an executor, as tasks that share a set"),
        ({"checkpoint": 5}, "give it as earlier="),
        ({"output": "o", "output_dir": None}, "cannot share one output; use --output-dir"),
        ({"output": io.BytesIO(), "output_dir": None}, "an executor needs --output-dir"),
        ({"dropped": "d"}, "report= names them"),
        ({"limit": 5}, "no task knows how many"),
        ({"window": "1h"}, "one after another"),
        ({"exact": True}, "hashes and not keys"),
        ({"bitmap": True}, "--keys int compares integers"),
        ({"error_rate": 0.01}, "no filter to size"),
        ({"seed": "random"}, "all tasks must hash alike"),
        ({"memory": 1000}, "at least 1MB"),
        ({"near": True, "ngram": 5}, "use one after the other"),
        ({"seen": "/dev/null"}, "workers cannot read it"),
        ({"output_dir": "s3://bucket/out"}, "s3://... is a URL"),
        ({"work_dir": Path("gs://bucket/work")}, "gs://... is a URL"),
        ({"report": "hdfs:///report"}, "hdfs://... is a URL"),
        ({"tasks": 0}, "tasks needs a whole number"),
        ({"work_dir": ""}, "need the name of a folder"),
        ({"work_dir": "out"}, "needs a folder of its own"),
        ({"work_dir": "corpus/work"}, "lies in the input corpus"),
        ({"work_dir": "other"}, "has other files"),
        ({"report": "out"}, "report needs a folder of its own"),
        ({"report": "corpus/r"}, "lies in the input corpus"),
        ({"output_dir": "corpus"}, "both an input and an output"),
        ({"executor": None, "report": "r"}, "report needs an executor"),
    ],
)
def test_what_does_not_go_with_an_executor_is_refused_with_the_reason(options, words):
    for folder in "corpus", "other":
        os.mkdir(folder)
        write(f"{folder}/a", b"x\nx\n")
    executor = Inline()
    with pytest.raises(ValueError, match=re.escape(words)):
        bitsift.dedup("corpus", **{"output_dir": "out", "executor": executor, **options})
    assert executor.steps == [] and tree(".") == {"corpus/a": b"x\nx\n", "other/a": b"x\nx\n"}


def test_other_refusals():
    write("a", b"x\n")
    with pytest.raises(TypeError, match="executor takes"):
        bitsift.dedup("a", output_dir="out", executor=ThreadPoolExecutor)
    with pytest.raises(ValueError, match="may change between two tasks") as error:
        bitsift.check("redis://:secret@127.0.0.1:1/s", "a", output_dir="out", executor=Inline())
    assert "secret" not in str(error.value)
    output("create a.bsf a")
    with pytest.raises(ValueError, match="each task of check opens the whole set"):
        bitsift.check("a.bsf", "a", output_dir="out", executor=Inline(), memory="1GB")
    with pytest.raises(FileNotFoundError, match="No such file") as error:
        bitsift.dedup("*.jsonl", output_dir="out", executor=Inline())
    assert "is not expanded" in error.value.__notes__[-1]
    output("dedup a --output-dir out")
    with pytest.raises(FileExistsError):
        bitsift.dedup("a", output_dir="out", executor=Inline())


def test_a_worker_that_lacks_the_work_folder_or_has_another_version_says_so(monkeypatch):
    write("a", b"x\n")
    with pytest.raises(FileNotFoundError, match="every worker must reach"):
        bitsift.dedup("a", output_dir="out", executor=Inline(lambda order: os.remove(order.lease)))
    monkeypatch.setattr("bitsift._native.version", "9.9")
    with pytest.raises(RuntimeError, match=r"a worker has bitsift 9\.9"):
        bitsift.dedup("a", output_dir="out", executor=Inline())


def test_warnings_and_progress_come_on_the_driver():
    names = [write(f"{number}.jsonl", b'{"a":1}\nbad\n') for number in range(20)]
    seen = []
    with pytest.warns(bitsift.BitsiftWarning) as caught:
        bitsift.dedup(
            names,
            field="a",
            skip_invalid=True,
            output_dir="out",
            executor=Inline(),
            progress=seen.append,
        )
    texts = [str(warning.message) for warning in caught]
    assert any("20 lines had no valid key" in text for text in texts) and len(texts) < 10
    assert "0.jsonl: line 2" in texts[0] and caught[0].filename == __file__
    assert seen[-1] == (40, 480, 480) and len(seen) == 40


def test_the_work_folder_has_no_more_readers_than_the_inputs():
    os.chmod(write("a", b"x\nx\n"), 0o600)
    bitsift.dedup("a", output_dir="out", executor=Inline(), work_dir="work", report="r")
    for path in "work", "out/a", "r/a.matches.jsonl":
        assert not stat.S_IMODE(os.stat(path).st_mode) & 0o077
