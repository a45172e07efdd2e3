"""Deduplicates a file into `out`, as a user of each package would:  python_dedup.py WAY INPUT"""

import sys
from importlib import import_module

LINES = "header=false, columns={url: 'VARCHAR'}, delim='\x01', quote='', auto_detect=false"
ROWS = "header=true, columns={id: 'BIGINT', url: 'VARCHAR', title: 'VARCHAR', status: 'INT'}"


def with_duckdb(path: str) -> None:
    """It is spared the other fields, the order, and a look at the input to find its types."""
    keys, written = "url", "FORMAT csv, HEADER false"
    if path.endswith("corpus"):
        keys, written = "text", "FORMAT json, COMPRESSION zstd, PER_THREAD_OUTPUT true"
        source = f"read_ndjson('{path}/*', columns={{text: 'VARCHAR'}})"
    elif path.endswith("documents.jsonl"):
        keys, written = "text", "FORMAT json"
        source = f"read_ndjson('{path}', columns={{text: 'VARCHAR'}})"
    elif path.endswith(".jsonl"):
        source = f"read_ndjson('{path}', columns={{url: 'VARCHAR'}})"
    elif path.endswith(".csv"):
        source = f"read_csv('{path}', {ROWS}, auto_detect=false)"
    else:
        source = f"read_csv('{path}', {LINES})"
    duckdb = import_module("duckdb")
    duckdb.sql("SET preserve_insertion_order = false; SET enable_progress_bar = false")
    duckdb.sql(f"COPY (SELECT DISTINCT {keys} FROM {source}) TO 'out' ({written})")


def with_polars(path: str) -> None:
    polars = import_module("polars")
    lines = polars.scan_csv(path, has_header=False, separator="\x01", quote_char=None)
    lines.unique(maintain_order=True).sink_csv("out", include_header=False, quote_style="never")


def with_a_set(path: str) -> None:
    seen: set[bytes] = set()
    with open(path, "rb", 1 << 20) as lines, open("out", "wb", 1 << 20) as out:
        for line in lines:
            if line not in seen:
                seen.add(line)
                out.write(line)


def with_bitsift(path: str) -> None:
    """An open file, as a path would be synced to disk, which no other way waits for."""
    import bitsift

    with open("out", "wb") as out:
        bitsift.dedup(path, exact=True, output=out)


WAYS = {"duckdb": with_duckdb, "polars": with_polars, "set": with_a_set, "bitsift": with_bitsift}

if __name__ == "__main__":
    WAYS[sys.argv[1]](sys.argv[2])
