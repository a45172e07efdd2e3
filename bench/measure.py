"""Runs commands in turns, checks their output, and gives the medians of their times.

Everything runs in the build directory.
"""

import os
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from warm_memory import warm_memory

ROOT = Path(__file__).resolve().parents[1]
IS_TRIAL = bool(os.environ.get("BENCH_TRIAL"))
PYTHON = "python/bin/python"  # it has the package and its peers
CORPUS_PYTHON = "corpus-python/bin/python"  # dolma needs an older NumPy than those
DATATROVE_PYTHON = "datatrove-python/bin/python"
OFFLINE = "unshare -rn env AWS_EC2_METADATA_DISABLED=true"  # some peers would reach out
ROUNDS, SLOW_ROUNDS = 9, 3

# For each contender, its figure for each job.
Figures = dict[str, dict[str, float]]


class BenchError(Exception):
    pass


def scaled(count: int) -> int:
    return count // 100 if IS_TRIAL else count


def shell(command: str) -> subprocess.CompletedProcess[str]:
    words = ["bash", "-o", "pipefail", "-c", command]
    result = subprocess.run(words, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if result.returncode:
        raise BenchError(f"{command}: exit status {result.returncode}\n{result.stderr}")
    return result


def rows_of(command: str) -> list[list[str]]:
    return [line.split("\t") for line in shell(command).stdout.splitlines()]


def timed_rows_of(command: str) -> list[list[str]]:
    """For a program that times itself."""
    with warm_memory():
        return rows_of(command)


class Output(NamedTuple):
    """What a command must write. A filter may lose some lines, and then has no digest."""

    lines: int
    digest: str | None = None
    most_lost: int = 0
    printed_by: str = "cat out"

    def check(self, command: str) -> None:
        found = output_of(self.printed_by)
        is_right = 0 <= self.lines - found.lines <= self.most_lost
        if not is_right or self.digest not in (None, found.digest):
            raise BenchError(f"{command}: wrote {found}, and not {self}")


def output_of(command: str) -> Output:
    [[lines, digest]] = rows_of(f"{command} | bench/digest")
    return Output(int(lines), digest)


def own_bytes(pid: int) -> int:
    """What the process has besides mapped files, which are the page cache."""
    found = re.search(r"RssAnon:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(found[1]) * 1024 if found else 0


@dataclass
class Contender:
    """A shell command that may write to `out`. TIMED marks the process whose memory counts."""

    name: str
    command: str
    output: Output | None
    rounds: int = ROUNDS
    maps_input: bool = False  # then one more run measures its memory without that
    times: list[float] = field(default_factory=list)
    cpu_times: list[float] = field(default_factory=list)  # with those of its children
    peak_bytes: int = 0
    messages: str = ""

    @property
    def seconds(self) -> float:
        return statistics.median(self.times)

    @property
    def cpu_seconds(self) -> float:
        return statistics.median(self.cpu_times)

    def run(self) -> None:
        with tempfile.NamedTemporaryFile("r") as usage, warm_memory():
            command = self.command.replace("TIMED", f"/usr/bin/time -f %M,%U,%S -o {usage.name}")
            start = time.perf_counter()
            self.messages = shell(command).stderr
            self.times.append(time.perf_counter() - start)
            peak, user, system = usage.read().split(",")
            self.peak_bytes = max(self.peak_bytes, int(peak) * 1024)
            self.cpu_times.append(float(user) + float(system))
        if self.output and len(self.times) == 1:
            self.output.check(self.command)
        remove_output()

    def watch_own_memory(self) -> None:
        self.peak_bytes = 0
        words = ["bash", "-c", self.command.replace("TIMED", "exec")]
        with warm_memory(), subprocess.Popen(words) as process:
            while process.poll() is None:
                self.peak_bytes = max(self.peak_bytes, own_bytes(process.pid))
                time.sleep(0.002)
        if process.returncode:
            raise BenchError(f"{self.command}: exit status {process.returncode}")
        remove_output()


def remove_output() -> None:
    """At once, or the system would write it to disk during another command's run."""
    shell("rm -rf out")


def race(contenders: Sequence[Contender]) -> None:
    """Interleaves the runs. One with fewer rounds has them spread over the whole race."""
    remove_output()
    rounds = max(each.rounds for each in contenders)
    for number in range(rounds):
        for each in contenders:
            if len(each.times) * rounds <= number * each.rounds:
                each.run()
    for each in contenders:
        if each.maps_input:
            each.watch_own_memory()


def medians_of(rows: Iterable[Sequence[str]]) -> Figures:
    """Each row has a contender, a job and a figure."""
    found: dict[str, dict[str, list[float]]] = {}
    for name, job, figure in rows:
        found.setdefault(name, {}).setdefault(job, []).append(float(figure))
    return {
        name: {job: statistics.median(figures) for job, figures in jobs.items()}
        for name, jobs in found.items()
    }


def race_programs(commands: Mapping[str, str], rounds: int) -> Figures:
    """For programs that print a job, its time and its result on each line. Results must agree."""
    rows = []
    results: dict[str, str] = {}
    for _ in range(rounds):
        for name, command in commands.items():
            for job, spent, result in timed_rows_of(command):
                rows.append([name, job, spent])
                if results.setdefault(job, result) != result:
                    raise BenchError(f"{job}: {name} got {result}, another got {results[job]}")
    return medians_of(rows)


def java(heap: str, options: str = "", program: str = "Peers") -> str:
    memory = f"-Xms{heap} -Xmx{heap} -XX:+UseTransparentHugePages {options}"
    return f"java {memory} -cp bench:bitsift.jar:/usr/share/java/guava.jar {program}"
