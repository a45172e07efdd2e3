"""Runs the ```console blocks of the manual, and compares what they print with what they show.

In a block, a line that starts with "$ " is a command, and the lines up to the next command are its
standard output and standard error together. All blocks of one page run in order, in one shell that
starts in an empty directory. $SOURCE is the top of the source tree. A command may fail only if the
page goes on to show `echo $?`.

The output must match exactly, with one exception: the seconds that `--stats` reports.
"""

import os
import re
import subprocess
from typing import NamedTuple

import pytest
from support import BUILD, PATIENCE, ROOT

PAGES = sorted([*ROOT.glob("README*.md"), *ROOT.glob("docs/**/*.md")])
PAGES_WITH_COMMANDS = [page for page in PAGES if "```console" in page.read_text()]
SECONDS = re.compile(
    r'^(bitsift: [\d,]+ lines?, .*, in )\d+\.\d\d s$|("seconds": )\d+\.\d+', re.MULTILINE
)

# Follows each command. It prints the exit status between two NULs, and leaves $? as it found it.
END_OF_COMMAND = r"""status=$?; printf '\0%d\0' $status; (exit $status)"""


class Step(NamedTuple):
    command: str
    output: str


def steps_of(text):
    blocks = re.findall(r"^```console\n(.*?)^```$", text, re.DOTALL | re.MULTILINE)
    assert len(blocks) == text.count("```console"), "a block is indented or never closed"
    steps = []
    for block in blocks:
        before, *pieces = re.split(r"^\$ ", block, flags=re.MULTILINE)
        assert pieces and not before, "a block must start with a command"
        steps += [Step(*piece.split("\n", 1)) for piece in pieces]
    return steps


def run_in_one_shell(commands):
    """The output and the exit status of each command."""
    result = subprocess.run(
        ["bash", "-c", "".join(f"{command}\n{END_OF_COMMAND}\n" for command in commands)],
        env={**os.environ, "PATH": f"{BUILD}:{os.environ['PATH']}", "LC_ALL": "C", "SOURCE": ROOT},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        timeout=5 * PATIENCE,
    )
    *fields, rest = result.stdout.decode().split("\0")
    assert (len(fields), rest) == (2 * len(commands), ""), "the shell stopped early"
    return zip(fields[::2], map(int, fields[1::2]), strict=True)


def without_seconds(output):
    return SECONDS.sub(r"\1\2SECONDS", output)


def check_page(text):
    steps = steps_of(text)
    commands = [step.command for step in steps]
    results = run_in_one_shell(commands)
    next_commands = [*commands[1:], None]
    for step, (output, status), next_command in zip(steps, results, next_commands, strict=True):
        assert without_seconds(output) == without_seconds(step.output), f"output of {step.command}"
        assert status == 0 or next_command == "echo $?", f"{step.command} failed with {status}"


@pytest.mark.parametrize("page", PAGES_WITH_COMMANDS, ids=lambda page: page.name)
def test_commands_print_what_the_page_shows(page):
    check_page(page.read_text())


def test_the_pages_that_teach_by_example_are_among_them():
    assert {"guide.md", "corpus.md", "input.md"} <= {page.name for page in PAGES_WITH_COMMANDS}


STATS = "$ seq 2 | bitsift dedup --bitmap --stats 2>&1 > /dev/null | sed -n 1p\n"


def test_only_the_seconds_may_differ():
    check_page(f"```console\n{STATS}bitsift: 2 lines, 2 new, 0 seen before, in 987.65 s\n```")
    one = STATS.replace("seq 2", "seq 1")
    check_page(f"```console\n{one}bitsift: 1 line, 1 new, 0 seen before, in 987.65 s\n```")
    as_json = "$ bitsift dedup --stats --json 2>&1 | cut -d , -f 4\n"
    check_page(f'```console\n{as_json} "seconds": 987.654\n```')


@pytest.mark.parametrize(
    ("block", "complaint"),
    [
        ("$ seq 2 | bitsift dedup\n1\n3\n", "output of"),
        ("$ seq 2 | bitsift dedup\n1\n", "output of"),
        ("$ seq 2 | bitsift dedup\n1\n2 \n", "output of"),
        ("$ bitsift info missing.bsf\n$ echo $?\n2\n", "output of bitsift"),
        (f"{STATS}bitsift: 2 lines, 1 new, 1 seen before, in 0.00 s\n", "output of"),
        ("$ false\n$ echo $?\n0\n", "output of echo"),
        ("$ false\n", "failed with 1"),
        ("$ exit\n$ true\n", "stopped early"),
        ("bitsift dedup\n", "must start with a command"),
    ],
)
def test_a_wrong_page_fails(block, complaint):
    with pytest.raises(AssertionError, match=complaint):
        check_page(f"```console\n{block}```")
