"""The tool's half of what every structure must do. tests/unit/test_contract.c has the library's."""

import random
import re
import subprocess

import pytest
from redisbloom_dumps import COMMANDS
from support import PATIENCE, ROOT, ask, command, info, lines, output, read, started, write


def structure_names():
    header = (ROOT / "include/bitsift/options.h").read_text()
    members = re.search(r"enum bitsift_structure \{(.*?)\}", header, re.DOTALL)[1]
    return [name.lower() for name in re.findall(r"BITSIFT_(\w+) = ", members)]


@pytest.fixture(params=structure_names())
def structure(request):
    """The options that make it. A filter gets a rate at which false positives are common."""
    name = request.param
    if name == "redisbloom":  # only an import makes it, and so each of the tests' sets is there
        for path in ("s", 1, 2, 7):
            output(f"import --from redisbloom --filter empty -n 400k -p 10% {COMMANDS} {path}.bsf")
        return "-p 10%"
    if name == "window":
        return "--window-keys 100k -p 10%"
    return "--bitmap" if name == "bitmap" else f"--layout {name} -n 400k -p 10%"


def test_neither_the_output_nor_the_state_depends_on_the_threads(structure):
    chooser = random.Random(1)
    write("list", lines(chooser.randrange(400_000) for _ in range(600_000)))
    results = {
        (output(f"dedup -j {threads} {structure} -s {threads}.bsf list"), read(f"{threads}.bsf"))
        for threads in (1, 2, 7)
    }
    assert len(results) == 1


def test_a_line_that_was_not_written_is_not_remembered(structure):
    assert output(f"dedup {structure} -s s.bsf", b"1\n") == b"1\n"
    with open("/dev/full", "wb") as full:
        failed = subprocess.run(
            command(f"dedup {structure} -s s.bsf --checkpoint 0"),
            input=b"1\n2\n3\n",
            stdout=full,
            stderr=subprocess.PIPE,
        )
    assert failed.returncode == 2
    assert output(f"dedup {structure} -s s.bsf", b"1\n2\n3\n") == b"2\n3\n"


def test_a_kill_leaves_a_sound_set_of_printed_lines_only(structure):
    with started(f"dedup {structure} -s s.bsf --checkpoint 0") as process:
        for line in (b"1\n", b"2\n"):
            assert ask(process, line) == line
        process.stdin.write(b"3")
        process.stdin.flush()
        process.kill()
        process.wait(PATIENCE)
    assert output("verify s.bsf") == b"s.bsf: OK\n"
    assert info("s.bsf")["count"] in (1, 2)
    assert output(f"dedup {structure} -s s.bsf", b"1\n3\n") == b"3\n"
