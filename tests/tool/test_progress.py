"""The progress bar, on a terminal."""

import fcntl
import os
import pty
import struct
import termios
from contextlib import suppress

from support import PATIENCE, ask, read, started, wait_until

WIPE = b"\r\x1b[K"


class Terminal:
    def __init__(self, columns):
        self.controller, self.device = pty.openpty()
        fcntl.ioctl(self.device, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
        os.set_blocking(self.controller, False)
        self.so_far = b""

    def shown(self):
        with suppress(BlockingIOError):
            self.so_far += os.read(self.controller, 65536)
        return self.so_far


def run_until_progress_shows(terminal):
    def progress_appears():
        process.stdin.write(b"a\n")
        return b" lines" in terminal.shown()

    with open("out", "wb") as out, started("dedup", stdout=out, stderr=terminal.device) as process:
        wait_until(progress_appears)
        process.stdin.close()
        assert process.wait(PATIENCE) == 0
    wait_until(lambda: terminal.shown().endswith(WIPE))
    assert read("out") == b"a\n"


def test_a_long_run_shows_progress_in_one_row_and_wipes_it():
    terminal = Terminal(columns=14)
    run_until_progress_shows(terminal)
    assert max(map(len, terminal.shown().replace(b"\x1b[K", b"").split(b"\r"))) == 13


def test_no_progress_while_lines_go_into_a_pipe_that_may_end_at_the_terminal():
    terminal = Terminal(columns=80)
    with started("dedup", stderr=terminal.device) as process:
        assert ask(process, b"a\n") == b"a\n"
        run_until_progress_shows(Terminal(columns=80))  # so this run is old enough for a bar too
        assert process.communicate(b"b\n", PATIENCE)[0] == b"b\n"
    os.write(terminal.device, b"end")
    wait_until(lambda: terminal.shown().endswith(b"end"))
    assert terminal.shown() == b"end"
