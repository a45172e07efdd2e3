"""A mask of the first of each URL in a column, by bitsift, Polars and pandas.

Runs in the environment of scripts/install-python, and prints rows for suites.py.
"""

import hashlib
import importlib
import statistics
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from bitsift import BloomFilter
from warm_memory import warm_memory

ROWS, DISTINCT, ROUNDS = 10_000_000, 7_500_000, 7
pa, pd, pl = map(importlib.import_module, ["pyarrow", "pandas", "polars"])


def make_column() -> Any:
    urls = (f"https://shop.example/{hashlib.sha1(b'%d' % n).hexdigest()}" for n in range(DISTINCT))
    order = np.random.default_rng(1).permutation(ROWS) % DISTINCT
    return pa.array(urls, pa.large_string()).take(order)


def main() -> None:
    arrow = make_column()
    of_polars, of_pandas = pl.Series(arrow), pd.Series(arrow, dtype="str")
    runs: dict[str, Callable[[], Any]] = {
        "`new_mask`, pyarrow": lambda: BloomFilter(ROWS).new_mask(arrow),
        "`new_mask`, Polars": lambda: BloomFilter(ROWS).new_mask(of_polars),
        "`new_mask`, pandas": lambda: BloomFilter(ROWS).new_mask(of_pandas),
        "`new_mask`, a table": lambda: BloomFilter(ROWS, layout="table").new_mask(arrow),
        "`new_mask`, no capacity": lambda: BloomFilter().new_mask(arrow),
        f"Polars {pl.__version__}, `is_first_distinct`": of_polars.is_first_distinct,
        f"pandas {pd.__version__}, `duplicated`": lambda: ~of_pandas.duplicated(),
    }
    expected = of_polars.is_first_distinct().to_numpy()
    times: dict[str, list[float]] = {name: [] for name in runs}
    for _ in range(ROUNDS):
        for name, run in runs.items():
            with warm_memory():
                start = time.perf_counter()
                mask = run()
                times[name].append(time.perf_counter() - start)
            assert (np.asarray(mask) == expected).all(), name
    medians = {name: statistics.median(spent) for name, spent in times.items()}
    first = next(iter(medians.values()))
    for name, median in medians.items():
        print(name, f"{median:.3g}", f"{median / first:.3g}", sep="\t")


if __name__ == "__main__":
    main()
