"""The benchmarks. Start them with bench/run."""

import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import module
from measure import Contender, megabytes, print_table, race, race_programs, rows_of

JAVA = "java -Xms3g -Xmx3g -XX:+UseTransparentHugePages -cp bench:/usr/share/java/guava.jar Peers"
ROOT = Path(__file__).resolve().parents[1]
SIZED = "./bitsift dedup -n 15M -p 1e-6"


def generated(kind: str, lines: int, spread: int, seed: int = 1) -> str:
    path = f"{kind}-{lines}-{spread}-{seed}.txt"
    if not Path(path).exists():
        rows_of(f"bench/generate {kind} {lines} {spread} {seed} > part && mv part {path} && sync")
    rows_of(f"cat {path} > /dev/null")
    return path


def urls() -> str:
    return generated("urls", 20_000_000, 15_000_000)


def number_after(words: str, text: str) -> int:
    match = re.search(words.replace("N", "([0-9,]+)"), text)
    if not match:
        raise SystemExit(f"no '{words}' in: {text}")
    return int(match[1].replace(",", ""))


def dedup() -> None:
    path = urls()
    count = Contender("`wc -l`", f"TIMED wc -l {path}")
    sort = Contender("`LC_ALL=C sort -u`", f"LC_ALL=C TIMED sort -u -S 8G {path}", most_rounds=3)
    field = [
        count,
        Contender("`bitsift dedup -n 15M -p 1e-6`", f"TIMED {SIZED} {path}"),
        Contender("the same with `-j 1`", f"TIMED {SIZED} -j 1 {path}"),
        Contender("the same with `--keys url`", f"TIMED {SIZED} --keys url {path}"),
        Contender("`bitsift dedup FILE`", f"TIMED ./bitsift dedup {path}"),
        Contender("`cat FILE \\| bitsift dedup`", f"cat {path} | TIMED ./bitsift dedup"),
        sort,
    ]
    peers = {
        "libbloom, 1e-6": f"bench/libbloom_dedup 15000000 1e-6 < {path}",
        "Guava, 1e-6": f"{JAVA.replace('3g', '256m')} dedup 15000000 1e-6 < {path}",
        "`runiq -f quick`": f"peers/bin/runiq -f quick {path}",
        "`gawk '!s[$0]++'`": f"env LC_ALL=C gawk '!s[$0]++' {path}",
    }
    field += [Contender(name, f"TIMED {command}", most_rounds=3) for name, command in peers.items()]
    race(field, 11)
    print_table(
        "dedup: 20M URLs, 15M distinct",
        ["Command", "Seconds", "Times `wc -l`", "Speed against `sort -u`", "Peak memory"],
        [
            [
                each.name,
                f"{each.seconds:.2f}",
                f"{each.seconds / count.seconds:.1f}",
                f"{sort.seconds / each.seconds:.1f}",
                megabytes(each.peak_bytes),
            ]
            for each in field
        ],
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
    race([alone, run], 1)
    plan = json.loads(rows_of("./bitsift plan -n 1B -p 1% --json")[0][0])
    print_table(
        "A billion distinct URLs through `dedup -n 1B -p 1%`",
        [
            "Lines",
            "Seconds",
            "The generator into `cat`",
            "Peak memory",
            "Dropped",
            "`plan` expects",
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


def library() -> None:
    for rate in ("0.01", "1e-6"):
        rows = rows_of(f"bench/boost_bloom bytes 100000000 {rate} batch")
        ours = [float(spent) for spent in rows[0][3:]]
        print_table(
            f"Batches of 64-byte keys, 100M keys at {rate}: ns a key (times bitsift's)",
            ["Filter", "Bits a key", "Measured rate", "Add", "Hit", "Miss"],
            [
                [f"`{row[0]}`", row[1], row[2]]
                + [
                    f"{float(t):.1f} ({float(t) / o:.2f})"
                    for t, o in zip(row[3:], ours, strict=True)
                ]
                for row in rows
            ],
        )


def saved() -> None:
    path = urls()
    rows_of(f"./bitsift create --force -n 1B -p 1% big.bsf {path} && head -n 20000 {path} > few")
    key = Path("few").read_text().split()[0]
    ten_more = "bench/generate urls 10 10 $(date +%N) > ten; sync"
    cat = Contender("`cat`", "TIMED cat big.bsf")
    field = [
        cat,
        Contender("`check -k KEY`", f"TIMED ./bitsift check big.bsf -k '{key}'", is_brief=True),
        Contender("`add` of 10 keys", "TIMED ./bitsift add big.bsf ten", ten_more),
        Contender("a full load (`check` of 20,000 keys)", "TIMED ./bitsift check big.bsf few"),
        Contender("`verify`", "TIMED ./bitsift verify big.bsf"),
        Contender("`check` of 20M URLs", f"TIMED ./bitsift check big.bsf {path}"),
        Contender("`dedup --state` of the same", f"TIMED ./bitsift dedup -s big.bsf {path}"),
        Contender("`dedup -n 1B -p 1%` of the same", f"TIMED ./bitsift dedup -n 1B -p 1% {path}"),
    ]
    race(field, 11)
    os.remove("big.bsf")
    print_table(
        "A saved filter of 1.25 GB",
        ["Command", "Seconds", "Times `cat`", "Peak memory", "Written"],
        [
            [
                each.name,
                f"{each.seconds:.4f}",
                f"{each.seconds / cat.seconds:.3f}",
                megabytes(each.peak_bytes),
                megabytes(each.written_bytes),
            ]
            for each in field
        ],
    )


def integers() -> None:
    rows = []
    for largest in (100_000_000, 1_000_000_000):
        path = generated("ints", 10_000_000, largest)
        sort = Contender("", f"LC_ALL=C TIMED sort -nu -S 8G {path}", most_rounds=3)
        ours = Contender("", f"TIMED ./bitsift dedup --bitmap --sort --stats {path}")
        race([sort, ours], 11)
        rows.append(
            [
                f"1 to {largest:,}",
                f"{sort.seconds:.2f}",
                f"{ours.seconds:.3f}",
                f"{sort.seconds / ours.seconds:.1f}",
                f"{number_after('N bytes', ours.messages):,}",
            ]
        )
    print_table(
        "10M random integers: `dedup --bitmap --sort`",
        ["Range", "`LC_ALL=C sort -nu`, s", "bitsift, s", "Speed against it", "Bitmap bytes"],
        rows,
    )
    options = "--keys int --layout classic --bits 1e8 --hashes 7"
    rows_of(f"rm -f c.bsf && ./bitsift dedup {options} -s c.bsf {path} > /dev/null")
    info = json.loads(rows_of("./bitsift info --json c.bsf")[0][0])
    hits = int(rows_of("seq 2000000001 2010000000 | ./bitsift check -c c.bsf")[0][0])
    print_table(
        f"The second list through `dedup {options}`",
        ["Bytes", "Rate measured on 10M other integers"],
        [[f"{info['bytes']:,}", f"{hits / 1e7:.3%}"]],
    )


def print_race(title: str, times: dict[str, dict[str, float]]) -> None:
    names = list(next(iter(times.values())))
    print_table(
        f"{title} (times bitsift's)",
        ["Work", *names],
        [
            [job] + [f"{spent[n]:.3g} ({spent[n] / spent['bitsift']:.2f})" for n in names]
            for job, spent in times.items()
        ],
    )


def bitmaps() -> None:
    for values in (10_000_000, 100_000):
        commands = {
            "bitsift": f"bench/bitmaps bitsift {values}",
            "BitSet": f"{JAVA} bitmaps {values}",
            "CRoaring": f"bench/bitmaps croaring {values}",
        }
        print_race(f"{values:,} random values in 100M bits: ms", race_programs(commands, 3))


def classic() -> None:
    commands = {"bitsift": "bench/classic 100000000", "Guava": f"{JAVA} classic 100000000"}
    print_race("The classic layout, 100M longs at 1%: ns a key", race_programs(commands, 3))


def server() -> None:
    module.run(os.environ.get("OTHER_MODULE"), urls(), 20_000_000)


def python() -> None:
    rows_of(f"{ROOT}/scripts/install-python")
    programs = f"{ROOT}/build-python/venv/bin"
    rows_of(f"{programs}/pip install --quiet abloom rbloom pybloomfiltermmap3 xxhash")
    peers = f"{programs}/python {ROOT}/bench/python_peers.py"
    times: dict[str, dict[str, float]] = {}
    for job, name, spent in rows_of(f"{peers} speed"):
        times.setdefault(job, {})[name] = float(spent)
    print_race("Python, 1M URLs at 1%: ns a key", times)
    print_table("Scrapy, 100,000 URLs", ["Filter", "Bytes a URL"], rows_of(f"{peers} memory"))


def postfix() -> None:
    lookups, programs = 200_000, ROOT / "build-servers/postfix/usr"
    postmap = f"env LD_LIBRARY_PATH={programs}/lib/postfix {programs}/sbin/postmap -c postfix"
    Path("postfix").mkdir(exist_ok=True)
    Path("postfix/main.cf").write_text("mail_owner = daemon\nsetgid_group = mail\n")
    Path("asked").write_text("".join(f"host{n * 10}.example\n" for n in range(lookups)))
    Path("spam").write_text("".join(f"host{n}.example\tREJECT\n" for n in range(1_000_000)))
    rows_of(f"{postmap} hash:spam; ./bitsift create --force --keys domain -f 1 spam.bsf spam")
    tables = {"hash:spam": "spam.db", "socketmap:unix:socket:spam": "spam.bsf"}
    field = [Contender(table, f"TIMED {postmap} -q - {table} < asked") for table in tables]
    serve = ["./bitsift", "serve", "--quiet", "spam.bsf", "--socketmap", "unix:socket"]
    with subprocess.Popen(serve) as serving:
        try:
            time.sleep(1)
            race(field, 3)
        finally:
            serving.terminate()
    print_table(
        "`postmap -q -` on 1M domains, half of the lookups listed",
        ["Table", "Lookups a second", "File"],
        [
            [
                f"`{each.name}`",
                f"{lookups / each.seconds:,.0f}",
                megabytes(os.path.getsize(tables[each.name])),
            ]
            for each in field
        ],
    )


SUITES: dict[str, Callable[[], None]] = {
    suite.__name__: suite
    for suite in (
        dedup,
        state,
        library,
        saved,
        integers,
        bitmaps,
        classic,
        server,
        python,
        postfix,
        billion,
    )
}


def main(directory: str, *names: str) -> None:
    for path in (name for name in names if name.endswith(".so")):
        os.environ["OTHER_MODULE"] = os.path.abspath(path)
    names = tuple(name for name in names if not name.endswith(".so"))
    if unknown := set(names) - set(SUITES):
        raise SystemExit(f"no suite {', '.join(unknown)}; there are: {', '.join(SUITES)}")
    os.chdir(directory)
    for name in names or [name for name in SUITES if name != "billion"]:
        SUITES[name]()


if __name__ == "__main__":
    main(*sys.argv[1:])
