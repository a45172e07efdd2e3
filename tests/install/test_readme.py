"""The commands that the READMEs show, typed into a shell as they stand."""

import gzip
import os
import re
import subprocess
from pathlib import Path

import pytest
from support import BUILD, PATIENCE, ROOT, read, write

URLS = b"https://a.example/\nhttps://b.example/\nhttps://a.example/\nhttps://A.example/#top\n"
UNIQUE = b"https://a.example/\nhttps://b.example/\nhttps://A.example/#top\n"


def commands_in(readme):
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / readme).read_text(), re.DOTALL)
    return [line.split("#")[0].strip() for line in "".join(blocks).splitlines()]


def test_both_languages_show_the_same_commands():
    assert commands_in("README.zh-CN.md") == commands_in("README.md")


@pytest.fixture
def shell():
    """Installs below the scratch directory, so it needs no sudo."""
    Path("build").symlink_to(BUILD)
    prefix = re.search(r"CMAKE_INSTALL_PREFIX:PATH=(.*)", (BUILD / "CMakeCache.txt").read_text())[1]
    root = Path("root").resolve()
    environment = {
        **os.environ,
        "DESTDIR": root,
        "PATH": f"{root}{prefix}/bin:{os.environ['PATH']}",
    }
    # "tail -F" would never end.
    stand_ins = 'sudo() { "$@"; }; crawl() { cat urls.txt; }; tail() { cat "$2"; }'
    return lambda line: subprocess.check_output(
        ["bash", "-eo", "pipefail", "-c", f"{stand_ins}; {line}"], env=environment, timeout=PATIENCE
    )


def test_the_commands_do_what_the_readme_says(shell):
    example, install, pip, test, test_all, *uses = commands_in("README.md")
    # These build and run this very suite, so it is .ci/run that runs them.
    in_ci = re.findall(r"^\S+", (ROOT / ".ci/run").read_text(), re.MULTILINE)
    assert {example, test} <= set(in_ci) and test_all == f"{test} --all"
    assert pip == "pip install ."  # as scripts/install-python does for the Python tests
    shell(install)
    assert shell("command -v bitsift").startswith(bytes(Path("root").resolve()))

    write("urls.txt", URLS)
    write("urls.txt.gz", gzip.compress(URLS))
    write("app.log", b"disk full\ndisk full\n")
    os.mkdir("corpus")
    write("corpus/a.zst", subprocess.check_output(["zstd"], input=b'{"text": "a"}\n' * 2))
    write("spam.txt", b"spam.example\n")
    assert [shell(line) for line in uses] == [
        b"",
        UNIQUE,
        UNIQUE,
        b"https://a.example/\nhttps://b.example/\n",
        b"disk full\n",
        b"",
        b"",
        b"bob@spam.example\n",
    ]
    assert read("unique.txt") == UNIQUE
    assert shell("zstd -dc out/a.zst") == b'{"text": "a"}\n'
    assert shell(uses[3]) == b""
