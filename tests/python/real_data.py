"""Checks on public data that the project does not ship; BITSIFT_DATA names its directory."""

import json
import os
import subprocess
import zipfile
from pathlib import Path

import pytest
from bitsift import BloomFilter, Guard
from jvm import java
from pyroaring import BitMap, BitMap64
from support import ROOT, info, lines, output, read, run, write
from test_guard import EXAMPLES, replay
from texts import json_lines, texts_in

DATA = Path(os.environ["BITSIFT_DATA"])


def test_crawl_links():
    links = DATA / "crawl-links.txt"
    expected = subprocess.run(["awk", "!s[$0]++", links], check=True, capture_output=True).stdout
    assert output(f"dedup {links}") == output(f"dedup --exact -m 1MB {links}") == expected
    assert expected.count(b"\n") == 6880
    assert output(f"dedup --keys url {links}").count(b"\n") == 1978
    assert output(f"dedup --keys url --url-rule drop-routes {links}").count(b"\n") == 1977


def test_crawl_links_in_java():
    links = DATA / "crawl-links.txt"
    expected = subprocess.check_output(["awk", "!s[$0]++", links])
    assert java(ROOT / "examples/Dedup.java", "seen.bsf", data=read(links)).stdout == expected
    assert output(f"check seen.bsf {links} -", b"other\n") == read(links)
    seen = BloomFilter.open("seen.bsf")
    assert len(seen) == 6880 and all(seen.contains_many(expected.decode().splitlines()))


def test_blocklist():
    spam, good = DATA / "spam-domains.txt", DATA / "good-domains.txt"
    output(f"create s.bsf --keys domain -n 8335 -p 10% {spam}")
    assert output(f"check s.bsf {good}")
    output(f"allow s.bsf {good}")
    assert output(f"check s.bsf {good}", status=1) == b""
    senders = b"".join(b"bob@Mail." + name + b"\n" for name in read(spam).split())
    assert output("check s.bsf", senders) == senders


def test_paths_of_a_web_log():
    log = DATA / "web-requests.tsv"
    first = {}
    for line in read(log).splitlines(keepends=True):
        first.setdefault(line.split(b"\t")[1], line)
    assert output(f"dedup -f 2 {log}") == b"".join(first.values())


@pytest.mark.parametrize(("name", "distinct"), [("clustered", 242_540), ("sparse", 5985)])
def test_integer_sets(name, distinct):
    with zipfile.ZipFile(DATA / f"ints-{name}.zip") as archive:
        sets = [archive.read(entry) for entry in archive.namelist() if not entry.endswith("/")]
    paths = " ".join(write(f"set{number}", text) for number, text in enumerate(sets))
    values = {int(value) for text in sets for value in text.replace(b",", b" ").split()}
    assert len(values) == distinct
    assert output(f"dedup --bitmap --sort --split , {paths}") == lines(sorted(values))


def web_requests():
    rows = [line.split("\t") for line in read(DATA / "web-requests.tsv").decode().splitlines()]
    return {path for status, path in rows if status != "404"}, [path for _, path in rows]


@pytest.mark.parametrize("example", EXAMPLES, ids=["python", "c"])
def test_the_guard_examples_on_a_web_log(example):
    existing, asked = web_requests()
    assert len(existing) == 1429
    assert replay(example, existing, asked) <= len(set(asked) - existing)


def test_each_missing_path_costs_at_most_one_query_even_behind_a_poor_filter():
    existing, asked = web_requests()
    paths, misses = BloomFilter(100, 0.5, grow=False, overfill=True), []
    paths.update(existing)
    guard = Guard(paths, lambda path: path if path in existing else misses.append(path))
    assert [guard.get(path) for path in asked] == [p if p in existing else None for p in asked]
    assert 0 < len(misses) == len(set(misses)) and guard.counts.remembered > 0


@pytest.mark.parametrize(
    ("name", "count", "left_out"),
    [
        ("adaway-hosts.txt", 6540, 0),
        ("no-google-hosts.txt", 6832, 0),
        ("no-google-dnsmasq.conf", 6832, 0),
        ("no-google-adblock.txt", 3156, 0),
        ("nocoin-adblock.txt", 48, 269),
    ],
)
def test_published_blocklists(name, count, left_out):
    path = DATA / "blocklists" / name
    said = run(f"create s.bsf --keys domain -p 1e-9 {path}").stderr
    said = said.removeprefix(b"bitsift: 2 lines had no key, and were skipped\n")  # for localhost
    assert f"left {left_out} rules out".encode() in said if left_out else said == b""
    names = BloomFilter(10_000, 1e-9, keys="domain")
    with open(path, "rb") as rules:
        assert names.add_rules(rules) == left_out
    assert info("s.bsf")["count"] == len(names) == count


def test_the_urls_of_a_blocklists_hosts():
    path = DATA / "blocklists/adaway-hosts.txt"
    run(f"create s.bsf --keys domain {path}")
    hosts = [line.split()[1] for line in path.read_text().splitlines() if line.startswith("127.")]
    urls = lines(f"https://{host}/a?b=c" for host in hosts if host != "localhost")
    assert output("check s.bsf", urls) == urls and urls.count(b"\n") == 6540
    output("check s.bsf", lines(f"https://good.test/?to=www.{host}" for host in hosts), status=1)


@pytest.mark.parametrize(("fields", "count"), [("'Organization name'", 146), ("City,State", 75)])
def test_columns_by_name(fields, count):
    assert output(f"dedup -f {fields} {DATA / 'gov-domains.csv'}").count(b"\n") == 1 + count


def test_a_corpus_given_twice():
    corpus = DATA / "questions.jsonl.zst"
    once = subprocess.check_output(["zstd", "-dc", corpus])
    assert output(f"dedup -f question {corpus} {corpus}") == once and once.count(b"\n") == 1319


def records_in(name):
    return list(map(json.loads, subprocess.check_output(["zstd", "-dc", DATA / name]).splitlines()))


def test_revisions_are_near_copies():
    first = {record["cluster"]: record for record in records_in("pep-revisions.jsonl.zst")[::-1]}
    dropped = output(f"dedup -v --near -f text {DATA / 'pep-revisions.jsonl.zst'}").splitlines()
    first_copies = sum(record == first[record["cluster"]] for record in map(json.loads, dropped))
    assert len(first) == 419 and first_copies <= 3 and len(dropped) - first_copies >= 820


def test_planted_questions_are_found_and_no_other_document_is():
    questions = [record["question"] for record in records_in("questions.jsonl.zst")[:200]]
    questions[::2] = [question.upper().replace(" ", "\n") for question in questions[::2]]
    texts = [record["text"] for record in records_in("pep-revisions.jsonl.zst")]
    leaks = [f"{t[:999]} {q} {t[999:]}" for t, q in zip(texts, questions, strict=False)]
    output(f"create --ngram 13 -f question s.bsf {DATA / 'questions.jsonl.zst'}")
    assert texts_in(output("check -f text s.bsf", json_lines(texts + leaks))) == leaks


@pytest.mark.parametrize(
    ("name", "count", "total"),
    [
        ("bitmapwithoutruns.bin", 200_100, 120004750000),
        ("bitmapwithruns.bin", 200_100, 120004750000),
        ("bitmap64.bin", 1_032_769, 4576943345919712),
        ("portable_bitmap64.bin", 188_424, 404677942915082),
    ],
)
def test_the_test_files_of_roarings_specification(name, count, total):
    path = DATA / "roaring" / name
    width, peer = ("roaring64", BitMap64) if "64" in name else ("roaring", BitMap)
    output(f"import --from {width} {path} s.bsf")
    values = [int(value) for value in output("list s.bsf").split()]
    assert (len(values), sum(values)) == (count, total)
    assert peer.deserialize(output(f"export --to {width} s.bsf -")) == peer.deserialize(read(path))


def test_redisbloom_dumps(server):
    dumps = DATA / "redisbloom-dumps.resp"
    piping = ["redis-cli", "-p", str(server.port), "--pipe"]
    assert b"errors: 0, replies: 8" in subprocess.check_output(piping, input=read(dumps))
    members, others = [f"key-{n}" for n in range(3000)], [f"other-{n}" for n in range(100_000)]
    bloom = server.client().bf()
    for name, false_positives in [("grown", 987), ("fixed", 3)]:
        assert sum(bloom.mexists(name, *members)) == 3000
        assert sum(bloom.mexists(name, *others)) == false_positives
        output(f"import --from redisbloom --filter {name} {dumps} {name}.bsf")
        assert output(f"check -c {name}.bsf", lines(members + others)) == lines(
            [3000 + false_positives]
        )
