"""scripts/check-includes.py, on small trees."""

import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT

HEADERS = [
    "include/bitsift.h",
    "src/base/low.h",
    "src/set/high.h",
    "src/structures/structure.h",
    "src/structures/bloom/shared.h",
    "src/structures/blocked/inner.h",
    "engine/common/own.h",
    "engine/run/middle.h",
    "cli/commands/top.h",
    "redis/other.h",
]


def check(file, included):
    for name in [*HEADERS, file]:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).touch()
    Path(file).write_text(f"#include <stdio.h>\n#include {included}\n")
    script = ROOT / "scripts/check-includes.py"
    return subprocess.run([sys.executable, script, "."], capture_output=True, text=True)


@pytest.mark.parametrize(
    "file, included",
    [
        ("src/set/a.c", '"base/low.h"'),
        ("src/set/a.c", '"high.h"'),
        ("src/set/a.c", '"structures/structure.h"'),
        ("src/structures/classic/a.c", '"structures/bloom/shared.h"'),
        ("src/base/a.c", '"bitsift.h"'),
        ("cli/commands/a.c", '"common/own.h"'),
        ("engine/backends/server/a.c", '"run/middle.h"'),
        ("cli/main.c", '"commands/top.h"'),
        ("engine/common/a.c", '"bitsift.h"'),
        ("python/native/a.c", "<bitsift.h>"),
    ],
)
def test_an_include_in_order_passes(file, included):
    result = check(file, included)
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize(
    "file, included",
    [
        ("src/base/a.c", '"set/high.h"'),
        ("src/set/a.c", '"structures/blocked/inner.h"'),
        ("src/structures/table/a.c", '"structures/blocked/inner.h"'),
        ("src/structures/bitmap/a.c", '"set/high.h"'),
        ("src/keys/a.h", "<set/high.h>"),
        ("src/base/a.c", '"../set/high.h"'),
        ("src/store/a.c", '"../../engine/common/own.h"'),
        ("include/a.h", '"base/low.h"'),
        ("cli/main.c", '"base/low.h"'),
        ("cli/main.c", '"../redis/other.h"'),
        ("engine/common/a.c", '"run/middle.h"'),
        ("engine/input/a.h", '"../run/middle.h"'),
        ("engine/backends/local/a.c", '"commands/top.h"'),
        ("redis/a.c", '"common/own.h"'),
        ("python/native/a.c", '"../../src/base/low.h"'),
    ],
)
def test_an_include_against_the_order_is_named(file, included):
    result = check(file, included)
    assert result.returncode == 1
    assert result.stderr.startswith(f"{file}:2: ") and included[1:-1] in result.stderr


@pytest.mark.parametrize(
    "file", ["src/new/a.c", "src/structures/new/a.c", "cli/new/a.c", "cli/a.c"]
)
def test_a_new_folder_must_be_given_a_place(file):
    result = check(file, '"bitsift.h"')
    assert result.returncode == 1 and "no place in the order" in result.stderr
