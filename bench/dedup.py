"""The tables of the tool's main job."""

import json
import os
from typing import NamedTuple

import charts
import inputs
from inputs import DISTINCT, DISTINCT_DOCUMENTS, distinct_urls
from measure import (
    PYTHON,
    ROOT,
    SLOW_ROUNDS,
    BenchError,
    Contender,
    Output,
    java,
    output_of,
    race,
    scaled,
    shell,
)
from page import Table, megabytes, ratio, seconds

# This heap just holds Guava's filter, and a larger one is no faster.
SMALL_JAVA = java("40m", "-XX:+UseSerialGC -Xmn8m")


def filtered_urls() -> Output:
    """At 1e-6 or less, with room for chance."""
    return Output(DISTINCT, most_lost=DISTINCT // 100_000 + 2)


def ours(name: str, arguments: str, output: Output, maps_input: bool = False) -> Contender:
    command = f"TIMED ./bitsift dedup {arguments} > out"
    return Contender(name, command, output, maps_input=maps_input)


def peer(name: str, command: str, output: Output) -> Contender:
    return Contender(name, f"TIMED {command} > out", output, SLOW_ROUNDS)


def in_python(name: str, way: str, path: str, output: Output) -> Contender:
    command = f"TIMED {PYTHON} -I '{ROOT}/bench/python_dedup.py' {way} {path}"
    return Contender(name, command, output, SLOW_ROUNDS)


def urls() -> Table:
    path, whole, filtered = inputs.urls(), distinct_urls(), filtered_urls()
    plain = ours("`bitsift dedup`", path, whole)
    polars = in_python("Polars", "polars", path, whole)
    polars.maps_input = True
    piped = f"cat {path} | TIMED ./bitsift dedup --exact -m 100MB --temp-dir . > out"
    piped_sort = f"cat {path} | TIMED sort -u -S 100M -T . > out"
    groups = {
        "Exact": [
            ours("`bitsift dedup --exact`", f"--exact {path}", whole, maps_input=True),
            in_python("DuckDB", "duckdb", path, whole),
            polars,
            peer("`sort -u`", f"sort -u -S 8G {path}", whole),
            peer("`gawk '!s[$0]++'`", f"gawk '!s[$0]++' {path}", whole),
        ],
        "Fingerprints": [
            plain,
            peer("`runiq -f quick`", f"peers/bin/runiq -f quick {path}", whole),
        ],
        "Filter": [
            ours("`bitsift dedup -n 7.5M -p 1e-6`", f"-n {DISTINCT} -p 1e-6 {path}", filtered),
            peer("Guava", f"{SMALL_JAVA} dedup {DISTINCT} 1e-6 < {path}", filtered),
            peer("libbloom", f"bench/libbloom_dedup {DISTINCT} 1e-6 < {path}", filtered),
        ],
        "Exact, piped": [
            Contender("`bitsift dedup --exact -m 100MB`", piped, whole, SLOW_ROUNDS),
            Contender("`sort -u -S 100M`", piped_sort, whole, SLOW_ROUNDS),
        ],
        "None": [Contender("`wc -l`", f"TIMED wc -l {path}", None)],
    }
    race([each for group in groups.values() for each in group])
    charts.draw_dedup([each for group in list(groups.values())[:3] for each in group])
    table = [["Kind", "Command", "Seconds", "MB", "Time ÷", "Memory ÷", "Time ÷ plain"]]
    for kind, (first, *peers) in groups.items():
        for each in (first, *peers):
            like = [ratio(each.seconds, first.seconds), ratio(each.peak_bytes, first.peak_bytes)]
            table.append(
                [kind if each is first else "", each.name]
                + [seconds(each.seconds), megabytes(each.peak_bytes)]
                + (["", ""] if each is first else like)
                + [ratio(each.seconds, plain.seconds).strip("*")]
            )
    return table


class Format(NamedTuple):
    path: str
    options: str
    output: Output
    keys: Output  # which are all that DuckDB writes
    reader: str


def format_row(name: str, case: Format) -> list[str]:
    to = "--output-dir out" if os.path.isdir(case.path) else "> out"
    # -j alone would leave zstd its own thread.
    two_cores, one_core = ("taskset -c 0,1", 5), ("taskset -c 0", SLOW_ROUNDS)
    command = f"./bitsift dedup {case.options} {case.path}"
    plain, exact, plain_alone, exact_alone = (
        Contender("", f"TIMED {cores} {command} {way} {to}", case.output, rounds)
        for cores, rounds in (two_cores, one_core)
        for way in ("", "--exact")
    )
    duckdb = in_python("", "duckdb", case.path, case.keys)
    files = f"{case.path}/*" if os.path.isdir(case.path) else case.path
    reader = Contender("", f"TIMED {case.reader} {files} > /dev/null", None, SLOW_ROUNDS)
    race([plain, exact, plain_alone, exact_alone, duckdb, reader])
    return [
        name,
        f"{seconds(plain.seconds)}, {seconds(exact.seconds)}",
        f"{ratio(plain_alone.seconds, plain.seconds)}, {ratio(exact_alone.seconds, exact.seconds)}",
        ratio(duckdb.seconds, exact.seconds),
        f"`{case.reader}` {ratio(reader.seconds, plain.seconds)}",
    ]


def formats() -> Table:
    keys, documents = distinct_urls(), Output(DISTINCT_DOCUMENTS)
    corpus = documents._replace(printed_by="cat out/* | zstd -dc")
    cases = {
        "Lines": Format(inputs.urls(), "", keys, keys, "wc -l"),
        "gzip": Format(inputs.gzipped(), "", keys, keys, "igzip -dc"),
        "zstd": Format(inputs.zstd(), "", keys, keys, "zstd -dc"),
        "JSON field": Format(inputs.json_rows(), "-f url", Output(DISTINCT), keys, "wc -l"),
        "CSV column": Format(inputs.csv_rows(), "-f url", Output(DISTINCT + 1), keys, "wc -l"),
        "Documents": Format(inputs.documents(), "-f text", documents, documents, "wc -l"),
        "Corpus": Format(inputs.corpus(), "-f text", corpus, corpus, "zstd -dc"),
    }
    return [
        [
            "Input",
            "Seconds: plain, exact",
            "Second core's gain",
            "DuckDB ÷ exact",
            "Reading ÷ plain",
        ],
        *(format_row(name, case) for name, case in cases.items()),
    ]


def billion() -> Table:
    lines = scaled(1_000_000_000)
    source = f"bench/generate urls {lines} {lines} 1"
    alone = Contender("", f"TIMED {source} > /dev/null", None, 1)
    race([alone])
    table = [
        ["Command", "Seconds", "MB", "Lines lost", "`plan` expects"],
        ["The generator alone", seconds(alone.seconds), "", "", ""],
    ]
    for rate in ("", " -p 1%"):
        plan = json.loads(shell(f"./bitsift plan --json -n {lines}{rate}").stdout)
        plan = plan.get("dedup_table", plan)
        command = f"{source} | TIMED ./bitsift dedup -n {lines}{rate} --stats --json > /dev/null"
        run = Contender("", command, None, 1)
        race([run])
        stats, expected = json.loads(run.messages.splitlines()[-1]), plan["expected_drops"]
        if stats["records"] != lines or stats["dropped"] > expected * 1.1:
            raise BenchError(f"{command}: {stats}, but plan expects {expected} drops")
        table.append(
            [f"`dedup -n 1B{rate}`", seconds(run.seconds), megabytes(run.peak_bytes)]
            + [f"{stats['dropped']:,}", f"{expected:,.0f}" if expected >= 1 else f"{expected:.1g}"]
        )
    return table


def integers() -> Table:
    ranges = {"100M": scaled(10**8), "1B": scaled(10**9), "2⁶³": 2**63 - 1}
    table = [["Values up to", "Seconds", "MB", "Time ÷", "Memory ÷"]]
    for name, largest in ranges.items():
        path = inputs.integers(largest)
        output = output_of(f"./bitsift dedup --exact {path}")
        bitmap = ours("", f"--bitmap --sort {path}", output)
        sort = peer("", f"sort -nu -S 8G {path}", output)
        bitmap.rounds = 5
        race([bitmap, sort])
        table.append(
            [name, seconds(bitmap.seconds), megabytes(bitmap.peak_bytes)]
            + [ratio(sort.seconds, bitmap.seconds), ratio(sort.peak_bytes, bitmap.peak_bytes)]
        )
    return table
