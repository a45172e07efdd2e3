"""Runs commands in turn, and prints tables of their medians."""

import re
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from warm_memory import warm_memory


@dataclass
class Contender:
    """A shell command. The word TIMED marks the process whose memory and writes are measured."""

    name: str
    command: str
    before: str = ""
    most_rounds: int = 1000
    is_brief: bool = False  # then the shell and /usr/bin/time would be most of the time
    expected_bytes: int = 0  # of memory and page cache; each run sets it for the next
    times: list[float] = field(default_factory=list)
    peak_bytes: int = 0
    written_bytes: int = 0
    messages: str = ""

    @property
    def seconds(self) -> float:
        return statistics.median(self.times)

    def run(self) -> None:
        if self.before:
            subprocess.run(self.before, shell=True, check=True)
        with tempfile.NamedTemporaryFile("r") as usage, warm_memory(self.expected_bytes):
            command = self.command.replace("TIMED", f"/usr/bin/time -f '%M %O' -o {usage.name}")
            start = time.perf_counter()
            result = subprocess.run(
                command, shell=True, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
            )
            self.times.append(time.perf_counter() - start)
            if result.returncode:
                raise SystemExit(f"{command}: exit status {result.returncode}\n{result.stderr}")
            kibibytes, blocks = usage.read().split()
        self.peak_bytes = max(self.peak_bytes, int(kibibytes) * 1024)
        self.written_bytes = max(self.written_bytes, int(blocks) * 512)
        self.expected_bytes = (self.peak_bytes + self.written_bytes) * 5 // 4
        self.messages = result.stderr
        if self.is_brief:
            words = shlex.split(self.command.replace("TIMED", ""))
            start = time.perf_counter()
            subprocess.run(words, stdout=subprocess.DEVNULL, check=True)
            self.times[-1] = time.perf_counter() - start


def race(contenders: Sequence[Contender], rounds: int) -> None:
    """Interleaves the runs. One with fewer rounds has them spread over the whole race."""
    for number in range(rounds):
        for contender in contenders:
            if len(contender.times) * rounds <= number * contender.most_rounds:
                contender.run()


def rows_of(command: str) -> list[list[str]]:
    output = subprocess.run(command, shell=True, check=True, stdout=subprocess.PIPE, text=True)
    return [line.split("\t") for line in output.stdout.splitlines()]


def race_programs(commands: dict[str, str], rounds: int) -> dict[str, dict[str, float]]:
    """For programs that print a job, its time and its result on each line: the median times."""
    times: dict[str, dict[str, list[float]]] = {}
    results: dict[str, str] = {}
    for _ in range(rounds):
        for name, command in commands.items():
            with warm_memory(256 << 20):
                rows = rows_of(command)
            for job, spent, result in rows:
                times.setdefault(job, {}).setdefault(name, []).append(float(spent))
                if results.setdefault(job, result) != result:
                    raise SystemExit(f"{job}: {name} got {result}, another got {results[job]}")
    return {
        job: {name: statistics.median(spent) for name, spent in by_name.items()}
        for job, by_name in times.items()
    }


def own_bytes(pid: int) -> int:
    """What the process has besides mapped files, which are the page cache."""
    found = re.search(r"RssAnon:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(found[1]) * 1024 if found else 0


def megabytes(size: float) -> str:
    return f"{size / 1e6:,.1f} MB" if size < 1e8 else f"{size / 1e6:,.0f} MB"


def print_table(title: str, heading: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"\n## {title}\n")
    for row in [heading, ["---"] * len(heading), *rows]:
        print(f"| {' | '.join(row)} |", flush=True)


def print_race(title: str, times: dict[str, dict[str, float]]) -> None:
    names = list(next(iter(times.values())))
    print_table(
        f"{title} (times bitsift's)",
        ["Work", *names],
        [
            [job]
            + [f"{float(f'{spent[n]:.3g}'):g} ({spent[n] / spent['bitsift']:.2f})" for n in names]
            for job, spent in times.items()
        ],
    )


def install_python_peers(*packages: str) -> str:
    """Returns the command of a Python that has them."""
    if not Path("python-peers/bin/pip").exists():
        rows_of(f"{sys.executable} -m venv python-peers")
    rows_of(f"python-peers/bin/pip install --quiet {' '.join(packages)}")
    return "python-peers/bin/python -I"


def number_after(words: str, text: str) -> int:
    match = re.search(words.replace("N", "([0-9,]+)"), text)
    if not match:
        raise SystemExit(f"no '{words}' in: {text}")
    return int(match[1].replace(",", ""))


def java(heap: str, options: str = "") -> str:
    memory = f"-Xms{heap} -Xmx{heap} -XX:+UseTransparentHugePages {options}"
    return f"java {memory} -cp bench:/usr/share/java/guava.jar Peers"
