"""Deduplicates Parquet by `text` into `out`, as a user of each package would, or prepares for that.

parquet_dedup.py WAY INPUT [MASK]
"""

import os
import sys
from importlib import import_module

GROUP_ROWS = 1000  # as in FineWeb


def convert(path: str) -> None:
    table = import_module("pyarrow.json").read_json(path)
    import_module("pyarrow.parquet").write_table(table, "out", GROUP_ROWS)


def save_mask(path: str) -> None:
    firsts = import_module("polars").read_parquet(path)["text"].is_first_distinct()
    with open("out", "wb") as out:
        import_module("numpy").save(out, firsts.to_numpy())


def print_ids(path: str) -> None:
    print(*import_module("polars").read_parquet(path, columns=["id"])["id"], sep="\n")


def with_pyarrow(path: str) -> None:
    """It is told which rows to keep, so it only reads and writes."""
    parquet = import_module("pyarrow.parquet")
    file, mask = parquet.ParquetFile(path), import_module("numpy").load(sys.argv[3])
    with parquet.ParquetWriter("out", file.schema_arrow) as writer:
        for number in range(file.num_row_groups):
            rows = file.read_row_group(number)
            writer.write_table(rows.filter(mask[number * GROUP_ROWS :][: len(rows)]))


def with_polars(path: str) -> None:
    rows = import_module("polars").scan_parquet(path)
    rows.unique("text", keep="first", maintain_order=True).sink_parquet("out", compression="snappy")


def with_duckdb(path: str) -> None:
    """It is spared the order, and may keep any copy."""
    duckdb = import_module("duckdb")
    duckdb.sql(f"SET threads = {len(os.sched_getaffinity(0))}")
    duckdb.sql("SET preserve_insertion_order = false; SET enable_progress_bar = false")
    duckdb.sql(f"COPY (SELECT DISTINCT ON (text) * FROM '{path}') TO 'out' (FORMAT parquet)")


def with_bitsift(path: str) -> None:
    import bitsift

    bitsift.dedup(path, field="text", output="out.parquet")
    os.rename("out.parquet", "out")


WAYS = {
    "convert": convert,
    "mask": save_mask,
    "ids": print_ids,
    "pyarrow": with_pyarrow,
    "polars": with_polars,
    "duckdb": with_duckdb,
    "bitsift": with_bitsift,
}

if __name__ == "__main__":
    WAYS[sys.argv[1]](sys.argv[2])
