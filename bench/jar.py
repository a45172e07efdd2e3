"""The table of bitsift.jar's calls."""

from itertools import product

from measure import java, medians_of, scaled, timed_rows_of
from page import Table, figure, ratio

RATES = {"1%": 0.01, "1e-6": 1e-6}
SIZES = {"1M": 1_000_000, "100M": max(scaled(100_000_000), 2_000_000)}
TYPES = {"strings": "strings", "longs": "longs", "longs as text": "longs-as-text"}
JOBS = ("put", "hit", "miss")


def cells_of(rate: str, size: str, key_type: str) -> list[str]:
    program = java("4g", "-XX:+AlwaysPreTouch", "JavaCalls")
    times = medians_of(timed_rows_of(f"{program} {TYPES[key_type]} {SIZES[size]} {RATES[rate]}"))
    guava, two = times["Guava"], times["two threads"]
    return [
        f"{rate}, {size} {key_type}",
        figure(times["single"]["hit"]),
        *(
            ", ".join(ratio(guava[job], times[way][job]) for job in JOBS)
            for way in ("single", "batch")
        ),
        ratio(times["one thread"]["hit"], two["hit"]),
        ratio(times["two of Guava's"]["repeat"], two["repeat"]),
    ]


def calls() -> Table:
    cases = [*product(RATES, SIZES, ("strings", "longs")), ("1%", "1M", "longs as text")]
    heading = ["Filter", "Hit, ns", "Single ÷", "Batch ÷", "Second thread's gain", "Two adders ÷"]
    return [heading, *(cells_of(*case) for case in cases)]
