"""The tables of Parquet and of a job with an executor."""

import json

import inputs
from inputs import made
from measure import (
    DATATROVE_PYTHON,
    OFFLINE,
    PYTHON,
    ROOT,
    SLOW_ROUNDS,
    Contender,
    Output,
    output_of,
    race,
    scaled,
    shell,
)
from page import Table, figure, megabytes, ratio, seconds

import similar

PARQUET = f"{PYTHON} -I '{ROOT}/bench/parquet_dedup.py'"
WORKERS = f"{PYTHON} -I '{ROOT}/bench/two_workers.py'"
UNPACK_OUT = "zstd -dc out/*.zst"
RECORDS_IN_FILE = 50_000


def parquet() -> Table:
    source = made("documents.parquet", f"{PARQUET} convert {inputs.documents()} && mv out part")
    mask = made("documents-kept.npy", f"{PARQUET} mask {source} && mv out part")
    expected = output_of(f"{PARQUET} pyarrow {source} {mask} && {PARQUET} ids out")
    in_order = expected._replace(printed_by=f"{PARQUET} ids out")
    outputs = {"bitsift": in_order, "pyarrow": in_order, "polars": in_order}
    outputs["duckdb"] = in_order._replace(digest=None)
    jobs = {
        name: {
            way: Contender(way, f"TIMED taskset -c {cores} {PARQUET} {way} {source} {mask}", output)
            for way, output in outputs.items()
        }
        for name, cores in (("2", "0,1"), ("1", "0"))
    }
    race([run for runs in jobs.values() for run in runs.values()])
    rows = [["Cores", "Seconds", "MB", "pyarrow ÷", "Polars ÷", "DuckDB ÷"]]
    for cores, runs in jobs.items():
        ours, *peers = runs.values()
        ratios = [ratio(peer.seconds, ours.seconds) for peer in peers]
        rows.append([cores, seconds(ours.seconds), megabytes(ours.peak_bytes), *ratios])
    return rows


def url_files(count: int) -> str:
    """The keys are in a random order, so a file's repeats have their first copies anywhere."""
    each = scaled(RECORDS_IN_FILE)
    urls = f"bench/generate urls {count * each} {count * each * 3 // 4} 1"
    rows = r"""gawk '{ printf "{\"id\": %d, \"text\": \"%s\"}\n", NR, $0 }'"""
    split = f"split -d -a 4 -l {each} --filter 'zstd > $FILE.jsonl.zst' - part/"
    return made(f"url-files-{count}", f"mkdir part && {urls} | {rows} | {split}")


def document_files() -> str:
    split = f"split -d -n l/16 --filter 'zstd > $FILE.jsonl.zst' {similar.documents()} part/"
    return made("debian-files", f"mkdir part && {split}")


def alone_and_spread(name: str, folder: str, way: str, rounds: int) -> list[Contender]:
    alone = f"./bitsift dedup -f text {way} {folder}"
    expected = output_of(alone)._replace(printed_by=UNPACK_OUT)
    return [
        Contender(name, f"TIMED {alone} -j 1 --output-dir out", expected, rounds),
        Contender(name, f"TIMED {WORKERS} {folder} {way}", expected, rounds),
    ]


def datatrove(folder: str, ours: Output) -> Contender:
    """Its words and its clusters are not quite bitsift's, so it keeps about as many."""
    slack = ours.lines // 10
    program = f"TIMED {OFFLINE} {DATATROVE_PYTHON} -I '{ROOT}/bench/datatrove_dedup.py'"
    about = Output(ours.lines + slack, None, 2 * slack, "zstd -dc out/kept/*")
    return Contender("datatrove", f"{program} {folder} 2> log", about, SLOW_ROUNDS)


def executor() -> Table:
    documents = document_files()
    jobs = [
        alone_and_spread("Documents", documents, "", 9),
        alone_and_spread("Documents, `near`", documents, "--near", 9),
        alone_and_spread("5M URLs, 100 files", url_files(100), "", 5),
        alone_and_spread("50M URLs, 1,000 files", url_files(1000), "", 5),
    ]
    near = jobs[1][1]
    assert near.output
    peer = datatrove(documents, near.output)
    race([*(run for runs in jobs for run in runs), peer])
    shell("rm log")
    rows = [
        [
            "Input",
            "Seconds",
            "CPU seconds",
            "CPU of one machine ÷",
            "Worker's MB",
            "Bytes a hash",
            "datatrove ÷",
        ]
    ]
    for alone, spread in jobs:
        found = json.loads(spread.messages)
        rows.append(
            [
                spread.name,
                seconds(spread.seconds),
                seconds(spread.cpu_seconds),
                ratio(alone.cpu_seconds, spread.cpu_seconds),
                megabytes(found["worker_bytes"]),
                figure(found["work_bytes"] / found["hashes"]),
                ratio(peer.seconds, spread.seconds) if spread is near else "",
            ]
        )
    return rows
