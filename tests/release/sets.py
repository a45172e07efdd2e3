"""The sets in each release's folder `files`, and their keys.

Run as `sets.py RELEASE`, with BITSIFT_BUILD naming a build of that release, it made them. They are
frozen: never make them again. The loose rates give false positives, which show that every bit is
read as it was.
"""

import json
import os
import sys
from pathlib import Path

from frozen_edits import EDITED
from support import ROOT, info, run

FIRST = {
    "text": "-n 2000 -p 5%",
    "grown": "-n 100 -p 5%",
    "seeded": "-n 2000 -p 5% --seed 12345",
    "fixed": "-n 2000 -p 5% --no-grow",
    "tight": "-n 2000 -p 1e-15",
    "url": "-n 2000 -p 5% --keys url",
    "domain": "-n 2000 -p 5% --keys domain",
    "email": "-n 2000 -p 5% --keys email",
    "int": "-n 2000 -p 5% --keys int --seed 99",
    "classic": "-n 2000 -p 5% --layout classic",
    "bitmap": "--bitmap",
}
OPTIONS = {
    "0.1": {**FIRST, "default": ""},
    "0.2": {
        **FIRST,
        "access": "-n 2000 -p 5% --keys access",
        "any-case": "-n 2000 -p 5% -i",
        "url-rules": "-n 2000 -p 5% --keys url --url-rule sort-query,drop-tracking,keep-routes",
        "table": "-n 2000 -p 5% --layout table",
        "table-grown": "-n 100 -p 5% --layout table",
        "window": "-n 300 -p 5% --window 1h",
        "window-refresh": "-n 2000 -p 5% --window 1h --refresh",
        "window-keys": "-p 5% --window-keys 2000",
        "redisbloom": None,  # an import
    },
}
MEMBERS, OTHERS = range(900), range(900, 9000)
TIME = 1_700_000_000  # for BITSIFT_TIME
# The options with which `dedup --state` of 0.2 read people.csv.
STATES = {"plain": "", "format": "--format csv", "field": "-f name"}


def files(release):
    return Path(__file__).parent / release / "files"


def key(name, number):
    if name in ("int", "bitmap"):
        return str(number * 7)
    host = f"host{number}.{'x' * (1 + number % 60)}.example"
    url = f"HTTP://{number}.example/{'y' * (number % 200)}"
    return {"domain": host, "email": f"bob@{host}", "access": f"bob@{host}"}.get(name, url)


def keys(name, numbers):
    return "".join(f"{key(name, number)}\n" for number in numbers).encode()


def found(path, name, numbers):
    """A member comes last, so that the exit status is always 0."""
    answers = run(f"check --answers {path}", keys(name, [*numbers, MEMBERS[1]])).stdout.split()
    return [n for n, answer in zip(numbers, answers[:-1], strict=True) if answer == b"1"]


def answers_to_probes(path, name):
    answers = run(f"check --answers {path}", b"\n".join(EDITED[name].probes)).stdout
    return "".join(answers.decode().split())


def write_rows(path, recorded):
    rows = (f"{json.dumps(name)}: {json.dumps(facts)}" for name, facts in recorded.items())
    path.write_text("{\n" + ",\n".join(rows) + "\n}\n")


def make_sets(release):
    recorded = {}
    for name, options in OPTIONS[release].items():
        path = files(release) / f"{name}.bsf"
        if options is None:
            dump = ROOT / "tests/golden/redisbloom.resp"
            run(f"import --from redisbloom --filter grown -p 5% {dump} {path}")
        else:
            run(f"create {options} {path} -")
        run(f"add {path}", keys(name, MEMBERS[:-20]))
        run(f"add {path}", keys(name, MEMBERS[-20:]))
        if name != "bitmap":
            run(f"allow {path}", keys(name, MEMBERS[:1]))
        recorded[name] = {"info": info(path), "false_positives": found(path, name, OTHERS)}
    write_rows(files(release) / "answers.json", recorded)


def as_option(name, value):
    if value is True:
        return "-i" if name == "ignore_case" else f"--url-rule {name.replace('_', '-')}"
    option = {"structure": "layout", "max_bytes": "memory"}.get(name, name.replace("_", "-"))
    return f"--{option} {value}"


def make_edited(folder):
    for name, (options, edits, _) in EDITED.items():
        path = folder / f"{name}.bsf"
        run(f"create {path} " + " ".join(as_option(*each) for each in options.items()))
        for verb, edited in edits:
            run(f"{verb.replace('unallow', 'allow --remove')} {path}", b"\n".join(edited))
    answers = {name: answers_to_probes(folder / f"{name}.bsf", name) for name in EDITED}
    write_rows(folder / "answers.json", answers)


def make_states(folder):
    for name, options in STATES.items():
        run(f"dedup --state {folder}/{name}.bsf {options} {folder}/people.csv")


if __name__ == "__main__":
    os.environ["BITSIFT_TIME"] = str(TIME)
    make_sets(sys.argv[1])
    if sys.argv[1] == "0.2":
        make_edited(files("0.2") / "edited")
        make_states(files("0.2") / "states")
