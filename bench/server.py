"""The module beside Valkey's own set and any other module, each in its own server on loopback."""

import os
import socket
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from measure import ROOT, BenchError, own_bytes, rows_of, scaled, shell
from page import Table, figure, ratios
from warm_memory import warm_memory

KEYS, SLICES, URLS_PER_COMMAND = scaled(20_000_000), 100, 500
SLICE_KEYS = KEYS // SLICES
MOST_WRONG_ANSWERS = 0.05  # more would mean that the commands do not do their job
OWN_MODULE = "./bitsift-redis.so"
# What makes the set, adds to it and looks in it.
BLOOM = f"BF.RESERVE f 0.0001 {KEYS}", "BF.MADD", "BF.MEXISTS"
CUCKOO = f"CF.RESERVE f {KEYS}", "CF.INSERT", "CF.MEXISTS"
EXACT = "PING", "SADD", "SMISMEMBER"


@contextmanager
def serving(words: list[str], is_ready: Callable[[], bool]) -> Iterator[int]:
    """Gives the id of the process."""
    with subprocess.Popen(words, stdout=subprocess.DEVNULL) as process:
        try:
            deadline = time.monotonic() + 30
            while not is_ready():
                if process.poll() is not None or time.monotonic() > deadline:
                    raise BenchError(f"{' '.join(words)}: it did not start")
                time.sleep(0.05)
            yield process.pid
        finally:
            process.kill()


def listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@dataclass
class Server:
    module: str | None
    commands: tuple[str, str, str]
    port: int = 0
    pid: int = 0
    times: dict[str, list[float]] = field(default_factory=dict)
    wrong: dict[str, list[float]] = field(default_factory=dict)

    def start(self, stack: ExitStack) -> None:
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]
        words = ["valkey/bin/valkey-server", "--bind", "127.0.0.1", "--port", str(self.port)]
        words += ["--save", "", "--disable-thp", "no"]  # or the module asks for no huge pages
        words += ["--loadmodule", self.module] if self.module else []
        self.pid = stack.enter_context(serving(words, lambda: listens(self.port)))
        shell(f"valkey/bin/valkey-cli -e -p {self.port} {self.commands[0]}")

    def send(self, job: str, first: int) -> None:
        command = self.commands[1 if job == "Add" else 2]
        first += KEYS if job == "Miss" else 0
        count = SLICE_KEYS // URLS_PER_COMMAND
        [[spent, yes]] = rows_of(f"bench/server_load {self.port} {command} f {first} {count}")
        self.times.setdefault(job, []).append(float(spent))
        self.wrong.setdefault(job, []).append(abs(int(yes) / SLICE_KEYS - (job != "Miss")))

    def figures(self) -> dict[str, float]:
        if any(self.wrong["Hit"]) or max(map(max, self.wrong.values())) > MOST_WRONG_ANSWERS:
            raise BenchError(f"{self.commands}: the shares of wrong answers are {self.wrong}")
        times = {job: statistics.median(spent) for job, spent in self.times.items()}
        return times | {"Memory": own_bytes(self.pid) / 1e6}


def commands() -> Table:
    # Each group begins with bitsift.
    groups = [
        {"`BF.*`, ns and MB": Server(OWN_MODULE, BLOOM), "Valkey's set ÷": Server(None, EXACT)},
        {"`CF.*`, ns and MB": Server(OWN_MODULE, CUCKOO)},
    ]
    if other := os.environ.get("OTHER_MODULE"):
        for group, kind in zip(groups, (BLOOM, CUCKOO), strict=True):
            group[f"`{Path(other).name}` ÷"] = Server(str(ROOT / other), kind)
    servers = [server for group in groups for server in group.values()]
    steps = [("Add", first) for first in range(0, KEYS, SLICE_KEYS)]
    steps += [(job, first) for first in range(0, KEYS, 4 * SLICE_KEYS) for job in ("Hit", "Miss")]
    table = [["", "Add", "Hit", "Miss", "Memory", "False positives"]]
    with ExitStack() as stack:
        stack.enter_context(warm_memory())
        for server in servers:
            server.start(stack)
        for step in steps:
            for server in servers:
                server.send(*step)
        for group in groups:
            own = next(iter(group.values())).figures()
            for place, (name, server) in enumerate(group.items()):
                cells = ratios(server.figures(), own) if place else map(figure, own.values())
                table.append([name, *cells, f"{statistics.mean(server.wrong['Miss']) * 100:.2g}%"])
    return table
