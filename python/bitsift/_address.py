"""Where a shared filter is, as the engine reads it. No message may quote a password."""

import os
from dataclasses import dataclass, field, replace

from . import _native


@dataclass(frozen=True)
class Address:
    host: str
    port: int
    uses_tls: bool
    database: int
    key: bytes
    user: str | None = field(repr=False)  # some clients take redis://PASSWORD@HOST
    password: str | None = field(repr=False)


def _read(text: bytes) -> Address | None:
    errors: list[bytes] = []
    job = _native.open_job(lambda message, *_: errors.append(message), None, -1)
    parts = _native.read_address(job, text)
    if errors:
        raise ValueError(errors[0].decode(errors="backslashreplace"))
    if not parts:
        return None
    host, port, uses_tls, database, key, *credentials = parts
    # The exception of a strict decoding would hold the password.
    user, password = (each.decode(errors="replace") if each else None for each in credentials)
    return Address(os.fsdecode(host), port, uses_tls, database, key, user, password)


def parse_address(text: str, database: int | str | None = None) -> Address:
    """The environment gives what the arguments leave out."""
    address = _read(os.fsencode(text))
    if not address:
        raise ValueError("an address is redis://[USER:PASSWORD@]HOST:PORT/KEY")
    if database is None or database == "":
        return address
    if not str(database).isdecimal():
        raise ValueError("BITSIFT_REDIS_DB must be the number of a database")
    return replace(address, database=int(database))


def may_hold_a_password(path: object) -> bool:
    """For the name of a file that was not found, which may be an address given by mistake."""
    try:
        return isinstance(path, str | bytes | os.PathLike) and bool(_read(os.fsencode(path)))
    except ValueError:
        return True
