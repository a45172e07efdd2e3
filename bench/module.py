"""The module beside another one, each in a server of its own on loopback."""

import socket
import statistics
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from measure import Contender, print_table, race, rows_of

PROGRAMS = Path(__file__).resolve().parents[1] / "build-servers/valkey/bin"
KEYS, URLS_PER_COMMAND, SLICES = 100_000_000, 500, 50


@contextmanager
def running_server(module: str) -> Iterator[int]:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port: int = probe.getsockname()[1]
    options = ["--bind", "127.0.0.1", "--port", str(port), "--save", "", "--loadmodule", module]
    options += ["--disable-thp", "no"]  # or the module asks for no huge pages
    with subprocess.Popen(
        [PROGRAMS / "valkey-server", *options], stdout=subprocess.DEVNULL
    ) as server:
        try:
            time.sleep(1)
            yield port
        finally:
            server.kill()


def commands_per_second(port: int, command: str, first: int, count: int, is_yes: bool) -> float:
    [[speed, yes]] = rows_of(f"bench/server_load {port} {command} {first} {count}")
    if abs(int(yes) / (count * URLS_PER_COMMAND) - is_yes) > 0.001:
        raise SystemExit(f"{command}: {yes} yes answers to {count} commands")
    return float(speed)


def compare(ports: dict[str, int]) -> None:
    per_slice = KEYS // SLICES
    jobs = {
        "`BF.MADD`, filling the filter": ("BF.MADD f", 0, SLICES, True),
        "`BF.MEXISTS`, all present": ("BF.MEXISTS f", 0, 7, True),
        "`BF.MEXISTS`, none present": ("BF.MEXISTS f", KEYS, 7, False),
        "`BF.MEXISTS` on a missing key": ("BF.MEXISTS none", 0, 7, False),
    }
    rows = []
    for job, (command, first, slices, is_yes) in jobs.items():
        speeds: dict[str, list[float]] = {name: [] for name in ports}
        for start in range(first, first + slices * per_slice, per_slice):
            for name, port in ports.items():
                count = per_slice // URLS_PER_COMMAND
                speeds[name].append(commands_per_second(port, command, start, count, is_yes))
        medians = [statistics.median(each) for each in speeds.values()]
        rows.append([job, *(f"{m:,.0f}" for m in medians), f"{medians[0] / medians[-1]:.2f}"])
    print_table(
        "100M keys at 1e-4, 500 URLs a command: commands a second",
        ["Command", *ports, "Ratio"],
        rows,
    )


def measure_tool(port: int, urls: str, lines: int) -> None:
    address = f"redis://127.0.0.1:{port}/seen"
    fresh = f"./bitsift create --force -n 100M -p 1e-4 {address}"
    field = [
        Contender("`dedup --state`", f"TIMED ./bitsift dedup -s {address} {urls}", fresh),
        Contender("`check`", f"TIMED ./bitsift check {address} {urls}"),
    ]
    race(field, 3)
    print_table(
        "The tool through one server",
        ["Command", "Lines a second"],
        [[each.name, f"{lines / each.seconds / 1e6:.1f} million"] for each in field],
    )


def run(other_module: str | None, urls: str, lines: int) -> None:
    modules = {"bitsift": str(Path("bitsift-redis.so").resolve())}
    if other_module:
        modules["The other module"] = other_module
    with ExitStack() as stack:
        ports = {name: stack.enter_context(running_server(path)) for name, path in modules.items()}
        for port in ports.values():
            rows_of(f"{PROGRAMS}/valkey-cli -e -p {port} BF.RESERVE f 0.0001 {KEYS}")
        compare(ports)
        measure_tool(ports["bitsift"], urls, lines)
