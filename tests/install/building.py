"""Runs compilers, CMake and the programs that they make."""

import os
import re
import subprocess
from pathlib import Path

from support import PATIENCE, ROOT

HERE = Path(__file__).parent
VERSION = re.search(r'BITSIFT_VERSION "(.*)"', (ROOT / "include/bitsift.h").read_text())[1]
SONAME = f"libbitsift.so.{VERSION.split('.')[0]}"


def attempt(*command, data="", **environment):
    return subprocess.run(
        command,
        input=data,
        env={**os.environ, "LC_ALL": "C", **environment},
        capture_output=True,
        text=True,
        timeout=5 * PATIENCE,
    )


def call(*command, **options):
    result = attempt(*command, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def cmake_build(source, **variables):
    """Builds in ./build."""
    call("cmake", "-S", source, "-B", "build", *(f"-D{n}={v}" for n, v in variables.items()))
    call("cmake", "--build", "build", "--parallel", str(len(os.sched_getaffinity(0))))


def only(folder, pattern):
    (path,) = folder.glob(pattern)
    return path


def needed_by(program):
    return re.findall(r"\(NEEDED\).*\[(.*)\]", call("readelf", "--dynamic", program))


def hide_headers(*headers):
    """Returns a folder that makes any use of these an error, once it is on the include path."""
    folder = Path("hidden").resolve()
    for header in headers:
        (folder / header).parent.mkdir(parents=True, exist_ok=True)
        (folder / header).write_text("#error not installed\n")
    return folder


def assert_dedup_works(tool):
    assert call(tool, "dedup", data="b\na\nb\nc\na\n") == "b\na\nc\n"
