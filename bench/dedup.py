"""The main job: beside its peers, against its memory accesses alone, and where its time goes."""

import json
import re
import statistics

import charts
from inputs import urls
from measure import Contender, java, megabytes, number_after, print_table, race, rows_of

SIZED = "./bitsift dedup -n 15M -p 1e-6"
LINES = 20_000_000


def floor_of(name: str, options: str) -> Contender:
    plan = json.loads(rows_of(f"./bitsift plan {options} --json")[0][0])
    return Contender(name, f"TIMED bench/floor {plan['bytes']} {LINES * plan['lines']}")


def run() -> None:
    path = urls()
    count = Contender("`wc -l`", f"TIMED wc -l {path}")
    sized = Contender("`bitsift dedup -n 15M -p 1e-6`", f"TIMED {SIZED} {path}")
    unsized = Contender("`bitsift dedup FILE`", f"TIMED ./bitsift dedup {path}")
    piped = Contender("`cat FILE \\| bitsift dedup`", f"cat {path} | TIMED ./bitsift dedup")
    commands = {
        "`LC_ALL=C sort -u`": f"env LC_ALL=C sort -u -S 8G {path}",
        "libbloom, 1e-6": f"bench/libbloom_dedup 15000000 1e-6 < {path}",
        "Guava, 1e-6": f"{java('256m')} dedup 15000000 1e-6 < {path}",
        "`runiq -f quick`": f"peers/bin/runiq -f quick {path}",
        "`gawk '!s[$0]++'`": f"env LC_ALL=C gawk '!s[$0]++' {path}",
    }
    peers = [
        Contender(name, f"TIMED {command}", most_rounds=3) for name, command in commands.items()
    ]
    field = [
        count,
        sized,
        Contender("the same with `-j 1`", f"TIMED {SIZED} -j 1 {path}"),
        Contender("the same with `--keys url`", f"TIMED {SIZED} --keys url {path}"),
        Contender("the same into a file", f"TIMED {SIZED} {path} > out", "rm -f out"),
        floor_of("its memory accesses alone, on one core", "-n 15M -p 1e-6"),
        unsized,
        floor_of("its memory accesses alone, on one core", "-n 21M -p 2.5e-10"),
        piped,
        Contender("`cat FILE \\| wc -l`", f"cat {path} | TIMED wc -l", "rm -f out"),
        *peers,
    ]
    race(field, 21)
    print_table(
        "dedup: 20M URLs, 15M distinct",
        ["Command", "Seconds", "Times `wc -l`", "Speed against `sort -u`", "Peak memory"],
        [
            [
                each.name,
                f"{each.seconds:.2f}",
                f"{each.seconds / count.seconds:.2f}",
                f"{peers[0].seconds / each.seconds:.1f}",
                megabytes(each.peak_bytes),
            ]
            for each in field
        ],
    )
    charts.draw_dedup([sized, unsized, piped, *peers])


def shares_of(command: str) -> dict[str, float]:
    """Each step's percentage of the samples, by the functions that it is known to spend them in."""
    steps = {
        "filter": "add_hashes|test_hashes",
        "lines": "split_lines|memchr",
        "hashing": "hash_keys",
        "gathering": "gather_selected",
        "system": r"\[k\]",
    }
    rows_of(f"perf record -q -o profile {command} > /dev/null")
    report = [row[0] for row in rows_of("perf report -i profile --stdio -q --sort symbol")]
    return {
        step: sum(float(line.split("%")[0]) for line in report if re.search(pattern, line))
        for step, pattern in steps.items()
    }


def serial() -> None:
    rows = []
    for options, segments in (("-n 15M -p 1%", 1), ("-n 15M -p 1e-6", 2), ("", 3)):
        runs = [shares_of(f"./bitsift dedup -j 1 {options} {urls()}") for _ in range(5)]
        shares = {step: statistics.median(each[step] for each in runs) for step in runs[0]}
        longest = shares["filter"] / segments
        rows.append(
            [f"`{f'dedup {options}'.strip()}`", *(f"{share:.0f}%" for share in shares.values())]
            + [f"{longest:.0f}%", f"{100 / longest:.1f}"]
        )
    print_table(
        "Where one thread's time goes",
        ["Command", "Filter", "Line ends", "Hashing", "Gathering", "System"]
        + ["Serial share", "Greatest speed-up"],
        rows,
    )


def state() -> None:
    plain = Contender("", f"TIMED {SIZED} {urls()}")
    saving = Contender("", f"TIMED {SIZED} -s s.bsf {urls()}", "rm -f s.bsf; sync")
    race([plain, saving], 31)
    print_table(
        "`dedup -n 15M -p 1e-6` of 20M URLs into a new state",
        ["Without `--state`, s", "With it, s", "Ratio"],
        [
            [
                f"{each:.2f}"
                for each in (plain.seconds, saving.seconds, saving.seconds / plain.seconds)
            ]
        ],
    )


def billion() -> None:
    source = "bench/generate urls 1000000000 1000000000 1"
    alone = Contender("", f"TIMED {source} | cat")
    run = Contender("", f"{source} | TIMED ./bitsift dedup -n 1B -p 1% --stats")
    race([alone, run], 3)
    plan = json.loads(rows_of("./bitsift plan -n 1B -p 1% --json")[0][0])
    print_table(
        "A billion distinct URLs through `dedup -n 1B -p 1%`",
        [
            "Lines",
            "Seconds",
            "Seconds for the generator into `cat`",
            "Peak memory",
            "Lines dropped",
            "Drops that `plan` expects",
        ],
        [
            [
                f"{number_after('N lines', run.messages):,}",
                f"{run.seconds:.0f}",
                f"{alone.seconds:.0f}",
                megabytes(run.peak_bytes),
                f"{number_after('N seen before', run.messages):,}",
                f"{plan['expected_drops']:,.0f}",
            ]
        ],
    )
