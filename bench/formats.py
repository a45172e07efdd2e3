"""Lists as people have them: compressed, as JSON Lines, as CSV, and URLs with fragments."""

import json
import random
from collections.abc import Callable, Iterator
from pathlib import Path

from inputs import urls
from measure import Contender, install_python_peers, megabytes, print_table, race, rows_of

LINES = 8_000_000
DOCUMENTS = 125_000
SHARDS = 8
DUCKDB = """
import sys, duckdb
query = f"SELECT DISTINCT url FROM read_ndjson('{sys.argv[1]}', columns={{url: 'VARCHAR'}})"
duckdb.sql(f"COPY ({query}) TO '/dev/null' (HEADER false, USE_TMP_FILE false)")
"""


def made(path: str, command: str) -> str:
    """The command prints the file."""
    if not Path(path).exists():
        rows_of(f"({command}) > part && mv part {path} && sync")
    rows_of(f"cat {path} > /dev/null")
    return path


def written(path: str, lines: Callable[[], Iterator[str]]) -> str:
    if not Path(path).exists():
        with open("lines", "w") as file:
            file.writelines(lines())
    return made(path, "cat lines && rm lines")


def numbered(source: str) -> Iterator[tuple[int, str]]:
    with open(source) as file:
        yield from enumerate(line.rstrip() for line in file)


def json_rows(source: str) -> Iterator[str]:
    for number, url in numbered(source):
        yield f'{{"id": {number}, "url": "{url}", "status": 200, "lang": "en"}}\n'


def csv_rows(source: str) -> Iterator[str]:
    yield "id,url,title,status\n"
    for number, url in numbered(source):
        yield f'{number},"{url}","Page {number % 1000}, part {number % 7}",200\n'


def documents() -> Iterator[str]:
    """Three quarters are distinct. As in prose, about one word in twenty needs an escape."""
    rng = random.Random(1)
    words = ["".join(rng.choices("etaoinshrdlu", k=rng.randint(2, 8))) for _ in range(9500)]
    words += ["end.\n", "end.\n\n", '"said"', "it\u2019s", "caf\u00e9"] * 100
    distinct = DOCUMENTS * 3 // 4
    for number in range(DOCUMENTS):
        seeded = random.Random(number if number < distinct else rng.randrange(distinct))
        text = " ".join(seeded.choices(words, k=seeded.randint(320, 960)))
        yield json.dumps({"id": number, "text": text, "meta": {"lang": "en"}}) + "\n"


def dedup(arguments: str) -> Contender:
    return Contender("", f"TIMED ./bitsift dedup {arguments}")


def peer(name: str, command: str, most_rounds: int = 1000) -> Contender:
    return Contender(name, f"TIMED {command}", most_rounds=most_rounds)


def install_duckdb() -> str:
    Path("distinct.py").write_text(DUCKDB)
    return f"{install_python_peers('duckdb')} distinct.py"


def run() -> None:
    plain = urls(LINES)
    gzipped = made("urls.gz", f"gzip -c {plain}")
    zstd = made("urls.zst", f"zstd -c {plain}")
    shards = " ".join(
        made(f"urls-{number}.gz", f"split -n l/{number}/{SHARDS} {plain} | gzip")
        for number in range(1, SHARDS + 1)
    )
    rows = written("urls.jsonl", lambda: json_rows(plain))
    table = written("urls.csv", lambda: csv_rows(plain))
    fragments = made("fragments.txt", f"""gawk '{{ print $0 "#part-" NR % 10 }}' {plain}""")
    prose = written("documents.jsonl", documents)
    by_field = dedup(f"-f url {rows}")
    pairs = [
        ("One gzip file", dedup(gzipped), peer("`igzip -dc`", f"igzip -dc {gzipped}")),
        ("One zstd file", dedup(zstd), peer("`zstd -dc`", f"zstd -dc {zstd}")),
        ("Eight gzip files", dedup(shards), peer("`igzip -dc`", f"igzip -dc {shards}")),
        ("A JSON field", by_field, peer("`wc -l`", f"wc -l {rows}")),
        ("A JSON field", by_field, peer("DuckDB", f"{install_duckdb()} {rows}", 11)),
        ("A quoted CSV column", dedup(f"-f url {table}"), peer("`wc -l`", f"wc -l {table}")),
        (
            "`--keys url`, each with a fragment",
            dedup(f"--keys url {fragments}"),
            peer("`--keys text`", f"./bitsift dedup {fragments}"),
        ),
        ("JSON documents, by `text`", dedup(f"-f text {prose}"), peer("`wc -l`", f"wc -l {prose}")),
    ]
    race(list({id(each): each for _, *both in pairs for each in both}.values()), 21)
    print_table(
        "`dedup` of 8M URLs in other formats",
        ["Input", "Seconds", "Peak memory", "Beside", "Its seconds", "Ratio"],
        [
            [
                name,
                f"{ours.seconds:.2f}",
                megabytes(ours.peak_bytes),
                other.name,
                f"{other.seconds:.2f}",
                f"{ours.seconds / other.seconds:#.3g}",
            ]
            for name, ours, other in pairs
        ],
    )
