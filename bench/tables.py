"""Measures the manual's tables, and writes them there. Start it with bench/run."""

import argparse
import os
import signal
import sys
import time
import traceback
from collections.abc import Callable

import against
import corpora
import dedup
import jar
import library
import machine
import page
import python_tables
import server
import sizes
import uses
from measure import IS_TRIAL, ROOT, BenchError

import similar

TABLES: dict[str, Callable[[], page.Table]] = {
    "dedup": dedup.urls,
    "formats": dedup.formats,
    "billion": dedup.billion,
    "integers": dedup.integers,
    "similar": similar.table,
    "parquet": corpora.parquet,
    "executor": corpora.executor,
    "boost": library.boost,
    "guava": library.guava,
    "bitmaps": library.bitmaps,
    "java": jar.calls,
    "python": python_tables.jobs,
    "python-calls": python_tables.calls,
    "server": server.commands,
    "uses": uses.table,
}


def name_the_machine() -> None:
    """All the figures are from one machine, so those of another have to go."""
    hardware, earlier = machine.hardware(), page.read("machine").partition("\n")[0]
    if earlier not in ("", hardware):
        print(f"Emptying the tables, which were measured on: {earlier}", file=sys.stderr)
        for name in TABLES:
            page.write(name, "")
    page.write("machine", f"{hardware}\n{machine.versions()}")


def write_tables(names: list[str]) -> None:
    if IS_TRIAL:
        page.begin_trial()
    name_the_machine()
    failed = []
    for name in names:
        start = time.monotonic()
        try:
            page.write(name, "")
            text = page.markdown(TABLES[name]())
            page.write(name, text)
            print(f"\n{name}, in {time.monotonic() - start:.0f} s:\n\n{text}", flush=True)
        except Exception:
            traceback.print_exc()
            failed.append(name)
    if failed:
        raise BenchError(f"these tables failed, and are empty: {' '.join(failed)}")
    page.check_size()


def main() -> None:
    parser = argparse.ArgumentParser("bench/run", add_help=False)
    parser.add_argument("tables", nargs="*", metavar="TABLE")
    parser.add_argument("--against", metavar="COMMIT")
    parser.add_argument("--check", action="store_true")  # only the arguments, before any install
    given = parser.parse_args()
    if unknown := set(given.tables) - {*TABLES, "sizes"}:
        parser.error(f"no table {', '.join(unknown)}; there are: {', '.join(TABLES)}")
    commit = given.against and against.resolve(given.against)
    if given.check:
        return
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the servers are ended
    os.chdir(ROOT / "build-bench")
    os.environ["LC_ALL"] = "C"  # sort and awk are fastest with it
    if commit:
        against.run(commit)
    if "sizes" in given.tables:
        sizes.run()
    names = given.tables or ([] if commit else TABLES)
    if timed := [name for name in names if name in TABLES]:
        write_tables(timed)


if __name__ == "__main__":
    try:
        main()
    except BenchError as error:
        sys.exit(f"bench/run: {error}")
    except KeyboardInterrupt:
        sys.exit("bench/run: stopped; name the tables that are left to go on")
