"""The tables of the tool's main job."""

import json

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


def format_field(path: str, options: str, output: Output, floor: str) -> list[Contender]:
    """DuckDB writes only the keys."""
    keys = output if options == "-f text" else distinct_urls()
    return [
        ours("", f"{options} {path}", output),
        ours("", f"--exact {options} {path}", output),
        in_python("", "duckdb", path, keys),
        Contender(f"`{floor}`", f"TIMED {floor} {path} > /dev/null", None),
    ]


def corpus_field() -> list[Contender]:
    path, output = inputs.corpus(), Output(DISTINCT_DOCUMENTS, printed_by="cat out/* | zstd -dc")
    command = f"TIMED ./bitsift dedup -f text --output-dir out {path}"
    return [
        Contender("", command, output),
        Contender("", f"{command} --exact", output),
        in_python("", "duckdb", path, output),
        Contender("`zstd -dc`", f"TIMED zstd -dc {path}/* > /dev/null", None),
    ]


def formats() -> Table:
    documents = Output(DISTINCT_DOCUMENTS)
    fields = {
        "gzip": format_field(inputs.gzipped(), "", distinct_urls(), "igzip -dc"),
        "zstd": format_field(inputs.zstd(), "", distinct_urls(), "zstd -dc"),
        "JSON field": format_field(inputs.json_rows(), "-f url", Output(DISTINCT), "wc -l"),
        "CSV column": format_field(inputs.csv_rows(), "-f url", Output(DISTINCT + 1), "wc -l"),
        "Documents": format_field(inputs.documents(), "-f text", documents, "wc -l"),
        "Shards": corpus_field(),
    }
    table = [["Input", "Plain, s", "`--exact`, s", "DuckDB ÷ `--exact`", "Only reading, s"]]
    for name, field in fields.items():
        for each in field:
            each.rounds = min(each.rounds, 5)
        race(field)
        plain, exact, duckdb, floor = field
        table.append(
            [name, seconds(plain.seconds), seconds(exact.seconds)]
            + [ratio(duckdb.seconds, exact.seconds), f"{seconds(floor.seconds)}, {floor.name}"]
        )
    return table


def cores() -> Table:
    path, whole = inputs.urls(), distinct_urls()
    cases = {
        "Plain": (path, whole),
        "`--exact`": (f"--exact {path}", whole),
        "Filter": (f"-n {DISTINCT} -p 1e-6 {path}", filtered_urls()),
        "JSON field": (f"-f url {inputs.json_rows()}", Output(DISTINCT)),
        "gzip": (inputs.gzipped(), whole),
    }
    pairs = [
        [ours("", f"-j {threads} {arguments}", output) for threads in (1, 2)]
        for arguments, output in cases.values()
    ]
    race([each for pair in pairs for each in pair])
    return [
        ["", *cases],
        ["`-j 1` ÷ `-j 2`", *(ratio(one.seconds, two.seconds) for one, two in pairs)],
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
        run = Contender("", command, None, 1, expected_bytes=plan["bytes"] * 5 // 4)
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
