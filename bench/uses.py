"""One table for windows, the cache guard and Postfix. Its times are for one key."""

import os
from pathlib import Path

import inputs
from dedup import filtered_urls, ours
from inputs import DISTINCT, LINES
from measure import SLOW_ROUNDS, Contender, Output, race, scaled, shell
from page import Table, figure, megabytes, ratio
from python_tables import time_calls
from server import serving

DOMAINS, LOOKUPS = scaled(1_000_000), scaled(100_000)
POSTMAP = "env LD_LIBRARY_PATH=postfix/usr/lib/postfix postfix/usr/sbin/postmap -c mail"


def row(
    job: str, peer: str, times: tuple[float, float], sizes: tuple[int, int] | None
) -> list[str]:
    """Each pair has bitsift's figure first."""
    size, smaller = (megabytes(sizes[0]), ratio(sizes[1], sizes[0])) if sizes else ("", "")
    return [job, figure(times[0]), size, peer, ratio(times[1], times[0]), smaller]


def windows() -> Table:
    path, output = inputs.urls(), filtered_urls()
    plain = ours("", f"--layout blocked -n {DISTINCT} {path}", output)
    field = [
        ours("`dedup --window 1h -n 7.5M`", f"--window 1h -n {DISTINCT} {path}", output),
        ours("`dedup --window 1h`", f"--window 1h {path}", output),
    ]
    for each in (plain, *field):
        each.rounds = 5
    race([plain, *field])
    return [
        row(
            each.name,
            "No window",
            (each.seconds / LINES * 1e9, plain.seconds / LINES * 1e9),
            (each.peak_bytes, plain.peak_bytes),
        )
        for each in field
    ]


def guards() -> Table:
    times = time_calls("guards")
    return [
        row(name, "SQLite", (times[place][job], times["SQLite"][job]), None)
        for name, place, job in (
            ("Guard in memory, miss", "memory", "miss"),
            ("Guard in a file, miss", "file", "miss"),
            ("Guard in a file, insert", "file", "insert"),
        )
    ]


def postfix() -> Table:
    shell("rm -rf mail && mkdir mail")
    Path("mail/main.cf").write_text("mail_owner = daemon\nsetgid_group = mail\n")
    os.utime("mail/main.cf", (0, 0))  # postmap waits for a file that has just changed
    asked = range(0, 2 * DOMAINS, 2 * DOMAINS // LOOKUPS)
    Path("mail/asked").write_text("".join(f"host{n}.example\n" for n in asked))
    Path("mail/spam").write_text("".join(f"host{n}.example\tREJECT\n" for n in range(DOMAINS)))
    shell(f"{POSTMAP} hash:mail/spam")
    shell("./bitsift create --keys domain -f 1 mail/spam.bsf mail/spam && sync")
    served, hashed = (
        Contender(
            "",
            f"TIMED {POSTMAP} -q - {table} < mail/asked > out",
            Output(LOOKUPS // 2),
            SLOW_ROUNDS,
        )
        for table in ("socketmap:unix:mail/socket:spam", "hash:mail/spam")
    )
    words = ["./bitsift", "serve", "--quiet", "mail/spam.bsf", "--socketmap", "unix:mail/socket"]
    with serving(words, Path("mail/socket").exists):
        race([served, hashed])
    times = served.seconds / LOOKUPS * 1e9, hashed.seconds / LOOKUPS * 1e9
    sizes = os.path.getsize("mail/spam.bsf"), os.path.getsize("mail/spam.db")
    return [row("`serve`, for Postfix", "`hash:`", times, sizes)]


def table() -> Table:
    heading = ["Job", "ns a key", "MB", "Peer", "Time ÷", "Size ÷"]
    return [heading, *windows(), *guards(), *postfix()]
