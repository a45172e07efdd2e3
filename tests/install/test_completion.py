"""The installed completions, typed into real shells on a terminal."""

import os
import pty
import re
import select
import subprocess
from pathlib import Path

import pytest
from building import call
from support import PATIENCE, TOOL

SHELLS = {
    "bash": ("bash --norc -i", "source /usr/share/bash-completion/bash_completion"),
    "bare bash": ("bash --norc -i", "source $XDG_DATA_DIRS/bash-completion/completions/bitsift"),
    "zsh": (
        "zsh -f -i",
        "bindkey -e; fpath=($XDG_DATA_DIRS/zsh/site-functions $fpath); "
        "autoload compinit; compinit -u -D",
    ),
}


def read_until(terminal, pattern):
    text = b""
    while not (found := re.search(pattern, text)):
        assert select.select([terminal], [], [], PATIENCE)[0], text
        text += os.read(terminal, 4096)
    return found


@pytest.fixture(params=SHELLS)
def complete(request, prefix, scratch_directory):
    """A function from what is typed after `bitsift` to what stands there after a tab."""
    shell, setup = SHELLS[request.param]
    terminal, other_end = pty.openpty()
    environment = {
        "PATH": f"{prefix}/bin:{os.environ['PATH']}",
        "XDG_DATA_DIRS": prefix / "share",
        "HOME": Path.cwd(),
        "HISTFILE": "",
        "TERM": "dumb",
    }
    streams = dict.fromkeys(["stdin", "stdout", "stderr"], other_end)

    def after_tab(typed):
        # Control-A goes to the start of the line, so that it is shown and not run.
        os.write(terminal, f"bitsift {typed}\t\x01show \n".encode())
        line = read_until(terminal, rb"line:bitsift (.*):end[\s\S]*ready>")
        return line[1].decode()

    with subprocess.Popen(["setsid", "--ctty", *shell.split()], env=environment, **streams) as run:
        try:
            show = """show() { printf '%s:%s:end\\n' line "$*"; }"""
            os.write(terminal, f"{setup}; {show}; PS1=ready'>'\n".encode())
            read_until(terminal, rb"ready>")
            yield after_tab
        finally:
            run.kill()
            os.close(terminal)
            os.close(other_end)


def test_every_command_and_long_option(complete):
    commands = re.findall(r"^  (\w+) +[A-Z]", call(TOOL, "--help"), re.MULTILINE)
    assert "dedup" in commands
    for command in commands:
        assert complete(command[:-1]) == command
        table = call(TOOL, command, "--help").split("Options:")[1]
        options = re.findall(r"^ +(?:-\w, )?(--\S+)", table, re.MULTILINE)
        assert "--help" in options
        for option in options:
            if sum(other.startswith(option[:-1]) for other in options) == 1:
                assert complete(f"{command} {option[:-1]}").rstrip("=") == f"{command} {option}"


def test_values_and_files(complete):
    Path("urls.txt").touch()
    for typed, added in [
        ("--vers", "ion"),
        ("help ded", "up"),
        ("dedup ur", "ls.txt"),
        ("dedup --stats ur", "ls.txt"),
        ("check -q ur", "ls.txt"),
        ("dedup -s ur", "ls.txt"),
        ("dedup --state=ur", "ls.txt"),
        ("dedup --keys ur", "l"),
        ("dedup --keys=do", "main"),
        ("dedup urls.txt --layout cl", "assic"),
        ("merge --op x", "or"),
        ("import --funnel ut", "f8"),
        ("import --funnel au", ""),
        ("dedup -n ur", ""),
        ("verify --capa", ""),
        ("unknown --he", ""),
    ]:
        assert complete(typed) == typed + added
    assert os.listdir() == ["urls.txt"]
