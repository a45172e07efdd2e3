"""A filter's memory against its error rate, as `bitsift plan` gives it. Nothing is timed."""

import json
import math
from typing import NamedTuple

import charts
from measure import rows_of
from page import print_table

MILLION, BILLION = 10**6, 10**9
TABLE_RATES = ["10%", "1%", "0.1%", "1e-4", "1e-6", "1e-9", "1e-12"]
CHART_RATES = [10 ** (-tenths / 10) for tenths in range(10, 121)]


class Plan(NamedTuple):
    size: int  # in bytes
    bits_per_key: float
    cache_lines: int
    hashes: int


def plan(keys: int, rate: str | float, layout: str) -> Plan:
    [[text]] = rows_of(f"./bitsift plan --json --quiet -n {keys} -p {rate} --layout {layout}")
    found = json.loads(text)
    return Plan(found["bytes"], found["bytes"] * 8 / keys, found["lines"], found["hashes"])


def row_of(rate: str) -> list[str]:
    blocked = plan(BILLION, rate, "blocked")
    return [
        rate,
        f"{plan(BILLION, rate, 'classic').bits_per_key:.2f}",
        f"{plan(BILLION, rate, 'table').bits_per_key:.2f}",
        f"{blocked.bits_per_key:.2f}",
        f"{blocked.cache_lines} × {blocked.hashes // blocked.cache_lines}",
        f"{plan(MILLION, rate, 'blocked').size / 1e6:.1f} MB",
        f"{blocked.size / 1e9:.2f} GB",
    ]


def run() -> None:
    print_table(
        "The size of a filter",
        ["Rate", "Classic, bits a key", "Table, bits a key", "Blocked, bits a key"]
        + ["Cache lines × bits in each", "A million keys", "A billion keys"],
        [row_of(rate) for rate in TABLE_RATES],
    )
    plans = {
        f"{layout.capitalize()} layout": [plan(BILLION, rate, layout) for rate in CHART_RATES]
        for layout in ("blocked", "classic", "table")
    }
    bits = {name: [each.bits_per_key for each in series] for name, series in plans.items()}
    bits["Theoretical minimum"] = [-math.log2(rate) for rate in CHART_RATES]
    cache_lines = {name: [each.cache_lines for each in series] for name, series in plans.items()}
    charts.draw_sizes(CHART_RATES, bits, cache_lines)
