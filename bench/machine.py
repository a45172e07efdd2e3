"""Names the machine, and the versions of what is measured on it."""

import os
import platform
import re
import textwrap
from pathlib import Path

from measure import PYTHON, shell

DEBIAN = {
    "coreutils": "coreutils",
    "gawk": "gawk",
    "Guava": "libguava-java",
    "libbloom": "libbloom-dev",
}
CONDA = {"Boost": "libboost-headers", "CRoaring": "croaring", "runiq": "runiq"}
# By their folders.
PYPI = {
    "python": ["DuckDB", "Polars", "pyarrow", "pandas", "abloom", "rbloom", "pybloomfiltermmap3"],
    "corpus-python": ["rensa", "datasketch", "dolma"],
    "datatrove-python": ["datatrove"],
}


def found_in(text: str, pattern: str) -> str:
    found = re.search(pattern, text, re.MULTILINE)
    return found[1] if found else "unknown"


def version_by(command: str) -> str:
    return found_in(shell(command).stdout, r"(\d+(\.\d+)+)")


def kernel() -> str:
    return found_in(shell("./bitsift --version").stdout, r"(\w+) kernel")


def hardware() -> str:
    """One line, which is the same in every run on a machine."""
    cpu = shell("LC_ALL=C lscpu").stdout
    name, family, model, host = (
        found_in(cpu, rf"^\s*{label}:\s*(.*)")
        for label in ("Model name", "CPU family", "Model", "Hypervisor vendor")
    )
    cores = f"{len(os.sched_getaffinity(0))}{'' if host == 'unknown' else ' virtual'} cores"
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") >> 30
    return f"{name} (family {family}, model {model}), {cores}, {memory} GiB, `{kernel()}` code."


def versions() -> str:
    system = platform.freedesktop_os_release()
    commands = {
        "bitsift": "./bitsift --version",
        "GCC": "cc -dumpfullversion",
        "JDK": "javac -version",
        "Python": f"{PYTHON} --version",
        "Valkey": "valkey/bin/valkey-server --version",
        "Postfix": "dpkg-deb --field postfix.deb Version",
    }
    commands |= {name: f"dpkg-query -W -f '${{Version}}' {each}" for name, each in DEBIAN.items()}
    commands |= {name: f"basename peers/conda-meta/{each}-*" for name, each in CONDA.items()}
    for folder, names in PYPI.items():
        [packages] = Path(folder, "lib").glob("python3*/site-packages")
        commands |= {name: f"basename {packages}/{name.lower()}-*.dist-info" for name in names}
    named = [f"{system['ID'].capitalize()} {system.get('VERSION_ID', '')}".strip()]
    named += [f"{name} {version_by(command)}" for name, command in commands.items()]
    return textwrap.fill(", ".join(named) + ".", 120)
