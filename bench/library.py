"""The tables of the C library's calls."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import machine
from measure import BenchError, java, race_programs, scaled, timed_rows_of
from page import Table, figure, ratio, ratios

RATES = {"1%": 0.01, "1e-6": 1e-6}
# Below 2M keys, boost_bloom would not treat the filter as a large one.
SIZES = {"200k": 200_000, "100M": max(scaled(100_000_000), 2_000_000)}
KINDS = {"integers": "ints", "strings": "bytes"}
BATCH, SINGLE = range(3), range(3, 6)  # the places of an add, a hit and a miss among the times
HIT = 1


class Filter(NamedTuple):
    name: str
    bits: float
    rate: float
    times: list[float]


def measure(rate: str, size: str, kind: str, environment: str = "") -> list[Filter]:
    command = f"bench/boost_bloom {KINDS[kind]} {SIZES[size]} {RATES[rate]}"
    rows = timed_rows_of(f"{environment} {command}")
    filters = [Filter(r[0], float(r[1]), float(r[2]), list(map(float, r[3:]))) for r in rows]
    for each in filters:
        # At 1e-6, the measured rate rests on about ten false positives.
        if each.rate > RATES[rate] * 1.2 + 5e-6:
            raise BenchError(f"{each} misses the rate of {rate}")
    return filters


def cells_of(filters: Sequence[Filter], structure: str = "blocked") -> list[str]:
    [ours] = (each for each in filters if each.name == structure)
    boost = [each for each in filters if each.name not in ("blocked", "table")]
    no_larger = [each for each in boost if each.bits <= ours.bits]
    cells = [f"{ours.times[BATCH[HIT]]:.1f}, {ours.times[SINGLE[HIT]]:.1f}"]
    for works, group in product((BATCH, SINGLE), (no_larger, boost)):
        found = [min(each.times[work] for each in group) / ours.times[work] for work in works]
        cells.append(f"{ratio(min(found))}–{ratio(max(found))}")
    return cells


def boost() -> Table:
    found = {case: measure(*case) for case in product(RATES, SIZES, KINDS)}
    table = [["Filter", "Hit, ns: batch, single", "Batch ÷", "Any size", "Single ÷", "Any size"]]
    table += [["{}, {} {}".format(*case), *cells_of(filters)] for case, filters in found.items()]
    table.append(["The last, as a table", *cells_of(found["1e-6", "100M", "strings"], "table")])
    if machine.kernel() == "avx512":
        filters = measure("1%", "200k", "integers", "BITSIFT_KERNEL=avx2")
        table.append(["The first, with AVX2", *cells_of(filters)])
    return table


def guava() -> Table:
    keys = scaled(20_000_000)
    commands = {"bitsift": f"bench/classic {keys}", "Guava": f"{java('1g')} classic {keys}"}
    ours, theirs = race_programs(commands, 3).values()
    return [
        ["", *map(str.capitalize, ours)],
        ["bitsift, ns", *map(figure, ours.values())],
        ["Guava ÷", *ratios(theirs, ours)],
    ]


def bitmaps() -> Table:
    rows = []
    for name, values, rounds in (("10M", scaled(10_000_000), 3), ("100k", scaled(100_000), 9)):
        commands = {
            "bitsift": f"bench/bitmaps bitsift {values}",
            # Or else first touches of the heap are most of BitSet's time.
            "BitSet": f"{java('1g', '-XX:+AlwaysPreTouch')} bitmaps {values}",
            "CRoaring": f"bench/bitmaps croaring {values}",
        }
        times = race_programs(commands, rounds)
        ours = times.pop("bitsift")
        rows += [[f"{name}, {peer} ÷", *ratios(theirs, ours)] for peer, theirs in times.items()]
    return [["Values", *map(str.capitalize, ours)], *rows]
