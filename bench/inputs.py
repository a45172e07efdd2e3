"""The generated inputs. Each is made once, and brought into the page cache when it is asked for."""

import json
import random
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from measure import Output, output_of, scaled, shell

LINES, DOCUMENTS, CORPUS_FILES = scaled(10_000_000), scaled(100_000), 8
DISTINCT, DISTINCT_DOCUMENTS = LINES * 3 // 4, DOCUMENTS * 3 // 4
FOLDER = Path(f"inputs-{LINES}")


def made(name: str, command: str) -> str:
    """The command writes the file or the folder `part`."""
    path = FOLDER / name
    if not path.exists():
        FOLDER.mkdir(exist_ok=True)
        shell(f"rm -rf part && {command} && sync && mv part {path}")
    shell(f"find {path} -type f -exec cat {{}} + > /dev/null")
    return str(path)


def urls() -> str:
    return made("urls.txt", f"bench/generate urls {LINES} {DISTINCT} 1 > part")


@cache
def distinct_urls() -> Output:
    """From the generator, so that it rests on none of the programs that are measured."""
    return output_of(f"bench/generate urls {DISTINCT} {DISTINCT} 1")


def integers(largest: int) -> str:
    return made(f"integers-{largest}.txt", f"bench/generate ints {LINES} {largest} 1 > part")


def gzipped() -> str:
    return made("urls.gz", f"gzip -c {urls()} > part")


def zstd() -> str:
    return made("urls.zst", f"zstd -c {urls()} > part")


def json_rows() -> str:
    row = r"{\"id\": %d, \"url\": \"%s\", \"status\": 200, \"lang\": \"en\"}\n"
    return made("urls.jsonl", f"""gawk '{{ printf "{row}", NR, $0 }}' {urls()} > part""")


def csv_rows() -> str:
    row = r"%d,\"%s\",\"Page %d, part %d\",200\n"
    rows = f"""gawk '{{ printf "{row}", NR, $0, NR % 1000, NR % 7 }}' {urls()}"""
    return made("urls.csv", f"(echo id,url,title,status && {rows}) > part")


def document_lines() -> Iterator[str]:
    """As in prose, about one word in twenty needs an escape."""
    rng = random.Random(1)
    words = ["".join(rng.choices("etaoinshrdlu", k=rng.randint(2, 8))) for _ in range(9500)]
    words += ["end.\n", "end.\n\n", '"said"', "it\u2019s", "caf\u00e9"] * 100
    seeds = [number % DISTINCT_DOCUMENTS for number in range(DOCUMENTS)]
    rng.shuffle(seeds)
    for number, seeded in enumerate(map(random.Random, seeds)):
        text = " ".join(seeded.choices(words, k=seeded.randint(320, 960)))
        yield json.dumps({"id": number, "text": text, "meta": {"lang": "en"}}) + "\n"


def documents() -> str:
    if not (FOLDER / "documents.jsonl").exists():
        with open("lines", "w") as file:
            file.writelines(document_lines())
    return made("documents.jsonl", "mv lines part")


def corpus() -> str:
    split = f"split -d -n l/{CORPUS_FILES} --filter 'zstd > $FILE.jsonl.zst' {documents()} part/"
    return made("corpus", f"mkdir part && {split}")
