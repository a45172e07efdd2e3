"""Where a shared filter is, as the tool reads it. No message may quote a password."""

import logging
import os
import re
from dataclasses import dataclass, field
from urllib.parse import unquote, unquote_to_bytes

logger = logging.getLogger("bitsift")

_ADDRESS = re.compile(
    r"(?i:(?:redis|valkey)(?P<tls>s)?)://(?:(?P<user>[^:]*)(?::(?P<password>.*))?@)?"
    r"(?:\[(?P<ipv6>[^\]/]+)\]|(?P<host>[^:/@]+))(?::(?P<port>\d+))?/(?P<key>[^@]+)"
)
# What other clients would take for a database's number.
_NAMES_A_DATABASE = re.compile(r"^\d+(/|\?|$)|[?&]db=")


@dataclass(frozen=True)
class Address:
    host: str
    port: int
    uses_tls: bool
    database: int
    key: bytes
    user: str | None
    password: str | None = field(repr=False)


def _database(given: int | str | None) -> int:
    text = os.getenv("BITSIFT_REDIS_DB", "") if given in (None, "") else str(given)
    if not re.fullmatch(r"[0-9]*", text):
        raise ValueError(f"BITSIFT_REDIS_DB must be the number of a database, not {text!r}")
    return int(text or 0)


def parse_address(text: str, database: int | str | None = None) -> Address:
    """The environment gives what the arguments leave out."""
    parts = _ADDRESS.fullmatch(text)
    if not parts:
        raise ValueError("the address must be redis://[USER:PASSWORD@]HOST:PORT/KEY")
    address = Address(
        host=parts["ipv6"] or parts["host"],
        port=int(parts["port"] or 6379),
        uses_tls=bool(parts["tls"]),
        database=_database(database),
        key=unquote_to_bytes(parts["key"]),
        user=unquote(parts["user"] or "") or os.getenv("BITSIFT_REDIS_USER"),
        password=unquote(parts["password"] or "") or os.getenv("BITSIFT_REDIS_PASSWORD"),
    )
    if _NAMES_A_DATABASE.search(parts["key"]):
        logger.warning(
            "The whole path of the address is the name of a key in database %d. To choose a "
            "database, set BITSIFT_REDIS_DB",
            address.database,
        )
    return address
