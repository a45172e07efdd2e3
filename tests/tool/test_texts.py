"""What holds for each way to compare texts: the rate, and one result however the work is done."""

from pathlib import Path

import pytest
from support import PACKERS, info, lines, output, pack, read, run, write
from texts import Writer, json_lines, texts_in

each_way = pytest.mark.parametrize(
    "way", ["--near", "--paragraphs", "--ngram 13", "--ngram 13 --paragraphs"]
)
CORPUS = json_lines(Writer(1).corpus(2500))


@each_way
def test_threads_and_kernels_change_neither_the_output_nor_the_set(way, monkeypatch):
    write("in.jsonl", CORPUS)
    results = set()
    for kernel, threads in [("portable", 1), ("avx2", 2), ("avx512", 1), ("avx512", 5)]:
        monkeypatch.setenv("BITSIFT_KERNEL", kernel)
        Path("s.bsf").unlink(missing_ok=True)
        # So small a set grows, and has false positives that would show any change of order.
        kept = output(f"dedup {way} -f text -n 500 -p 1% -j {threads} -s s.bsf in.jsonl")
        results.add((kept, read("s.bsf")))
    assert len(results) == 1 and info("s.bsf")["stages"] > 1


@each_way
def test_several_files_and_a_run_that_is_resumed_give_one_result(way):
    expected = output(f"dedup {way} -f text", CORPUS)
    records = CORPUS.splitlines(keepends=True)
    parts = [b"".join(records[at : at + 750]) for at in range(0, len(records), 750)]
    Path("in").mkdir()
    names = [f"{n}.jsonl{suffix}" for n, suffix in enumerate(PACKERS.values())]
    for name, packer, part in zip(names, PACKERS, parts, strict=True):
        write(f"in/{name}", pack(packer, part + (b"{broken\n" if packer == "xz" else b""), "-1"))
    job = f"dedup {way} -f text -s s.bsf --checkpoint 0.001 --output-dir out in"
    run(job, status=2)
    write(f"in/{names[2]}", pack("xz", parts[2], "-1"))
    run(job)
    unpacked = [
        pack(packer, read(f"out/{n}"), "-d") for n, packer in zip(names, PACKERS, strict=True)
    ]
    assert b"".join(unpacked) == expected


@each_way
def test_seen_lists_and_a_limit(way):
    writer = Writer(2)
    texts = [writer.text(30) for _ in range(10)]
    write("seen.jsonl", json_lines(texts[:3]))
    job = f"dedup {way} -f text -s s.bsf"
    assert texts_in(output(f"{job} --seen seen.jsonl --limit 4", json_lines(texts))) == texts[3:7]
    assert texts_in(output(job, json_lines(texts))) == texts[7:]


@each_way
def test_sets_of_several_files_merge(way):
    writer = Writer(3)
    halves = [[writer.text(30) for _ in range(50)] for _ in "ab"]
    for name, texts in zip("ab", halves, strict=True):
        output(f"create {way} {name}.bsf -", lines(texts))
    output("merge --quiet both.bsf a.bsf b.bsf")
    new = writer.text(30)
    assert output("dedup -s both.bsf", lines([*halves[0], new, *halves[1]])) == lines([new])


@each_way
@pytest.mark.parametrize("words", [1, 5, 13, 14, 16, "one, repeated"])
def test_the_rate_holds_in_a_full_set_for_texts_that_share_nothing(way, words):
    writer, count, rate = Writer(4), 12_000, 0.002
    capacity = count if way == "--near" else 20 * count
    filling = [writer.text(32 if "ngram" in way else 5) for _ in range(count)]
    output(f"dedup {way} -n {capacity} -p {rate} -s s.bsf", lines(filling))
    if isinstance(words, int):
        asked = lines(writer.text(words) for _ in range(count))
    else:
        asked = lines((writer.text(1) + " ") * 40 for _ in range(count))
    found = run("check -v --quiet s.bsf", asked).stdout.count(b"\n")
    kept = output("dedup -s s.bsf", asked).count(b"\n")
    assert min(found, kept) >= count - 1.5 * rate * count


def test_one_run_finds_a_text_at_a_rate_that_allows_for_the_longest():
    writer = Writer(5)
    output("create --ngram 13 -n 20000 -p 1% s.bsf -", lines([writer.text(20_012)]))
    assert 0 < info("s.bsf")["current_error_rate"] <= 0.01
    assert output("check s.bsf", lines([writer.text(200_000)]), status=1) == b""


def test_a_state_sizes_itself_within_its_budget():
    writer = Writer(6)
    write("in", lines(writer.text(100) for _ in range(6000)))
    output("dedup --near -s near.bsf in -o out")
    assert info("near.bsf")["bytes"] <= 130 * 6000
    write("in", lines(" ".join(map(str, range(n * 5000, n * 5000 + 5000))) for n in range(500)))
    output("dedup --ngram 13 -s runs.bsf in -o out")
    assert info("runs.bsf")["bytes"] <= 2.5 * 500 * 4988 and info("runs.bsf")["stages"] <= 3
