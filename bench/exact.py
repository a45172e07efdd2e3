"""dedup --exact beside other exact tools: within memory, past it, and on ten times the input."""

import subprocess
import time
from pathlib import Path

from inputs import urls
from measure import Contender, install_python_peers, megabytes, own_bytes, print_table, race

LINES = 20_000_000
READ_LINES = "header=false, columns={url: 'VARCHAR'}, delim='\\x01', quote='', auto_detect=false"
DUCKDB = f"""
import sys, duckdb
query = f"SELECT DISTINCT url FROM read_csv('{{sys.argv[1]}}', " + {READ_LINES!r} + ")"
duckdb.sql(f"COPY ({{query}}) TO '/dev/null' (HEADER false, USE_TMP_FILE false)")
"""
POLARS = """
import sys, polars
lines = polars.scan_csv(sys.argv[1], has_header=False, separator="\\x01", quote_char=None)
lines.unique(maintain_order=True).sink_csv("/dev/null", include_header=False, quote_style="never")
"""


def own_memory(words: list[str]) -> int:
    most = 0
    with subprocess.Popen(words, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            most = max(most, own_bytes(process.pid))
            time.sleep(0.005)
    return most


def print_field(title: str, field: list[Contender], base: Contender) -> None:
    print_table(
        title,
        ["Command", "Seconds", f"Times {base.name}", "Peak memory"],
        [
            [
                each.name,
                f"{each.seconds:.2f}",
                f"{each.seconds / base.seconds:.2f}",
                megabytes(each.peak_bytes),
            ]
            for each in field
        ],
    )


def within_memory() -> None:
    path, python = urls(LINES), install_python_peers("duckdb", "polars")
    Path("exact_duckdb.py").write_text(DUCKDB)
    Path("exact_polars.py").write_text(POLARS)
    count = Contender("`wc -l`", f"TIMED wc -l {path}")
    ours = Contender("`dedup --exact`", f"TIMED ./bitsift dedup --exact {path}")
    field = [
        count,
        Contender("`dedup`", f"TIMED ./bitsift dedup {path}"),
        ours,
        Contender("DuckDB", f"TIMED {python} exact_duckdb.py {path}", most_rounds=5),
        Contender("Polars", f"TIMED {python} exact_polars.py {path}", most_rounds=3),
        Contender("`sort -u`", f"LC_ALL=C TIMED sort -u -S 8G {path}", most_rounds=3),
    ]
    race(field, 21)
    ours.peak_bytes = own_memory(["./bitsift", "dedup", "--exact", path])
    print_field("20M URLs in a file", field, count)


def generating(lines: int) -> str:
    return f"bench/generate urls {lines} {lines * 3 // 4} 1"


def past_memory() -> None:
    command = "TIMED ./bitsift dedup --exact -m 100MB"
    ours = Contender("`dedup --exact -m 100MB`", f"{generating(LINES)} | {command}")
    field = [
        ours,
        Contender(
            "`sort -u -S 100M`",
            f"{generating(LINES)} | LC_ALL=C TIMED sort -u -S 100M",
            most_rounds=3,
        ),
        Contender("the first, on 200M", f"{generating(10 * LINES)} | {command}", most_rounds=3),
    ]
    race(field, 9)
    print_field("20M URLs from a pipe", field, ours)


def run() -> None:
    within_memory()
    past_memory()
