"""The library beside Boost.Bloom, cell by cell."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product

import charts
from measure import print_table, rows_of

RATES = {"1%": "0.01", "1e-6": "1e-6"}
SIZES = {"200k": 200_000, "100M": 100_000_000}
KINDS = {"integer": "ints", "64-byte": "bytes"}
WORKS = [f"{mode} {work}" for mode in ("batch", "single") for work in ("add", "hit", "miss")]
VARIANTS = {"": "as it comes", "h": "huge pages", "x": "XXH3 and huge pages"}


@dataclass
class Filter:
    name: str
    variant: str
    bits: float
    rate: str
    times: list[float]


def measure(kind: str, size: str, rate: str) -> list[Filter]:
    rows = rows_of(f"bench/boost_bloom {KINDS[kind]} {SIZES[size]} {RATES[rate]}")
    return [Filter(r[0], r[1], float(r[2]), r[3], [float(t) for t in r[4:]]) for r in rows]


def cell_rows(filters: Sequence[Filter], letters: dict[str, str]) -> list[list[str]]:
    ours, floor, *boost = filters
    groups: list[Callable[[Filter], bool]] = [
        lambda each: each.bits <= ours.bits and not each.variant,
        lambda each: each.bits <= ours.bits,
        lambda each: not each.variant,
        lambda each: each.variant != "x",
        lambda _: True,
    ]

    def against(work: int, group: Callable[[Filter], bool]) -> str:
        best = min(filter(group, boost), key=lambda each: each.times[work])
        ratio = best.times[work] / ours.times[work]
        text = f"{ratio:.2f} {letters[best.name]}"
        return f"*{text}*" if ratio < 1 else text

    return [
        [name, f"{ours.times[work]:.1f}", f"{floor.times[work]:.1f}"]
        + [against(work, group) for group in groups]
        for work, name in enumerate(WORKS)
    ]


def points_of(filters: Sequence[Filter]) -> charts.Points:
    hit = WORKS.index("batch hit")
    return {"bitsift": [(filters[0].bits, filters[0].times[hit])]} | {
        f"Boost.Bloom, {name}": [
            (f.bits, f.times[hit]) for f in filters[2:] if f.variant == variant
        ]
        for variant, name in VARIANTS.items()
    }


def run() -> None:
    points = {}
    for rate in RATES:
        found = {(kind, size): measure(kind, size, rate) for size, kind in product(SIZES, KINDS)}
        small, large = found["64-byte", "200k"], found["64-byte", "100M"]
        points[rate] = points_of(large)
        settings = [each for each in large[2:] if not each.variant]
        letters = {each.name: chr(ord("A") + i) for i, each in enumerate(settings)}
        print_table(
            f"Settings at {rate}",
            ["", "Setting", "Bits a key", "Measured rate"],
            [["", "bitsift", f"{large[0].bits:.2f}; at 200k {small[0].bits:.2f}", large[0].rate]]
            + [[letters[s.name], f"`{s.name}`", f"{s.bits:.2f}", s.rate] for s in settings],
        )
        print_table(
            f"At {rate}: ns a key, and the time of Boost's fastest setting over bitsift's",
            ["Keys", "Work", "bitsift", "Floor", "No larger", "and tuned"]
            + ["Any size", "and huge pages", "and tuned"],
            [
                [f"{size} {kind}", *row]
                for (kind, size), filters in found.items()
                for row in cell_rows(filters, letters)
            ],
        )
    charts.draw_library(points)
