"""Runs the tool as a process."""

import json
import os
import select
import shlex
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("BITSIFT_BUILD", ROOT / "build")).resolve()
TOOL = str(BUILD / "bitsift")
IS_SANITIZED = bool(os.environ.get("BITSIFT_SANITIZE"))
PATIENCE = 60  # seconds before a wait counts as a hang
PACKERS = {"gzip": ".gz", "zstd": ".zst", "xz": ".xz", "bzip2": ".bz2"}

# Postfix takes each as a sender, though none could be a line of a list.
ODD_SENDERS = [
    "#bob@spam.example",
    '"a #b"@spam.example',
    "x" * 257 + "@spam.example",
    "bob@\u2603.spam.example",
]


def command(arguments):
    return [TOOL, *shlex.split(arguments)]


def after_mounting(script, arguments):
    """The command, in a mount namespace of its own that the shell script has set up."""
    prefix = ["unshare", "-m", "sh", "-c", f'{script} && exec "$@"', "sh"]
    if subprocess.run([*prefix, "true"], capture_output=True).returncode:
        pytest.skip("cannot mount here")
    return [*prefix, *command(arguments)]


def run(arguments, data=None, status=0, **options):
    if data is None:
        options.setdefault("stdin", subprocess.DEVNULL)
    options.setdefault("stdout", subprocess.PIPE)
    result = subprocess.run(
        command(arguments), input=data, stderr=subprocess.PIPE, timeout=5 * PATIENCE, **options
    )
    assert result.returncode == status, result.stderr
    return result


def output(arguments, data=None, status=0):
    """Standard output of a run that has nothing to say on standard error."""
    result = run(arguments, data, status)
    assert result.stderr == b""
    return result.stdout


def refused(arguments, *words, data=None, status=2):
    result = run(arguments, data, status)
    for word in words:
        assert word in result.stderr.decode()
    return result.stdout


def info(path):
    return json.loads(run(f"info --json {path}").stdout)


def lines(values):
    return "".join(f"{value}\n" for value in values).encode()


def pack(program, data, *options):
    return subprocess.check_output([program, *options], input=data)


def write(name, data):
    Path(name).write_bytes(data)
    return name


def read(name):
    return Path(name).read_bytes()


@contextmanager
def started(arguments, **options):
    for stream in ("stdin", "stdout", "stderr"):
        options.setdefault(stream, subprocess.PIPE)
    with subprocess.Popen(command(arguments), bufsize=0, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def append_to(name, arguments, data=None, mode="ab", status=0):
    with open(name, mode) as out:
        return run(arguments, data, status, stdout=out)


def appended(arguments, before, data, mode="ab"):
    """What a file that holds `before` holds after the command has printed into it."""
    with open("out", mode) as out:
        out.write(before)
        out.flush()
        run(arguments, data, stdout=out)
    return read("out")


def read_line(stream):
    assert select.select([stream], [], [], PATIENCE)[0], "nothing came"
    return stream.readline()


def ask(process, line):
    process.stdin.write(line)
    return read_line(process.stdout)


def wait_until(condition, pause=0.02):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(pause)
