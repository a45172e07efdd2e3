"""A filter with a window beside a plain one: its time, its memory and its longest command."""

import json
import statistics
import subprocess
import time
from pathlib import Path

import module
from inputs import urls
from measure import Contender, megabytes, own_bytes, print_table, race, rows_of
from warm_memory import warm_memory

LINES = 100_000_000
FRESH = "rm -f seen.bsf; sync"


def speed(path: str) -> None:
    rounds = {
        "-n 75M": 9,
        "--window-keys 10M": 9,
        "--window-keys 10M --refresh": 9,
        "--window 1h -n 75M": 9,
        "--window 1h": 3,
    }
    field = [
        Contender(
            f"`{options}`", f"TIMED ./bitsift dedup -s seen.bsf {options} {path}", FRESH, most
        )
        for options, most in rounds.items()
    ]
    plain = field[0]
    race(field, 9)
    print_table(
        "`dedup --state` of 100M URLs",
        ["Options", "Seconds", "Times the first", "Written"],
        [
            [
                each.name,
                f"{each.seconds:.2f}",
                f"{each.seconds / plain.seconds:.2f}",
                megabytes(each.written_bytes),
            ]
            for each in field
        ],
    )


def memory_by_tenths(path: str, options: str) -> list[int]:
    """The process's memory after each tenth of the file has gone into its pipe."""
    rows_of(FRESH)
    command = ["./bitsift", "dedup", "-s", "seen.bsf", *options.split()]
    tenth, sizes = Path(path).stat().st_size // 10 + 1, []
    with (
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as process,
        open(path, "rb") as lines,
    ):
        assert process.stdin
        while text := lines.read(tenth):
            process.stdin.write(text)
            sizes.append(own_bytes(process.pid))
    return sizes


def planned_bytes(options: str) -> int:
    [[plan]] = rows_of(f"./bitsift plan --json {options}")
    return int(json.loads(plan)["bytes"])


def memory(path: str) -> None:
    sizes = memory_by_tenths(path, "--window-keys 10M")
    plain = max(memory_by_tenths(urls(10_000_000), "-n 10M"))
    print_table(
        f"The process with `--window-keys 10M`, where `-n 10M` takes {megabytes(plain)}",
        ["Lines", "Memory", "Ratio"],
        [[f"{10 * n}M", megabytes(size), f"{size / plain:.2f}"] for n, size in enumerate(sizes, 1)],
    )
    rows = []
    for rate in ("1e-12", "1e-9", "1e-6", "1e-3", "1%"):
        ours, bloom = (planned_bytes(f"{size} 10M -p {rate}") for size in ("--window-keys", "-n"))
        rows.append([rate, megabytes(ours), megabytes(bloom), f"{ours / bloom:.2f}"])
    print_table("The filter for 10M keys", ["Rate", "With a window", "Plain", "Ratio"], rows)


def designs() -> None:
    results: dict[str, list[list[str]]] = {"window": [], "table": [], "blocked": []}
    for _ in range(5):
        for design, runs in results.items():
            runs += rows_of(f"bench/generations {design}")
    print_table(
        "Designs for a window of 10M keys, on one thread",
        ["Design", "ns a key", "Memory"],
        [
            [
                design,
                f"{statistics.median(float(spent) for spent, _ in runs):.1f}",
                megabytes(int(runs[0][1])),
            ]
            for design, runs in results.items()
        ],
    )


def longest_commands(options: str, huge_pages: str) -> list[float]:
    """In milliseconds: while a new server takes 30M keys, and then as it forgets them."""
    with module.running_server(module.OWN_MODULE) as (port, _):
        client = f"{module.PROGRAMS}/valkey-cli -e -p {port} --json"

        def longest() -> float:
            """Of the commands on the filter. Emptying the log is slow too."""
            [[entries]] = rows_of(f"{client} SLOWLOG GET -1")
            rows_of(f"{client} SLOWLOG RESET")
            times = [spent for _, _, spent, words, *_ in json.loads(entries) if "f" in words]
            return float(max(times)) / 1000

        rows_of(f"{client} CONFIG SET bitsift.huge-pages {huge_pages}")
        rows_of(f"{client} CONFIG SET slowlog-log-slower-than 300 slowlog-max-len 100000")
        rows_of(f"{client} BITSIFT.RESERVE f {options}")
        with warm_memory(2 << 30):
            module.send(port, "BF.MADD f", 0, 30_000_000 // module.URLS_PER_COMMAND)
        adding = longest()
        rows_of(f"{client} CONFIG SET slowlog-log-slower-than 0")
        # This is the expiry with which an add would begin tomorrow. Adds go on while it frees.
        rows_of(f"{client} BITSIFT.REPLAY f 3 EXPIRE {int(time.time() + 86400) * 1000}")
        module.send(port, "BF.MADD f", 0, 1_000_000 // module.URLS_PER_COMMAND)
        return [adding, longest()]


def stalls() -> None:
    results: dict[tuple[str, str], list[list[float]]] = {
        (options, huge_pages): []
        for huge_pages in ("no", "yes")
        for options in ("CAPACITY 1000000", "CAPACITY 1000000 WINDOW 1h", "WINDOW_KEYS 10000000")
    }
    for _ in range(5):
        for case, runs in results.items():
            runs.append(longest_commands(*case))
    print_table(
        "A server's longest command, in milliseconds",
        ["Options", "Huge pages", "While 30M keys come", "A day later"],
        [
            [
                f"`{options}`",
                huge_pages,
                *(f"{statistics.median(each):.1f}" for each in zip(*runs, strict=True)),
            ]
            for (options, huge_pages), runs in results.items()
        ],
    )


def run() -> None:
    path = urls(LINES)
    speed(path)
    memory(path)
    Path("seen.bsf").unlink()
    designs()
    stalls()
