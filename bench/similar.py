"""The table of near copies, paragraphs and runs of words, on Debian's documentation."""

import json
import os
import textwrap
from pathlib import Path
from typing import NamedTuple

from inputs import made
from measure import (
    CORPUS_PYTHON,
    IS_TRIAL,
    OFFLINE,
    PYTHON,
    ROOT,
    SLOW_ROUNDS,
    Contender,
    Output,
    output_of,
    race,
    shell,
)
from page import Table, figure, ratio

PACKAGES = [
    "git-doc",
    "apache2-doc",
    "cmake-doc",
    "debian-handbook",
    "linux-doc-6.1",
    "llvm-14-doc",
    "perl-doc",
    "postgresql-doc-15",
    "python-django-doc",
    "python3.11-doc",
    "racket-doc",
    "sqlite3-doc",
]
PLANTED = 200
# None of them is part of an escape, or of the name "text".
FREE_LETTERS = "ghijklmopqsvwyz"

PEERS = {
    "--near": {"rensa": "rensa", "LSHBloom": "datasketch"},
    "--paragraphs": {"dolma": "dolma-paragraphs"},
    "--ngram 13": {"dolma": "dolma-ngram"},
    "--ngram 13 --paragraphs": {"dolma": "dolma-ngram-paragraphs"},
}


def documents() -> str:
    packages = " ".join(PACKAGES[:1] if IS_TRIAL else PACKAGES)
    download = f"apt-get download -qq -o APT::Sandbox::User=root {packages}"
    extract = f"{PYTHON} '{ROOT}/bench/debian_docs.py' debs > part"
    return made(
        "debian.jsonl",
        f"rm -rf debs && mkdir debs && (cd debs && {download}) && {extract} && rm -r debs",
    )


def ten_times(path: str) -> str:
    """Each copy exchanges letters in its own way, and so has other words."""
    turns = (FREE_LETTERS[turn:] + FREE_LETTERS[:turn] for turn in range(10))
    copies = " && ".join(f"tr {FREE_LETTERS} {turned} < {path}" for turned in turns)
    return made("debian-ten.jsonl", f"({copies}) > part")


def with_questions(path: str, questions: Path) -> tuple[str, Output]:
    """Half of them are wrapped anew, and in capitals. The output has the documents that got one."""
    rows = shell(f"zstd -dc '{questions}'").stdout.splitlines()[:PLANTED]
    texts = [json.loads(row)["question"] for row in rows]
    texts[::2] = [textwrap.fill(text.upper(), 30) for text in texts[::2]]
    lines = Path(path).read_bytes().splitlines(keepends=True)
    step = len(lines) // PLANTED
    for number, question in enumerate(texts):
        record = json.loads(lines[number * step])
        middle = len(record["text"]) // 2
        record["text"] = f"{record['text'][:middle]} {question} {record['text'][middle:]}"
        lines[number * step] = json.dumps(record).encode() + b"\n"
    Path("lines").write_bytes(b"".join(lines[: PLANTED * step : step]))
    leaks = output_of("cat lines")
    Path("lines").write_bytes(b"".join(lines))
    planted = made("debian-planted.jsonl", "mv lines part")
    Path("lines").unlink(missing_ok=True)
    return planted, leaks


class Job(NamedTuple):
    name: str
    one_core: Contender
    two_cores: Contender
    ten_times: Contender
    bytes_each: str = ""
    peers: tuple[Contender, ...] = ()


def job(name: str, command: str, path: str, more: str, output: Output) -> Job:
    def pinned(cores: str, source: str, expected: Output | None) -> Contender:
        line = f"TIMED taskset -c {cores} ./bitsift {command} {source} > out"
        return Contender("", line, expected, 9 if expected else SLOW_ROUNDS)

    return Job(
        name, pinned("0", path, output), pinned("0,1", path, output), pinned("0", more, None)
    )


def dedup_job(way: str, path: str, more: str) -> Job:
    command = f"dedup -f text {way}"
    output = output_of(f"rm -f state.bsf && ./bitsift {command} -s state.bsf {path}")
    state = json.loads(shell("./bitsift info --json state.bsf && rm state.bsf").stdout)
    keys = output_of(f"cat {path}").lines if way == "--near" else state["count"]
    program = f"TIMED {OFFLINE} taskset -c 0 {CORPUS_PYTHON} -I '{ROOT}/bench/corpus_peers.py'"
    peers = tuple(
        Contender(name, f"{program} {peer} {path} {keys}", None, SLOW_ROUNDS)
        for name, peer in PEERS[way].items()
    )
    ours = job(f"`dedup {way}`", command, path, more, output)
    return ours._replace(bytes_each=figure(state["bytes"] / keys), peers=peers)


def check_jobs(path: str, more: str) -> list[Job]:
    if "BITSIFT_DATA" not in os.environ:
        return []
    questions = Path(os.environ["BITSIFT_DATA"], "questions.jsonl.zst")
    shell(f"./bitsift create --force --ngram 13 -f question questions.bsf '{questions}'")
    planted, leaks = with_questions(path, questions)
    Contender("", f"TIMED ./bitsift check -f text questions.bsf {planted} > out", leaks).run()
    command = "check -v -f text questions.bsf"
    return [job("`check -v`, GSM8K", command, path, more, output_of(f"cat {path}"))]


def table() -> Table:
    path = documents()
    more = ten_times(path)
    plain = job(
        "`dedup`", "dedup -f text", path, more, output_of(f"./bitsift dedup -f text --exact {path}")
    )
    jobs = [plain, *(dedup_job(way, path, more) for way in PEERS), *check_jobs(path, more)]
    race(
        [
            run
            for each in jobs
            for run in (each.one_core, each.two_cores, each.ten_times, *each.peers)
        ]
    )
    rows = [
        [
            "Job",
            "MB/s",
            "Relative time",
            "Second core's gain",
            "Ten",
            "Bytes",
            "Peers ÷",
        ]
    ]
    for each in jobs:
        seconds = each.one_core.seconds
        rows.append(
            [
                each.name,
                figure(os.path.getsize(path) / seconds / 1e6),
                ratio(seconds, plain.one_core.seconds),
                ratio(seconds, each.two_cores.seconds),
                f"{each.ten_times.seconds / seconds:.1f}",
                each.bytes_each,
                ", ".join(f"{peer.name} {ratio(peer.seconds, seconds)}" for peer in each.peers),
            ]
        )
    return rows
