"""The sets in 0.1/files, and their keys.

Run as `sets.py TOOL`, it made them with the tool of release 0.1. They are frozen: never make them
again. The loose rates give false positives, which show that every bit is read as it was.
"""

import json
import subprocess
import sys
from pathlib import Path

FILES = Path(__file__).parent / "0.1/files"
OPTIONS = {
    "text": "-n 2000 -p 5%",
    "grown": "-n 100 -p 5%",
    "seeded": "-n 2000 -p 5% --seed 12345",
    "fixed": "-n 2000 -p 5% --no-grow",
    "default": "",
    "tight": "-n 2000 -p 1e-15",
    "url": "-n 2000 -p 5% --keys url",
    "domain": "-n 2000 -p 5% --keys domain",
    "email": "-n 2000 -p 5% --keys email",
    "int": "-n 2000 -p 5% --keys int --seed 99",
    "classic": "-n 2000 -p 5% --layout classic",
    "bitmap": "--bitmap",
}
MEMBERS, OTHERS = range(900), range(900, 9000)


def key(name, number):
    if name in ("int", "bitmap"):
        return str(number * 7)
    host = f"host{number}.{'x' * (1 + number % 60)}.example"
    url = f"HTTP://{number}.example/{'y' * (number % 200)}"
    return {"domain": host, "email": f"bob@{host}"}.get(name, url)


def keys(name, numbers):
    return "".join(f"{key(name, number)}\n" for number in numbers).encode()


def yes_numbers(answers, numbers):
    return [n for n, answer in zip(numbers, answers.split(), strict=True) if answer == b"1"]


def make(tool):
    def run(arguments, data):
        return subprocess.run([tool, *arguments.split()], input=data, stdout=subprocess.PIPE).stdout

    recorded = {}
    for name, options in OPTIONS.items():
        path = FILES / f"{name}.bsf"
        run(f"create {options} {path} -", keys(name, MEMBERS[:-20]))
        run(f"add {path}", keys(name, MEMBERS[-20:]))
        if name != "bitmap":
            run(f"allow {path}", keys(name, MEMBERS[:1]))
        answers = run(f"check --answers {path}", keys(name, OTHERS))
        recorded[name] = {
            "info": json.loads(run(f"info --json {path}", b"")),
            "false_positives": yes_numbers(answers, OTHERS),
        }
    rows = (f"{json.dumps(name)}: {json.dumps(facts)}" for name, facts in recorded.items())
    (FILES / "answers.json").write_text("{\n" + ",\n".join(rows) + "\n}\n")


if __name__ == "__main__":
    make(sys.argv[1])
