"""Postfix's own lookups, in a hash table and through `bitsift serve`."""

import os
import subprocess
import time
from pathlib import Path

from measure import Contender, megabytes, number_after, print_table, race, rows_of

PROGRAMS = Path(__file__).resolve().parents[1] / "build-servers/postfix/usr"
POSTMAP = f"env LD_LIBRARY_PATH={PROGRAMS}/lib/postfix {PROGRAMS}/sbin/postmap -c postfix"
TABLES = {"hash:spam": "spam.db", "socketmap:unix:socket:spam": "spam.bsf"}


def race_tables(lookups: int) -> list[Contender]:
    """On five times as many domains as lookups. The second one's memory is the server's."""
    Path("postfix").mkdir(exist_ok=True)
    Path("postfix/main.cf").write_text("mail_owner = daemon\nsetgid_group = mail\n")
    Path("asked").write_text("".join(f"host{n * 10}.example\n" for n in range(lookups)))
    Path("spam").write_text("".join(f"host{n}.example\tREJECT\n" for n in range(5 * lookups)))
    rows_of(f"{POSTMAP} hash:spam; ./bitsift create --force --keys domain -f 1 spam.bsf spam")
    field = [Contender(table, f"TIMED {POSTMAP} -q - {table} < asked") for table in TABLES]
    serve = ["./bitsift", "serve", "--quiet", "spam.bsf", "--socketmap", "unix:socket"]
    with subprocess.Popen(serve) as serving:
        try:
            time.sleep(1)
            race(field, 3)
            status = Path(f"/proc/{serving.pid}/status").read_text()
            field[1].peak_bytes = number_after(r"VmHWM:\s+N", status) * 1024
        finally:
            serving.terminate()
    return field


def run() -> None:
    lookups = 200_000
    print_table(
        "`postmap -q -` on 1M domains, half of the lookups listed",
        ["Table", "Lookups a second", "File"],
        [
            [
                f"`{each.name}`",
                f"{lookups / each.seconds:,.0f}",
                megabytes(os.path.getsize(TABLES[each.name])),
            ]
            for each in race_tables(lookups)
        ],
    )
