"""The tables of the Python package."""

import inputs
from dedup import in_python, ours
from inputs import LINES, distinct_urls
from measure import PYTHON, ROOT, ROUNDS, Figures, medians_of, race, timed_rows_of
from page import Table, figure, ratio, ratios


def time_calls(suite: str) -> Figures:
    return medians_of(timed_rows_of(f"{PYTHON} '{ROOT}/bench/python_calls.py' {suite}"))


def jobs() -> Table:
    path, output = inputs.urls(), distinct_urls()
    call, loop = (in_python("", way, path, output) for way in ("bitsift", "set"))
    tool = ours("", f"--exact {path}", output)
    call.rounds = ROUNDS
    race([call, tool, loop])
    mask = {name: times["mask"] for name, times in time_calls("masks").items()}
    return [
        ["Call", "ns a URL", "Peer", "Time ÷"],
        [
            "`bitsift.dedup(exact=True)`",
            figure(call.seconds / LINES * 1e9),
            "The tool",
            ratio(tool.seconds, call.seconds),
        ],
        ["", "", "A loop with a `set`", ratio(loop.seconds, call.seconds)],
        [
            "`new_mask`",
            figure(mask["bitsift"]),
            "Polars' `is_first_distinct`",
            ratio(mask["Polars"], mask["bitsift"]),
        ],
        ["", "", "pandas' `duplicated`", ratio(mask["pandas"], mask["bitsift"])],
    ]


def calls() -> Table:
    times = time_calls("filters")
    own = times.pop("bitsift")
    return [
        ["", *own],
        ["bitsift, ns", *map(figure, own.values())],
        *([f"{name} ÷", *ratios(theirs, own)] for name, theirs in times.items()),
    ]
